"""Choosing a device for a part of a program."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from clyth import _foreign, _native

FIRST_ADDRESS = 4096  # No OpenCL handle lies in the first page of memory.


def queue_for(device: object) -> _native.Queue:
    """`device` is an index, a value that CLYTH_DEVICE could have, or a queue."""
    if isinstance(device, str):
        return _native.queue_on(device)
    is_integer = isinstance(device, int | np.integer) and not isinstance(device, bool)
    if is_integer and (index := int(device)) < FIRST_ADDRESS:  # type: ignore[call-overload]
        if index < 0:
            raise ValueError(f"a device's index cannot be negative, and this is {index}")
        return _native.queue_on(str(index))
    return _foreign.wrap_queue(device)


@contextmanager
def on(device: object) -> Iterator[None]:
    """In a `with` block, this thread's launches and new arrays go to this device.

    `device` is an index into `device_names()`, "gpu", "cpu", part of a name, or a queue. Leaving
    the block waits for nothing.
    """
    token = _native.selected.set(None if _native.emulating() else queue_for(device))
    try:
        yield
    finally:
        _native.selected.reset(token)
