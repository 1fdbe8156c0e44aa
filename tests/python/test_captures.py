"""A launch runs what Python would run now, and compiles only when that has changed."""

import ctypes
import enum
import functools
import gc
import math
import operator
import sys
import weakref
from math import sqrt

import numpy as np
import pytest

import clyth
import clyth.runtime as clrt
from clyth.runtime import clamp
from samples import X, agrees, applied, apply, result

SCALE = 2
TABLE = [[1, 2], [3, 4]]
THIS = sys.modules[__name__]


def helper(x):
    return x + SCALE


def test_a_changed_global(monkeypatch):
    def f(x):
        return x * SCALE

    for scale in (2, 3, 2, -1):
        monkeypatch.setattr(THIS, "SCALE", scale)
        assert agrees(f)


@pytest.mark.parametrize(("first", "second"), [(1, 1.0), (0.0, -0.0), (0.1, np.float32(0.1))])
def test_values_that_compare_equal_are_told_apart(first, second):
    value = first

    @clyth.task
    def task(out):
        out[0] = math.copysign(1, value) * (np.float64(value) + 2 + isinstance(value, int))

    for value in (first, second):
        expected = math.copysign(1, value) * (float(value) + 2 + isinstance(value, int))
        assert result(task, dtype=np.float64) == expected


def test_a_changed_closure_cell():
    def f(x):
        return x * scale

    for scale in (2, 5):  # noqa: B007
        assert agrees(f)


def test_a_table_changed_in_place(monkeypatch):
    monkeypatch.setattr(THIS, "TABLE", [[1, 2], [3, 4]])

    def f(x):
        return TABLE[1][x % 2] + len(TABLE)

    assert agrees(f)
    TABLE[1][0] = 30
    assert agrees(f)
    TABLE.append([5, 6])
    assert agrees(f)


def test_a_list_inside_a_tuple_changed_in_place():
    table = ([1, 2],)

    def f(x):
        return table[0][x % 2]

    assert agrees(f)
    table[0][1] = 9
    assert agrees(f)


def test_a_changed_callee(monkeypatch):
    def f(x):
        return 10 * helper(x)

    assert agrees(f)
    monkeypatch.setattr(THIS, "SCALE", 7)
    assert agrees(f)
    monkeypatch.setattr(THIS, "helper", lambda x: -x)
    assert agrees(f)


def test_changed_code_and_defaults():
    def f(x, a=1, *, b=2):
        return x * a + b

    def g(x, a=1, *, b=2):
        return x * b - a

    assert agrees(f)
    f.__defaults__ = (5,)
    assert agrees(f)
    f.__kwdefaults__["b"] = 9
    assert agrees(f)
    f.__code__ = g.__code__
    assert agrees(f)


def test_a_changed_attribute_of_a_module(module):
    settings = module("GAIN = 3\ndef boost(x):\n    return x * GAIN\n")

    def f(x):
        return settings.boost(x) + settings.GAIN

    assert agrees(f)
    settings.GAIN = 4
    assert agrees(f)


def test_a_global_that_comes_to_hide_a_builtin(module):
    written = module("def f(x):\n    return abs(x - 3)\n")
    assert agrees(written.f)
    written.abs = lambda x: 100 + x
    assert agrees(written.f)
    del written.abs
    assert agrees(written.f)


def test_an_error_goes_when_its_cause_does(module):
    written = module("def f(x):\n    return x + LATER\n")
    with pytest.raises(clyth.CompileError, match="'LATER' is not defined"):
        applied(written.f)
    written.LATER = {}
    with pytest.raises(clyth.CompileError, match="a dict"):
        applied(written.f)
    written.LATER = 1
    assert agrees(written.f)


def test_a_bound_value_follows_what_it_captures():
    size = 2

    @clyth.kernel
    @clyth.global_work_size(lambda: size)
    def count(out):
        out[0] = clrt.get_global_size(0)

    for size in (1, 3):
        assert result(count) == size


def test_a_fresh_but_equal_function_does_not_recompile():
    def make(scale, table):
        return lambda x: x * scale + table[0]

    assert agrees(make(1001, [2]))
    assert agrees(make(7, [2]))
    before = apply._compilations
    for _ in range(3):
        assert agrees(make(int("1001"), [2]))
        assert agrees(make(7, [2]))
    assert apply._compilations == before


