"""Arrays made of the parts of others."""

import operator
from collections.abc import Sequence
from typing import Any

import numpy as np

from clyth._memory import NOTHING, DeviceArray, ShapeLike, allocate, to_shape
from clyth._operators import library
from clyth._values import element_of
from clyth.array import _lazy
from clyth.array._elementwise import converted, result_type, to_array, to_arrays, to_dtype
from clyth.array._expression import write
from clyth.array._indexing import take
from clyth.array._public import entry
from clyth.array._views import AxisLike, broadcast_to, expand_dims, normalized_axis, reshape

__all__ = ["concat", "concatenate", "diff", "hstack", "repeat", "roll", "stack", "tile", "vstack"]


def _along(axis: int, start: int | None, stop: int | None) -> tuple[slice, ...]:
    return *[slice(None)] * axis, slice(start, stop)


def _outlines(arrays: Sequence[DeviceArray]) -> list[Any]:
    """Arrays of no bytes, on which NumPy checks the shapes and gives the result's."""
    return [np.empty(array.shape, NOTHING) for array in arrays]


def _joined(
    arrays: Sequence[DeviceArray], shape: Sequence[int], dtype: Any, places: Sequence[Any]
) -> DeviceArray:
    dtype = result_type(*arrays) if dtype is None else to_dtype(dtype)
    for array in arrays:
        if not np.can_cast(array.dtype, dtype, "same_kind"):
            raise TypeError(
                f"Cannot cast array data from {array.dtype!r} to {dtype!r} according to the rule"
                " 'same_kind'"
            )
    result = allocate(element_of(dtype), tuple(shape), arrays[0].queue)
    for array, place in zip(arrays, places, strict=True):
        write(result[place], converted(array, dtype))
    return result


@entry
def concat(arrays: Sequence[Any], /, axis: int | None = 0, *, dtype: Any = None) -> DeviceArray:
    """The arrays one after another along an axis, or else flattened."""
    given = to_arrays(*arrays)
    if axis is None:
        given, axis = [reshape(array, -1) for array in given], 0
    if not given or any(array.ndim == 0 for array in given):
        np.concatenate(_outlines(given))
    axis = normalized_axis(axis, given[0].ndim)
    # With nothing along the axis, NumPy has no elements to step through.
    thin = [x[_along(axis, 0, 0)] if x.ndim > axis else x for x in _outlines(given)]
    shape = list(np.concatenate(thin, axis).shape)
    places = []
    for array in given:
        places.append(_along(axis, shape[axis], shape[axis] + array.shape[axis]))
        shape[axis] += array.shape[axis]
    return _joined(given, shape, dtype, places)


concatenate = concat


@entry
def stack(arrays: Sequence[Any], /, axis: int = 0, *, dtype: Any = None) -> DeviceArray:
    """Arrays of one shape, side by side along a new axis."""
    given = to_arrays(*arrays)
    if not given:
        raise ValueError("need at least one array to stack")
    shape = given[0].shape
    if any(array.shape != shape for array in given):
        raise ValueError("all input arrays must have the same shape")
    axis = normalized_axis(axis, len(shape) + 1)
    places = [(*[slice(None)] * axis, i) for i in range(len(given))]
    return _joined(given, (*shape[:axis], len(given), *shape[axis:]), dtype, places)


def _at_least(rank: int, arrays: Sequence[Any]) -> list[DeviceArray]:
    return [x if x.ndim >= rank else x[(None,) * (rank - x.ndim)] for x in to_arrays(*arrays)]


@entry
def vstack(arrays: Sequence[Any], /, *, dtype: Any = None) -> DeviceArray:
    """The arrays as rows, one below another."""
    return concat(_at_least(2, arrays), dtype=dtype)


@entry
def hstack(arrays: Sequence[Any], /, *, dtype: Any = None) -> DeviceArray:
    """The arrays side by side."""
    given = _at_least(1, arrays)
    return concat(given, int(bool(given) and given[0].ndim > 1), dtype=dtype)


