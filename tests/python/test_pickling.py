"""Kernels that another process cannot import."""

import copy
import pickle

import cloudpickle
import numpy as np
import pytest
from dask.base import tokenize

import clyth
import clyth.runtime as clrt

CELLS = [
    """
from __future__ import annotations
import ctypes, enum, math, pickle, cloudpickle, clyth, clyth.array as xp, numpy as np
from dataclasses import dataclass
from clyth import float2, float32, int8
from clyth.runtime import barrier, get_global_id

Real, Small, GROUP = float32, int8, 2
TABLE = np.array([1.0, 2.0])
SHIFT = float2(1, 2)
out = (x for x in ())  # cannot be pickled, and has a parameter's name

class Mode(enum.Enum):
    UP = 1
    DOWN = 2

@dataclass
class Scale:
    factor: float
    def apply(self, x):
        return self.factor * x
""",
    """
def helper(x):
    one: Small = 1
    return Scale(2.0).apply(x) + one + math.sqrt(xp.abs(-4.0))
""",
    """
def divide(x, y):
    return x / y
""",
    """
@clyth.device
def halve(x):
    return divide(x, 2)

@xp.ufunc
def third(x):
    return divide(x, 3)

open("ufunc", "wb").write(cloudpickle.dumps(third))
""",
    """
def unmarked(x):
    return x

open("unmarked", "wb").write(cloudpickle.dumps(unmarked))
pickle.loads(cloudpickle.dumps(Scale(1.0)))  # as Dask does, to name a task
""",
    """
@clyth.kernel(fp="exact")
@clyth.bind("local_work_size", "min(GROUP, out.size)")
@clyth.bind("scratch", clyth.shared(float32))
@clyth.const("n")
def kernel(out: Real[:], mode, f, g, scratch, n=3, *, bump=lambda x: x + 100):
    i = get_global_id(0)
    scratch[i] = helper(TABLE[i]) + SHIFT.y + n
    barrier()
    out[i] = bump(f(scratch[1 - i])) * (mode is Mode.UP) * (g is helper)
""",
    """
open("together", "wb").write(cloudpickle.dumps((kernel, Mode.UP, halve, helper)))

@clyth.task
def alone(out: Real[:]):
    out[0] = helper(TABLE[1])

open("alone", "wb").write(pickle.dumps(alone))
assert pickle.loads(pickle.dumps(alone)) is alone
""",
]


def test_from_a_notebook(python, tmp_path, monkeypatch):
    python(
        f"""
        from IPython.core.interactiveshell import InteractiveShell
        for cell in {CELLS!r}:
            InteractiveShell.instance().run_cell(cell).raise_error()
        """,
        env={"IPYTHONDIR": str(tmp_path)},
    )
    # A scheduler unpickles a task, and pickles it again for a worker.
    python("""
        import cloudpickle, pickle
        again = cloudpickle.dumps(pickle.load(open("together", "rb")))
        open("together", "wb").write(again)
    """)
    kernel, *arguments = pickle.loads((tmp_path / "together").read_bytes())
    assert (kernel.__name__, kernel.fp) == ("kernel", "exact")
    for launch in (kernel, kernel.emulate):
        out = np.zeros(2, np.float32)
        launch(out, *arguments)
        assert out.tolist() == [(2 * x + 1 + 2 + 2 + 3) / 2 + 100 for x in (2, 1)]

    unmarked = pickle.loads((tmp_path / "unmarked").read_bytes())
    with pytest.raises(
        clyth.CompileError, match=r"without its source: mark it with @clyth\.device"
    ):
        kernel(out, arguments[0], unmarked, unmarked)

    third = pickle.loads((tmp_path / "ufunc").read_bytes())
    assert third(clyth.to_device([6.0])).tolist() == [2]

    monkeypatch.setattr("__main__.alone", "something else", raising=False)
    alone = pickle.loads((tmp_path / "alone").read_bytes())
    alone.emulate(out)
    assert out[0] == 2 * 2 + 1 + 2
    with pytest.raises(TypeError, match="float32"):
        alone(np.zeros(1))


def test_multiprocessing_keeps_the_programs_own_classes(python):
    output = python("""
        import enum, multiprocessing, numpy as np, clyth

        class Mode(enum.Enum):
            UP = 1

        def make(value):
            @clyth.task
            def store(out, mode):
                out[0] = value if mode is Mode.UP else -1
            return store

        def work(kernel, mode):
            out = np.zeros(1, int)
            kernel.emulate(out, mode)
            return out[0]

        if __name__ == "__main__":
            with multiprocessing.get_context("spawn").Pool(1) as pool:
                print(pool.apply(work, (make(7), Mode.UP)))
    """).stdout
    assert output == "7\n"


def make_fill(value):
    @clyth.kernel
    def fill(out):
        out[clrt.get_global_id(0)] = value

    return fill


@pytest.mark.parametrize("dumps", [pickle.dumps, cloudpickle.dumps])
def test_a_closure_keeps_its_values(dumps):
    out = np.zeros(2)
    for value in (1, 2):
        pickle.loads(dumps(make_fill(value))).emulate(out)
        assert out.tolist() == [value] * 2


def test_what_cannot_be_pickled_is_an_error():
    with pytest.raises(TypeError, match="generator"):
        pickle.dumps(make_fill(x for x in ()))


def test_a_copy_is_the_kernel():
    fill = make_fill(1)
    assert copy.copy(fill) is copy.deepcopy(fill) is fill


def test_dask_gives_equal_kernels_one_name():
    names = [tokenize(make_fill(value), ensure_deterministic=True) for value in (1, 1, 2)]
    assert names[0] == names[1] != names[2]
