"""Every operator, over every pair of types and their edge values, with run-time operands."""

import numpy as np
import pytest

import clyth
from clyth import float32, int8, uint8, uint64
from operands import COUNT, DTYPES, FLOATS, INTEGERS, blank, edges, ints, left, reals, right

ARITHMETIC = ["+", "-", "*", "/", "//", "%"]
BITWISE = ["&", "|", "^", "<<", ">>"]
COMPARISONS = ["==", "!=", "<", "<=", ">", ">="]
OPERATORS = ARITHMETIC + BITWISE + COMPARISONS


def numpy_has(operator, first, second):
    try:
        eval(f"a {operator} b", {"a": first, "b": second})
    except TypeError:
        return False
    return True


def one(dtype):
    return getattr(np, dtype)(1)


@pytest.mark.parametrize("dtype", DTYPES)
def test_sized_with_sized(device, dtype):
    expressions = [
        f"a {operator} b_{other}"
        for other in DTYPES
        for operator in OPERATORS
        if numpy_has(operator, one(dtype), one(other))
    ]
    others = {f"b_{other}": right(edges(other)) for other in DTYPES}
    device.table(expressions, {"a": left(edges(dtype)), **others})


WEAK = {
    "int": ints(
        0, 1, -1, 2, 3, -7, 8, 127, -128, 255, 256, 70000, 2**31, -(2**31), 2**40, -(2**63)
    ),
    "float": edges("float64"),
    "bool": edges("bool_"),
}


@pytest.mark.parametrize("weak", WEAK)
@pytest.mark.parametrize(
    "form", ["a_{dtype} {operator} {weak}(w)", "{weak}(w) {operator} a_{dtype}"]
)
def test_sized_with_weak(device, weak, form):
    expressions = [
        form.format(dtype=dtype, operator=operator, weak=weak)
        for dtype in DTYPES
        for operator in OPERATORS
        if numpy_has(operator, one(dtype), eval(weak)(1))
    ]
    sized = {f"a_{dtype}": left(edges(dtype)) for dtype in DTYPES}
    device.table(expressions, {"w": right(WEAK[weak]), **sized})


def test_weak_with_weak(device):
    sources = {"int": "int64", "float": "float64", "bool": "bool_"}
    expressions = [
        f"{first}(a_{first}) {operator} {second}(b_{second})"
        for first in sources
        for second in sources
        for operator in OPERATORS
        # Python would try to make a number of 2**63 bits.
        if numpy_has(operator, eval(first)(1), eval(second)(1))
        and (operator, second) != ("<<", "int")
    ]
    expressions += ["int(a_int) << int(b_int) % 70", "bool(a_bool) << int(b_int) % 70"]
    operands = {f"a_{weak}": left(edges(dtype)) for weak, dtype in sources.items()}
    operands |= {f"b_{weak}": right(edges(dtype)) for weak, dtype in sources.items()}
    device.table(expressions, operands)


def test_integers_with_literals(device):
    """A literal operand invites a shift for a division, a mask for a modulo, or a folded test."""
    forms = ["X // 1", "X // 4", "X // 7", "X % 4", "X % 7", "X // 0", "X % 0", "100 // X", "X / 4"]
    forms += ["X * 127", "X + 1 > X", "X - 1 < X", "X * 2 // 2", "X << 3", "X << 64", "X >> 70"]
    forms += ["1 << X", "X * 0.1", "X < 0", "X == 300", "X > -1", "X < 2**40", "X >= -(2**40)"]
    signed = ["X // -1", "X % -1", "X // -4", "X % -4", "X & -8"]
    expressions = [
        form.replace("X", f"a_{dtype}")
        for dtype in INTEGERS
        for form in forms + (signed if dtype.startswith("int") else [])
    ]
    weak = [form for form in forms + signed if form not in ("X // 0", "X % 0", "1 << X")]
    # These pass 64 bits on the way, though not in the end.
    weak = [form for form in weak if form not in ("X + 1 > X", "X - 1 < X", "X * 2 // 2")]
    expressions += [form.replace("X", "int(a_int64)") for form in weak]
    expressions += ["a_uint64 + 2**63", "a_uint64 * 0x9E3779B97F4A7C15", "a_uint64 == 2**64 - 1"]
    device.table(expressions, {f"a_{dtype}": edges(dtype) for dtype in INTEGERS})


