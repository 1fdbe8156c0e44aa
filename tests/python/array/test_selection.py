import numpy as np
import pytest
from machines import DTYPES, awkward, machine, same_bits, sampled  # noqa: F401

import clyth
import clyth.array as ca


@pytest.mark.usefixtures("machine")
def test_a_mask_that_is_an_expression():
    for size in (0, 1, 31, 32, 33, 4096, 100_003):
        x = np.random.default_rng(size).random(size, np.float32)
        d = ca.asarray(x)
        for limit in (-1, 0.5, 0.999, 2):
            mask = d > limit
            same_bits(d[mask], x[x > limit])
            assert size == 0 or mask._node is not None
            same_bits(ca.flatnonzero(d > limit), np.flatnonzero(x > limit))


@pytest.mark.usefixtures("machine")
def test_several_axes_with_any_strides():
    x = np.random.default_rng(0).integers(-1, 2, (9, 20, 7), np.int16)
    view, d = x.T[::-1, ::3], ca.asarray(x).T[::-1, ::3]
    same_bits((d * 3)[d != 0], (view * 3)[view != 0])
    same_bits(np.argwhere(d), np.argwhere(view))
    for ours, expected in zip(d.nonzero(), view.nonzero(), strict=True):
        same_bits(ours, expected)


@pytest.mark.parametrize("dtype", sampled(DTYPES, "f2", "c8"))
def test_what_counts_as_zero(dtype):
    x = awkward(1000, dtype)
    same_bits(ca.extract(x, x), np.extract(x, x))


def test_odd_arguments():
    x = np.float32([[1, 2, 3], [4, 5, 6]])
    same_bits(ca.extract([True, False, True], x), np.extract([True, False, True], x))
    same_bits(ca.argwhere(ca.zeros((2, 0))), np.argwhere(np.zeros((2, 0))))
    for value in (True, False):
        same_bits(ca.argwhere(value), np.argwhere(value))
    with pytest.raises(IndexError):
        ca.extract([True] * 7, x)
    with pytest.raises(ValueError, match="0d"):
        ca.nonzero(True)


def test_wrapped_memory_is_read_and_left_alone():
    x = np.random.default_rng(0).random(1001, np.float32)
    owner = clyth.to_device(x)
    d = clyth.wrap(owner.int_ptr, x.shape, x.dtype)
    same_bits(d[d > 0.5], x[x > 0.5])
    same_bits(ca.sort(d), np.sort(x))
    same_bits(owner, x)
