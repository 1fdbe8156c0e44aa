import gc
import warnings

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as hnp

import clyth
import clyth.array as ca
from twin import agree, assert_same


def numbered(shape, dtype=np.int32):
    return np.arange(np.prod(shape, dtype=int), dtype=dtype).reshape(shape).copy()


@st.composite
def keys(draw, shape):
    """Any mixture of indices. A few are out of bounds, or do not fit together."""
    block = draw(hnp.array_shapes(min_dims=1, max_dims=2, min_side=0, max_side=3))
    parts, axis = [], 0
    kinds = ["slice", "integer", "array", "array", "mask", "new", "flag", "..."]
    while axis < len(shape) and (not parts or draw(st.integers(0, 5))):
        kind, extent = draw(st.sampled_from(kinds)), shape[axis]
        slack = draw(st.integers(0, 11)) == 11 or extent == 0
        positions = st.integers(-extent - slack, extent - 1 + slack)
        width = 1
        if kind == "slice":
            parts.append(draw(st.slices(extent)))
        elif kind == "integer":
            parts.append(draw(positions))
        elif kind == "array":
            own = draw(st.sampled_from([block, block[-1:], (1,), ()]))
            parts.append(draw(hnp.arrays(np.int64, own, elements=positions)))
        elif kind == "mask":
            width = draw(st.integers(1, len(shape) - axis))
            parts.append(draw(hnp.arrays(bool, [n + slack for n in shape[axis : axis + width]])))
        elif kind == "..." and not any(part is ... for part in parts):
            parts.append(...)
            shape = shape[draw(st.integers(axis, len(shape))) - axis :]
            width = 0
        else:
            parts.append(draw(st.booleans()) if kind == "flag" else None)
            width = 0
        axis += width
    return parts


def place(xp, parts, on_host):
    return tuple(xp.asarray(p) if isinstance(p, np.ndarray) and not on_host else p for p in parts)


SHAPES = hnp.array_shapes(min_dims=1, max_dims=4, min_side=0, max_side=4)


@given(st.data(), SHAPES, st.booleans())
def test_reading(data, shape, on_host):
    for _ in range(2):
        key = data.draw(keys(shape))
        agree(lambda xp, x, key=key: x[place(xp, key, on_host)], numbered(shape))


@given(st.data(), SHAPES, st.booleans())
def test_assigning(data, shape, on_host):
    key = data.draw(keys(shape))
    try:
        selected = np.shape(numbered(shape)[tuple(key)])
    except IndexError:
        selected = ()
    own = data.draw(st.sampled_from([selected, selected, selected[1:], ()]))

    def work(xp, x, values):
        x[place(xp, key, on_host)] = values

    agree(work, numbered(shape), numbered(own, np.float32) - 100.5)


def assigning(statement):
    return lambda xp, x, i: exec(statement, {"x": x, "i": i, "xp": xp, "np": np})


@pytest.mark.parametrize(
    "statement",
    [
        "x[:, 1:] = x[:, :-1]",
        "x[1:] += x[:-1]; x[::-1] -= x",
        "y = x[:, :4]; y += y.T",
        "x[0] = x[1]; x[:, 0] = 2.9; x[3] = np.ones((1, 5))",
        "x[x > 7] = -1; x[x % 2 == 0] *= 3",
        "x[x > 17] = xp.asarray([8, 9])",
        "x[x > 17] = xp.asarray([7, 8, 9])",
        "x[i] = x[::-1]; x[i, i] += 100",
        "x[x[0, :4]] = x[i]",
        "x[i, 1:] = xp.arange(4)[:, None] * 1.5",
        "x[i + 1] = 0",
        "x[0] = [1, 2]",
        "x[0] = 2**40",
        "x[i] = xp.ones((2, 5))",
        "xp.broadcast_to(x, (2, 4, 5))[0, 0] += xp.broadcast_to(x, (2, 4, 5))[:, 0]",
        "xp.broadcast_to(x[0], (2, 5))[...] = 1",
    ],
)
def test_statements(statement):
    agree(assigning(statement), numbered((4, 5)), np.array([3, 0, 3, -4]))


def test_the_last_of_many_equal_indices_wins():
    where = np.random.default_rng(0).integers(-50, 50, 100_001)
    agree(assigning("x[i] = xp.arange(len(i))"), np.zeros(50, np.int64), where)


def test_a_bad_index_names_itself_and_changes_nothing():
    x, where = ca.zeros((2, 3)), ca.asarray([0, 1, -4], np.int8)
    message = "^index -4 is out of bounds for axis 1 with size 3$"
    with pytest.raises(IndexError, match=message):
        x[:, where]
    for values in (1, [1, 2, 3]):
        with pytest.raises(IndexError, match=message):
            x[:, where] = values
    assert not x.get().any()


