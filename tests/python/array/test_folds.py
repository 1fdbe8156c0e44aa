"""`reduce`, `map_reduce` and `scan`, against `functools.reduce` and `itertools.accumulate`."""

import dataclasses
import functools
import itertools
import operator
from typing import NamedTuple

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from machines import exhaustive, machine  # noqa: F401

import clyth
import clyth.array as ca
from twin import assert_same

pytestmark = pytest.mark.filterwarnings("ignore:overflow encountered")


def then(f, g):
    """Composes maps `x -> a * x + b`. Any change in the order or the count changes the result."""
    return f[0] * g[0], f[1] * g[0] + g[1]


def maps(shape, seed=0):
    a, b = np.random.default_rng(seed).integers(0, 2**32, (2, *shape), np.uint32)
    return a | 1, b


def accumulated(function, arrays, axis=0, initial=()):
    """The running results, after `initial` if there is one."""
    rows = list(zip(*(np.moveaxis(x, axis, 0) for x in arrays), strict=True))
    first = [tuple(np.full_like(rows[0][0], part) for part in initial)] if initial else []
    parts = zip(*itertools.accumulate(first + rows, function), strict=True)
    return tuple(np.moveaxis(np.array(part), 0, axis) for part in parts)


def test_the_order_is_kept_at_every_size(machine):  # noqa: F811
    host = maps((20_001,))
    expected = accumulated(then, host, initial=(3, 5))

    def check(size):
        x = tuple(ca.asarray(part[:size]) for part in host)
        assert_same(ca.reduce(then, x, (3, 5)), [part[size] for part in expected])
        assert_same(ca.scan(then, x, (3, 5)), [part[1 : size + 1] for part in expected])

    for size in 0, 1, 2, 255, 256, 257, 4096, 20_001:
        check(size)
    given(st.integers(0, 20_001))(check)()


@pytest.mark.parametrize("axis", [0, pytest.param(1, marks=exhaustive), 2])
def test_the_order_is_kept_along_an_axis(machine, axis):  # noqa: F811
    for count, others in (700, [3, 5]), (9, [70, 3]), (67, [2, 41]):
        host = maps((*others[:axis], count, *others[axis:]))
        x, expected = tuple(map(ca.asarray, host)), accumulated(then, host, axis)
        assert_same(ca.reduce(then, x, axis=axis), [part.take(-1, axis) for part in expected])
        assert_same(ca.scan(then, x, axis=axis), expected)


def test_the_order_is_kept_down_many_long_rows():
    host = maps((1027, 261))
    expected = functools.reduce(then, zip(*host, strict=True))
    assert_same(ca.reduce(then, tuple(map(ca.asarray, host)), axis=0), expected)


def test_several_axes_are_taken_in_c_order_whatever_the_layout():
    host = [part.T for part in maps((30, 20))]
    x = tuple(ca.asarray(part.T).T for part in host)
    expected = functools.reduce(then, zip(*(part.flat for part in host), strict=True))
    assert_same(ca.reduce(then, x, keepdims=True), [part.reshape(1, 1) for part in expected])


def test_an_exclusive_scan_starts_with_the_initial_value():
    x = np.arange(5001, dtype=np.int32)
    assert_same(ca.scan(operator.add, x, 7, exclusive=True), np.cumsum([7, *x[:-1]], dtype="i4"))


def test_map_reduce_broadcasts_and_sees_what_is_captured_now():
    x, y = np.arange(12, dtype=np.int32).reshape(3, 4), np.int32([1, -2, 3, 5])
    for scale in 2, 3:
        found = ca.map_reduce(lambda a, b: a * b * scale, max, x, y, axis=1)  # noqa: B023
        assert_same(found, (x * y * scale).max(1))