def test_floats_with_literals(device):
    """Identities of the reals that do not hold for signed zeros, infinities or NaN."""
    forms = ["X + 0", "X - 0", "0 - X", "X * 0", "X * 1", "X - X", "X / X", "X == X", "not X < 1"]
    forms += ["X * 0.1", "X / 3", "X / 10.0", "X + 1e-3", "X == 0.1", "X // 2", "X % 2", "X % -2.5"]
    forms += ["X * 0.1 * 3", "X * (0.1 * 3)", "X + 16777217", "X * X - X", "-(-X)", "X * math.pi"]
    names = ["a_float32", "a_float64", "float(a_float32)"]
    expressions = [form.replace("X", name) for name in names for form in forms]
    device.table(expressions, {f"a_{dtype}": edges(dtype) for dtype in FLOATS})


def test_unary(device):
    names = [f"a_{dtype}" for dtype in DTYPES[1:]]
    names += ["int(a_int64)", "float(a_float64)", "bool(a_bool_)"]
    expressions = [f"{form}({name})" for name in names for form in ("-", "+", "not ", "abs")]
    expressions += [f"~a_{dtype}" for dtype in ["bool_", *INTEGERS]]
    expressions += ["~int(a_int64)", "not a_bool_", "abs(a_bool_)", "abs(a_int32) - 5"]
    device.table(expressions, {f"a_{dtype}": edges(dtype) for dtype in DTYPES})


def test_integer_powers(device):
    exponents = ints(0, 1, 2, 3, 4, 5, 7, 8, 15, 16, 31, 32, 33, 63, 64, 127)
    expressions = [
        f"a_{base} ** e_{exponent}"
        for base in INTEGERS
        for exponent in INTEGERS
        if np.result_type(base, exponent).kind != "f"
    ]
    expressions += [f"a_{base} ** {e}" for base in INTEGERS for e in (0, 1, 2, 5, "int(e_int8)")]
    expressions += ["int(a_int16) ** int(e_int8)", "2 ** int(e_int8)", "(-3) ** e_int32"]
    expressions += ["pow(a_int32, e_uint8)", "pow(int(a_int8), 3)"]
    operands = {f"a_{dtype}": left(edges(dtype)) for dtype in INTEGERS}
    operands |= {f"e_{dtype}": right(exponents.astype(dtype)) for dtype in INTEGERS}
    device.table(expressions, operands)


@pytest.mark.parametrize("dtype", FLOATS)
def test_float_powers(device, dtype):
    values = np.array(
        [0, 1, -1, 2, -2, 0.5, -0.5, 3, -3, 0.1, 7.25, 10, 4, np.inf, -np.inf, np.nan]
    )
    expressions = ["a ** b", "pow(a, b)", "a ** n", "a ** int(n)", "2 ** b", "2.5 ** b"]
    expressions += [f"a ** {exponent}" for exponent in (0, 1, 2, 3, 7, -1, -2, 1.5, 2.0)]
    expressions += ["float(a) ** float(b)", "float(a) ** int(n)", "int(n) ** -1", "n ** a"]
    operands = {"a": left(values.astype(dtype)), "b": right(values.astype(dtype))}
    operands["n"] = right(np.arange(COUNT, dtype=np.int8) - 6)
    device.table(expressions, operands, rtol=16 * np.finfo(dtype).eps)


