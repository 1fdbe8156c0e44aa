"""NumPy's own reductions and running totals."""

import math

import numpy as np
import pyopencl as cl
import pyopencl.array
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as hnp
from machines import DTYPES, awkward, machine, same_bits, sampled  # noqa: F401

import clyth
import clyth.array as ca
from twin import agree, assert_same

NAMES = "sum prod min max mean any all argmin argmax cumsum cumprod".split()
# Around a batch, a vector of batches, a tile, a part, and enough parts for a third pass.
SIZES = [0, 1, 2, 7, 8, 17, 127, 129, 255, 257, 2817, 4096, 8191, 8193, 70_001, 1_100_003]
SHAPES = [(3, 5), (1000, 3), (3, 9001), (301, 129), (70, 33), (9001, 2), (5, 70, 67), (2, 0, 3)]


def whole(shape, dtype, seed=0):
    """Small integers, whose sums are exact in any order."""
    return np.random.default_rng(seed).integers(-3, 4, shape).astype(dtype)


def test_every_size(machine):  # noqa: F811
    x = whole(max(SIZES), "f4")
    for size in SIZES if machine == "native" else SIZES[:-1]:
        agree(lambda xp, x: (xp.sum(x), xp.cumsum(x)), x[:size].copy())


@pytest.mark.parametrize("name", sampled(["sum", "cumsum", "argmax"], "sum", "cumsum"))
def test_along_each_axis(machine, name):  # noqa: F811
    for shape in SHAPES:
        for axis in range(len(shape)):
            agree(lambda xp, x, axis=axis: getattr(xp, name)(x, axis), whole(shape, "f4"))


@st.composite
def views(draw):
    shape = draw(hnp.array_shapes(min_dims=0, max_dims=4, min_side=0, max_side=9))
    x = whole(shape, "i8", draw(st.integers(0, 99)))
    x = x[(*(slice(None, None, draw(st.sampled_from([1, 1, -1, 2]))) for _ in shape), ...)]
    return x.transpose(draw(st.permutations(range(len(shape)))))


@pytest.mark.parametrize("name", sampled(NAMES, "sum"))
def test_any_axes_of_any_view(name):
    axis = st.integers(-3, 3)
    axes = st.none() | axis | st.lists(axis, max_size=3).map(tuple)

    @given(views(), axes, st.booleans())
    def check(x, axis, keepdims):
        options = {} if name.startswith("cum") else {"keepdims": keepdims}
        agree(lambda xp, x: getattr(xp, name)(x, axis=axis, **options), x, rtol=1e-12)

    check()


TYPED = [(name, dtype) for name in NAMES for dtype in DTYPES]
TYPED_IN_CI = {
    ("sum", "u1"),
    ("sum", "f2"),
    ("prod", "i1"),
    ("min", "f4"),
    ("max", "c8"),
    ("mean", "i2"),
    ("any", "f8"),
    ("all", "?"),
    ("argmin", "f4"),
    ("cumprod", "i4"),
}


