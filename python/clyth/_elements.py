"""Warns where it shows that `x[0]` is a view, and not a copy as in NumPy.

Kernels are given such a view, or its array, in order to write to it. So only assignments and
operations in place count as overwriting it.
"""

import collections
import warnings
import weakref
from typing import TYPE_CHECKING, Any

import numpy as np

from clyth._errors import depth_in_package

if TYPE_CHECKING:
    from clyth._memory import DeviceArray

# Every assignment looks through these.
_latest: "collections.deque[weakref.ref[DeviceArray]]" = collections.deque(maxlen=32)


def remember(element: "DeviceArray") -> None:
    """NumPy too gives a view of a record, or of a vector's lanes."""
    if element.dtype.kind != "V":
        _latest.append(weakref.ref(element))


def _footprint(array: "DeviceArray", origin: Any) -> Any:
    """A NumPy array with the same addresses, counted from `origin`. It must never be read."""
    shape, strides = (2, *array.shape, array.itemsize), (array.offset, *array.strides, 1)
    return np.lib.stride_tricks.as_strided(origin, shape, strides)[1]


def note_write(target: "DeviceArray") -> None:
    for reference in _latest.copy():
        element = reference()
        if element is None or element._memory is not target._memory:
            continue
        origin = np.empty(1, np.uint8)
        if np.shares_memory(_footprint(element, origin), _footprint(target, origin)):
            element._is_overwritten = True


def check(array: "DeviceArray") -> None:
    """Goes before each use of an array's value."""
    if array._is_overwritten:
        array._is_overwritten = False
        warnings.warn(
            "this element is a view, and has been assigned to since it was taken. NumPy's would"
            " have kept its value\nhint: write x[i].copy() for that, or x[i, ...] for a view",
            RuntimeWarning,
            stacklevel=depth_in_package(),
        )
