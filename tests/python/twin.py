"""Does the same to NumPy's arrays and to the device's, and compares."""

import warnings

import numpy as np
import pytest

import clyth
import clyth.array as ca


def on_device(host):
    """A copy with the same strides, so that reversed and spaced views stay so."""
    if not isinstance(host, np.ndarray):
        return host
    base = host.base if isinstance(host.base, np.ndarray) else host
    if host.size == 0 or not base.flags.c_contiguous:
        return ca.asarray(host)
    whole = ca.asarray(base)
    offset = host.__array_interface__["data"][0] - base.__array_interface__["data"][0]
    return clyth.DeviceArray(whole._storage, whole._element, host.shape, host.strides, offset)


def assert_same(actual, expected, rtol=0):
    if isinstance(expected, tuple | list):
        assert len(actual) == len(expected)
        for pair in zip(actual, expected, strict=True):
            assert_same(*pair, rtol)
    elif not isinstance(expected, np.ndarray | np.generic):
        assert actual == expected
    else:
        assert isinstance(actual, clyth.DeviceArray)
        assert (actual.shape, actual.dtype) == (expected.shape, expected.dtype)
        if rtol and expected.dtype.kind in "fc":
            np.testing.assert_allclose(actual.get(), expected, rtol=rtol)
        else:
            np.testing.assert_array_equal(actual.get(), expected)


def agree(work, *hosts, rtol=0):
    """`work(xp, *arrays)` gives the same result or the same error, and changes the same."""
    devices = [on_device(host) for host in hosts]
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        try:
            expected = work(np, *hosts)
        except (IndexError, ValueError, TypeError, OverflowError) as error:
            kind = next(k for k in type(error).__mro__ if k.__module__ == "builtins")
            with pytest.raises(kind):
                work(ca, *devices)
            return
        assert_same(work(ca, *devices), expected, rtol)
    for device, host in zip(devices, hosts, strict=True):
        if isinstance(host, np.ndarray):
            assert_same(device, host, rtol)
