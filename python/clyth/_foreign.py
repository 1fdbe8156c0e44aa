"""OpenCL objects that belong to someone else: PyOpenCL's, and raw handles as integers.

PyOpenCL is never imported here. If nobody else has, no object can be one of its.
"""

import functools
from typing import Any

import numpy as np

from clyth import _native
from clyth._images import is_loaded_instance
from clyth._memory import DeviceArray, ShapeLike, to_shape
from clyth._values import describe, element_of


def is_array(value: object) -> bool:
    return is_loaded_instance(value, "pyopencl.array", "Array")


def is_buffer(value: object) -> bool:
    return is_loaded_instance(value, "pyopencl", "MemoryObjectHolder")


def _handle_of(value: Any, pyopencl_class: str, expected: str) -> int:
    if is_loaded_instance(value, "pyopencl", pyopencl_class):
        return int(value.int_ptr)
    if isinstance(value, bool) or not isinstance(value, int | np.integer):
        raise TypeError(f"expected {expected}, or its handle as an integer, not {describe(value)}")
    if not 0 < value < 2**64:
        raise ValueError(f"{value} is not the handle of {expected}")
    return int(value)


# Looking up a queue's device is slow. An entry holds its queue, so its handle cannot be reused.
_queue_at = functools.lru_cache(maxsize=8)(_native.Queue._wrap)


def wrap_queue(queue: object) -> _native.Queue:
    if isinstance(queue, _native.Queue):
        return queue
    return _queue_at(_handle_of(queue, "CommandQueue", "a command queue"))


def use_queue(queue: object) -> _native.Queue | None:
    """Does all later work, on every thread, on this queue, except inside `clyth.on`.

    `queue` is a `clyth.Queue`, a PyOpenCL queue, a `cl_command_queue` as an integer, or None to
    open the default device afresh. Returns the queue that was in use, if there was one.
    """
    return _native.exchange_queue(None if queue is None else wrap_queue(queue))


def wrap_event(event: object) -> _native.Event:
    if isinstance(event, _native.Event):
        return event
    return _native.Event._wrap(_handle_of(event, "Event", "an event"))


def wrap(
    memory: Any,
    shape: ShapeLike | None = None,
    dtype: Any = None,
    *,
    strides: ShapeLike | None = None,
    offset: int = 0,
) -> DeviceArray:
    """Someone else's device memory as an array, with no copy. They may drop their reference.

    `memory` is a PyOpenCL array, which knows its layout, or else a PyOpenCL buffer or a `cl_mem` as
    an integer. `strides` and `offset` are in bytes.
    """
    if is_array(memory):
        if shape is not None or dtype is not None or strides is not None or offset:
            raise TypeError("a PyOpenCL array has its own layout: to give one, wrap its base_data")
        return _wrap_array(memory)
    handle = _handle_of(memory, "MemoryObjectHolder", "an OpenCL buffer")
    if shape is None or dtype is None:
        raise TypeError("wrap() needs the shape and the dtype of a buffer")
    storage = _native.Buffer.wrap(_native.current_queue(), handle)
    steps = None if strides is None else to_shape(strides)
    return DeviceArray(storage, element_of(dtype), to_shape(shape), steps, offset)


def _plain_dtype(dtype: np.dtype[Any]) -> np.dtype[Any]:
    """PyOpenCL's vector types are records of s0, s1 and so on. One of three lanes is padded."""
    lanes = [name for name in dtype.names or () if not name.startswith("padding")]
    if len(lanes) < 2 or dtype.fields is None:
        return dtype
    scalar = dtype[0]
    if scalar.names or scalar.shape or len(lanes) not in (2, 3, 4, 8, 16):
        return dtype
    expected = [(f"s{k}", scalar, k * scalar.itemsize) for k in range(len(lanes))]
    is_vector = [(name, *dtype.fields[name][:2]) for name in lanes] == expected
    return np.dtype((scalar, len(lanes))) if is_vector else dtype


def _wrap_array(array: Any) -> DeviceArray:
    element = element_of(_plain_dtype(array.dtype))
    if not array.dtype.isnative:
        raise TypeError(f"a device array must be in the host's byte order, not {array.dtype}")
    if array.base_data is not None and not is_buffer(array.base_data):
        raise TypeError("this PyOpenCL array is in shared virtual memory, not in a buffer")
    # On its own queue, which then orders our uses of it with PyOpenCL's.
    queue = _native.current_queue() if array.queue is None else wrap_queue(array.queue)
    storage = _native.Buffer.wrap(queue, 0 if array.base_data is None else array.base_data.int_ptr)
    for event in map(wrap_event, array.events):
        if not event.done():
            storage.queue._wait_for(event)
    return DeviceArray(storage, element, array.shape, array.strides, array.offset)
