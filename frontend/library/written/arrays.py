"""NumPy's functions of whole arrays, written in the kernel language as iterables.py is.

An argument may be an expression whose elements are computed on demand, and so may a result.
"""

import math
from collections.abc import Callable, Iterator
from typing import Any

import _clyth
import numpy as np

Array = Any
DType = Any
Index = tuple[int, ...]
Function = Callable[..., Any]

# Floats are added in blocks of this many, which keeps a long sum's error small.
_BLOCK = 128


def ndarray__elements(a: Array) -> Iterator[Any]:
    if a.ndim == 1:
        yield from a
    else:
        for row in a:
            yield from ndarray__elements(row)


def _axis(a: Array, axis: Any) -> Any:
    if not isinstance(axis, int) or not _clyth.is_constant(axis):
        _clyth.refuse("the axis must be one integer that is known at compile time", "")
    if not -a.ndim <= axis < a.ndim:
        _clyth.refuse(f"axis {axis} is out of bounds for an array of dimension {a.ndim}", "")
    return axis % a.ndim


def _along(index: Index, reduce: Function, a: Array, axis: int, extra: Any) -> Any:
    return reduce(a[(*index[:axis], slice(None), *index[axis:])], *extra)


def _reduce(reduce: Function, a: Array, axis: Any, *extra: Any) -> Any:
    if axis is None:
        return reduce(a, *extra)
    axis = _axis(a, axis)
    return _clyth.tabulate(a.shape[:axis] + a.shape[axis + 1 :], _along, reduce, a, axis, extra)


def _kept(result: Any, a: Array, axis: Any, keepdims: bool) -> Any:
    if not keepdims:
        return result
    if axis is None or a.ndim == 1:
        return np.full((1,) * a.ndim, result)
    return np.expand_dims(result, _axis(a, axis))


def _sum_type(a: Array, dtype: DType) -> DType:
    if dtype is not None:
        return np.dtype(dtype)
    if a.dtype.kind in "fc":
        return a.dtype
    return np.dtype(np.uint64 if a.dtype.kind == "u" else np.int64)


def _mean_type(a: Array, dtype: DType) -> DType:
    return _sum_type(a, float if dtype is None and a.dtype.kind not in "fc" else dtype)


def _in_order(a: Array, dtype: DType) -> Any:
    total = dtype.type(0)
    for x in a.flat:
        total += dtype.type(x)
    return total


def _block(flat: Array, start: int, count: int, dtype: DType) -> Any:
    total = dtype.type(0)
    whole = count - count % 8
    if whole > 0:
        r = tuple([dtype.type(flat[start + k]) for k in range(8)])
        for at in range(start + 8, start + whole, 8):
            r = tuple([r[k] + dtype.type(flat[at + k]) for k in range(8)])
        total = ((r[0] + r[1]) + (r[2] + r[3])) + ((r[4] + r[5]) + (r[6] + r[7]))
    for at in range(start + whole, start + count):
        total += dtype.type(flat[at])
    return total


def _pairwise(a: Array, dtype: DType) -> Any:
    """Adds in NumPy's order: halves within halves, down to blocks that have eight running sums."""
    count = a.size
    if _clyth.is_constant(count) and count <= _BLOCK:
        return dtype.type(0) + _block(a.flat, 0, count, dtype)
    pending = [0] * 58  # for each open half, the size of the second, or 0 once that has begun
    firsts = [dtype.type(0)] * 58
    depth = start = 0
    while True:
        while count > _BLOCK:
            half = count // 2 - count // 2 % 8
            pending[depth] = count - half
            depth, count = depth + 1, half
        total = _block(a.flat, start, count, dtype)
        start += count
        while depth > 0 and pending[depth - 1] == 0:
            depth -= 1
            total = firsts[depth] + total
        if depth == 0:
            return dtype.type(0) + total
        firsts[depth - 1] = total
        count, pending[depth - 1] = pending[depth - 1], 0


def _total(a: Array, dtype: DType, is_last_axis: bool) -> Any:
    if dtype.kind == "f" and dtype.itemsize == 2:
        return dtype.type(_total(a, np.dtype(np.float32), is_last_axis))
    if dtype.kind not in "fc" or (_clyth.is_exact() and not is_last_axis):
        return _in_order(a, dtype)
    if _clyth.is_exact():
        return _pairwise(a, dtype)
    if _clyth.is_constant(a.size) and a.size <= _BLOCK:
        return _in_order(a, dtype)
    total = dtype.type(0)
    if a.ndim > 1:
        for row in a:
            total += _total(row, dtype, True)
    else:
        for start in range(0, len(a), _BLOCK):
            total += _in_order(a[start : start + _BLOCK], dtype)
    return total


