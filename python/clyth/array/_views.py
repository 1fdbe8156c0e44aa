"""The same memory in another arrangement. NumPy does the arithmetic, on arrays of no bytes."""

import math
import operator
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import numpy.typing as npt
from numpy.lib.array_utils import normalize_axis_index, normalize_axis_tuple

from clyth._memory import NOTHING, DeviceArray, Shape, ShapeLike, packed_strides, to_shape
from clyth.array import _lazy
from clyth.array._elementwise import to_array
from clyth.array._public import wait_if_shared

__all__ = [
    "broadcast_arrays",
    "broadcast_to",
    "diagonal",
    "expand_dims",
    "flip",
    "matrix_transpose",
    "moveaxis",
    "permute_dims",
    "ravel",
    "reshape",
    "squeeze",
    "swapaxes",
    "transpose",
    "unstack",
]

AxisLike = int | Sequence[int]


def normalized_axis(axis: int, ndim: int) -> int:
    return normalize_axis_index(operator.index(axis), ndim)


def normalized_axes(axis: AxisLike | None, ndim: int) -> Shape:
    """None stands for them all."""
    return tuple(range(ndim)) if axis is None else normalize_axis_tuple(axis, ndim)


def _as_is(x: Any) -> DeviceArray:
    return x if isinstance(x, DeviceArray) else to_array(x)


def _view(x: Any, arrange: Callable[..., npt.NDArray[Any]], *args: Any) -> DeviceArray:
    array = _as_is(x)
    outline = array._outline()
    return array._like(arrange(outline, *args), outline)


def _strides_for(array: DeviceArray, shape: Shape) -> Shape | None:
    """Those that give its elements this shape, if any do."""
    if array.size == 0:
        return packed_strides(shape, array.itemsize)
    old = [axis for axis in zip(array.shape, array.strides, strict=True) if axis[0] > 1]
    # From the last axis on, each new one is cut from a run of `left` elements, `step` apart.
    strides, left, step = [], 1, array.itemsize
    for extent in reversed(shape):
        while left % extent:
            more, stride = old.pop()
            if left == 1:
                step = stride
            elif stride != step * left:
                return None
            left *= more
        strides.append(step)
        left, step = left // extent, step * extent
    return tuple(reversed(strides))


def _packed(array: DeviceArray) -> DeviceArray:
    copy = _lazy.copy_of(array)
    wait_if_shared(array)
    return copy


def reshape(x: Any, /, shape: ShapeLike, *, copy: bool | None = None) -> DeviceArray:
    """The same elements in C order, with another shape. It is a view if that is possible."""
    array = _as_is(x)
    shape = np.empty(array.shape, NOTHING).reshape(to_shape(shape)).shape
    if array._node is not None and shape == array.shape and not copy:
        return array
    strides = None if copy else _strides_for(array, shape)
    if strides is None:
        if copy is False:
            raise ValueError("Unable to avoid creating a copy while reshaping.")
        array = _packed(array)
    return DeviceArray(array._storage, array._element, shape, strides, array.offset)


def ravel(x: Any, /) -> DeviceArray:
    """With one axis. It is a view if `x` is contiguous."""
    array = _as_is(x)
    is_packed = _strides_for(array, (array.size,)) == (array.itemsize,)
    return reshape(array, math.prod(array.shape), copy=None if is_packed else True)


def permute_dims(x: Any, /, axes: Sequence[int] | None = None) -> DeviceArray:
    """A view with the axes in this order, or reversed."""
    return _view(x, np.transpose, axes)


transpose = permute_dims


def matrix_transpose(x: Any, /) -> DeviceArray:
    """A view with the last two axes exchanged."""
    return _view(x, np.matrix_transpose)


def moveaxis(x: Any, /, source: AxisLike, destination: AxisLike) -> DeviceArray:
    """A view with some axes in new places."""
    return _view(x, np.moveaxis, source, destination)


def swapaxes(x: Any, /, axis1: int, axis2: int) -> DeviceArray:
    """A view with two axes exchanged."""
    return _view(x, np.swapaxes, axis1, axis2)


def expand_dims(x: Any, /, axis: AxisLike = 0) -> DeviceArray:
    """A view with new axes of one element."""
    array = _as_is(x)
    count = array.ndim + len(to_shape(axis))
    new = normalized_axes(axis, count)
    return array[tuple(None if i in new else slice(None) for i in range(count))]


def squeeze(x: Any, /, axis: AxisLike | None = None) -> DeviceArray:
    """A view without these axes of one element, or without any."""
    return _view(x, np.squeeze, axis)


def flip(x: Any, /, axis: AxisLike | None = None) -> DeviceArray:
    """A view that runs backwards along these axes, or along all."""
    array = _as_is(x)
    axes = normalized_axes(axis, array.ndim)
    return array[tuple(slice(None, None, -1 if i in axes else 1) for i in range(array.ndim))]


def diagonal(x: Any, /, offset: int = 0, axis1: int = 0, axis2: int = 1) -> DeviceArray:
    """A view of a diagonal, as the last axis."""
    return _view(x, np.diagonal, offset, axis1, axis2)


def broadcast_to(x: Any, /, shape: ShapeLike) -> DeviceArray:
    """A view that repeats `x`. It cannot be assigned to, if anything does repeat."""
    return _view(x, np.broadcast_to, to_shape(shape))


def broadcast_arrays(*arrays: Any) -> tuple[DeviceArray, ...]:
    """Views of them all, with one shape."""
    given = [_as_is(x) for x in arrays]
    shape = np.broadcast_shapes(*(x.shape for x in given))
    return tuple(x if x.shape == shape else broadcast_to(x, shape) for x in given)


def unstack(x: Any, /, *, axis: int = 0) -> tuple[DeviceArray, ...]:
    """A view for each position along an axis."""
    if _as_is(x).ndim == 0:
        raise ValueError("Input array must be at least 1-d.")
    return tuple(moveaxis(x, axis, 0))