@entry
def roll(x: Any, /, shift: AxisLike, axis: AxisLike | None = None) -> DeviceArray:
    """`x` moved along, with the elements that pass the end coming round to the start."""
    array = to_array(x)
    if axis is None:
        return reshape(roll(reshape(array, -1), shift, 0), array.shape)
    moves = [0] * array.ndim
    for distance, along in np.broadcast(to_shape(shift), to_shape(axis)):
        moves[normalized_axis(along, array.ndim)] += int(distance)
    pairs: list[tuple[tuple[slice, ...], tuple[slice, ...]]] = [((), ())]
    for extent, move in zip(array.shape, moves, strict=True):
        k = move % (extent or 1)
        halves = [(slice(extent - k), slice(k, None)), (slice(extent - k, None), slice(k))]
        pairs = [((*a, c), (*b, d)) for a, b in pairs for c, d in halves[: 1 + bool(k)]]
    return _joined([array[part] for part, _ in pairs], array.shape, None, [to for _, to in pairs])


@entry
def tile(x: Any, repetitions: ShapeLike, /) -> DeviceArray:
    """Copies of `x`, this many along each axis."""
    counts = to_shape(repetitions)
    array = _at_least(len(counts), [x])[0]
    pairs = list(zip((1,) * (array.ndim - len(counts)) + counts, array.shape, strict=True))
    spread = expand_dims(array, range(0, 2 * array.ndim, 2))
    tiled = _lazy.copy_of(broadcast_to(spread, [n for pair in pairs for n in pair]))
    return reshape(tiled, [count * extent for count, extent in pairs])


@entry
def repeat(x: Any, repeats: Any, /, axis: int | None = None) -> DeviceArray:
    """Each element this many times over, along an axis or in the flattened array."""
    array = reshape(to_array(x), -1) if axis is None else _at_least(1, [x])[0]
    axis = normalized_axis(axis or 0, array.ndim)
    before, extent, after = array.shape[:axis], array.shape[axis], array.shape[axis + 1 :]
    if np.ndim(repeats) == 0:
        count = operator.index(repeats)
        spread = broadcast_to(expand_dims(array, axis + 1), (*before, extent, count, *after))
        return reshape(_lazy.copy_of(spread), (*before, extent * count, *after))
    counts = broadcast_to(to_arrays(array, repeats)[1], extent)
    if extent and not np.can_cast(counts.dtype, np.intp):
        raise TypeError(f"the numbers of repeats must be integers, not {counts.dtype}")
    if (counts < 0).any():
        raise ValueError("repeats may not contain negative values.")
    ends = counts.cumsum(dtype=np.intp)
    positions = library("arange")(int(ends[-1]) if extent else 0, device=array.queue)
    return take(array, ends.searchsorted(positions, side="right"), axis)


@entry
def diff(
    x: Any, /, n: int = 1, axis: int = -1, prepend: Any = None, append: Any = None
) -> DeviceArray:
    """Each element less the one before it along an axis, `n` times over."""
    array = to_array(x)
    if n < 0:
        raise ValueError(f"order must be non-negative but got {n}")
    if n == 0:
        return array
    if array.ndim == 0:
        raise ValueError("diff requires input that is at least one dimensional")
    axis = normalized_axis(axis, array.ndim)
    if prepend is not None or append is not None:
        edge = *array.shape[:axis], 1, *array.shape[axis + 1 :]
        parts = [to_arrays(array, part)[1] for part in (prepend, array, append) if part is not None]
        array = concat([part if part.ndim else broadcast_to(part, edge) for part in parts], axis)
    for _ in range(n):
        later, earlier = array[_along(axis, 1, None)], array[_along(axis, None, -1)]
        array = later != earlier if array.dtype.kind == "b" else later - earlier
    return array
