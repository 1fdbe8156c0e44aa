"""NumPy's functions that are made of those in arrays.py, and written as they are."""

import itertools
from collections.abc import Iterator
from typing import Any

import _clyth
import numpy as np

Array = Any
Index = tuple[int, ...]


def numpy__ndindex(*shape: Any) -> Iterator[Any]:
    extents = shape[0] if len(shape) == 1 and isinstance(shape[0], tuple) else shape
    for extent in extents:
        if extent < 0:
            raise ValueError("negative dimensions are not allowed")
    return itertools.product(*[range(extent) for extent in extents])


def numpy__ndenumerate(arr: Array) -> Iterator[Any]:
    arr = _clyth.as_array(arr)
    for index in numpy__ndindex(arr.shape):
        yield index, arr[index]


def numpy__unravel_index(indices: Any, shape: Index) -> Any:
    if not np.isscalar(indices):
        _clyth.refuse("unravel_index() in a kernel takes one index", "loop over them")
    rest = np.int64(indices)
    found: list[Any] = []
    for extent in tuple(shape)[::-1]:
        if rest < 0 or extent < 1:
            raise ValueError(f"index {indices} is out of bounds for this shape")
        rest, found = rest // extent, [rest % extent, *found]
    if rest != 0:
        raise ValueError(f"index {indices} is out of bounds for this shape")
    return tuple(found)


def numpy__take(a: Array, indices: Any) -> Any:
    return np.ravel(a)[indices]


def numpy__diagonal(a: Array) -> Array:
    a = _clyth.as_array(a)
    if a.ndim != 2:
        _clyth.refuse("diagonal() in a kernel takes one matrix", "loop over the other axes")
    return np.diag(a)


def numpy__flipud(m: Array) -> Array:
    return np.flip(m, 0)


def numpy__fliplr(m: Array) -> Array:
    return np.flip(m, 1)


def numpy__expand_dims(a: Array, axis: int) -> Array:
    a = _clyth.as_array(a)
    if not -a.ndim - 1 <= axis <= a.ndim:
        _clyth.refuse(f"axis {axis} is out of bounds for an array of dimension {a.ndim + 1}", "")
    return a[(slice(None),) * (axis % (a.ndim + 1)) + (None,)]


def _with_axes(a: Any, least: int) -> Array:
    a = np.array([a]) if np.isscalar(a) else _clyth.as_array(a)
    return a if a.ndim >= least else a[None]


def numpy__vstack(tup: Any) -> Array:
    return np.concatenate([_with_axes(a, 2) for a in tup])


def numpy__hstack(tup: Any) -> Array:
    arrays = [_with_axes(a, 1) for a in tup]
    if arrays[0].ndim == 1:
        return np.concatenate(arrays)
    return np.concatenate([a.swapaxes(0, 1) for a in arrays]).swapaxes(0, 1)


def numpy__column_stack(tup: Any) -> Array:
    arrays = [_with_axes(a, 1) for a in tup]
    return numpy__hstack([a[:, None] if a.ndim == 1 else a for a in arrays])


def _in_triangle(index: Index, m: Array, k: int, is_lower: bool) -> Any:
    above = index[-1] - index[-2]
    return m[index] if (above <= k if is_lower else above >= k) else m.dtype.type(0)


def _triangle(m: Array, k: int, is_lower: bool) -> Array:
    if m.ndim < 2:
        _clyth.refuse("a kernel takes the triangle of a matrix only", "")
    return _clyth.tabulate(m.shape, _in_triangle, m, k, is_lower)


def numpy__tril(m: Array, k: int = 0) -> Array:
    return _triangle(_clyth.as_array(m), k, True)


def numpy__triu(m: Array, k: int = 0) -> Array:
    return _triangle(_clyth.as_array(m), k, False)


def numpy__vdot(a: Array, b: Array) -> Any:
    a = np.ravel(a)
    return np.dot(np.conj(a) if a.dtype.kind == "c" else a, np.ravel(b))


def numpy__nansum(a: Array, axis: Any = None) -> Any:
    a = _clyth.as_array(a)
    return np.sum(np.where(a != a, a.dtype.type(0), a), axis)


def _ignoring_nans(a: Array, better: Any) -> Any:
    if a.size == 0:
        raise ValueError("an empty array has no minimum or maximum")
    best = a[(0,) * a.ndim]
    for x in a.flat:
        best = better(best, x)
    return best


def numpy__nanmin(a: Array) -> Any:
    return _ignoring_nans(_clyth.as_array(a), np.fmin)


def numpy__nanmax(a: Array) -> Any:
    return _ignoring_nans(_clyth.as_array(a), np.fmax)


def numpy__nanmean(a: Array) -> Any:
    a = _clyth.as_array(a)
    if a.dtype.kind not in "fc":
        return np.mean(a)
    return numpy__nansum(a) / int(np.count_nonzero(a == a))


def _element(index: Index, a: Array) -> Any:
    return a[index]


def ndarray__chosen(views: Array) -> Array:
    return _clyth.tabulate(views.shape, _element, views)


def numpy__shape(a: Array) -> Any:
    return () if np.isscalar(a) else _clyth.as_array(a).shape


def numpy__ndim(a: Array) -> int:
    return len(numpy__shape(a))


def numpy__size(a: Array) -> Any:
    return 1 if np.isscalar(a) else _clyth.as_array(a).size