def test_augmented_assignment(device):
    @clyth.task
    def program(out, narrow, single, a):
        x = a[0]
        x += a[1]
        x *= 3
        x -= 100
        x //= 7
        x %= -11
        x **= 2
        x <<= 3
        x |= 5
        x ^= a[2]
        x &= 0xFF
        x >>= 1
        out[0] = x
        x /= 4
        single[0] = x
        out[1] += a[0]
        out[2] //= -a[1]
        out[3] %= -a[1]
        out[4] <<= a[1]
        narrow[0] += 100
        narrow[1] -= narrow[0]
        narrow[2] *= narrow[2]
        single[1] *= 0.1
        single[2] += a[0]  # in float64, and rounded once
        single[3] /= 3

    device.agree(program, blank(5), blank(3, int8), blank(4, float32), ints(2**24 + 1, 5, 99))


def test_int_wraps_at_64_bits(device):
    @clyth.task
    def program(out, a):
        x, y = int(a[0]), int(a[1])
        out[0] = x + y
        out[1] = -x - y
        out[2] = x * y
        out[3] = x << y
        out[4] = y**x
        out[5] = x + y < 0

    x, y = 2**63 - 2, 5
    exact = [x + y, -x - y, x * y, x << y, pow(y, x, 2**64)]
    wrapped = [(value + 2**63) % 2**64 - 2**63 for value in exact]
    assert device.run(program, blank(6), ints(x, y)).out.tolist() == [*wrapped, wrapped[0] < 0]


def test_floats_never_raise(device):
    @clyth.task
    def program(out, a):
        zero, big = float(a[0]), float(a[1])
        out[0] = 1.0 / zero
        out[1] = zero / zero
        out[2] = -1.0 // zero
        out[3] = 1.0 % zero
        out[4] = big**2
        out[5] = zero**-1
        out[6] = (-big) ** 0.5

    out = device.run(program, blank(7, float), reals(0, 1e300)).out
    np.testing.assert_array_equal(out, [np.inf, np.nan, -np.inf, np.nan, np.inf, np.inf, np.nan])


@clyth.task
def raising(out, case, n, byte, wide):
    if case == 0:
        out[0] = 7 // n
    elif case == 1:
        out[0] = 7 % n
    elif case == 2:
        out[0] = 7 / n
    elif case == 3:
        out[0] = 7 >> n
    elif case == 4:
        out[0] = byte[0] + n
    elif case == 5:
        out[0] = n * wide[0]
    elif case == 6:
        out[0] = out[0] ** n
    elif case == 7:
        byte[0] = n
    elif case == 8:
        out[0] = divmod(7, n)[1]
    elif case == 9:
        unused = 1 // n  # noqa: F841


@pytest.mark.parametrize(
    ("case", "n", "exception"),
    [
        (0, 0, ZeroDivisionError),
        (1, 0, ZeroDivisionError),
        (2, 0, ZeroDivisionError),
        (3, -1, ValueError),
        (4, 255, None),
        (4, 256, OverflowError),
        (4, -1, OverflowError),
        (5, -1, OverflowError),
        (6, -1, ValueError),
        (7, 256, OverflowError),
        (8, 0, ZeroDivisionError),
        (9, 0, ZeroDivisionError),
    ],
)
def test_operators_that_raise(device, case, n, exception):
    device.agree(raising, blank(1), case, n, blank(1, uint8), blank(1, uint64), raises=exception)


def test_int_to_a_negative_run_time_power_raises(device):
    @clyth.task
    def program(out, n):
        out[0] = 2**n  # here

    assert "ValueError" in device.fails(program, blank(1, float), -1)


@pytest.mark.parametrize(
    "expression",
    ["u[0] + 256", "u[0] * -1", "f[0] & 1", "f[0] << 1", "~f[0]", "b[0] - b[0]", "-b[0]", "2**64"],
)
def test_what_can_only_raise_is_refused(device, expression):
    text = f"""
    @clyth.task
    def program(out, u, f, b):
        if out[0] == 0:  # never, so the error is the compiler's
            out[0] = {expression}  # here
    """
    device.fails(text, blank(1), blank(1, uint8), blank(1, float32), blank(1, bool))
