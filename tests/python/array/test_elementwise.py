import operator
import os
import warnings

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as hnp

import clyth
import clyth.array as ca
from clyth.array import _elementwise, _expression
from twin import agree, assert_same

DTYPES = [np.dtype(code) for code in "?bBhHiIlLefdFD"]
UFUNCS = sorted(
    {f.function for f in vars(ca).values() if isinstance(f, ca.Ufunc)}, key=lambda f: f.__name__
)
IS_LONG = "CLYTH_EXAMPLES" in os.environ
EXACT = "add subtract negative positive floor ceil trunc rint maximum minimum nextafter".split()


def samples(dtype):
    if dtype.kind == "b":
        return np.array([False, True])
    if dtype.kind in "iu":
        limits = np.iinfo(dtype)
        ends = np.array([limits.min, limits.max], dtype)
        return np.append(np.array([0, 1, 2, 3, 7, 70, -1, -3]).astype(dtype), ends)
    if dtype.kind == "f":
        return np.array([0, -0.0, 0.5, -0.75, 1, 2.5, -7, 10.3, np.inf, -np.inf, np.nan], dtype)
    return np.array([0.5, -0.75 + 2j, 1j + 0.25, 2.5 - 0.5j, -3 - 1j, 2.5 + 1j], dtype)


def evaluate_together(nodes):
    """One kernel for many results, as a build for each would take minutes."""
    results = [ca.empty(node.shape, node.dtype) for node in nodes]
    writer = _expression.Writer(results[0].queue, results[0].shape)
    for node, result in zip(nodes, results, strict=True):
        value = writer.value(node)
        writer.line(f"{writer.place(result)} = {value}")
    writer.run()
    return [result.get() for result in results]


@pytest.mark.filterwarnings("error::clyth.KernelWarning")
@pytest.mark.parametrize("dtype", DTYPES if IS_LONG else [*map(np.dtype, "?bIlefdF")], ids=str)
def test_every_ufunc(dtype):
    hosts = [grid.ravel() for grid in np.meshgrid(samples(dtype), samples(dtype))]
    hosts.append(np.arange(len(hosts[0]), dtype=np.int8) % 9)
    x, y, small = map(ca.asarray, hosts)
    cases = []
    for ufunc in UFUNCS:
        takes_small = ufunc is np.ldexp or (ufunc is np.power and dtype.kind == "i")
        try:
            with np.errstate(all="ignore"):
                expected = ufunc(*(hosts[::2] if takes_small else hosts)[: ufunc.nin])
        except TypeError:
            with pytest.raises(TypeError):
                getattr(ca, ufunc.__name__)(*[x, y][: ufunc.nin])
            continue
        nodes = _elementwise.expressions(ufunc, [x, small if takes_small else y][: ufunc.nin])
        expected = expected if ufunc.nout > 1 else [expected]
        cases += [(ufunc.__name__, *pair) for pair in zip(nodes, expected, strict=True)]

    wrong = []
    for start in range(0, len(cases), 48):
        names, nodes, wanted = zip(*cases[start : start + 48], strict=True)
        for name, actual, expected in zip(names, evaluate_together(nodes), wanted, strict=True):
            assert actual.dtype == expected.dtype, name
            bad = actual != expected
            if expected.dtype.kind in "fc":
                error = 0 if name in EXACT else 32 * np.finfo(expected.dtype).eps
                with np.errstate(all="ignore"):
                    bad = ~np.isclose(actual, expected, rtol=error, atol=0, equal_nan=True)
            if name == "reciprocal" and dtype.kind in "biu":
                bad &= hosts[0] != 0  # NumPy converts an infinity
            wrong += [
                f"{name}({hosts[0][i]}, {hosts[1][i]}) is {actual[i]}, not {expected[i]}"
                for i in np.flatnonzero(bad)[:2]
            ]
    assert not wrong, "\n".join(wrong)


