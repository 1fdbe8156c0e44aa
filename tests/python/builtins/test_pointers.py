"""The built-ins that take pointers in OpenCL, against NumPy and math."""

import math

import numpy as np
import pytest

import clyth
import clyth.runtime as clrt
from clyth import float2, float3, float32


@clyth.task
def move_vectors(out, x, load, store):
    clrt.prefetch(x, len(x))
    clrt.vstore4(clrt.vload4(load, x).wzyx, store, out)
    clrt.vstore3(clrt.vload3(2, x), 0, out)


def test_vectors(run):
    x = np.arange(26, dtype=np.int16)[::2]
    out = np.zeros((2, 4), np.int16)
    run(move_vectors, out, x, 2, 1)
    np.testing.assert_array_equal(out, [[*x[6:9], 0], x[11:7:-1]])
    for offsets in ((3, 0), (-1, 0), (2**62, 0), (0, 2)):
        with pytest.raises(IndexError, match=r"offset -?\d+ of v\w+4\(\) is out of bounds"):
            run(move_vectors, out, x, *offsets)


def test_halves(run):
    @clyth.task
    def program(out, loaded, x):
        clrt.vstore_half2(float2(x, -x), 0, out)
        clrt.vstore_half2_rtz(float2(x, -x), 1, out)
        clrt.vstore_half_rtp(x, 4, out)
        clrt.vstore_half_rtp(-float(x), 5, out)
        clrt.vstorea_half3_rtn(float3(x, -x, 1e9), 2, out)
        loaded[0] = clrt.vload_half(1, out)
        loaded[1], loaded[2], loaded[3] = clrt.vloada_half3(2, out)

    out, loaded = np.zeros(11, np.float16), np.zeros(4, np.float32)
    low, high = 1, 1 + 2**-10
    run(program, out, loaded, np.float32(1 + 3 * 2**-12))
    np.testing.assert_array_equal(
        out, [high, -high, low, -low, high, -low, 0, 0, low, -high, 65504]
    )
    np.testing.assert_array_equal(loaded, [-high, low, -high, 65504])


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_what_devices_disagree_on(run, dtype):
    @clyth.kernel
    def program(out, x):
        i = clrt.get_global_id(0)
        pair = float2(1, x[i])
        out[i] = (
            clrt.ilogb(x[i]),
            clrt.ilogb(pair).y,
            clrt.lgamma_r(x[i])[1],
            clrt.lgamma_r(pair)[1].y,
        )

    x = [0, -0.0, math.nan, math.inf, -3, 12, *(k / 4 for k in range(-41, 12, 2))]
    out = np.zeros((len(x), 4), np.int32)
    run(program, out, np.array(x, dtype))
    exponents = [clrt.FP_ILOGB0] * 2 + [clrt.FP_ILOGBNAN, clrt.INT_MAX]
    exponents += [math.frexp(v)[1] - 1 for v in x[4:]]
    signs = [0, 0, 0, 1, 0, *(math.copysign(1, math.gamma(v)) for v in x[5:])]
    np.testing.assert_array_equal(out.T, [exponents, exponents, signs, signs])


def test_old_names_of_atomics(run):
    @clyth.kernel
    def program(a):
        i = clrt.get_global_id(0)
        clrt.atom_add(a, 0, i), clrt.atom_sub(a, 1, i), clrt.atom_inc(a, 2), clrt.atom_dec(a, 3)
        clrt.atom_min(a, 4, i), clrt.atom_max(a, 5, i), clrt.atom_xchg(a, 6, 9)
        clrt.atom_and(a, 7, ~i), clrt.atom_or(a, 8, i), clrt.atom_xor(a, 9, i)
        clrt.atom_cmpxchg(a, 10, 2, 7)

    a = np.full(11, 2)
    run(program, a, global_work_size=5)
    assert a.tolist() == [12, -8, 7, -3, 0, 4, 9, 0, 7, 6, 7]


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_two_results(run, dtype):
    @clyth.kernel
    def program(out, x):
        i = clrt.get_global_id(0)
        out[i, 0], out[i, 1] = clrt.sincos(x[i]), clrt.frexp(x[i])
        out[i, 2], out[i, 3] = clrt.modf(x[i]), clrt.fract(x[i])
        out[i, 4] = clrt.lgamma_r(x[i])
        rest, quotient = clrt.remquo(x[i], 1.5)
        out[i, 5] = rest, quotient
        mantissas, exponents = clrt.frexp(float3(1, x[i], 2))
        out[i, 6] = mantissas.y, exponents.y
        out[i, 7] = clrt.vec_step(mantissas), clrt.vec_step(float32)

    x = np.array([-2.75, -0.5, 0.25, 3.5, 9.125], dtype)
    out = np.zeros((len(x), 8, 2))
    run(program, out, x)
    expected = [
        [
            (math.sin(v), math.cos(v)),
            math.frexp(v),
            math.modf(v),
            (v % 1, v // 1),
            (math.lgamma(v), math.copysign(1, math.gamma(v))),
            (math.remainder(v, 1.5), round(v / 1.5)),
            math.frexp(v),
            (4, 1),
        ]
        for v in x.tolist()
    ]
    np.testing.assert_allclose(out, expected, rtol=1e-5)