def test_a_global_that_the_kernel_does_not_use_costs_nothing(monkeypatch):
    @clyth.task
    def task(out):
        out[0] = SCALE
        if SCALE < 0:
            out[0] = TABLE[0][0]

    assert result(task) == SCALE
    monkeypatch.setattr(THIS, "TABLE", None)
    assert result(task) == SCALE
    assert task._compilations == 1


def test_old_versions_are_forgotten(monkeypatch):
    monkeypatch.setenv("CLYTH_EMULATE", "1")

    @clyth.task
    def task(out):
        out[0] = value

    for value in [*range(200), 199, 0]:
        assert f"{value}" in task.source(X)
    assert task._compilations == 201


def test_a_closure_that_calls_itself():
    def make():
        def power(x, n=3):
            return 1 if n == 0 else x * power(x, n - 1)

        return power

    assert agrees(make())
    before = apply._compilations
    assert agrees(make())
    assert apply._compilations == before


def test_one_function_by_two_routes_is_itself():
    @clyth.task
    def same(out, f):
        out[0] = f is helper

    assert result(same, helper) == 1
    assert result(same, lambda x: x) == 0


def test_a_wrapper_runs_as_written():
    def doubled(f):
        @functools.wraps(f)
        def wrapper(x):
            return 2 * f(x)

        return wrapper

    assert agrees(doubled(helper))


def test_provided_functions_and_types_under_any_name():
    real, c_type, dtype, absolute = np.float32, ctypes.c_int16, np.dtype("uint8"), np.abs

    def f(x):
        return int(sqrt(real(x * x))) + c_type(x) + dtype.type(x) + absolute(-x) + clamp(x, 2, 3)

    assert applied(f) == [4 * x + min(max(x, 2), 3) for x in X.tolist()]
    assert agrees(operator.neg)
    assert agrees(abs)


def test_other_kinds_of_captured_value():
    vector, steps, big, nothing, word = clyth.int2(3, -4), range(1, 9, 3), 2**70, None, "on"

    def f(x):
        total = vector.y + big // 2**68
        for step in steps:
            total += x * step
        return total if nothing is None and word == "on" else 0

    assert agrees(f)


LOOP = []
LOOP.append(LOOP)


@pytest.mark.parametrize(
    ("value", "message"),
    [
        ({1: 2}, "a dict"),
        (np.zeros(3, "i4,f4"), "pass it as an argument"),
        ([].append, "not a plain Python function"),
        (LOOP, "contains itself"),
    ],
    ids=["dict", "array", "method", "loop"],
)
def test_what_kernels_cannot_use_is_refused_at_its_line(value, message):
    def f(x):
        return x + value[0][0]

    with pytest.raises(clyth.CompileError, match=message) as caught:
        applied(f)
    assert caught.value.lineno == f.__code__.co_firstlineno + 1


@pytest.mark.parametrize(
    "double",
    [lambda v: (v, v), lambda v: [v, v], lambda v: lambda x, v=v, w=v: v(w(x))],
    ids=["tuple", "list", "function"],
)
def test_a_value_that_doubles_sixty_times_is_refused(double):
    value = abs
    for _ in range(60):
        value = double(value)
    with pytest.raises(clyth.CompileError, match="1048576 items"):
        applied(lambda x: value(x) if callable(value) else len(value))


def test_a_list_of_enum_members_counts_each_as_one_item():
    kind = enum.IntEnum("Kind", [f"m{k}" for k in range(256)])
    value = [*kind] * 40
    assert applied(lambda x: value[-1].value) == [256] * len(X)


def test_a_very_long_list_is_refused():
    value = [0] * 10**7
    with pytest.raises(clyth.CompileError, match="1048576 items"):
        applied(lambda x: value[x])


def test_a_kernel_keeps_no_array_alive():
    captured, given = np.zeros(3), np.zeros(1, np.int64)

    def make(table):
        return lambda x: x if SCALE else table[0]

    apply(given, X, make(captured))
    watched = [weakref.ref(captured), weakref.ref(given)]
    del captured, given
    assert [reference() for reference in watched] == [None, None]


def test_a_kernel_is_collected_with_its_module(module):
    written = module("import clyth\n@clyth.task\ndef task(out):\n    out[0] = N\nN = 4\n")
    assert result(written.task) == 4
    watched = weakref.ref(written.task)
    del written
    gc.collect()
    assert watched() is None
