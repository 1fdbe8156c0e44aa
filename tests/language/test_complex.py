"""Complex numbers, sized and Python's own."""

import cmath
import itertools
import math

import numpy as np
import pytest

import clyth
import clyth.runtime as clrt
from clyth import complex64
from device import assert_same
from operands import COMPLEXES, COUNT, blank, edges, left, noise, right


def pairs(dtype):
    """Every pair of edge values, and as many pairs that need all their digits."""
    first, second = noise((2, COUNT * COUNT), dtype)
    return {
        "a": np.concatenate([left(edges(dtype)), first]),
        "b": np.concatenate([right(edges(dtype)), second]),
    }


def test_arithmetic_has_the_bits_of_numpy_and_of_python(device):
    forms = "A + B, A - B, A * B, A / B, A == B, A != B, -A, A.real, A.imag, A.conjugate(), bool(A)"
    forms += ", A * 2, 0.1 * A, A / 3, 1 / A, A + 1j, (1 - 2j) / A, A * B + A, A == 1, 0.0 != A"
    names = [("a", "b"), ("c", "d"), ("complex(c)", "complex(d)")]
    expressions = [f.replace("A", a).replace("B", b) for a, b in names for f in forms.split(", ")]
    expressions += [f"complex(c) ** {n}" for n in (0, 1, 2, 3, 7, -2, 100)]
    expressions += ["a ** 5 if a else a", "c ** -3 if c else c", "a ** 2 + 1", "c ** 3 + 1 + 1j"]
    doubles = dict(zip("cd", pairs("complex128").values(), strict=True))
    device.table(expressions, pairs("complex64") | doubles, typed=True)


def test_promotion(device):
    others = "bool_ uint8 int16 int32 uint64 float16 float32 float64 complex128".split()
    expressions = [
        form.format(f"b_{other}")
        for other in others
        for form in ("a * {}", "{} + 0.1j", "(0.1 + 1j) / {}", "a == {}", "complex(a) != {}")
    ]
    expressions += [
        "complex(b_float32, b_int16)",
        "complex(b_float16) + int(b_int32)",
        "complex64(b_float64)",
        "complex64(b_complex128)",
        "complex128(a)",
        "complex(float(int(b_int32) + 2**53)) == int(b_int32) + 2**53",
        "complex() + True",
    ]
    operands = {f"b_{other}": right(edges(other)) for other in others}
    device.table(expressions, {"a": left(edges("complex64")), **operands}, typed=True)


FUNCTIONS = "sqrt exp log log10 sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh".split()


def plane(dtype):
    """Points on and beside the axes, the branch cuts and the unit circle, and far out."""
    info = np.finfo(dtype)
    sizes = [0.0, 1e-20, 1e-4, 0.6, 0.8, 1, 1.5, 3, 25, 70, float(np.log(info.max)) + 0.2, 1e25]
    values = [sign * size for size in (*sizes, float(info.max), math.inf) for sign in (1, -1)]
    return np.array([complex(*parts) for parts in itertools.product(values, repeat=2)], dtype)


@pytest.mark.parametrize("dtype", COMPLEXES)
def test_functions(device, dtype):
    # cmath is the oracle for both sizes. Where it raises, a kernel goes on with NumPy's value.
    z = plane(dtype)
    lines = [f"    out[{k}, i] = cmath.{name}(z[i])" for k, name in enumerate(FUNCTIONS)]
    text = "\n".join(["@clyth.kernel", "def program(z, out):", "    i = clrt.grid(1)", *lines])
    result = device.run(text, z, blank((len(FUNCTIONS), len(z)), dtype))
    for name, actual in zip(FUNCTIONS, result.out, strict=True):
        expected = np.empty_like(z)
        for i, point in enumerate(z):
            with np.errstate(all="ignore"):
                try:
                    expected[i] = getattr(cmath, name)(point)
                except (ValueError, OverflowError):
                    expected[i] = getattr(np, name)(point)
        # Python leaves the signs open when an angle is infinite.
        kept = np.isfinite(z) | ~np.isnan(expected)
        assert_same(actual[kept], expected[kept], 16 * np.finfo(dtype).eps, name)