def _is_last(a: Array, axis: Any) -> bool:
    return axis is None or bool(_axis(a, axis) == a.ndim - 1)


def numpy__sum(a: Array, axis: Any = None, dtype: DType = None, *, keepdims: bool = False) -> Any:
    a = _clyth.as_array(a)
    return _kept(
        _reduce(_total, a, axis, _sum_type(a, dtype), _is_last(a, axis)), a, axis, keepdims
    )


def _product(a: Array, dtype: DType) -> Any:
    product = dtype.type(1)
    for x in a.flat:
        product *= dtype.type(x)
    return product


def numpy__prod(a: Array, axis: Any = None, dtype: DType = None) -> Any:
    a = _clyth.as_array(a)
    return _reduce(_product, a, axis, _sum_type(a, dtype))


def _mean(a: Array, dtype: DType, is_last_axis: bool) -> Any:
    wide = np.dtype(np.float32) if dtype.itemsize == 2 else dtype
    return dtype.type(_total(a, wide, is_last_axis) / a.size)


def numpy__mean(a: Array, axis: Any = None, dtype: DType = None, *, keepdims: bool = False) -> Any:
    a = _clyth.as_array(a)
    return _kept(
        _reduce(_mean, a, axis, _mean_type(a, dtype), _is_last(a, axis)), a, axis, keepdims
    )


def _squared(x: Any) -> Any:
    return x.real * x.real + x.imag * x.imag if x.dtype.kind == "c" else x * x


def _variance(a: Array, dtype: DType, is_last_axis: bool, ddof: int) -> Any:
    squares = _clyth.map(_squared, a - _mean(a, dtype, is_last_axis))
    return _total(squares, squares.dtype, is_last_axis) / max(a.size - ddof, 0)


def numpy__var(a: Array, axis: Any = None, dtype: DType = None, *, ddof: int = 0) -> Any:
    a = _clyth.as_array(a)
    return _reduce(_variance, a, axis, _mean_type(a, dtype), _is_last(a, axis), ddof)


def numpy__std(a: Array, axis: Any = None, dtype: DType = None, *, ddof: int = 0) -> Any:
    return np.sqrt(numpy__var(a, axis, dtype, ddof=ddof))


def _first(a: Array) -> Any:
    if a.size == 0:
        raise ValueError("an empty array has no minimum or maximum")
    return a[(0,) * a.ndim]


def _extreme(a: Array, better: Function) -> Any:
    best = _first(a)
    for x in a.flat:
        best = better(best, x)
    return best


def numpy__min(a: Array, axis: Any = None, *, keepdims: bool = False) -> Any:
    a = _clyth.as_array(a)
    return _kept(_reduce(_extreme, a, axis, np.minimum), a, axis, keepdims)


def numpy__max(a: Array, axis: Any = None, *, keepdims: bool = False) -> Any:
    a = _clyth.as_array(a)
    return _kept(_reduce(_extreme, a, axis, np.maximum), a, axis, keepdims)


numpy__amin = numpy__min
numpy__amax = numpy__max


def _position_of_extreme(a: Array, is_max: bool) -> Any:
    best = _first(a)
    found = position = 0
    for x in a.flat:
        # The first NaN wins.
        if best == best and not (x <= best if is_max else x >= best):
            best, found = x, position
        position += 1
    return np.int64(found)


def numpy__argmin(a: Array, axis: Any = None) -> Any:
    return _reduce(_position_of_extreme, _clyth.as_array(a), axis, False)


def numpy__argmax(a: Array, axis: Any = None) -> Any:
    return _reduce(_position_of_extreme, _clyth.as_array(a), axis, True)


def _test(a: Array, test: Function) -> Any:
    return np.bool_(test(a.flat))


def numpy__any(a: Array, axis: Any = None) -> Any:
    return np.bool_(a) if np.isscalar(a) else _reduce(_test, _clyth.as_array(a), axis, any)


def numpy__all(a: Array, axis: Any = None) -> Any:
    return np.bool_(a) if np.isscalar(a) else _reduce(_test, _clyth.as_array(a), axis, all)


def numpy__count_nonzero(a: Array, axis: Any = None) -> Any:
    return numpy__sum(_clyth.as_array(a) != 0, axis)


def numpy__allclose(a: Array, b: Array, rtol: float = 1e-5, atol: float = 1e-8) -> bool:
    return bool(numpy__all(np.isclose(a, b, rtol=rtol, atol=atol)))