@pytest.mark.filterwarnings("ignore::numpy.exceptions.ComplexWarning")
@pytest.mark.filterwarnings("error::clyth.KernelWarning")
def test_every_conversion():
    for dtype in DTYPES:
        host = np.array([0, 1, 2.75, 100]).astype(dtype) if dtype.kind in "fc" else samples(dtype)
        x = ca.asarray(host)
        nodes = [x.astype(to)._node for to in DTYPES]
        with np.errstate(all="ignore"):
            for to, actual in zip(DTYPES, evaluate_together(nodes), strict=True):
                np.testing.assert_array_equal(actual, host.astype(to), strict=True)


BINARY = "add sub mul truediv floordiv mod and_ or_ xor lshift rshift lt le eq ne ge gt"
OPERATORS = [getattr(operator, name) for name in BINARY.split()]
IN_PLACE = [getattr(operator, name) for name in "iadd isub imul itruediv ifloordiv iand".split()]
SCALARS = st.sampled_from([True, 0, 3, -7, 300, 2**40, 2**70, 0.5, np.int8(-3), np.float32(1.5)])


@st.composite
def views(draw, shape):
    """Arrays of small numbers, with any strides."""
    dtype = draw(st.sampled_from(DTYPES[:12]))
    order = draw(st.permutations(range(len(shape))))
    steps = [draw(st.sampled_from([1, 1, -1, 2])) for _ in shape]
    outer = [shape[axis] * abs(steps[axis]) for axis in order]
    seed = draw(st.integers(0, 9))
    base = np.array(np.random.default_rng(seed).integers(-9, 10, outer)).astype(dtype)
    return base.transpose(np.argsort(order))[(*(slice(None, None, s) for s in steps), ...)]


@given(st.data(), hnp.mutually_broadcastable_shapes(num_shapes=2, min_side=0, max_dims=5))
def test_operators_broadcast_and_promote(data, shapes):
    f, g = (data.draw(st.sampled_from(OPERATORS)) for _ in range(2))
    x, y = (data.draw(views(shape)) for shape in shapes.input_shapes)
    scalar, flipped = data.draw(SCALARS), data.draw(st.booleans())

    def work(xp, x, y):
        z = f(x, y)
        if xp is np and z.dtype == bool and type(scalar) is int and abs(scalar) >= 2**63:
            z = z.astype(np.int64)  # NumPy compares a bool only with an int that fits.
        return g(scalar, z) if flipped else g(z, scalar)

    agree(work, x, y)


@given(st.data(), hnp.mutually_broadcastable_shapes(num_shapes=2, max_dims=4))
def test_operators_in_place(data, shapes):
    f = data.draw(st.sampled_from(IN_PLACE))
    target = data.draw(st.sampled_from([shapes.result_shape, shapes.input_shapes[0]]))
    agree(
        lambda xp, x, y: f(x, y), data.draw(views(target)), data.draw(views(shapes.input_shapes[1]))
    )


FLOATS = np.array([[-2.5, -0.0, 0.125, np.nan], [1.5, np.inf, 7.75, -np.inf]], np.float32)
INTS = np.array([-128, -3, 0, 125], np.int8)
COMPLEX = np.array([1.25 + 2j, -0.5j, complex(np.nan, 1), complex(3, np.inf)], np.complex64)


