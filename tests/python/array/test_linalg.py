import numpy as np
import pytest
from machines import DTYPES, machine, sampled  # noqa: F401

import clyth.array as ca
from twin import agree

each_machine = pytest.mark.usefixtures("machine")


def whole(shape, dtype="f4", seed=0):
    """Small integers, whose sums are exact in any order."""
    rng, dtype = np.random.default_rng(seed), np.dtype(dtype)
    if dtype.kind == "b":
        return rng.random(shape) < 0.1
    values = rng.integers(-9, 10, shape)
    return (values + 1j * rng.integers(-9, 10, shape) if dtype.kind == "c" else values).astype(
        dtype
    )


def check(ours, expected):
    np.testing.assert_array_equal(ours.get(), expected, strict=True)


def check_shapes(shapes, dtype):
    for left, right in shapes:
        a, b = whole(left, dtype), whole(right, dtype, 1)
        check(ca.asarray(a) @ ca.asarray(b), a @ b)


@each_machine
@pytest.mark.parametrize("dtype", sampled(DTYPES, "f4"))
def test_tiles(dtype):
    check_shapes([((131, 67), (67, 45)), ((2, 40, 300), (2, 300, 129))], dtype)


@pytest.mark.parametrize("dtype", sampled(DTYPES, "?", "f2", "c8"))
def test_each_type(dtype):
    check_shapes([((9, 70), (70, 17)), ((3, 5), (5, 2)), ((70,), (70,))], dtype)


@pytest.mark.parametrize("dtype", sampled(DTYPES, "f4"))
def test_vectors_stacks_and_empty_axes(dtype):
    shapes = [((5, 300), (300,)), ((300,), (300, 5)), ((2, 1, 3, 4), (5, 4, 3)), ((4,), (6, 4, 2))]
    shapes += [((9, 0), (0, 9)), ((0, 9), (9, 9)), ((0, 9, 9), (9, 9)), ((0,), (0,))]
    check_shapes(shapes, dtype)


@pytest.mark.filterwarnings("error")
def test_small_integers_wrap_with_no_warning():
    check_shapes([((3, 5), (5, 2))], "u1")


@each_machine
def test_strides_and_broadcasting():
    a, b = whole((2, 1, 50, 37)), whole((3, 41, 100))
    check(ca.asarray(a).mT @ ca.asarray(b).mT[:, ::-2], a.mT @ b.mT[:, ::-2])


@each_machine
def test_long_sums_are_accurate():
    x = np.random.default_rng(0).random((32, 1 << 17), np.float32)
    exact, d = x.astype(np.float64), ca.asarray(x)
    np.testing.assert_allclose((d @ d.T.copy()).get(), exact @ exact.T, 2e-6)
    np.testing.assert_allclose((d @ d[0]).get(), exact @ exact[0], 1e-6)
    np.testing.assert_allclose(ca.dot(d.ravel(), d.ravel()).get(), (exact**2).sum(), 1e-6)


def test_out_and_promotion():
    a, b = whole((4, 4)), whole((4, 4), "i1", 1)
    d = ca.asarray(a)
    before = d + 0
    d @= b
    check(d, a @ b)
    check(before, a)
    assert np.matmul(d, d, out=d) is d
    check(d, (a @ b) @ (a @ b))


def test_other_products():
    a, b = whole((2, 3, 4)), whole((3, 4, 2), seed=1)
    x, y = ca.asarray(a), ca.asarray(b)
    check(np.dot(x, y), np.dot(a, b))
    check(x.dot(y[0]), a.dot(b[0]))
    check(ca.dot(x, 2), np.dot(a, 2))
    check(np.outer(x, y[0]), np.outer(a, b[0]))
    for axes in (0, 2, ([2, 0], [1, 2]), (1, 0)):
        check(np.tensordot(x, y, axes), np.tensordot(a, b, axes))
    z, w = whole((3, 5), "c8"), whole((3, 1), "c8", 1)
    check(np.vecdot(ca.asarray(z), w, axis=0), np.vecdot(z, w, axis=0))


@pytest.mark.parametrize(
    "call",
    [
        lambda xp, x: x @ x,
        lambda xp, x: x @ 2,
        lambda xp, x: x[0] @ x[0, :1],
        lambda xp, x: xp.ones((2, 3, 3)) @ xp.ones((3, 3, 3)),
        lambda xp, x: xp.matmul(x, x.T, out=x),
        lambda xp, x: xp.matmul(x, x.T, out=xp.zeros((2, 2), int)),
        lambda xp, x: xp.dot(x, x),
        lambda xp, x: xp.dot(x, x.T, out=xp.zeros((2, 2))),
        lambda xp, x: xp.vecdot(x, x[:, :1]),
        lambda xp, x: xp.tensordot(x, x, 1),
    ],
)
def test_errors_are_numpys(call):
    agree(call, whole((2, 3)))