def numpy__array_equal(a: Array, b: Array) -> bool:
    a, b = _clyth.as_array(a), _clyth.as_array(b)
    return bool(a.shape == b.shape and numpy__all(a == b))


def _inner(a: Array, b: Array) -> Any:
    if len(a) != len(b):
        raise ValueError(f"shapes are not aligned: {len(a)} against {len(b)}")
    total = np.zeros_like(a[:0] * b[:0]).dtype.type(0)
    for x, y in zip(a, b, strict=False):
        total = np.add(total, x * y)
    return total


def _matrix_element(index: Index, a: Array, b: Array) -> Any:
    return _inner(a[index[0]] if a.ndim == 2 else a, b[:, index[-1]] if b.ndim == 2 else b)


def numpy__matmul(a: Array, b: Array) -> Any:
    a, b = _clyth.as_array(a), _clyth.as_array(b)
    if a.ndim not in (1, 2) or b.ndim not in (1, 2):
        _clyth.refuse("a kernel multiplies only vectors and matrices", "loop over the other axes")
    if a.ndim == b.ndim == 1:
        return _inner(a, b)
    if a.shape[-1] != len(b):
        raise ValueError(f"shapes are not aligned: {a.shape[-1]} against {len(b)}")
    shape = a.shape[:-1] + b.shape[1:]
    return _clyth.tabulate(shape, _matrix_element, _clyth.computed(a), _clyth.computed(b))


def numpy__dot(a: Array, b: Array) -> Any:
    return np.multiply(a, b) if np.isscalar(a) or np.isscalar(b) else numpy__matmul(a, b)


def numpy__inner(a: Array, b: Array) -> Any:
    return numpy__matmul(a, _clyth.as_array(b).T)


def numpy__outer(a: Array, b: Array) -> Array:
    return numpy__ravel(a)[:, None] * numpy__ravel(b)[None, :]


def numpy__cross(a: Array, b: Array) -> Array:
    a, b = _clyth.as_array(a), _clyth.as_array(b)
    if a.ndim != 1 or b.ndim != 1:
        _clyth.refuse("a kernel takes the cross product of two vectors only", "loop over the rows")
    (ax, ay, az), (bx, by, bz) = a, b
    return np.array([ay * bz - az * by, az * bx - ax * bz, ax * by - ay * bx])


def _diagonal(index: Index, a: Array) -> Any:
    return a[index[0], index[0]]


def numpy__trace(a: Array) -> Any:
    return numpy__sum(_clyth.tabulate((min(a.shape),), _diagonal, _clyth.as_array(a)))


def _same(_: Any, value: Any) -> Any:
    return value


def numpy__full_like(a: Array, fill_value: Any, dtype: DType = None) -> Array:
    a = _clyth.as_array(a)
    return _clyth.map(_same, a, np.dtype(a.dtype if dtype is None else dtype).type(fill_value))


def numpy__zeros_like(a: Array, dtype: DType = None) -> Array:
    return numpy__full_like(a, 0, dtype)


def numpy__ones_like(a: Array, dtype: DType = None) -> Array:
    return numpy__full_like(a, 1, dtype)


numpy__empty_like = numpy__zeros_like


def _stepped(index: Index, start: Any, step: Any) -> Any:
    return start + start.dtype.type(index[0]) * step


def numpy__arange(start: Any, stop: Any = None, step: Any = 1, dtype: DType = None) -> Array:
    if stop is None:
        start, stop = 0, start
    if isinstance(start + stop + step, (int, np.integer)):
        count, element = len(range(start, stop, step)), np.dtype(dtype or np.int64).type
    else:
        count, element = max(math.ceil((stop - start) / step), 0), np.dtype(dtype or float).type
    first = element(start)
    return _clyth.tabulate((count,), _stepped, first, element(start + step) - first)


def _spaced(index: Index, start: Any, stop: Any, step: Any, last: int) -> Any:
    return stop if index[0] == last else index[0] * step + start


def numpy__linspace(
    start: Any, stop: Any, num: int = 50, endpoint: bool = True, *, dtype: DType = None
) -> Array:
    if num < 0:
        raise ValueError(f"Number of samples, {num}, must be non-negative.")
    element = np.multiply(start + stop, 1.0).dtype.type
    start, stop = element(start), element(stop)
    step = (stop - start) / max(num - 1 if endpoint else num, 1)
    last = num - 1 if endpoint and num > 1 else -1
    spaced = _clyth.tabulate((num,), _spaced, start, stop, step, last)
    if dtype is None:
        return spaced
    return (np.floor(spaced) if np.dtype(dtype).kind in "iu" else spaced).astype(dtype)


