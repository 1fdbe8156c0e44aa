"""The arguments that the extension module has no quick path for."""

import ctypes
import operator
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
import numpy.typing as npt

from clyth import _foreign, _images, _native
from clyth._memory import DeviceArray
from clyth._records import from_ctypes
from clyth._types import TYPES, Vector
from clyth._values import describe


class Vectors(NamedTuple):
    """A NumPy array whose last axis is to be taken as a vector's lanes."""

    array: npt.NDArray[Any]


def adapt(value: Any, label: str, is_item: bool = False) -> tuple[Any, ...]:
    """One of these. `label` names the argument, for errors. An item of a group that kernels cannot
    take is a constant, which is an error only if the kernel uses it.

    - "host", a plain ndarray, and the number of lanes in an element
    - "foreign", a DeviceArray, and a function to give the launch's event to if it is written
    - "device", and a DeviceArray that has just been evaluated
    - "image", and the extension module's; or "host image", its type's name, shape and id
    - "number", and a NumPy scalar
    - "vector", and its lanes
    - "constant", for a compile-time value
    """
    try:
        return _adapt(value, label)
    except (TypeError, OverflowError):
        if is_item:
            return "constant", None
        raise


def _adapt(value: Any, label: str) -> tuple[Any, ...]:
    if isinstance(value, DeviceArray):  # an expression, or one that emulation keeps on the host
        if isinstance(value._storage, _native.Buffer):
            return "device", value
        return "host", value._on_host(), value._element.lanes
    if image := _images.as_image(value):
        if isinstance(image._storage, _native.Image):
            return "image", image._storage
        return "host image", image.type.name, image.shape, id(image)
    if isinstance(value, Vectors):
        return "host", value.array, value.array.shape[-1]
    if isinstance(value, Vector):
        return "vector", list(np.asarray(value))
    if _foreign.is_array(value):
        try:
            array = _foreign.wrap(value)
        except TypeError as error:
            raise TypeError(f"{label}: {error}") from None
        return "foreign", array, lambda event: value.add_event(event.to_pyopencl())
    if _foreign.is_buffer(value):
        raise TypeError(
            f"{label} is a buffer, which has no type\nhint: pass clyth.wrap(buffer, shape, dtype)"
        )
    if type(value) is int:
        raise OverflowError(f"{label} does not fit in 64 bits")
    if isinstance(value, np.generic | complex):
        raise TypeError(f"{label} is {describe(value)}, which kernels do not take")
    if isinstance(value, ctypes._SimpleCData):
        number = np.asarray(value)[()]
        if number.dtype.kind not in "biuf" or number.dtype.itemsize > 8:
            raise TypeError(f"{label} is {describe(value)}, which kernels do not take")
        return "number", number
    if isinstance(value, np.ndarray):
        if hasattr(value, "mask"):
            raise TypeError(f"{label} is a masked array\nhint: pass its .data and its .mask")
        return "host", np.asarray(value), 1
    if isinstance(value, ctypes.Structure | ctypes.Union):  # one that is no group
        return "constant", None
    if isinstance(value, ctypes.Array):
        try:
            return "host", from_ctypes(value), 1
        except (TypeError, NotImplementedError) as error:
            raise TypeError(f"{label}: {error}") from None
    try:
        return "host", np.asarray(memoryview(value)), 1
    except TypeError:
        return "constant", None


def summarize(given: list[tuple[str, Any]]) -> str:
    """For a note on a CompileError: "called with y: float32[:, :], n: int"."""

    def type_of(value: Any) -> str:
        if isinstance(value, Vectors):
            lanes = TYPES[value.array.dtype, value.array.shape[-1]]
            element, rank = lanes.name, value.array.ndim - 1
        elif image := _images.as_image(value):
            return image.type.name
        elif isinstance(value, DeviceArray):
            element, rank = value._element.name, value.ndim
        elif isinstance(value, np.ndarray) or _foreign.is_array(value):
            element, rank = "record" if value.dtype.names else value.dtype.name, value.ndim
        else:
            return "None" if value is None else type(value).__name__
        return f"{element}[{', '.join(':' * rank) or '()'}]"

    return "called with " + ", ".join(f"{name}: {type_of(value)}" for name, value in given)


def is_on_host(value: Any) -> bool:
    """Whether this is an array for which a launch would wait."""
    try:
        memoryview(value).release()
    except (TypeError, ValueError):
        return False
    return not isinstance(value, np.generic | ctypes._SimpleCData)


def pack(array: npt.NDArray[Any]) -> npt.NDArray[Any]:
    """A copy that any device can address."""
    return np.array(array, array.dtype.newbyteorder("="), order="C")


def sizes(keyword: str, value: Any) -> list[int]:
    try:
        found = [operator.index(size) for size in (value if np.iterable(value) else [value])]
    except TypeError:
        raise TypeError(f"{keyword} is an integer or a tuple of them, not {value!r}") from None
    if not found:
        raise ValueError(f"{keyword} has one to three sizes, not none")
    if any(abs(size) >= 2**63 for size in found):
        raise OverflowError(f"{keyword} does not fit in 64 bits")
    return found


def events(wait_for: Any) -> list[_native.Event]:
    if wait_for is None:
        return []
    given = wait_for if isinstance(wait_for, Iterable) else [wait_for]
    # A launch with NumPy arrays returns None, and is over by then.
    return [_foreign.wrap_event(event) for event in given if event is not None]