@pytest.mark.parametrize("case", sampled(TYPED, *TYPED_IN_CI), ids="-".join)
def test_types_and_special_values(case):
    name, dtype = case
    x = awkward((40, 37), dtype).copy()
    if x.dtype.kind in "fc":
        if name in ("sum", "prod", "mean", "cumsum", "cumprod"):
            x = np.sign(whole(x.shape, dtype) + 0.5)
            x = x * 1j if x.dtype.kind == "c" else x
        else:
            x[10:] = np.where(np.isnan(x[10:]), 1, x[10:])
    elif name == "mean":
        x = x if x.dtype.kind == "b" else np.abs(x // 4)
    x[-1], x[-2] = 0, 1
    agree(lambda xp, x: getattr(xp, name)(x, axis=1), x, rtol=1e-6 if name == "mean" else 0)


@pytest.mark.parametrize("name", sampled(["argmin", "argmax"], "argmax"))
def test_the_first_extreme_wins_and_nan_wins_over_all(name):
    x = np.zeros(70_001, "f4")
    for value, places in (1, [69_999, 4100, 4113]), (-1, [5, 70_000]), (np.nan, [9000, 8200]):
        x[places] = value
        agree(lambda xp, x: getattr(xp, name)(x), x)


OPTIONS = """
xp.sum(m, axis=1, initial=5), xp.sum(m[:, :0], axis=1, initial=5), xp.sum(m[:0], axis=1)
xp.sum(m, axis=1, where=m > 0), xp.sum(m, axis=1, out=m[:, 0].copy())
xp.min(m[:, :0], axis=1)
xp.argmax(m[:0])
xp.sum(m, axis=2)
xp.sum(m, axis=(0, -2))
xp.sum(m, axis=0.5)
xp.cumsum(m, axis=(0, 1))
xp.sum(m, axis=1, out=m[0].copy())
xp.max(m, where=m > 0)
""".strip().splitlines()
MORE_OPTIONS = """
xp.sum(m * 50, dtype="i1"), xp.mean(m, 0, "f8"), xp.cumsum(m, 1, "i2"), xp.sum(m, dtype=bool)
xp.max(m, axis=0, initial=2), xp.min(m, 1, where=m > 0, initial=9), xp.all(m, where=m > 0)
xp.mean(m[:0]), xp.prod(m[:0]), xp.any(m[:0]), xp.all(m[:0]), xp.cumsum(m[:0])
xp.var(m), xp.std(m, axis=0, ddof=1), xp.var(m * 1j, 1, keepdims=True), xp.ptp(m, 1), xp.trace(m)
xp.nansum(m / m), xp.nanmean(m / m, 0), xp.nanmin(m / m, 1), xp.nanmax(m / m)
xp.count_nonzero(m, axis=0), xp.allclose(m, m + 1e-9), xp.array_equal(m, m.T)
m.sum(), m.max(0), m.argmin(1), m.cumsum(0), m.mean(), m.any(), m.prod(1), m.std()
""".strip().splitlines()


@pytest.mark.parametrize("work", sampled(OPTIONS + MORE_OPTIONS, *OPTIONS))
def test_options_and_errors(work):
    agree(lambda xp, m: eval(work, {"xp": xp, "m": m}), whole((5, 7), "f4"), rtol=1e-6)


def test_a_running_sum_can_start_with_zero():
    x = whole(1001, "f4")
    assert_same(ca.cumulative_sum(x, include_initial=True), np.cumsum([0, *x], dtype="f4"))
    with pytest.raises(ValueError, match="`axis` is required"):
        ca.cumulative_sum(x.reshape(7, -1))


def test_long_sums_are_accurate_and_repeat():
    x = np.random.default_rng(0).random(2**25, np.float32)
    device = ca.asarray(x)
    for shape, axis in (-1, 0), ((-1, 2), 0), ((2, -1), 1), ((-1, 128), 0):
        first = ca.sum(device.reshape(shape), axis).get()
        np.testing.assert_allclose(first, x.reshape(shape).sum(axis, np.float64), 1e-6)
        same_bits(ca.sum(device.reshape(shape), axis), first)
    running = ca.cumsum(device)
    exact = x.reshape(-1, 1024).sum(1, np.float64).cumsum()
    np.testing.assert_allclose(running.get()[1023::1024], exact, 1e-6)
    same_bits(ca.cumsum(device), running.get())
    device.fill(0.1)  # Every rounding then errs the same way.
    assert math.isclose(ca.sum(device), 2**25 * float(np.float32(0.1)), rel_tol=1e-6)


def test_wrapped_memory_is_read_and_left_alone():
    x = whole(10_001, "f4")
    theirs = cl.array.to_device(clyth.current_queue().to_pyopencl(), x)
    for wrapped in theirs, clyth.wrap(theirs.data, x.shape, x.dtype):
        assert_same((ca.sum(wrapped), ca.cumsum(wrapped)), (x.sum(), x.cumsum()))
    assert_same(ca.sum(theirs[3:]), x[3:].sum())
    np.testing.assert_array_equal(theirs.get(), x)