def _on_diagonal(index: Index, k: int, dtype: DType) -> Any:
    return dtype.type(index[0] + k == index[1])


def numpy__eye(N: int, M: int | None = None, k: int = 0, dtype: DType = float) -> Array:
    return _clyth.tabulate((N, N if M is None else M), _on_diagonal, k, np.dtype(dtype))


def numpy__identity(n: int, dtype: DType = float) -> Array:
    return numpy__eye(n, dtype=dtype)


def numpy__concatenate(arrays: Any) -> Array:
    return np.array([row for array in arrays for row in _clyth.as_array(array)])


def numpy__stack(arrays: Any) -> Array:
    return np.array(arrays)


def numpy__flip(m: Array, axis: Any = None) -> Array:
    m = _clyth.as_array(m)
    flips = [axis is None or _axis(m, axis) == k for k in range(m.ndim)]
    return m[tuple([slice(None, None, -1 if flip else None) for flip in flips])]


def numpy__diff(a: Array) -> Array:
    a = _clyth.as_array(a)
    return a[..., 1:] != a[..., :-1] if a.dtype.kind == "b" else a[..., 1:] - a[..., :-1]


def _at_flat(index: Index, a: Array, shape: Index) -> Any:
    position = 0
    for at, extent in zip(index, shape, strict=False):
        position = position * extent + at
    return a.flat[position]


