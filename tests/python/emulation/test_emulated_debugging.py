"""print, tracebacks and pdb at the user's own lines, and emulation where there is no device."""

import os
import subprocess
import sys
import textwrap
import traceback
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from twins import IMPORTS, line_of

import clyth
import clyth.runtime as clrt


def run_script(folder, text, commands="", **environment):
    path = folder / "script.py"
    path.write_text(IMPORTS + textwrap.dedent(text))
    result = subprocess.run(
        [sys.executable, path],
        input=commands,
        env={**os.environ, "PYTHONBREAKPOINT": "", **environment},
        capture_output=True,
        text=True,
        timeout=120,
        check=False,
    )
    assert result.returncode == 0, result.stderr
    return result.stdout


def test_print_follows_the_barriers(capsys):
    @clyth.kernel
    def program(a):
        i = clrt.get_global_id(0)
        print(f"before {i}: {a[i] / 0:.1f}")
        clrt.barrier()
        print("after", i, a, a[:1], sep="|")

    program.emulate(np.float32([1, -2]), global_work_size=2, local_work_size=2)
    assert capsys.readouterr().out.splitlines() == [
        "before 0: inf",
        "before 1: -inf",
        "after|0|[ 1. -2.]|[1.]",
        "after|1|[ 1. -2.]|[1.]",
    ]


def test_print_takes_any_python(capsys):
    @clyth.task
    def program(a):
        print(a.max(), np.sum(a), round(a[0] / 3, 2), textwrap.shorten(str(a), 80), {"k": 1})

    program.emulate(np.float64([1, 2]))
    assert capsys.readouterr().out == "2.0 3.0 0.33 [1. 2.] {'k': 1}\n"


def neighbour(a, i):
    return a[i + 1]  # index


@pytest.mark.parametrize(
    ("local", "note"),
    [(None, "in work-item 3"), (2, "in work-item 3, local id 1 of work-group 1")],
)
def test_a_traceback_ends_at_the_users_line(local, note):
    @clyth.kernel
    @clyth.const("waits")
    def program(out, a, waits):
        i = clrt.get_global_id(0)
        if waits:
            clrt.barrier()
        out[i] = neighbour(a, i)  # call

    with pytest.raises(IndexError, match="index 4 is out of bounds") as caught:
        program.emulate(np.zeros(4), np.zeros(4), bool(local), local_work_size=local)
    assert caught.value.__notes__ == [note]
    frames = traceback.extract_tb(caught.tb)[-2:]
    assert [(frame.filename, frame.name, frame.lineno) for frame in frames] == [
        (__file__, "program", line_of(program, "call")),
        (__file__, "neighbour", line_of(neighbour, "index")),
    ]
    assert set(caught.traceback[-1].locals) == {"a", "i"}
    with pytest.raises(RuntimeError, match="needs a running kernel"):
        clrt.get_global_id(0)


def test_pdb(tmp_path):
    script = """
        def twice(x):
            return 2 * x

        @clyth.kernel
        def program(a):
            tile = clrt.local_array(2, int32)
            i = clrt.get_local_id(0)
            if i == 0:
                breakpoint()
            tile[i] = twice(a[i] + 1)
            clrt.barrier()
            a[i] = tile[1 - i]

        a = np.int32([10, 20])
        program.emulate(a, global_work_size=2, local_work_size=2)
        print("result", a)
    """
    # Looking at another work-item's element, which nothing has written yet, is not a finding.
    commands = [
        "until 16",
        "p sorted(locals()), clrt.get_global_id(0), int(tile[1])",
        *("step", "step", "p int(x)", "return", "next", "next", "p i, tile", "continue"),
    ]
    if sys.version_info < (3, 13):  # which stops before the call's line ends
        commands.pop(0)
    output = run_script(tmp_path, script, "\n".join(commands) + "\n")
    assert "script.py(16)program()" in output
    assert "(['a', 'i', 'tile'], 0, 0)" in output
    assert "script.py(8)twice()" in output
    assert "(Pdb) 11\n" in output
    assert "(0, array([22, 42], dtype=int32))" in output
    assert "_emulator" not in output
    assert "result [42 22]" in output


def test_without_an_opencl_platform(tmp_path, no_device):
    script = """
        @clyth.kernel
        def program(a, tile):
            i = clrt.get_local_id(0)
            tile[i] = a[i]
            clrt.barrier()
            a[i] = tile[3 - i]

        a = clyth.to_device(np.arange(4))
        program(a, clyth.shared(int64), global_work_size=4, local_work_size=4)
        print(a.get())
    """
    assert run_script(tmp_path, script, CLYTH_EMULATE="1", **no_device) == "[3 2 1 0]\n"


def test_only_a_barrier_needs_greenlet(tmp_path):
    script = """
        import sys
        sys.modules["greenlet"] = None

        @clyth.kernel
        def program(a, waits):
            a[clrt.get_global_id(0)] = clrt.get_local_id(0)
            if waits:
                clrt.barrier()

        a = np.zeros(4, int32)
        program.emulate(a, False, local_work_size=2)
        print(a)
        try:
            program.emulate(a, True, local_work_size=2)
        except ImportError as error:
            print(error)
    """
    expected = "[0 1 0 1]\nemulating a barrier needs the greenlet package\n"
    assert run_script(tmp_path, script) == expected


def test_threads_emulate_independently():
    @clyth.kernel
    def program(a, base):
        for _ in range(20):
            a[clrt.get_global_id(0)] += base + clrt.get_global_id(0)
            clrt.barrier()

    def run(base):
        a = np.zeros(64, int)
        program.emulate(a, base, local_work_size=16)
        return a

    with ThreadPoolExecutor(3) as pool:
        for base, a in enumerate(pool.map(run, range(3))):
            np.testing.assert_array_equal(a, 20 * (base + np.arange(64)))


class Picker:
    def __init__(self, cells, order):
        self.cells, self.order = cells, order

    def __iter__(self):
        yield self.total  # yield

    @property
    def total(self):
        return self.cells[1:][self.order].sum()  # gather


def test_a_traceback_goes_through_methods_and_generators():
    @clyth.task
    def program(a, order):
        a[0] = sum(Picker(a, order))  # sum

    with pytest.raises(IndexError, match=r"index 3 is out of bounds .* size 3") as caught:
        program.emulate(np.zeros(4), np.array([0, 3]))
    assert [(frame.name, frame.lineno) for frame in traceback.extract_tb(caught.tb)[-3:]] == [
        ("program", line_of(program, "sum")),
        ("__iter__", line_of(Picker, "yield")),
        ("total", line_of(Picker, "gather")),
    ]
    assert isinstance(vars(Picker)["total"], property)


def test_pdb_steps_through_methods_and_generators(tmp_path):
    script = """
        class Row:
            def __init__(self, cells):
                self.cells = cells

            @property
            def total(self):
                return self.cells.sum()

            def __iter__(self):
                if clrt.get_global_id(0) == 1:
                    breakpoint()
                yield self.total

        @clyth.kernel
        def program(out, a):
            i = clrt.get_global_id(0)
            for total in Row(a[i]):
                out[i] = total
            a[i] = 0

        program.emulate(np.zeros(2), np.arange(4.0).reshape(2, 2))
        print("finished")
    """
    commands = ["p self.total * 10", "until 18", "step", "step", "p self.cells.max()", "c", ""]
    output = run_script(tmp_path, script, "\n".join(commands))
    for expected in ("(50.0)", "total()", "-> return self.cells.sum()", "(3.0)", "finished"):
        assert expected in output
    assert "_emulator" not in output