def test_the_type_grows_to_hold_the_initial_value():
    assert_same(ca.reduce(operator.add, np.int8([100, 100]), np.float32(0.5)), np.float32(200.5))
    x = np.uint8([200, 100])
    assert_same(ca.reduce(max, x, -1), np.int64(200))
    assert_same(ca.reduce(max, x, 255), np.uint8(255))
    assert_same(ca.reduce(max, x, 256), np.int64(256))
    assert_same(ca.reduce(operator.and_, x.astype("u8"), 2**64 - 1), np.uint64(200 & 100))
    with pytest.raises(OverflowError, match="-1 is out of bounds for uint64"):
        ca.reduce(max, x.astype("u8"), -1)
    with pytest.raises(OverflowError, match="too large"):
        ca.reduce(max, x, 2**64)
    with pytest.raises(OverflowError, match="too large"):
        ca.reduce(min, x.astype("i8"), 2**63)
    pairs = np.float32([3, 1]), np.uint64([1, 2**60 + 1])
    found = ca.reduce(lambda a, b: a if a[0] <= b[0] else b, pairs, (np.inf, 2**64 - 1))
    assert_same(found[1], pairs[1][1])


@pytest.mark.parametrize("emulated", ["", "1"])
def test_a_python_number_takes_the_precision_of_the_arrays(monkeypatch, emulated):
    monkeypatch.setenv("CLYTH_EMULATE", emulated)
    x = np.float32([0.1, 0.2])
    assert_same(ca.map_reduce(operator.sub, min, x, 0.1), np.float32(0))
    assert_same(ca.map_reduce(operator.sub, min, x, 2**70), (x - 2**70).min())


BOX = np.dtype([("tag", "u1"), ("span", "f4", 2)])


def cover(a, b):
    return b.tag, (min(a.span[0], b.span[0]), max(a.span[1], b.span[1]))


def test_records():
    boxes = np.zeros(1001, BOX)
    boxes["tag"] = np.arange(1001) % 251
    boxes["span"] = np.random.default_rng(0).normal(size=(1001, 2))
    expected = boxes.copy()
    expected["span"][:, 0] = np.minimum.accumulate(boxes["span"][:, 0])
    expected["span"][:, 1] = np.maximum.accumulate(boxes["span"][:, 1])
    assert_same((ca.reduce(cover, boxes), ca.scan(cover, boxes)), (expected[-1], expected))


class Span(NamedTuple):
    low: float
    high: float


@dataclasses.dataclass
class Moments:
    count: int
    total: float

    def __add__(self, other):
        return Moments(self.count + other.count, self.total + other.total)


@pytest.mark.parametrize("emulated", ["", "1"])
def test_instances(monkeypatch, emulated):
    monkeypatch.setenv("CLYTH_EMULATE", emulated)
    x = np.arange(-5, 96, dtype=np.float32)
    span = ca.reduce(lambda a, b: Span(min(a.low, b.low), max(a.high, b.high)), Span(x, x * 2))
    assert_same(span, (x.min(), x.max() * 2))
    moments = ca.map_reduce(lambda value: Moments(1, value), operator.add, x)
    assert_same(moments, (np.int64(101), x.sum()))


def test_the_function_sees_only_real_values_and_may_raise(machine):  # noqa: F811
    def larger(a, b):
        assert min(a, b) > 0, "not positive"
        return max(a, b)

    x = np.arange(1, 1002, dtype=np.int32)
    assert_same((ca.reduce(larger, x), ca.scan(larger, x)), (x[-1], x))
    x[500] = 0
    with pytest.raises(AssertionError, match="not positive"):
        ca.reduce(larger, x).get()


@pytest.mark.parametrize(
    ("work", "error", "text"),
    [
        (lambda x: ca.reduce(max, x[:0]), ValueError, "nothing to reduce"),
        (lambda x: ca.scan(max, x, exclusive=True), ValueError, "needs an initial value"),
        (lambda x: ca.reduce(3, x), TypeError, "expected a function"),
        (lambda x: ca.map_reduce(abs, max), TypeError, "at least one array"),
        (lambda x: ca.reduce(then, (x, x[:2])), ValueError, "broadcast"),
        (lambda x: ca.scan(max, x, axis=1), np.exceptions.AxisError, "out of bounds"),
        (lambda x: ca.reduce(lambda a, b: (a, b), x), clyth.CompileError, "cannot combine"),
        (lambda x: ca.reduce(then, (x, x), 0), clyth.CompileError, "cannot combine"),
        (lambda x: ca.map_reduce(lambda a: "a", max, x), clyth.CompileError, "expected a number"),
    ],
)
def test_mistakes(work, error, text):
    with pytest.raises(error, match=text):
        work(ca.asarray(np.int32([1, 2, 3])))
