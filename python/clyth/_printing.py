"""A device array as text. Only the elements that NumPy would show are read."""

from typing import TYPE_CHECKING, Any

import numpy as np
import numpy.typing as npt

from clyth._errors import DeviceError

if TYPE_CHECKING:
    from clyth._memory import DeviceArray


def _corners(array: "DeviceArray", edge: int) -> npt.NDArray[Any]:
    """A small array that prints as the whole would. A long axis keeps its ends and one between."""
    shape: list[int] = []
    strides: list[int] = []
    picks = []
    for extent, stride in zip(array.shape, array.strides, strict=True):
        is_long = extent > 2 * edge
        shape += [2, edge] if is_long else [extent]
        strides += [(extent - edge) * stride, stride] if is_long else [stride]
        picks.append([*range(edge), 0, *range(edge, 2 * edge)] if is_long else range(extent))
    ends = type(array)(array._storage, array._element, (*shape,), (*strides,), array.offset).get()
    ends = ends.reshape(*(min(extent, 2 * edge) for extent in array.shape), *array.dtype.shape)
    return ends[np.ix_(*picks)]


def show(array: "DeviceArray", **layout: Any) -> str:
    options = np.get_printoptions()
    if array.size <= options["threshold"] or array.ndim == 0:
        host = array.get()
        return np.array2string(host, **layout) if layout else str(host)
    edge = max(options["edgeitems"], 1)
    return np.array2string(_corners(array, edge), threshold=0, edgeitems=edge, **layout)


def describe(array: "DeviceArray") -> str:
    prefix = "DeviceArray("
    try:
        values = show(array, separator=", ", prefix=prefix)
    except DeviceError:
        values = "<unreadable>"
    return f"{prefix}{values}, shape={array.shape}, dtype={array._element.name})"
