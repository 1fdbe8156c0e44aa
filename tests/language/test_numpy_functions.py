"""NumPy's functions of scalars, and the methods of scalars, with their exact result types."""

import warnings

import numpy as np
import pytest

from operands import edges, ints, left, reals, right

UNARY = (
    "abs negative positive invert sign square conj real imag floor ceil trunc fix rint isnan isinf "
    "isfinite signbit isposinf isneginf logical_not bitwise_count nan_to_num spacing deg2rad "
    "degrees fabs sqrt isreal"
)
BINARY = (
    "add subtract multiply true_divide floor_divide mod fmod bitwise_and bitwise_xor left_shift "
    "right_shift logical_and logical_or logical_xor less greater_equal not_equal gcd lcm copysign "
    "heaviside isclose"
)
OTHERS = [
    *("np.divmod(a, b)[1]", "np.modf(a)[0]", "np.frexp(a)[0]", "np.ldexp(a, 3)"),
    *(
        "np.frexp(a if np.isfinite(a) else a - a + b)[1]",
        "np.reciprocal(a if a else b + 1 if b == 0 else b)",
    ),
    *("np.where(b, a, 3)", "np.where(a > b, 0.5, b)", "np.isclose(a, 0.1, atol=1, equal_nan=True)"),
    # Which zero wins a tie depends on the processor that NumPy runs on.
    *("np.maximum(a, b) + 0", "np.fmin(a, b) + 0", "np.clip(a, b, 100) + 0", "np.clip(a, 1, 2.5)"),
    # Before NumPy 2.5, float16 went from one zero toward the other by staying.
    "np.nextafter(a, b) if a != b else np.nextafter(b, b)",
    *("np.clip(a, -1000, None)", "np.clip(a, max=1000)", "np.nan_to_num(a, nan=2, posinf=9)"),
]


def exists(expression, value):
    try:
        with warnings.catch_warnings(action="ignore"):
            eval(expression, {"np": np, "a": value, "b": value})
    except TypeError:
        return False
    return True


@pytest.mark.parametrize("dtype", ["bool_", "int8", "uint64", "float16", "float32"])
def test_exact_functions(device, dtype):
    expressions = [f"np.{name}(a)" for name in UNARY.split()]
    expressions += [f"np.{name}(a, b)" for name in BINARY.split()]
    values = edges(dtype)
    expressions = [e for e in (*expressions, *OTHERS) if exists(e, values[2])]
    if dtype == "bool_":
        expressions = [e for e in expressions if " else " not in e]
    device.table(expressions, {"a": left(values), "b": right(values)}, typed=True)


def test_python_numbers_and_mixed_types(device):
    expressions = [
        *(f"np.{name}(int(n), 3)" for name in "add floor_divide mod less gcd divide".split()),
        *("np.floor_divide(5, int(n))", "np.add(True, bool(n))", "np.power(int(n), 2)"),
        *("np.sign(float(x))", "np.real(int(n))", "np.imag(float(x))", "np.negative(int(n))"),
        *("np.where(n > 0, 1, 2.5)", "np.where(n > 0, byte, 200)", "np.clip(0.5, x, 7) + 0"),
        *("np.clip(byte, int(n) % 700 - 500, int(n) % 1000)", "np.isclose(int(n), x)"),
        *("np.copysign(byte, np.int8(n))", "np.copysign(np.int16(n), np.uint16(n))"),
        *("np.copysign(byte, -2.0)", "np.copysign(byte, -2)", "np.multiply(1j, np.float64(byte))"),
        *("np.True_ & (n > 0)", "np.round(int(n))", "np.round(byte, -1) if byte < 250 else byte"),
        *(
            "np.round(x, 2)",
            "np.around(x, decimals=-1)",
            "round(x, 1)",
            "x.round(int(byte) % 5 - 2)",
        ),
        *("np.round(np.float16(x), 1)", "np.round(np.int32(byte) * 5, int(byte) % 3 - 1)"),
    ]
    operands = {"n": left(edges("int64")), "x": right(edges("float32"))}
    device.table(expressions, {**operands, "byte": right(edges("uint8"))}, typed=True)