def test_other_functions(device):
    expressions = [
        *(f"np.{name}(a)" for name in "log1p expm1 exp2 log2 arcsin sign rint square".split()),
        *(f"np.{name}(a)" for name in "conj angle real imag abs isnan isfinite iscomplex".split()),
        *("np.reciprocal(a)", "np.round(a, 1)", "np.angle(a, deg=True)", "np.isclose(a, b)"),
        *("a ** b", "2 ** a", "complex(a) ** complex(b)", "complex(a) ** 0.5", "abs(complex(a))"),
        *("cmath.phase(a)", "cmath.polar(a)[0]", "cmath.rect(a.real, b.imag)", "cmath.log(a, 3)"),
        *("cmath.isclose(a, b, rel_tol=0.5)", "cmath.isinf(a)", "cmath.sqrt(a.real)"),
        *("cmath.exp(2j * cmath.pi / 7) * cmath.sqrt(-2)", "np.exp(1j)", "(1 + 2j) ** 1.5"),
    ]
    a, b = noise((2, 200), np.complex128) * 3
    device.table(expressions, {"a": a, "b": b}, rtol=1e-13, typed=True)


ROOTS = (1, 1j, -1 + 0j, -0.5 - 0.25j)


def horner(z, coefficients):
    total = 0
    for c in coefficients:
        total = total * z + c
    return total


def test_arrays_arguments_and_tables(device):
    @clyth.kernel
    def program(out, z, weak, sized):
        i = clrt.get_global_id(0)
        kept = np.zeros(2, complex64)
        kept[i % 2] = z[i, 1] * weak
        out[i] = horner(z[i, 0], (kept[0], kept[1], sized)) + ROOTS[i % 4]
        z[i, 2] += out[i].real if i % 3 else (1 - weak) * 1j

    z = np.asfortranarray(noise((9, 3), np.complex64))
    device.agree(program, blank(9, np.complex64), z, 0.3 - 0.7j, np.complex64(2 + 0.1j))


def test_tables_that_are_not_finite(device):
    text = """
    LISTED = (1j, complex(1, math.inf), complex(2, math.nan))
    SINGLES = np.array(LISTED, complex64)
    HALVES = np.array([0.1, -math.inf, math.nan], float16)

    @clyth.kernel
    def program(z):
        i = clrt.get_global_id(0)
        z[i] = LISTED[i], SINGLES[i], HALVES[i]
    """
    device.agree(text, blank((3, 3), complex))


def test_whole_arrays(device):
    @clyth.task
    def program(out, z, x, h):
        out[0] = np.conj(z) * 2 + z.real
        out[1] = 1j * x * z
        out[2] = np.clip(h, 0, 0.5) + np.where(x > 0, np.sign(x), np.round(x, 1))
        out[3] = np.exp(z) / np.abs(z).sum()

    z = noise(5, np.complex64)
    x = noise(5, np.float64)
    device.agree(program, blank((4, 5), complex), z, x, x.astype(np.float16), rtol=1e-6)


def test_real_float32(device):
    text = """
    @clyth.task(real=float32)
    def program(out, z, n):
        out[0] = complex(z[0].real, n[0]) * (0.1 + 0.3j)
        out[1] = n[0] * z[0] + n[0] * 0.7j
    """
    z, n = noise(1, np.complex64), np.array([2**24 + 1], np.int32)
    result = device.run(text, blank(2, np.complex128), z, n)
    whole = np.complex64(n[0])
    first = (z[0].real + whole * 1j) * np.complex64(0.1 + 0.3j)
    assert_same(result.out, np.array([first, whole * z[0] + whole * 0.7j], np.complex128))


@pytest.mark.parametrize(
    ("statement", "message"),
    [
        ("a[0] = z[0]", "cannot convert complex64 to a real number"),
        ("a[0] = int(1j)", "to a real number"),
        ("a[0] = z[0] < 1", "complex numbers have no order"),
        ("z[0] = max(z[0], z[0])", "complex numbers have no order"),
        ("z[0] //= 2", "unsupported operand types for //"),
        ("z[0] = ~z[0]", "bad operand type"),
        ("z[0] = math.sqrt(z[0])", "use cmath.sqrt"),
        ("z[0] = np.floor(z[0])", "floor() needs a real number"),
        ("z[0] = np.cbrt(z[0])", "cbrt() needs a real number"),
        ("z[0] = round(z[0])", "real number"),
        ("z[0] = clrt.sqrt(z[0])", "there is no sqrt(complex64)"),
        ("a[z[0]] = 1", "must be an integer"),
        ("z[0] = float2(1) * 1j", "no vectors of complex64"),
        ("z[0] = complex(1, 2, 3)", "one or two arguments"),
        ("z[0].real = 1", "complex64"),
    ],
)
def test_refusals(device, statement, message):
    text = f"@clyth.task\ndef program(a, z):\n    {statement}  # here\n"
    assert message in device.fails(text, blank(1, np.float32), blank(1, np.complex64))
