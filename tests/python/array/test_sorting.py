import numpy as np
import pytest
from machines import DTYPES, awkward, machine, same_bits, sampled  # noqa: F401

import clyth.array as ca
from twin import agree

each_machine = pytest.mark.usefixtures("machine")


def descending_order(x):
    """Negation keeps NaN last, and ties in their order."""
    return np.argsort(-x if x.dtype.kind in "fc" else ~x, stable=True)


@each_machine
@pytest.mark.parametrize("dtype", sampled(DTYPES, "f4", "c16"))
def test_sort_keeps_ties_and_bits(dtype):
    for shape in [
        (0,),
        (3, 0),
        (1,),
        (2,),
        (301, 7),
        (5, 31),
        (3, 97),
        (3, 700),
        (2049,),
        (70001,),
    ]:
        x = awkward(shape, dtype)
        d = ca.asarray(x)
        same_bits(ca.sort(d), np.sort(x, stable=True))
        same_bits(ca.sort(d, descending=True), np.take_along_axis(x, descending_order(x), -1))
        same_bits(d, x)


@each_machine
@pytest.mark.parametrize("dtype", sampled(DTYPES, "?", "i8"))
def test_argsort_is_stable(dtype):
    for shape in [(0,), (1,), (301, 7), (3, 700), (5003,)]:
        x = awkward(shape, dtype)
        same_bits(ca.argsort(x), np.argsort(x, stable=True))
        same_bits(ca.argsort(x, descending=True), descending_order(x))


@pytest.mark.parametrize("dtype", sampled(DTYPES, "i1", "f2", "u4", "c8"))
def test_order_of_each_type(dtype):
    x = awkward((40, 90), dtype)
    same_bits(ca.argsort(x), np.argsort(x, stable=True))
    same_bits(ca.argsort(x, descending=True), descending_order(x))


def test_axes_views_and_expressions():
    x = awkward((4, 150, 5), "f4")
    d = ca.asarray(x)
    for axis in (0, 1, -1, None):
        same_bits(np.sort(d, axis, "stable"), np.sort(x, axis, "stable"))
    same_bits(ca.sort(d[1:]), np.sort(x[1:], stable=True))
    line = np.linspace(-3, 2, 1001, dtype=np.float32)
    lazy = abs(ca.asarray(line))
    same_bits(ca.sort(lazy), np.sort(abs(line)))
    same_bits(lazy, abs(line))
    d.sort()
    same_bits(d, np.sort(x, stable=True))


@each_machine
@pytest.mark.parametrize("dtype", sampled(DTYPES, "f4"))
def test_searchsorted(dtype):
    for size in (0, 1, 2, 777):
        table, wanted = np.sort(awkward(size, dtype)), awkward((20, 9), dtype, 1)
        for side in ("left", "right"):
            found = ca.searchsorted(ca.asarray(table), ca.asarray(wanted), side=side)
            same_bits(found, np.searchsorted(table, wanted, side))


def test_searchsorted_promotes():
    table = np.float32([-np.inf, 0, 0.1, 0.1, 0.7, 2**24, 3e38, np.inf, np.nan])
    d = ca.asarray(table)
    for side in ("left", "right"):
        for wanted in ([0.1, 0.7, 1e300, -1e300, 1e-300, np.nan], [2**24 + 1, 0]):
            same_bits(d.searchsorted(wanted, side), table.searchsorted(wanted, side))
    same_bits(np.searchsorted(d, 0.1), np.searchsorted(table, 0.1))
    small, wanted = np.uint8([9, 200, 3, 255]), np.int16([-1, 200, 300])
    order = np.argsort(small)
    same_bits(
        ca.searchsorted(small, wanted, sorter=order), small.searchsorted(wanted, sorter=order)
    )


@each_machine
def test_bincount():
    rng = np.random.default_rng(2)
    for size, bins in [(0, 1), (1, 1), (40001, 5), (40001, 300_000)]:
        x = (rng.random(size) ** 4 * bins).astype(np.int32)
        weights = rng.standard_normal(size).astype(np.float32)
        same_bits(ca.bincount(x), np.bincount(x))
        same_bits(ca.bincount(x, minlength=9), np.bincount(x, minlength=9))
        sums, expected = ca.bincount(x, weights, 9), np.bincount(x, weights, 9)
        np.testing.assert_allclose(sums.get(), expected, 1e-12, 1e-12, strict=True)
        same_bits(ca.bincount(x, weights, 9), sums.get())