def test_what_numpy_2_5_changed(device):
    text = """
    @clyth.task
    def program(zeros, byte, n):
        zeros[0], zeros[1] = np.nextafter(zeros[0], zeros[1]), np.nextafter(zeros[1], zeros[0])
        byte[0] = np.where(n < 0, byte[0], n)  # here
    """
    arrays = np.array([0.0, -0.0], np.float16), np.zeros(1, np.uint8)
    result = device.run(text, *arrays, 255)
    assert (np.signbit(result.zeros).tolist(), result.byte[0]) == ([True, False], 255)
    assert "OverflowError" in device.fails(text, *arrays, 300)


@pytest.mark.parametrize("dtype", ["float16", "float64"])
def test_inexact_functions(device, dtype):
    values = np.array(
        [0, 0.1, 0.25, -0.3, 0.6, 1.5, 2.5, 7.3, -8.2, 30.5, 0.9, 0.5, 4.5, 1e-3], dtype
    )
    values = np.append(values, np.array([-np.inf, np.nan], dtype))
    expressions = ["np.logaddexp(a, b + 2)", "np.logaddexp2(a, b + 2)", "np.sinc(a / 40)"]
    expressions += [
        "np.pow(a, b + 0.125)",
        "np.atan2(a, b)",
        "np.asinh(a)",
        "np.angle(a)",
        "np.exp(a)",
    ]
    expressions += ["np.float_power(a, 2)"]
    operands = {"a": left(values), "b": right(values)}
    device.table(expressions, operands, rtol=16 * np.finfo(dtype).eps, typed=True)


def test_methods_and_limits(device):
    fields = "eps epsneg max min tiny smallest_subnormal resolution bits nmant nexp maxexp minexp"
    types = ["float16", "float32", "float", "complex64"]
    expressions = [f"np.finfo({t}).{field}" for t in types for field in fields.split()]
    expressions += [
        *("int(np.finfo(x).precision)", "np.iinfo(int8).min", "np.iinfo(n.dtype).max"),
        *("uint64(np.iinfo(uint64).max)", "np.iinfo(int).bits"),
        *("int(n).bit_length()", "int(n).bit_count()", "n.bit_count()", "int8(n).bit_count()"),
        *("(255).bit_length()", "(2**64 - 1).bit_count()", "bool(n).real", "bool(n).bit_length()"),
        *("n.item()", "x.item()", "(n > 0).item()", "n.astype(uint8)", "n.astype('float32')"),
        *("x.is_integer()", "float(x).is_integer()", "x.view(int32)", "x.clip(0.5, 2)"),
        *("x.real", "n.imag", "float(x).imag", "x.conj()", "int(n).conjugate()"),
    ]
    operands = {"n": left(edges("int64")), "x": right(edges("float32"))}
    device.table(expressions, operands, typed=True)


@pytest.mark.parametrize(
    ("expression", "message"),
    [
        ("np.gcd(x[0], 2)", "gcd() needs integers"),
        ("np.sign(n[0] > 0)", "this is a bool"),
        ("np.sign(float2(x[0]))", "takes no vectors"),
        ("np.sqrt(uchar4(1)).x", "no vectors of float16"),
        ("np.add(x[0], 1, dtype=float)", "takes no argument 'dtype'"),
        ("np.finfo(int32).eps", "finfo() needs a float type"),
        ("np.finfo(float).epsilon", "no attribute 'epsilon'"),
        ("np.longdouble(1)", "no device has more than float64"),
        ("np.random.rand()", "clrt.random_uniform"),
        ("n[0].bit_length()", "int(x).bit_length()"),
        ("(1.5).astype(int32)", "only NumPy's scalars have it"),
        ("x[0].view(int8)", "cannot view float64 as int8"),
        ("x[0].item(0)", "item() takes 0 arguments"),
    ],
)
def test_refusals(device, expression, message):
    text = f"@clyth.task\ndef program(x, n):\n    x[0] = {expression}  # here\n"
    assert message in device.fails(text, reals(1), ints(1))
