"""Decorators, arguments, errors and warnings."""

import ctypes
import functools
import inspect
import itertools
import pickle
import random
import warnings

import numpy as np
import pytest

import clyth
import clyth.runtime as clrt
from clyth import float2, float32, int32, uint8, uint64
from samples import result, saxpy, store


def sizes(out, n, m=5):
    """The sizes and parameters."""
    if clrt.get_global_id(0) == 0:
        out[0] = 1000 * clrt.get_global_size(0) + 10 * len([0] * n) + m


@pytest.mark.parametrize("order", list(itertools.permutations(range(3))), ids=str)
def test_decorators_in_any_order(order):
    decorators = [clyth.kernel, clyth.const("n"), clyth.global_work_size("n + 1")]
    kernel = sizes
    for index in order:
        kernel = decorators[index](kernel)
    assert result(kernel, 2) == 3025
    assert result(kernel, m=1, n=2, global_work_size=(7,)) == 7021
    assert (kernel.function, kernel.__name__, kernel.__doc__) == (sizes, "sizes", sizes.__doc__)
    assert inspect.signature(kernel) == inspect.signature(sizes)
    assert not vars(sizes)


def test_a_kernel_is_pickled_by_name():
    assert pickle.loads(pickle.dumps(saxpy)) is saxpy


def test_a_kernel_specializes_on_its_arguments():
    for dtype, name in [(np.float32, "float"), (np.int16, "short")]:
        y = np.ones(3, dtype)
        assert f"global {name}*" in saxpy.source(y, y, 2)
        saxpy(y, y, 2)
        assert y.tolist() == [3, 3, 3]


def test_python_floats_are_weak_and_numpys_are_not():
    @clyth.task
    def product(out, x, a):
        out[0] = x[0] * a

    x = np.array([3], np.float32)
    with warnings.catch_warnings(action="ignore"):
        for a in (0.1, np.float64(0.1), np.float32(0.1)):
            assert result(product, x, a, dtype=float) == float(x[0] * a)
        assert result(product, x, ctypes.c_double(0.1), dtype=float) == 3 * 0.1


def test_annotations_convert_scalars():
    @clyth.task
    def task(out, a: float32, b: "int32", v: float2, big: uint64):
        out[0] = np.float64(a) + b + v.y + np.float64(big >> 63)

    expected = float(np.float32(0.1)) + 2 + 8 + 1
    assert result(task, 0.1, 2.7, float2(4, 8), 2**63, dtype=float) == expected


def test_options():
    def third(out, x):
        out[0] = x / 3

    assert result(clyth.task(third), 1.0, dtype=float) == 1 / 3
    single = clyth.task(real=float32, fp="exact")(third)
    assert result(single, 1.0, dtype=float) == float(np.float32(1) / np.float32(3))
    unchecked = clyth.task(checked=False)(store.function)
    assert len(unchecked.source(np.zeros(1), 0, 1.0)) < len(store.source(np.zeros(1), 3, 1.0))


def test_types_tuples_and_shared_memory_as_arguments_and_defaults():
    shared = clyth.shared(int32, 3)

    @clyth.task
    def task(out, kind, pair, scratch=shared, wait_for=0):
        out[0] = kind(pair[0]) + pair[1] + len(scratch) + wait_for

    assert result(task, int, (2.5, 10)) == 15
    assert result(task, np.int8, (1, 20), clyth.shared(ctype=ctypes.c_int, size=4)) == 25
    assert result(task, int, (0, 0), wait_for=100) == 103


@pytest.mark.parametrize(
    ("misuse", "error", "message"),
    [
        (lambda: clyth.kernel(fp="quick")(sizes), ValueError, "'fp'"),
        (lambda: clyth.kernel(real=int)(sizes), ValueError, "'real'"),
        (lambda: clyth.kernel(print), TypeError, "Python function"),
        (lambda: clyth.kernel(saxpy), TypeError, "already a kernel"),
        (lambda: clyth.const(sizes), TypeError, "in quotes"),
        (lambda: result(clyth.const("nn")(clyth.task(sizes)), 1), clyth.CompileError, "'nn'"),
    ],
)
def test_wrong_declarations(misuse, error, message):
    with pytest.raises(error, match=message):
        misuse()


@clyth.kernel
def typed(out: float32[:], level: uint8, scratch):
    scratch[clrt.get_local_id(0)] = level
    out[clrt.get_global_id(0)] = scratch[clrt.get_local_id(0)]


SMALL = clyth.shared(float32)
WRONG_CALLS = {
    "too few": (lambda f, a: f(a, 1), TypeError, "'scratch'"),
    "too many": (lambda f, a: f(a, 1, SMALL, 2), TypeError, "3 positional"),
    "keyword": (lambda f, a: f(a, 1, scrach=SMALL), TypeError, "did you mean 'scratch'"),
    "dtype": (lambda f, a: f(a.view(np.int32), 1, SMALL), TypeError, "'out'.*int32"),
    "rank": (lambda f, a: f(a.reshape(2, 2), 1, SMALL), TypeError, "'out'"),
    "list": (lambda f, a: f([1.0], 1, SMALL), TypeError, "'out'"),
    "dates": (lambda f, a: f(a.view("M8[s]"), 1, SMALL), TypeError, "'out'.*datetime64"),
    "masked": (lambda f, a: f(np.ma.array(a), 1, SMALL), TypeError, "'out'.*masked"),
    "long": (lambda f, a: f(a, np.longdouble(1), SMALL), TypeError, "'level'.*longdouble"),
    "range": (lambda f, a: f(a, 256, SMALL), OverflowError, "'level'"),
    "huge": (lambda f, a: f(a, level=2**64, scratch=SMALL), OverflowError, "'level'"),
    "local": (lambda f, a: f(a, 1, clyth.shared(float32, 2**28)), ValueError, "local.*limit"),
    "group": (lambda f, a: f(a, 1, SMALL, local_work_size=2**20), ValueError, "limit"),
    "size": (lambda f, a: f(a, 1, SMALL, global_work_size=2.5), TypeError, "global_work_size"),
    "negative": (lambda f, a: f(a, 1, SMALL, global_work_size=-1), ValueError, "global_work_size"),
    "vast": (lambda f, a: f(a, 1, SMALL, local_work_size=(2**70,)), OverflowError, "local_work"),
    "event": (lambda f, a: f(a, 1, SMALL, wait_for=["soon"]), TypeError, "an event"),
}


