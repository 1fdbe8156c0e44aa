"""Complex numbers, float16, NumPy's functions and random numbers, against the device."""

import numpy as np
import pytest
from twins import table

import clyth
import clyth.runtime as clrt
from clyth import float2, float32

REALS = ["real=float64", "real=float32"]
X = np.float32([0.1, -2.5, 0, 7.25, 1234.567, -1e-3])
N = np.array([3, -7, 0, 2**24 + 1, 12, 255])
OPERANDS = {"x": X, "n": N, "h": X[::-1].astype(np.float16), "z": X + 1j * X[::-1] ** 2}

HELPERS = """
import cmath

def pick(test, a, b):
    return a if test else b
"""


@pytest.mark.parametrize("real", REALS)
def test_exact_results(tmp_path, real):
    complexes = [
        *("z * z + 0.1j", "z / (x + 0.3j)", "complex(z) * (0.1 - 0.7j)", "1 / complex(z)"),
        *("complex(x, n) / complex(x)", "n * 0.1j", "0.3j / float64(x + 1)", "complex64(x, h) * h"),
        *("pick(n > 0, 0.1, z)", "pick(n > 0, 1, 0.1j)", "pick(n > 0, 0.1, z.conjugate())"),
        *("pick(n > 0, 0.1, np.conj(z))", "z.item()"),
    ]
    expressions = [f"({e}).{part}" for e in complexes for part in ("real", "imag")]
    expressions += [
        *("z == x", "complex(x) == 0.1", "h * 0.1 + h", "h ** 3", "float16(x) * int8(n)"),
        *("math.sqrt(abs(h))", "pick(n > 0, 0.1, h)", "pick(n > 0, 0.1, x.astype(float16))"),
        *("np.clip(x, 0, 1)", "np.where(n > 0, 1, 0.1)", "np.sign(int(n))", "np.divide(n, 7)"),
        *("np.add(x, n)", "np.round(x, 2)", "x.round(1)", "np.ldexp(x, 3)", "np.frexp(x)[1]"),
        *("np.isclose(x, 0.1)", "np.gcd(n, 12)", "np.clip(float2(x, h), 0, 1).y", "np.real(0.1)"),
        *("pick(n > 0, 0.1, np.finfo(x).eps)", "np.iinfo(int16).max", "int(n).bit_length()"),
        *("float64(n / 7).item()", "n.astype(float)", "round(float(x), 2)", "round(int(n), -1)"),
        *("pow(int(n), 77, 1000)", "math.fsum((x, 1e30, 0.1, -1e30))", "np.less(n, 2.0**24 + 1)"),
        *("clrt.random_uniform(7, n)", "clrt.random_uniform(n, 1, 2, 3, dtype=float4).w"),
        *("clrt.random_integer(-5, 10**15, n, -1, n)", "clrt.random_bits(1, n).z"),
        *("clrt.philox4x64((n, 1, 2, 3), (4, n)).y", "clrt.philox4x32(uint4(n), (4, n)).x"),
        "pick(n > 0, 0.1, clrt.random_uniform(7, n, dtype=float32))",
    ]
    table(tmp_path, expressions, OPERANDS, helpers=HELPERS, options=f"fp='exact', {real}")


@pytest.mark.parametrize("real", REALS)
def test_inexact_results(tmp_path, real):
    expressions = [
        *("cmath.sqrt(z).imag", "cmath.exp(1j * int(n % 9)).real", "cmath.log(float(x)).real"),
        *("cmath.log(z, 2).imag", "cmath.polar(z)[0]", "cmath.rect(x, 1).imag", "np.angle(z)"),
        *("(complex(z) ** 0.5).real", "abs(z)", "np.logaddexp(x, 1)", "np.sqrt(n)"),
        *("clrt.random_normal(7, n)", "clrt.random_normal(7, n, dtype=float4).z"),
        "clrt.random_normal(7, n, dtype=double2).y",
    ]
    table(tmp_path, expressions, OPERANDS, helpers=HELPERS, options=real, rtol=2e-5)


def test_the_host_draws_what_the_device_does():
    @clyth.kernel
    def fill(out: float2[:], seed):
        i = clrt.get_global_id(0)
        out[i] = clrt.random_uniform(seed, i, dtype=float2)

    out = np.zeros((50, 2), np.float32)
    fill(out, -3)
    assert out[:, 0].tolist() == [clrt.random_uniform(-3, i, dtype=float32) for i in range(50)]
