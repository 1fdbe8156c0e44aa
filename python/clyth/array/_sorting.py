"""Sorting, searching and counting."""

import functools
import math
import operator
from typing import Any, NamedTuple

import numpy as np
import numpy.typing as npt

from clyth import _foreign, _native
from clyth._memory import DeviceArray, packed_strides
from clyth._operators import library
from clyth.array import _lazy
from clyth.array._elementwise import converted, to_array, to_arrays
from clyth.array._public import entry
from clyth.array._selection import flat_source
from clyth.array._views import moveaxis, normalized_axis, swapaxes

__all__ = [
    "argsort",
    "bincount",
    "searchsorted",
    "sort",
    "unique",
    "unique_all",
    "unique_counts",
    "unique_inverse",
    "unique_values",
]


def _is_packed(array: DeviceArray) -> bool:
    steps = zip(
        array.shape, array.strides, packed_strides(array.shape, array.itemsize), strict=True
    )
    return all(extent == 1 or given == packed for extent, given, packed in steps)


def as_type(array: DeviceArray, dtype: np.dtype[Any]) -> DeviceArray:
    return array if array.dtype == dtype else _lazy.defer(converted(array, dtype))


def _sort(array: DeviceArray, axis: int, descending: bool, positions: bool) -> DeviceArray:
    axis = normalized_axis(axis, array.ndim)
    is_last = axis == array.ndim - 1
    lines = array if is_last else swapaxes(array, axis, -1)
    # An expression is computed straight into one of the buffers that the sort needs anyway.
    is_scratch = lines._node is not None or not _is_packed(lines)
    lines = _lazy.copy_of(lines) if is_scratch else lines
    result = _native.sort_rows(lines, bool(descending), positions, is_scratch)
    return result if is_last else _lazy.copy_of(swapaxes(result, axis, -1))


def _check_options(kind: str | None, order: None, stable: bool | None) -> None:
    """Every kind of sort is stable here, but NumPy's rules for naming one hold."""
    np.empty(0).sort(kind=kind, order=order, stable=stable)  # type: ignore[arg-type]


def _argsort_on_host(
    x: Any, axis: int | None = -1, *args: Any, descending: bool = False, **named: Any
) -> Any:
    keys = np.asarray(x)
    if descending:
        keys = -keys if keys.dtype.kind in "fc" else ~keys
    return np.argsort(keys, axis, stable=True)


def _sort_on_host(x: Any, axis: int | None = -1, *args: Any, **named: Any) -> Any:
    lines = np.ravel(x) if axis is None else np.asarray(x)
    normalized_axis(axis or 0, lines.ndim)
    return np.take_along_axis(lines, _argsort_on_host(x, axis, **named), axis or 0)


@functools.partial(entry, on_host=_argsort_on_host)
def argsort(
    x: Any,
    /,
    axis: int | None = -1,
    kind: str | None = None,
    order: None = None,
    *,
    descending: bool = False,
    stable: bool | None = None,
) -> DeviceArray:
    """The positions along an axis of the elements as `sort` would order them."""
    _check_options(kind, order, stable)
    array = to_array(x)
    if axis is None or array.ndim == 0:
        array = array.reshape(-1)
    return _sort(array, axis or 0, descending, True)


@functools.partial(entry, on_host=_sort_on_host)
def sort(
    x: Any,
    /,
    axis: int | None = -1,
    kind: str | None = None,
    order: None = None,
    *,
    descending: bool = False,
    stable: bool | None = None,
) -> DeviceArray:
    """A sorted copy. Equal elements keep their order, and NaN is last, in either direction."""
    _check_options(kind, order, stable)
    array = to_array(x) if axis is not None else to_array(x).reshape(-1)
    return _sort(array, axis or 0, descending, False)


def _narrowed(wanted: npt.NDArray[Any], dtype: np.dtype[Any], is_right: bool) -> npt.NDArray[Any]:
    """Floats of `dtype` that find the same places as these wider ones."""
    with np.errstate(all="ignore"):
        near = wanted.astype(dtype)
        next_one = np.nextafter(near, dtype.type(-np.inf if is_right else np.inf))
    return np.where(near > wanted if is_right else near < wanted, next_one, near)


@entry
def searchsorted(x1: Any, x2: Any, /, side: str = "left", sorter: Any = None) -> DeviceArray:
    """Where each of `x2` would go in `x1`, which is in order, or is once `sorter` indexes it."""
    if side not in ("left", "right"):
        raise ValueError(f"search side must be 'left' or 'right' (got {side!r})")
    table = to_arrays(x1, x2)[0] if isinstance(x2, DeviceArray) else to_array(x1)
    if table.ndim != 1:
        raise ValueError("the sorted array must have one axis")
    if table.dtype.kind == "f" and not (isinstance(x2, DeviceArray) or _foreign.is_array(x2)):
        # Python's numbers must not make a search among float32 need doubles.
        if np.asarray(x2).dtype.kind in "iuf":
            x2 = _narrowed(np.asarray(x2), table.dtype, side == "right")
    wanted = to_arrays(table, x2)[1]
    if table.dtype.names or wanted.dtype.names:
        raise TypeError("only numbers can be searched")
    if sorter is not None:
        table = _in_order(table, to_arrays(table, sorter)[1])
    dtype = np.promote_types(table.dtype, wanted.dtype)
    if table._node is not None and wanted.size * table.size.bit_length() > table.size:
        table._evaluate()
    sources = [flat_source(as_type(array, dtype)) for array in (table, wanted)]
    return _native.searchsorted(sources[0], sources[1], side == "right").reshape(wanted.shape)


