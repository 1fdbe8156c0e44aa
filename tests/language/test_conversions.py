"""Casts, stores, and the types that variables take."""

from __future__ import annotations

import numpy as np
import pytest

import clyth
import clyth.runtime as clrt
from clyth import float32, float64, int8, int32, uint8
from device import assert_same
from operands import DTYPES, FLOATS, INTEGERS, blank, edges, ints, noise, reals

# A float that is out of an integer type's range converts to an unspecified value.
IN_EVERY_RANGE = [
    0,
    -0.0,
    0.1,
    -0.9,
    0.5,
    1,
    1.5,
    2.5,
    3.999,
    7,
    63.5,
    100,
    126.5,
    127,
    127.9,
    1e-9,
]
OPERANDS = {f"a_{dtype}": edges(dtype) for dtype in DTYPES}
OPERANDS |= {f"small_{dtype}": np.array(IN_EVERY_RANGE, dtype) for dtype in FLOATS}


def sources_for(target):
    floats = [f"{'small' if 'int' in target else 'a'}_{dtype}" for dtype in FLOATS]
    sized = [f"a_{dtype}" for dtype in ["bool_", *INTEGERS]] + floats
    negative = [f"-{name}" for name in floats if target.startswith("int")]
    return [*sized, *negative, "int(a_int64)", f"float({floats[1]})", "bool(a_bool_)"]


def test_casts(device):
    expressions = [
        f"{target}({source})"
        for target in [*DTYPES, "int", "float", "bool"]
        for source in sources_for(target)
    ]
    expressions += ["np.int16(a_int32)", "np.float32(a_uint64)", "int(small_float64 * 2**55)"]
    expressions += ["uint32(abs(small_float64) * 2**25)", "uint64(abs(small_float32) * 2**57)"]
    device.table(expressions, OPERANDS)


def test_stores(device):
    helpers = """
def stored(value, dtype):
    cell = np.zeros(1, dtype)
    cell[0] = value
    return cell[0]
"""
    expressions = [f"stored({source}, {to})" for to in DTYPES for source in sources_for(to)]
    device.table(expressions, OPERANDS, helpers)


@pytest.mark.parametrize(("case", "exception"), [(0, None), (1, OverflowError)])
def test_a_sized_integer_wraps_into_unsigned_arrays_only(device, case, exception):
    @clyth.task
    def program(unsigned, signed, a, case):
        unsigned[0] = a[0]
        if case == 1:
            signed[0] = a[0]

    device.agree(program, blank(1, uint8), blank(1, int8), ints(300), case, raises=exception)


def test_explicit_casts_wrap(device):
    @clyth.task
    def program(out, n):
        out[0] = uint8(n)
        out[1] = int8(n)
        out[2] = uint8(-n)
        out[3] = int32(n << 24)

    n = ints(456)
    casts = [n.astype(uint8), n.astype(int8), (-n).astype(uint8), (n << 24).astype(int32)]
    assert_same(device.run(program, blank(4), 456).out, np.concatenate(casts, dtype=np.int64))


def test_weak_values_keep_float32(device):
    @clyth.kernel
    def program(out, x, a, n, sized):
        i = clrt.get_global_id(0)
        tenth = 0.1
        out[i, 0] = x[i] * tenth
        out[i, 1] = x[i] * i + len(x)
        out[i, 2] = x[i] * a + (1 - a) * x[i]
        out[i, 3] = x[i] / n
        out[i, 4] = x[i] * (i / 7)
        out[i, 5] = x[i] * sized
        out[i, 6] = x[i] * x.shape[0] * (a * a)

    device.agree(program, blank((50, 7), float), noise(50), 0.3, 7, float64(0.3))


def test_annotations_convert_scalars(device):
    @clyth.task
    def program(out, a: float32, n: uint8, w: float, k: int):
        out[0] = a * a
        out[1] = n + n
        out[2] = w / 2 * a
        out[3] = k * k

    a, n = float32(0.1), uint8(200)
    with np.errstate(over="ignore"):
        expected = reals(a * a, n + n, 1.5 * a, 100 * 100)
    assert_same(device.run(program, blank(4, float), 0.1, 200, 3, int8(100)).out, expected)