def numpy__reshape(a: Array, shape: Any) -> Array:
    a = _clyth.as_array(a)
    given = tuple(shape) if isinstance(shape, (tuple, list)) else (shape,)
    known = math.prod([extent if extent >= 0 else 1 for extent in given])
    shape = tuple([extent if extent >= 0 else a.size // max(known, 1) for extent in given])
    if math.prod(shape) != a.size or sum([extent < 0 for extent in given]) > 1:
        raise ValueError(f"cannot reshape an array of size {a.size} into that shape")
    if a.ndim == 1:
        return _clyth.split_axis(a, shape)
    return _clyth.view_like(_clyth.tabulate(shape, _at_flat, a, shape), a)


def ndarray__reshape(a: Array, *shape: Any) -> Array:
    return numpy__reshape(a, shape[0] if len(shape) == 1 else shape)


def numpy__ravel(a: Array) -> Array:
    a = _clyth.as_array(a)
    return a if a.ndim == 1 else _clyth.sized_like(numpy__reshape(a, a.size), a)


def ndarray__flatten(a: Array) -> Array:
    return numpy__ravel(a).copy()


def numpy__transpose(a: Array, axes: Any = None) -> Array:
    a = _clyth.as_array(a)
    order = reversed(range(a.ndim)) if axes is None else axes
    return _clyth.permute(a, tuple([_axis(a, axis) for axis in order]))


def ndarray__transpose(a: Array, *axes: Any) -> Array:
    return numpy__transpose(a, None if len(axes) == 0 else axes[0] if len(axes) == 1 else axes)


def numpy__swapaxes(a: Array, axis1: int, axis2: int) -> Array:
    a = _clyth.as_array(a)
    one, other = _axis(a, axis1), _axis(a, axis2)
    return numpy__transpose(
        a, [other if k == one else one if k == other else k for k in range(a.ndim)]
    )


def numpy__astype(x: Array, dtype: DType) -> Array:
    return np.array(x, dtype)


def numpy__copy(a: Array) -> Array:
    return np.array(a)


def ndarray__fill(a: Array, value: Any) -> None:
    a[...] = value


def ndarray__item(a: Array) -> Any:
    if a.size != 1:
        raise ValueError("can only convert an array of size 1 to a Python scalar")
    return a[(0,) * a.ndim].item()


def ndarray__tolist(a: Array) -> Any:
    return [x.item() if a.ndim == 1 else ndarray__tolist(x) for x in a]


def _accumulated(a: Array, axis: Any, dtype: DType, combine: Function) -> Array:
    a = _clyth.as_array(a)
    if axis is not None and a.ndim > 1:
        _clyth.refuse("a kernel accumulates along one row only", "loop over the rows")
    result = _clyth.kept(numpy__ravel(a).astype(_sum_type(a, dtype)))
    for k in range(1, len(result)):
        result[k] = combine(result[k - 1], result[k])
    return result


def numpy__cumsum(a: Array, axis: Any = None, dtype: DType = None) -> Array:
    return _accumulated(a, axis, dtype, np.add)


def numpy__cumprod(a: Array, axis: Any = None, dtype: DType = None) -> Array:
    return _accumulated(a, axis, dtype, np.multiply)


def _precedes(x: Any, y: Any) -> Any:
    return x < y or (y != y and x == x)  # NaN goes last


def ndarray__sort(a: Array) -> None:
    if a.ndim > 1:
        for row in a:
            ndarray__sort(row)
        return
    for count in range(1, len(a)):
        value, k = a[count], count
        while k > 0 and _precedes(value, a[k - 1]):
            a[k] = a[k - 1]
            k -= 1
        a[k] = value


def numpy__sort(a: Array) -> Array:
    result = _clyth.kept(_clyth.as_array(a))
    ndarray__sort(result)
    return result


def numpy__argsort(a: Array, *, kind: str | None = None, stable: bool | None = None) -> Array:
    """It is stable whatever is asked for."""
    values = _clyth.kept(_clyth.as_array(a))
    if values.ndim > 1:
        _clyth.refuse("argsort() in a kernel takes one row", "loop over the rows")
    order = _clyth.kept(numpy__zeros_like(values, np.int64))
    for count in range(len(values)):
        k = count
        while k > 0 and _precedes(values[count], values[order[k - 1]]):
            order[k] = order[k - 1]
            k -= 1
        order[k] = count
    return order


def numpy__median(a: Array) -> Any:
    ordered = numpy__sort(numpy__ravel(a))
    count = len(ordered)
    middle = numpy__mean(ordered[(count - 1) // 2 : count // 2 + 1])
    return middle.dtype.type(ordered[-1]) if ordered[-1] != ordered[-1] else middle


def numpy__searchsorted(a: Array, v: Any, side: str = "left") -> Any:
    if not np.isscalar(v):
        _clyth.refuse("searchsorted() in a kernel looks for one number", "loop over them")
    a = _clyth.as_array(a)
    low, high = 0, len(a)
    while low < high:
        middle = low + (high - low) // 2
        if _precedes(a[middle], v) if side == "left" else not _precedes(v, a[middle]):
            low = middle + 1
        else:
            high = middle
    return np.int64(low)


def numpy__ptp(a: Array, axis: Any = None) -> Any:
    return numpy__max(a, axis) - numpy__min(a, axis)


def _rolled(index: Index, a: Array, shift: int, axis: int) -> Any:
    at = (index[axis] - shift) % a.shape[axis]
    return a[(*index[:axis], at, *index[axis + 1 :])]


def numpy__roll(a: Array, shift: int, axis: Any = None) -> Array:
    a = _clyth.as_array(a)
    if axis is None and a.ndim > 1:
        return numpy__reshape(numpy__roll(numpy__ravel(a), shift), a.shape).copy()
    rolled = _clyth.tabulate(a.shape, _rolled, a, int(shift), _axis(a, axis or 0))
    return _clyth.sized_like(rolled, a) if a.ndim == 1 else rolled


def numpy__diag(v: Array) -> Array:
    v = _clyth.as_array(v)
    if v.ndim == 1:
        return np.where(numpy__eye(len(v), dtype=bool), v, v.dtype.type(0))
    return _clyth.view_like(_clyth.tabulate((min(v.shape),), _diagonal, v), v)


def _horner(x: Any, p: Array) -> Any:
    y = np.multiply(np.multiply(x, 0), p.dtype.type(0)).dtype.type(0)
    for coefficient in p:
        y = y * x + coefficient
    return y


def _horner_at(index: Index, x: Array, p: Array) -> Any:
    return _horner(x[index], p)


def numpy__polyval(p: Array, x: Any) -> Any:
    p = _clyth.as_array(p)
    if np.isscalar(x):
        return _horner(np.positive(x), p)
    x = _clyth.as_array(x)
    return _clyth.tabulate(x.shape, _horner_at, x, p)


def numpy__interp(x: Any, xp: Array, fp: Array) -> Any:
    xp, fp = _clyth.as_array(xp).astype(float), _clyth.as_array(fp).astype(float)
    if len(xp) != len(fp) or len(xp) == 0:
        raise ValueError("fp and xp must have one length, which is not zero")
    k = numpy__searchsorted(xp, x, "right") - 1
    if x != x:
        return xp.dtype.type(x)
    if k < 0 or k == len(xp) - 1 or xp[k] == x:
        return fp[max(k, 0)]
    return (fp[k + 1] - fp[k]) / (xp[k + 1] - xp[k]) * (xp.dtype.type(x) - xp[k]) + fp[k]
