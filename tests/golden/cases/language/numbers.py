import cmath

import numpy as np

import clyth
import clyth.runtime as clrt
from clyth import complex64, float16, float32, int32

ROOTS = [cmath.exp(2j * cmath.pi * k / 3) for k in range(3)]


@clyth.kernel(real=float32)
def escape(counts: int32[:], points: complex64[:], shift: complex):
    i = clrt.get_global_id(0)
    z, c = 0, points[i] + shift
    n = 0
    while n < 100 and abs(z) < 2:
        z = z * z + c
        n += 1
    counts[i] = n
    points[i] = z.conjugate() / ROOTS[n % 3]


@clyth.kernel
def dither(out: float16[:], x: float16[:], gain: float16, seed: int):
    i = clrt.get_global_id(0)
    noise = clrt.random_uniform(seed, i, dtype=float32)
    out[i] = np.clip(x[i] * gain + noise, 0, 1)
