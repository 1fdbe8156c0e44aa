"""float16, which is rounded after each operation as NumPy rounds it."""

import numpy as np
import pytest

import clyth
import clyth.runtime as clrt
from clyth import float16
from device import assert_same
from operands import blank, edges, left, noise, right

EVERY_HALF = np.arange(2**16, dtype=np.uint16).view(np.float16)


def test_every_value_and_every_tie_converts(device):
    text = """
    @clyth.kernel
    def program(half, wide, singles, doubles, rounded):
        i = clrt.get_global_id(0)
        wide[i] = half[i]
        for k in range(3):
            rounded[0, k, i] = singles[k, i]
            rounded[1, k, i] = doubles[k, i]
    """
    with np.errstate(all="ignore"):
        exact = EVERY_HALF.astype(np.float64)
        ties = (
            exact + np.where(abs(exact) == 65504, exact / 65504 * 2**16, np.roll(exact, -1))
        ) / 2
        near = [
            np.array([np.nextafter(t, t * 0), t, np.nextafter(t, t * 2)])
            for t in (ties.astype(np.float32), ties)
        ]
        expected = np.array([values.astype(np.float16) for values in near])
    result = device.run(text, EVERY_HALF, blank(2**16, float), *near, np.zeros_like(expected))
    assert_same(result.wide, exact)
    assert_same(result.rounded, expected)


@pytest.mark.filterwarnings("ignore:overflow")
def test_constants_round_as_values_do(device):
    values = [*noise(200, np.float64) * 7e4, *noise(200, np.float64) * 1e-4, 65519.9, 65520, 2**-25]
    text = f"""
    TABLE = [float16(x) for x in {[*map(float, values)]}]

    @clyth.kernel
    def program(out):
        i = clrt.get_global_id(0)
        out[i] = TABLE[i]
    """
    device.agree(text, blank(len(values), np.float16))


def test_operators(device):
    others = "bool_ int8 int16 int32 float32 float64".split()
    expressions = [f"a {op} b" for op in "+ - * / // % == < >=".split()]
    expressions += [
        form.format(other) for other in others for form in ("a * b_{}", "float16(b_{})")
    ]
    expressions += [
        *(
            "-a",
            "abs(a)",
            "a * 0.1 + b",
            "3 / a",
            "a ** 2",
            "a ** 3",
            "a * int(b_int32)",
            "a < 0.1",
        ),
        *(
            "float(a)",
            "bool(a)",
            "int(a)",
            "round(a)",
            "math.floor(a)",
            "math.sqrt(a)",
            "max(a, b)",
        ),
        *("a.is_integer()", "a.item()", "a.view(np.uint16)", "float16(0.1) * float16(3) + 1"),
    ]
    operands = {f"b_{other}": right(edges(other)) for other in others}
    half = edges("float16")
    device.table(expressions, {"a": left(half), "b": right(half), **operands}, typed=True)


def test_arrays_and_arguments(device):
    @clyth.kernel
    def program(out, x, scale, weak):
        i = clrt.get_global_id(0)
        window = np.full(3, 0.1, float16)
        total = 0
        for k in range(x.shape[1]):
            window[k % 3] += x[i, k] * scale
            total += window[k % 3]
        out[i] = total * (1 - weak)

    x = np.asfortranarray(noise((9, 40), np.float16))
    device.agree(program, blank(9, np.float16), x, np.float16(0.3), 0.123)