@pytest.mark.parametrize(
    "work",
    [
        lambda xp, f, i, z: (f**2, f**0.5, f**-1, 2 ** i.astype(xp.uint8), i**3),
        lambda xp, f, i, z: i**-1,
        lambda xp, f, i, z: i**i,
        lambda xp, f, i, z: i + 300,
        lambda xp, f, i, z: (i < 300, -(2**70) != i, i.astype(xp.uint64) > i.astype(xp.int64)),
        lambda xp, f, i, z: (i > 0).astype(np.int64 if xp is np else bool) < 2**70,
        lambda xp, f, i, z: f + xp.ones(3),
        lambda xp, f, i, z: (f - [1, 2, 3, 4], np.arange(4) - f, (1, 2, 3, 4) * f),
        lambda xp, f, i, z: (xp.where(f > 0, f, 0), xp.where(i, 1, 2.5), xp.where(True, i, f)),
        lambda xp, f, i, z: (xp.clip(f, -1, i), i.clip(-1000, 5), xp.clip(i, max=0.5), f.clip()),
        lambda xp, f, i, z: (xp.round(f), f.round(1), xp.round(i, -1), z[:2].round(1)),
        lambda xp, f, i, z: (z.real, z.imag, f.real, f.imag, z.conj(), xp.maximum(z, 1), z < 1),
        lambda xp, f, i, z: (xp.nan_to_num(f), xp.nan_to_num(z, nan=1, posinf=2), xp.nan_to_num(i)),
        lambda xp, f, i, z: (xp.isclose(f, f + 1e-6), xp.isclose(f, f, equal_nan=True)),
        lambda xp, f, i, z: (divmod(i, 7), divmod(100, i), -i, +i, ~i, abs(i)),
        lambda xp, f, i, z: (xp.add(i, i, dtype=xp.int32), xp.add(i, 1, out=f[0]), xp.add(1, 2)),
        lambda xp, f, i, z: xp.add(f, 1, out=i),
        lambda xp, f, i, z: xp.add(f, 1, out=f[0]),
        lambda xp, f, i, z: xp.modf(f[0], out=(f[0], f[1])),
        lambda xp, f, i, z: -(f > 0),
        lambda xp, f, i, z: bool(f > 0),
        lambda xp, f, i, z: (float(f[0, 0] * 2), int(i[1]), complex(z[0]), [5, 6][i[2]], -3 in i),
        lambda xp, f, i, z: float(f),
        lambda xp, f, i, z: (xp.result_type(f, i, 1.0), xp.finfo(f.dtype).eps.item()),
    ],
)
def test_functions(work):
    agree(work, FLOATS.copy(), INTS.copy(), COMPLEX.copy())


def test_a_multiply_and_an_add_round_twice():
    x, y, z = np.random.default_rng(0).normal(size=(3, 1001)).astype(np.float32)
    agree(lambda xp, x, y, z: (x * y + z) / y, x, y, z)


def test_dropping_an_imaginary_part_warns_at_the_line():
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        ca.asarray(COMPLEX).astype(np.float32)
    assert [(w.category, w.filename) for w in caught] == [(np.exceptions.ComplexWarning, __file__)]


def test_vectors_compute_as_their_lanes():
    host = np.arange(12, dtype=np.float32).reshape(3, 4)
    vectors = clyth.to_device(host, clyth.float4)
    vectors *= [1, 2, 3, 4]
    assert vectors.shape == (3,)
    assert_same(vectors + 1, host * np.float32([1, 2, 3, 4]) + 1)


class TestNumpysOwnFunctions:
    def test_they_run_on_the_device(self):
        agree(
            lambda xp, f, i: (
                np.negative(f),
                np.add(INTS, i),
                np.where(f > 0, f, i),
                np.concatenate([f, f], axis=1),
                np.clip(f, 0, 1),
                np.transpose(f),
                np.zeros_like(i),
                np.sum(i, axis=0),
                np.add.reduce(i),
                (np.shape(f), np.ndim(f), np.size(f), np.result_type(f, 1)),
            ),
            FLOATS,
            INTS,
        )

    @pytest.mark.parametrize(
        "misuse",
        [
            np.fft.fft,
            np.linalg.cross,
            np.median,
            np.asarray,
            np.isnat,
            lambda x: np.add.at(x, [0], 1),
            lambda x: np.add(x, 1, out=np.zeros(4)),
            lambda x: np.add(x, 1, where=True),
            lambda x: np.zeros(4).__iadd__(x),
            lambda x: np.zeros(4).__setitem__(..., x),
            lambda x: x + "text",
            lambda x: ca.sin(None),
        ],
    )
    def test_or_refuse(self, misuse):
        with pytest.raises(TypeError):
            misuse(ca.zeros(4))