def test_rebinding_to_another_type(device):
    @clyth.task
    def program(out, small, single):
        x = small[0]
        out[0] = x + x
        x = int(x)
        out[1] = x + x
        x = single[0]
        out[2] = x * 0.1
        x = (x, small)
        out[3] = x[1][0]
        x = x[0] > 0
        out[4] = x
        for k in range(len(small)):
            y = small[k]
            y = y * 2
            y = y / 3
            out[5] += y

    device.agree(program, blank(6, float), np.array([200, 130], uint8), noise(1))


def test_accumulators_take_the_type_of_what_they_add(device):
    @clyth.task
    def program(out, single, small):
        total = 0
        product = 1.0
        count = 0
        mean = 0
        for k in range(len(single)):
            total += single[k]
            product *= 1 + single[k] / 8
            count += small[k]
            mean = mean + k / 3
        out[0], out[1], out[2], out[3] = total, product, count, mean

    result = device.agree(program, blank(4, float), noise(40), noise(40, uint8))
    assert "warning" in result.stderr, "an 8-bit accumulator draws a warning"


def test_promotion_where_paths_meet(device):
    def either(flag, first, second):
        if flag:
            return first
        return second

    @clyth.kernel
    def program(out, small, wide, single):
        i = clrt.get_global_id(0)
        if i % 2:
            x = small[i]
        else:
            x = wide[i]
        out[i, 0] = x * 100
        out[i, 1] = (0.1 if i % 2 else single[i]) * 3
        out[i, 2] = either(i % 2, small[i], wide[i]) * 100
        out[i, 3] = max(small[i], wide[i]) * 100
        out[i, 4] = (small[i] or wide[i]) * 100
        out[i, 5] = min(single[i], 0.1) * 3

    small, wide, single = noise(20, int8), noise(20, int32, seed=1), noise(20)
    odd = np.arange(20) % 2 == 1
    columns = [
        np.where(odd, small, wide) * 100,
        np.where(odd, 0.1, single) * 3,
        np.where(odd, small, wide) * 100,
        np.maximum(small, wide) * 100,
        np.where(small, small, wide) * 100,
        np.minimum(single, 0.1) * 3,
    ]
    out = device.run(program, blank((20, 6), float), small, wide, single).out
    assert_same(out, np.stack(columns, axis=1, dtype=float))


def test_accidental_float64_draws_a_warning(device):
    @clyth.task
    def program(out, counts, single):
        out[0] = counts[0] * single[0]

    result = device.agree(program, blank(1, float), np.array([2**24 + 1], int32), noise(1))
    assert "warning" in result.stderr
    assert "counts[0]" in result.stderr


def test_real_float32(device):
    @clyth.kernel(real=float32)
    def program(out, counts, single, double):
        i = clrt.get_global_id(0)
        out[i, 0] = i / 7
        out[i, 1] = counts[i] * single[i]
        out[i, 2] = counts[i] * 0.1
        out[i, 3] = float(counts[i]) / 3
        out[i, 4] = double[i] * double[i]

    counts, single, double = noise(20, int32), noise(20), noise(20, float64)
    rounded = counts.astype(float32)
    columns = [np.arange(20, dtype=float32) / 7, rounded * single, rounded * 0.1, rounded / 3]
    out = device.run(program, blank((20, 5), float), counts, single, double).out
    assert_same(out, np.stack([*columns, double * double], axis=1))


@pytest.mark.parametrize("mode", ["default", "fast"])
def test_looser_float_modes_stay_close(device, mode):
    @clyth.kernel
    def program(out, x):
        i = clrt.get_global_id(0)
        out[i] = (x[i] * x[i] + 2) / (x[i] + 3)

    device.agree(program, blank(64, float32), noise(64), rtol=2e-6, flags=["--fp", mode])
