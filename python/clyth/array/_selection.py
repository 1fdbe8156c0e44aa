"""Finding and keeping the elements that are not zero."""

from typing import Any

from clyth import _native
from clyth._memory import DeviceArray
from clyth.array._elementwise import to_array, to_arrays
from clyth.array._expression import source
from clyth.array._public import entry

__all__ = ["argwhere", "extract", "flatnonzero", "nonzero"]


def flat_source(array: DeviceArray) -> _native.Source:
    return source([array], [range(array.ndim)])


def _mask(array: DeviceArray) -> _native.Source:
    if array.dtype.names:
        raise TypeError("records on the device are neither zero nor nonzero")
    return flat_source(array)


@entry
def flatnonzero(x: Any, /) -> DeviceArray:
    """The positions in the flattened array of the elements that are not zero."""
    array = to_array(x)
    return _native.argwhere(_mask(array), [array.size]).reshape(-1)


@entry
def argwhere(x: Any, /) -> DeviceArray:
    """A row for each element that is not zero, with its index along each axis."""
    array = to_array(x)
    return _native.argwhere(_mask(array), array.shape or [1])[:, : array.ndim]


@entry
def nonzero(x: Any, /) -> tuple[DeviceArray, ...]:
    """For each axis, the indices along it of the elements that are not zero."""
    array = to_array(x)
    if array.ndim == 0:
        raise ValueError("Calling nonzero on 0d arrays is not allowed.")
    return tuple(argwhere(array).T)


@entry
def extract(condition: Any, x: Any, /) -> DeviceArray:
    """The elements of `x` where the condition holds. Both are flattened."""
    mask, array = to_arrays(condition, x)
    if mask.size != array.size or array.dtype.names:
        return array.reshape(-1)[flatnonzero(mask)]
    return _native.extract(_mask(mask), flat_source(array), array._element)