@pytest.mark.parametrize(
    "work",
    [
        lambda xp, x: x[1.5],
        lambda xp, x: x[xp.asarray([1.0])],
        lambda xp, x: x[[0], [0], [0]],
        lambda xp, x: x[..., [0], ...],
        lambda xp, x: x[[0, 1], [0, 1, 2]],
        lambda xp, x: x[xp.asarray([True, False])],
        lambda xp, x: (x[[]], x[[[0], [1]], range(2)], x[xp.asarray([1], xp.uint64)], x[x[0, 1]]),
        lambda xp, x: (x[x[0, 1] : x[0, 3]], x[[x[0, 1], x[0, 0]]]),
        lambda xp, x: (xp.take(x, [7, -1]), xp.take(x, xp.asarray([[1]]), axis=1), x.take(2)),
        lambda xp, x: xp.take(x, [20]),
        lambda xp, x: xp.take_along_axis(x, x[:, :2] % 5, axis=1),
    ],
)
def test_unusual_keys(work):
    agree(work, numbered((4, 5)))


def test_records_and_vectors():
    records = np.zeros(5, np.dtype([("id", "u1"), ("position", "f4", 2)], align=True))
    records["id"], records["position"] = range(5), numbered((5, 2))

    def work(xp, r):
        r[[0, 1]] = r[r["id"] > 2]
        r[4] = 9, (1, 2)
        r["position"][r["id"] == 2] += 0.5
        return r[xp.asarray([4, 0])], xp.concatenate([r, r[::-1]]), r.copy()

    agree(work, records)

    host = numbered((5, 3), np.float32)
    vectors = clyth.to_device(host, clyth.float3)
    vectors[[0, 2]] = host[[0, 2]] = host[3:] * 2
    picked = vectors[ca.asarray([2, 1])]
    assert picked.shape == (2,)
    assert_same(picked + 0, host[[2, 1]])


def test_updating_an_element_or_a_total_changes_no_other_array():
    def work(xp, x):
        total = x[0]
        for item in x[1:]:
            total += item
        old = new = x.sum()
        new += 0.5
        x[1] += 2
        own = alias = xp.zeros((), x.dtype)
        own += 1
        own += 1
        cell = x[2, ...]
        cell *= 2
        return x, total, old, new, alias, xp.asarray(round(x.max() / 4))

    agree(work, np.array([1, 2, 3]))


def test_an_integer_from_the_device_gives_a_view_of_a_row_and_a_copy_of_an_element():
    def work(xp, m):
        best = xp.argmax(m[:, 0])
        row, element = m[best], m[best, 0]
        row += 100
        m[best, ...][1] = -5
        xp.take(m, best, axis=0)[...] = 0
        return element, m[[[best, 0]]]

    agree(work, numbered((3, 4)))


def test_a_part_of_a_complex_array_can_be_assigned_but_not_through_an_element():
    def work(xp, z):
        z.imag = 2
        z.real += 1
        part = z[0].real
        part += 1
        return part

    agree(work, numbered(3, np.complex64))


def test_an_element_that_has_been_overwritten_warns_when_it_is_used():
    m = ca.asarray(numbered((3, 4)))
    with pytest.warns(RuntimeWarning, match="this element is a view") as caught:
        m[0, 0], m[0, 1] = m[0, 1], m[0, 0]
    assert caught[0].filename == __file__
    pivot, beside, view = m[1, 1], m[1, 2], m[1, 1, ...]
    m[:, 1] *= pivot
    with pytest.warns(RuntimeWarning, match="this element is a view"):
        pivot.item()
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        assert (beside.item(), view.item()) == (6, 25)
        m[m < 0] = 0
        assert beside.item() == 6
        beside[...] = 7
        assert beside.item() == 7
        record = ca.zeros(2, "i4,i4")[0]
        record["f0"] = 5
        assert record.item()["f0"] == 5


def test_assigning_a_few_elements_of_a_large_array_needs_little_memory():
    def work(xp, m):
        m[xp.asarray([[0], [-1], [2999]]), [5, -2995]] = numbered((3, 2, 2), np.uint8)

    ours, expected = ca.zeros((3000, 3000, 2), np.uint8), np.zeros((3000, 3000, 2), np.uint8)
    gc.collect()
    clyth.release_pool()
    work(ca, ours)
    work(np, expected)
    assert clyth.pooled_bytes() < 10**6
    assert_same(ours, expected)