def _in_order(table: DeviceArray, sorter: DeviceArray) -> DeviceArray:
    if sorter.ndim != 1 or (sorter.size and sorter.dtype.kind not in "iu"):
        raise TypeError("sorter must be an array of integers with one axis")
    if sorter.size != table.size:
        raise ValueError("sorter.size must equal a.size")
    if not table.size:
        return table
    if ((sorter < 0) | (sorter >= table.size)).any():
        raise ValueError("Sorter index out of range.")
    return table[sorter]


@entry
def bincount(x: Any, /, weights: Any = None, minlength: int = 0) -> DeviceArray:
    """How often each integer from 0 occurs, or else the sum of its weights."""
    if isinstance(x, list | tuple) and not x:
        x = np.zeros(0, np.intp)
    arrays = to_arrays(x) if weights is None else to_arrays(x, weights)
    if any(array.ndim != 1 for array in arrays):
        raise ValueError("bincount takes arrays of one axis")
    if weights is not None and arrays[1].dtype.kind not in "biuf":
        raise TypeError(f"weights must be real numbers, not {arrays[1].dtype}")
    bins, terms = flat_source(arrays[0]), None if weights is None else flat_source(arrays[1])
    return _native.bincount(bins, arrays[0]._element, terms, operator.index(minlength))


class UniqueAllResult(NamedTuple):
    values: DeviceArray
    indices: DeviceArray
    inverse_indices: DeviceArray
    counts: DeviceArray


class UniqueCountsResult(NamedTuple):
    values: DeviceArray
    counts: DeviceArray


class UniqueInverseResult(NamedTuple):
    values: DeviceArray
    inverse_indices: DeviceArray


def _order_of_slices(items: DeviceArray) -> DeviceArray:
    """Stable sorts by each column, from the last, leave the rows in order by all of them."""
    rows = items.reshape(len(items), math.prod(items.shape[1:]))
    order: DeviceArray = library("arange")(len(items), device=items.queue)
    for column in reversed(range(rows.shape[1])):
        order = order[argsort(rows[order, column])]
    return order


@entry
def unique(
    x: Any,
    /,
    return_index: bool = False,
    return_inverse: bool = False,
    return_counts: bool = False,
    axis: int | None = None,
    *,
    equal_nan: bool = True,
    sorted: bool = True,
) -> Any:
    """The distinct elements, or slices along an axis, in order. If asked, a tuple that adds where
    each first occurs, which of them each one of `x` is, and how often each occurs.
    """
    array = to_array(x)
    if axis is not None:
        axis = normalized_axis(axis, array.ndim)
    if axis is None or array.ndim == 1:
        items, shape = array.reshape(-1), array.shape
        order = argsort(items) if return_index or return_inverse else None
        ordered = sort(items) if order is None else items[order]
        differs = ordered[1:] != ordered[:-1]
        if equal_nan and items.dtype.kind in "fc":
            differs = differs & ~library("isnan")(ordered[:-1])
    else:
        items, shape = moveaxis(array, axis, 0), (array.shape[axis],)
        order = _order_of_slices(items)
        ordered = items[order]
        differs = (ordered[1:] != ordered[:-1]).any(axis=tuple(range(1, items.ndim)))

    is_first = library("ones")(len(items), bool, device=items.queue)
    is_first[1:] = differs
    results = [moveaxis(ordered[is_first], 0, axis or 0)]
    if order is not None and return_index:
        results.append(order[is_first])
    if return_inverse:
        inverse = library("empty_like")(order)
        inverse[order] = is_first.cumsum() - 1
        results.append(inverse.reshape(shape))
    if return_counts:
        starts = library("flatnonzero")(is_first)
        results.append(library("diff")(library("concat")([starts, [len(items)]])))
    return tuple(results) if len(results) > 1 else results[0]


def unique_values(x: Any, /) -> DeviceArray:
    """The distinct elements, in order. Each NaN is distinct, here and in the next three."""
    return unique(x, equal_nan=False)  # type: ignore[no-any-return]


def unique_counts(x: Any, /) -> UniqueCountsResult:
    """The distinct elements, and how often each occurs."""
    return UniqueCountsResult(*unique(x, return_counts=True, equal_nan=False))


def unique_inverse(x: Any, /) -> UniqueInverseResult:
    """The distinct elements, and which of them each element is."""
    return UniqueInverseResult(*unique(x, return_inverse=True, equal_nan=False))


def unique_all(x: Any, /) -> UniqueAllResult:
    """The distinct elements, with all that `unique` can add."""
    return UniqueAllResult(*unique(x, True, True, True, equal_nan=False))
