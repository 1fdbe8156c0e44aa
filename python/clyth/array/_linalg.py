"""Products of vectors and matrices."""

import math
import operator
from collections.abc import Sequence
from typing import Any

import numpy as np

from clyth import _native
from clyth._memory import DeviceArray
from clyth._operators import library
from clyth.array import _lazy
from clyth.array._elementwise import deliver, to_arrays
from clyth.array._public import entry
from clyth.array._sorting import as_type
from clyth.array._views import moveaxis, normalized_axes, normalized_axis, permute_dims

__all__ = ["dot", "matmul", "outer", "tensordot", "vecdot"]


def _promoted(x1: Any, x2: Any) -> list[DeviceArray]:
    a, b = to_arrays(x1, x2)
    if a.dtype.names or b.dtype.names:
        raise TypeError("only numbers can be multiplied, and not records")
    dtype = np.promote_types(a.dtype, b.dtype)
    return [as_type(a, dtype), as_type(b, dtype)]


def _into(out: Any, result: DeviceArray, name: str) -> DeviceArray:
    if out is None:
        return result
    if isinstance(out, DeviceArray) and out.shape != result.shape:
        raise ValueError(f"{name}() gives shape {result.shape}, and the output has {out.shape}")
    return deliver(_lazy.node("{0}", [result], result.dtype), out, name)


def _sum_of_products(a: DeviceArray, b: DeviceArray) -> DeviceArray:
    """Along the last axis. Operands that are expressions are computed in passing."""
    if a.shape[-1] != b.shape[-1]:
        raise ValueError(f"vectors of {a.shape[-1]} and {b.shape[-1]} elements are not aligned")
    wide = np.dtype(np.float32) if a.dtype == np.float16 else a.dtype
    return as_type((as_type(a, wide) * b).sum(axis=-1, dtype=wide), a.dtype)


def _matmul(a: DeviceArray, b: DeviceArray) -> DeviceArray:
    if a.ndim == b.ndim == 1:
        return _sum_of_products(a, b)
    a._evaluate()
    b._evaluate()
    return _native.matmul(a, b)


@entry
def matmul(x1: Any, x2: Any, /, out: Any = None) -> DeviceArray:
    """`x1 @ x2`. Leading axes broadcast, and an array of one axis is a vector."""
    return _into(out, _matmul(*_promoted(x1, x2)), "matmul")


@entry
def vecdot(x1: Any, x2: Any, /, out: Any = None, *, axis: int = -1) -> DeviceArray:
    """The sum of `conj(x1) * x2` along an axis. The other axes broadcast."""
    a, b = (
        x if normalized_axis(axis, x.ndim) == x.ndim - 1 else moveaxis(x, axis, -1)
        for x in _promoted(x1, x2)
    )
    return _into(out, _sum_of_products(a.conj() if a.dtype.kind == "c" else a, b), "vecdot")


@entry
def tensordot(x1: Any, x2: Any, /, axes: int | Sequence[Any] = 2) -> DeviceArray:
    """Sums products over two lists of axes, or the last `axes` of `x1` and the first of `x2`."""
    a, b = _promoted(x1, x2)
    first, second = axes if np.iterable(axes) else _ends(operator.index(axes))
    first, second = normalized_axes(first, a.ndim), normalized_axes(second, b.ndim)
    shared = [a.shape[axis] for axis in first]
    if shared != [b.shape[axis] for axis in second]:
        raise ValueError(f"shapes {a.shape} and {b.shape} are not aligned along the summed axes")
    rows = [axis for axis in range(a.ndim) if axis not in first]
    columns = [axis for axis in range(b.ndim) if axis not in second]
    left, right = [a.shape[axis] for axis in rows], [b.shape[axis] for axis in columns]
    a = permute_dims(a, [*rows, *first]).reshape(math.prod(left), math.prod(shared))
    b = permute_dims(b, [*second, *columns]).reshape(math.prod(shared), math.prod(right))
    return _matmul(a, b).reshape((*left, *right))


def _ends(count: int) -> tuple[range, range]:
    return range(-count, 0), range(count)


@entry
def dot(a: Any, b: Any, out: Any = None) -> DeviceArray:
    """Sums products over the last axis of `a` and the last but one of `b`, or its only one."""
    a, b = _promoted(a, b)
    if a.ndim == 0 or b.ndim == 0:
        result = a * b
    else:
        result = _matmul(a, b) if b.ndim <= 2 else tensordot(a, b, (-1, -2))
    if isinstance(out, DeviceArray) and out.dtype != result.dtype:
        raise ValueError(f"dot() gives {result.dtype}, and the output has {out.dtype}")
    return _into(out, result, "dot")


@entry
def outer(x1: Any, x2: Any, /, out: Any = None) -> DeviceArray:
    """The product of each element of `x1` with each of `x2`, as a matrix."""
    a, b = to_arrays(x1, x2)
    return library("multiply")(a.reshape(a.size, 1), b.reshape(1, b.size), out=out)  # type: ignore[no-any-return]
