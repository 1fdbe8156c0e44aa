"""Python's numeric built-ins, `math`, and OpenCL's built-ins."""

import numpy as np
import pytest

import clyth
import clyth.runtime as clrt
from device import assert_same
from operands import DTYPES, FLOATS, blank, edges, left, noise, right


def test_min_max_divmod(device):
    pairs = [(f"a_{dtype}", f"b_{dtype}") for dtype in DTYPES[1:]]
    pairs += [("int(a_int64)", "int(b_int64)"), ("float(a_float64)", "float(b_float64)")]
    forms = ["min({0}, {1})", "max({0}, {1})", "min({0}, {1}, 3)", "max(1, {1}, {0})"]
    forms += ["max(({0}, {1}))", "divmod({0}, {1})[0]", "divmod({0}, {1})[1]"]
    forms += ["{0} and {1}", "{0} or {1}"]
    expressions = [form.format(*pair) for pair in pairs for form in forms]
    expressions += ["min(a_int8, b_uint32)", "max(a_uint8, b_int16)", "max(a_bool_, b_bool_)"]
    operands = {f"a_{dtype}": left(edges(dtype)) for dtype in DTYPES}
    operands |= {f"b_{dtype}": right(edges(dtype)) for dtype in DTYPES}
    device.table(expressions, operands)


def test_rounding_and_classification(device):
    values = [0, -0.0, 0.5, -0.5, 1.5, 2.5, -2.5, -3.5, 0.49999997, 2.7, -2.7, 2**23 + 1, 2.0**40]
    values += [np.inf, -np.inf, np.nan]
    forms = ["round(X)", "math.floor(X)", "math.ceil(X)", "math.floor(X) // 2"]
    forms += ["round(X) * 1000003", "math.isnan(X)", "math.isinf(X)", "math.isfinite(X)"]
    forms += ["math.isnan(X) + math.isinf(X) * 2", "math.fabs(X)", "math.copysign(3, X)"]
    forms += ["math.fmod(X, 2)"]
    names = ["single", "double", "float(double)", "n", "int(n)"]
    expressions = [form.replace("X", name) for name in names for form in forms]
    expressions += ["math.sqrt(double)", "math.sqrt(n)", "float32(math.sqrt(single))"]
    expressions += ["math.trunc(double)", "math.trunc(float(single))"]
    operands = {"single": np.array(values, np.float32), "double": np.array(values)}
    device.table(expressions, {**operands, "n": edges("int32")})


@pytest.mark.parametrize("dtype", FLOATS)
def test_math(device, dtype):
    unary = "sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh exp exp2 expm1 log log2"
    unary += " log10 log1p sqrt cbrt erf erfc gamma degrees radians"
    expressions = [f"math.{name}(x)" for name in unary.split()]
    expressions += [f"math.{name}(x, y)" for name in ("atan2", "hypot", "pow", "fmod", "copysign")]
    expressions += ["math.sin(n)", "math.exp(int(n))", "math.atan2(n, 2)", "math.log(x, 3)"]
    expressions += ["math.ldexp(x, 3)", "math.lgamma(abs(x) + 4)", "x * math.e + math.tau * 9"]
    x = np.array([0, 0.001, 0.25, 0.5, 0.9, 1, 1.5, 2, 3.25, 7, -0.001, -0.3, -0.75, -1, -2.5, 5])
    operands = {"x": left(x.astype(dtype)), "y": right(x.astype(dtype))}
    operands["n"] = right(np.arange(-8, 8, dtype=np.int32))
    device.table(expressions, operands, rtol=20 * np.finfo(dtype).eps)


def test_opencl_integer_functions(device):
    @clyth.kernel
    def program(out, a, b):
        i = clrt.get_global_id(0)
        x, y = a[i], b[i]
        out[i, 0] = clrt.popcount(x)
        out[i, 1] = clrt.clz(x)
        out[i, 2] = clrt.mul_hi(x, y)
        out[i, 3] = clrt.rotate(x, y)
        out[i, 4] = clrt.add_sat(x, y)
        out[i, 5] = clrt.sub_sat(x, y)
        out[i, 6] = clrt.hadd(x, y)
        out[i, 7] = clrt.abs_diff(x, y)
        out[i, 8] = clrt.clamp(x, 3, 100)
        out[i, 9] = clrt.min(x, 7)

    def row(x, y):
        rotated = (x << y % 32 | x >> 32 - y % 32) % 2**32
        bits = [x.bit_count(), 32 - x.bit_length(), x * y >> 32, rotated]
        sums = [min(x + y, 2**32 - 1), max(x - y, 0), (x + y) // 2, abs(x - y)]
        return [*bits, *sums, min(max(x, 3), 100), min(x, 7)]

    a, b = left(edges("uint32")), right(edges("uint32"))
    out = device.run(program, blank((len(a), 10)), a, b).out
    assert_same(out, list(map(row, a.tolist(), b.tolist())))


def test_opencl_float_functions(device):
    @clyth.kernel
    def program(out, a, b):
        i = clrt.get_global_id(0)
        x, y = a[i], b[i]
        out[i, 0] = clrt.rsqrt(y)
        out[i, 1] = clrt.fma(x, x, y)
        out[i, 2] = clrt.mix(y, 4, 0.25)
        out[i, 3] = clrt.clamp(x, -0.5, 0.5)
        out[i, 4] = clrt.step(0, x)
        out[i, 5] = clrt.sign(x)
        out[i, 6] = clrt.fmax(x, 0)
        out[i, 7] = clrt.floor(x * 4)
        out[i, 8] = clrt.exp10(x)
        out[i, 9] = clrt.sqrt(i)
        out[i, 10] = clrt.isless(x, 0)

    x, y = noise(32), noise(32, seed=1) + 2
    columns = [1 / np.sqrt(y), x * x + y, y + (4 - y) / 4, x.clip(-0.5, 0.5), x >= 0, np.sign(x)]
    columns += [np.fmax(x, 0), np.floor(x * 4), 10**x, np.sqrt(np.arange(32)), x < 0]
    out = device.run(program, blank((32, 11), np.float32), x, y).out
    assert_same(out, np.stack(columns, axis=1, dtype=np.float32), rtol=1e-6)