def test_unique():
    x = np.random.default_rng(3).choice(np.float32([0, 1, -2, np.nan, np.inf]), (6, 7))
    for values in (x, x[:0]):
        d = ca.asarray(values)
        pairs = [
            (np.unique(d, True, True, True), np.unique(values, True, True, True)),
            (ca.unique_counts(d), np.unique_counts(values)),
            ([ca.unique_values(d)], [np.sort(np.unique_values(values))]),
        ]
        for ours, expected in pairs:
            for result, wanted in zip(ours, expected, strict=True):
                same_bits(result, wanted)
        # NumPy leaves open which of the distinct NaNs comes first.
        found, first, inverse, counts = (part.get() for part in ca.unique_all(d))
        np.testing.assert_array_equal(found[inverse], values, strict=True)
        np.testing.assert_array_equal(values.flat[first], found, strict=True)
        np.testing.assert_array_equal(counts, np.unique_all(values).counts, strict=True)
        same_bits(ca.unique_inverse(d).inverse_indices, inverse)


@pytest.mark.parametrize("axis", sampled([0, 1, -1], 1))
def test_unique_slices(axis):
    x = np.random.default_rng(4).integers(0, 2, (2, 30, 2))
    agree(lambda xp, x: xp.unique(x, True, True, True, axis), x)


@pytest.mark.parametrize("dtype", sampled(["i8", "u8"], "i8"))
def test_wide_integers_that_share_their_high_bits(dtype):
    low = np.random.default_rng(5).integers(0, 2**17, 300_001).astype(dtype)
    for x in (low, ~low, low * 0, np.append(low, ~low[0])):
        same_bits(ca.sort(x), np.sort(x))


@pytest.mark.parametrize(
    "work",
    [
        lambda xp, x: (xp.sort(x, axis=0), xp.sort(x, None), xp.argsort(x, stable=True)),
        lambda xp, x: (x[x > 2], xp.nonzero(x), xp.argwhere(x), xp.extract(x % 2, x)),
        lambda xp, x: (xp.searchsorted(xp.sort(x[0]), x, side="right"), xp.bincount(x[0], x[1])),
        lambda xp, x: (xp.unique(x, return_counts=True), xp.unique_all(x)),
        lambda xp, x: (x @ x.T, xp.dot(x, x[0]), xp.vecdot(x, x), xp.outer(x, x)),
        lambda xp, x: xp.tensordot(x, x, axes=(0, 0)),
        lambda xp, x: xp.sort(x, axis=2),
    ],
)
def test_in_emulation(work, monkeypatch):
    monkeypatch.setenv("CLYTH_EMULATE", "1")
    agree(work, np.array([[3, 0, 4], [1, 5, 3]]))


def test_descending_in_emulation(monkeypatch):
    monkeypatch.setenv("CLYTH_EMULATE", "1")
    x = [1, np.nan, 3, 1]
    same_bits(ca.argsort(x, descending=True), [2, 0, 3, 1])
    same_bits(ca.sort(x, descending=True), [3, 1, 1, np.nan])


@pytest.mark.parametrize(
    "call",
    [
        lambda xp, x: xp.sort(x, axis=1),
        lambda xp, x: xp.sort(x[0, ...]),
        lambda xp, x: xp.sort(x, kind="fastest"),
        lambda xp, x: xp.argsort(x, kind="stable", stable=True),
        lambda xp, x: xp.searchsorted(x, 1, side="middle"),
        lambda xp, x: xp.searchsorted(x[None], 1),
        lambda xp, x: xp.searchsorted(x, 1, sorter=[0, 1]),
        lambda xp, x: xp.searchsorted(x, 1, sorter=[0, 3, 1]),
        lambda xp, x: xp.searchsorted(x, 1, sorter=[0.0, 1.0, 2.0]),
        lambda xp, x: xp.bincount(x),
        lambda xp, x: xp.bincount(x[None]),
        lambda xp, x: xp.bincount(x[:1], minlength=-1),
        lambda xp, x: xp.bincount(x[:1], weights=[1, 2]),
        lambda xp, x: xp.bincount(x[:1], weights=[1j]),
        lambda xp, x: xp.bincount(xp.ones(3)),
    ],
)
def test_errors_are_numpys(call):
    agree(call, np.int32([4, -1, 2]))
