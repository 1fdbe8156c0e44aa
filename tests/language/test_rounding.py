"""What must be exact to the last bit: `round` to digits, `pow` with a modulus, and `fsum`."""

import itertools
import math
from fractions import Fraction

import numpy as np
import pytest

from device import assert_same
from operands import blank, edges, ints, noise


def test_round_to_digits(device):
    random = np.random.default_rng(0)
    digits = random.integers(-22, 23, 6000)
    # Decimal ties, which a double misses by a little, at all sizes up to where digits run out.
    whole = (10 ** random.uniform(0, 16.5, 6000)).astype(int) * random.choice([-1, 1], 6000)
    x = np.array([float(f"{w}.5e{-d}") for w, d in zip(whole, digits, strict=True)])
    x[:16] = edges("float64")
    whole[:16], whole[16:2000] = edges("int64"), whole[16:2000] // 5 * 5
    device.table(
        [
            *("round(float(x), int(d))", "round(float(x), 2)", "round(float(x), None)"),
            *("round(int(n), int(d))", "round(int(n), -1)", "round(2.675, 2) + round(1250, -2)"),
        ],
        {"x": x, "d": digits, "n": whole},
        typed=True,
    )


def test_power_with_a_modulus(device):
    values = [0, 1, -1, 2, 7, -12, 2**32, 2**32 + 1, 2**61 - 1, 2**63 - 1, -(2**63)]
    x, y, m = ints(*itertools.product(values, repeat=3)).T
    expressions = ["pow(int(x), int(y), int(m))", "pow(3, -5, 1000) + pow(int(x) % 9, 2, None)"]
    device.table(expressions, {"x": x, "y": y, "m": m}, typed=True)


TEXT = "@clyth.task\ndef program(a):\n    a[0] = {}  # here\n"


@pytest.mark.parametrize("call", ["pow(2, 2, int(a[0]))", "pow(int(a[1]), -1, 4)"])
def test_what_has_no_power_raises(device, call):
    device.agree(TEXT.format(call), ints(0, 6), raises=ValueError)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        ("round(float(a[0]), 30)", "-22 to 22 digits"),
        ("round(0.5, int(a[0]))", "ValueError: round() takes -22 to 22 digits"),
        ("pow(a[0], 2, 5)", "needs Python's int"),
        ("math.fsum([0.1] * 65)", "at most 64 terms"),
        ("math.sumprod((1, 2), (3,))", "not the same length"),
    ],
)
def test_refusals(device, call, message):
    assert message in device.fails(TEXT.format(call), ints(30))


def test_fsum(device):
    values = [1e100, -1e100, 1.0, 2.0**-53, -(2.0**-54), 2.0**-106, -0.1, math.inf]
    columns = np.array([*itertools.product(values, repeat=4)]).T
    expressions = ["math.fsum((a, b, c, d))", "math.fsum([0.1] * 10) + math.fsum(())"]
    device.table(expressions, dict(zip("abcd", columns, strict=True)), typed=True)


def test_sumprod(device):
    text = """
    @clyth.kernel
    def program(out, p, q):
        i = clrt.get_global_id(0)
        out[i, 0] = math.sumprod(*[[float(a[i, k]) for k in range(3)] for a in (p, q)])
        out[i, 1] = math.sumprod((2, p[i, 0], p[i, 1]), (i, q[i, 0], q[i, 1]))
    """
    p, q = noise((2, 100, 3), np.float64)
    q[:, 2] = -(p[:, 0] * q[:, 0] + p[:, 1] * q[:, 1]) / p[:, 2]  # nearly everything cancels
    exact = [
        float(sum(Fraction(x) * Fraction(y) for x, y in zip(*rows, strict=True)))
        for rows in zip(p, q, strict=True)
    ]
    out = device.run(text, blank((100, 2), float), p, q).out
    assert_same(out[:, 0], np.array(exact))
    # CPython multiplies and adds NumPy's scalars in the plain way.
    assert_same(out[:, 1], 2 * np.arange(100) + p[:, 0] * q[:, 0] + p[:, 1] * q[:, 1])