@pytest.mark.parametrize("how", ["__call__", "emulate"])
@pytest.mark.parametrize(("call", "error", "message"), WRONG_CALLS.values(), ids=WRONG_CALLS)
def test_a_wrong_call_is_refused_before_anything_is_written(how, call, error, message):
    out = np.zeros(4, np.float32)
    with pytest.raises(error, match=f"(?s){message}"):
        call(getattr(typed, how), out)
    assert not out.any()


@pytest.mark.usefixtures("own_queue")
def test_an_array_of_another_context():
    y, x = clyth.to_device([1.0]), clyth.to_device([2.0])
    clyth.use_queue(clyth.Queue())
    here = clyth.to_device([3.0])
    with pytest.raises(ValueError, match=r"argument 'x' of saxpy\(\) is in another OpenCL context"):
        saxpy(here, x, 1.0)
    assert (y.item(), here.item()) == (1, 3)


def test_a_compile_error_shows_the_line():
    @clyth.task
    def task(out):
        out[0] = clrt.get_globl_id(0)

    with pytest.raises(clyth.CompileError) as caught:
        result(task)
    line = task.function.__code__.co_firstlineno + 2
    assert (caught.value.filename, caught.value.lineno) == (__file__, line)
    assert str(caught.value).startswith(f"{__file__}:{line}:")
    assert "out[0] = clrt.get_globl_id(0)\n" in str(caught.value)
    assert "get_global_id" in str(caught.value)


@pytest.mark.parametrize("how", ["__call__", "emulate", "source"])
def test_a_compile_error_says_what_the_parameters_were_given(how):
    @clyth.task
    def task(out, x, scale):
        out[0] = x[0, 0] * scale

    given = r"called with out: float2\[:\], scale: int, x: float64\[:\]\n"
    with pytest.raises(clyth.CompileError, match=given):
        getattr(task, how)(clyth.buffer(1, clyth.float2), scale=2, x=np.zeros(3))


@pytest.mark.parametrize("how", ["__call__", "emulate"])
def test_bound_types_and_tuples_see_what_the_kernel_does(how):
    table = (5, 6)

    @clyth.bind("kind", lambda v: v.ctype)
    @clyth.bind("extras", "(v.shape, table, len(v))")
    @clyth.task
    def task(out, v: clyth.float2[:], kind, extras):
        out[0] = kind(3).y * 100 + len(extras[0]) * 10 + extras[1][0] + table[1] - extras[2]

    out = np.zeros(1)
    getattr(task, how)(out, np.zeros((6, 2), np.float32))
    assert out[0] == 315


@pytest.mark.parametrize("how", ["__call__", "emulate"])
def test_only_a_call_with_no_host_array_returns_an_event(how):
    run = getattr(store, how)
    assert run(bytearray(1), 0, 1) is None
    assert isinstance(run(clyth.buffer(1, int), np.int8(0), 1), clyth.Event)


def test_a_key_error_shows_its_line():
    @clyth.task
    def task(n):
        raise KeyError(n)

    with pytest.raises(KeyError, match=r"(?s)^3 .*\n +raise KeyError"):
        task(3).wait()


def test_a_kernel_raises_pythons_exceptions():
    @clyth.kernel
    def divide(out, x):
        i = clrt.get_global_id(0)
        out[i] = 10 // int(x[i])

    with pytest.raises(ZeroDivisionError, match=r"out\[i\] = 10 // int") as caught:
        divide(np.zeros(3, int), np.array([1, 2, 0]))
    assert caught.value.work_item[0] == 2
    assert caught.value.lineno == divide.function.__code__.co_firstlineno + 3


@pytest.mark.parametrize("wait", [lambda event: event.wait(), lambda event: clyth.finish()])
def test_a_wait_raises_once(wait):
    event = store(clyth.buffer(2, int), 2, 0)
    with pytest.raises(IndexError, match=r"^index 2"):
        wait(event)
    wait(event)


def test_warnings_are_pythons():
    def halve(out):
        out[2 / 2 - 1] = 1

    with pytest.warns(clyth.KernelWarning, match="//") as caught:
        assert result(clyth.task(halve)) == 1
    assert (caught[0].filename, caught[0].lineno) == (__file__, halve.__code__.co_firstlineno + 1)

    out = np.zeros(1, int)
    with warnings.catch_warnings(action="error"), pytest.raises(clyth.KernelWarning):
        clyth.task(halve)(out)
    assert out[0] == 0


def test_habits_from_other_tools_get_a_hint():
    @functools.cache
    def cached(x):
        return x

    @clyth.task
    def apply(a, f):
        a[0] = f(1)

    with pytest.raises(TypeError, match="local_work_size=threads"):
        apply[1, 5]
    for function, hint in (cached, "__wrapped__"), (random.random, "clrt.random_uniform"):
        with pytest.raises((clyth.CompileError, TypeError), match=hint):
            apply(np.zeros(1), function)
