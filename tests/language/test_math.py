"""The functions of `math` that are more than one OpenCL built-in."""

import itertools
import math

import numpy as np
import pytest


def pairs(values, dtype):
    x, y = np.array(list(itertools.product(values, repeat=2)), dtype).T
    return {"x": x, "y": y}


def test_integer_functions(device):
    device.table(
        [
            "math.gcd(x, y)",
            "math.gcd(x, y, 12) + math.gcd(x) + math.gcd()",
            "math.lcm(x % 1000, y % 1000, 4) + math.lcm()",
            "math.isqrt(x) + math.isqrt(10**18 - 1)",
            "math.factorial(x % 21) - math.factorial(5)",
            "math.perm(x % 19, y % 23) + math.perm(4)",
            "math.comb(x % 67, y % 69)",
            "math.comb(66, 33) - x % 2",
        ],
        pairs([0, 1, 2, 15, 16, 33, 66, -18, 2**62 - 1, 3037000499**2, 2**63 - 1], np.int64),
    )


def test_float_functions(device):
    values = [0.0, -0.0, 1.0, 1 + 1e-10, -2.75, 5e-324, 1.7976931348623157e308, math.inf, math.nan]
    device.table(
        [
            "math.isclose(x, y)",
            "math.isclose(x, y, rel_tol=0.0, abs_tol=2)",
            "math.modf(x)[0]",
            "math.modf(x)[1]",
            "math.frexp(x)[0]",
            "math.frexp(x)[1] + math.frexp(24.0)[1]",
            "math.nextafter(x, y)",
            "math.ulp(x)",
            "math.ulp(1.0) + math.ldexp(1, -50)",
            "math.hypot(x)",
        ],
        pairs(values, np.float64),
    )


def test_distance(device):
    device.table(["math.dist((x, 1, y), (y, 3, 0.5))"], pairs([0, 1.5, -7], np.float64), rtol=1e-14)


TEXT = """
@clyth.task
def program(a):
    a[0] = {}  # here
"""


@pytest.mark.parametrize("call", ["math.isqrt(a[0])", "math.comb(3, a[0])"])
def test_negative_arguments_raise(device, call):
    device.agree(TEXT.format(call), np.array([-1]), raises=ValueError)


@pytest.mark.parametrize("call", ["math.gcd(a[0], 2)", "math.comb(a[1], 50)"])
def test_what_passes_64_bits_raises(device, call):
    assert "OverflowError" in device.fails(TEXT.format(call), np.array([2**63, 100], np.uint64))
