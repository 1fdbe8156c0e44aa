"""Edge values of every type, and short ways to write arrays."""

import math

import numpy as np

INTEGERS = ["int8", "uint8", "int16", "uint16", "int32", "uint32", "int64", "uint64"]
FLOATS = ["float32", "float64"]
COMPLEXES = ["complex64", "complex128"]
DTYPES = ["bool_", *INTEGERS, *FLOATS]
COUNT = 16


def edges(dtype):
    """COUNT values. None is subnormal, since a device may flush those."""
    if dtype == "bool_":
        return np.arange(COUNT) % 2 == 1
    if dtype == "float16":
        values = [0.0, -0.0, 1, -1, 0.1, -2.5, 3.5, 7, 255, 2049, 65504, -6e-8, 3e-5]
        return np.array([*values, math.inf, -math.inf, math.nan], dtype)
    if dtype in COMPLEXES:
        inf, nan = math.inf, math.nan
        real = [0.0, -0.0, 1, 0, -1, -4, 0.1, 3, -2.5, 1e-7, 1e15, 2, inf, 1, -inf, nan]
        imag = [0.0, -0.0, 0, 1, 0.0, -0.0, 0.3, -7, 0.7, 3.5, -3e14, 2, 0, -inf, inf, 1]
        return np.array([*map(complex, real, imag)], dtype)
    if dtype in FLOATS:
        values = [0.0, -0.0, 1, -1, 0.1, -2.5, 3.5, 7, 255, 2**24, 2**53, -(2**63), -1e-7]
        return np.array([*values, math.inf, -math.inf, math.nan], dtype)
    info = np.iinfo(dtype)
    values = [0, 1, 2, 3, 7, 100, info.bits - 1, info.bits, info.max, info.max - 1]
    if info.min:
        values += [-1, -2, -7, info.min, info.min + 1]
    else:
        values += [5, 10, info.max // 2, info.max // 2 + 1, info.max // 3]
    # The first integer that a float of the same width cannot hold.
    return np.array([*values, {32: 2**24 + 1, 64: 2**53 + 1}.get(info.bits, 65)], dtype)


def left(values):
    """With `right`, gives every pair."""
    return np.repeat(values, COUNT)


def right(values):
    return np.tile(values, COUNT)


def ints(*values):
    return np.array(values, np.int64)


def reals(*values):
    return np.array(values, np.float64)


def blank(shape, dtype=np.int64):
    """An output in which an element that was never written stands out."""
    return np.full(shape, 77, dtype)


def noise(shape, dtype=np.float32, seed=0):
    """Floats from -1 to 1, or integers from 0 to 99."""
    random = np.random.default_rng(seed)
    if np.dtype(dtype).kind == "c":
        return (random.uniform(-1, 1, shape) + 1j * random.uniform(-1, 1, shape)).astype(dtype)
    if np.dtype(dtype).kind == "f":
        return random.uniform(-1, 1, shape).astype(dtype)
    return random.integers(0, 100, shape).astype(dtype)
