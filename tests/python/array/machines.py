"""What the tests of selection, sorting and products share."""

import os

import numpy as np
import pytest

from clyth import _native

DTYPES = "? i1 u1 i2 u2 i4 u4 i8 u8 f2 f4 f8 c8 c16".split()

# Each combination of a type and a kernel is a build, so most run only on request.
exhaustive = pytest.mark.skipif("CLYTH_EXAMPLES" not in os.environ, reason="needs CLYTH_EXAMPLES")


def sampled(values, *always):
    return [v if v in always else pytest.param(v, marks=exhaustive) for v in values]


@pytest.fixture(params=sampled(["native", "small GPU"], "native"))
def machine(request):
    """The device's own kernels, and those of a GPU with groups of 16 and 3 KiB of local memory."""
    if request.param != "native":
        _native.assume_machine(2, 16, 3072)
    yield request.param
    _native.assume_machine()


def awkward(shape, dtype, seed=0):
    """Any bit patterns, with many repeats and special values."""
    rng, dtype = np.random.default_rng(seed), np.dtype(dtype)
    size = int(np.prod(shape))
    if dtype.kind == "b":
        return rng.random(shape) < 0.5
    if dtype.kind == "c":
        return awkward(2 * size, np.finfo(dtype).dtype, seed).view(dtype).reshape(shape)
    values = rng.integers(0, 256, size * dtype.itemsize, np.uint8).view(dtype)
    if dtype.kind == "f":
        tiny = np.finfo(dtype).smallest_subnormal
        special = [0.0, -0.0, 1, -1, np.inf, -np.inf, np.nan, -np.nan, tiny, -tiny]
    else:
        special = [0, 1, np.iinfo(dtype).min, np.iinfo(dtype).max]
    repeats = rng.choice(np.array(special, dtype), size)
    return np.where(rng.random(size) < 0.5, repeats, values).reshape(shape)


def same_bits(ours, expected):
    ours, expected = ours.get(), np.asarray(expected)
    assert (ours.dtype, ours.shape) == (expected.dtype, expected.shape)
    if ours.tobytes() != expected.tobytes():
        np.testing.assert_array_equal(ours, expected)
        pytest.fail("the values are equal, and their bits differ")
