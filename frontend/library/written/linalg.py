"""`numpy.linalg` for vectors and small matrices, written in the kernel language as arrays.py is."""

import math
from typing import Any

import _clyth
import numpy as np

Array = Any


def _inexact(a: Array) -> Any:
    return a.dtype if a.dtype.kind in "fc" else np.dtype(float)


def numpy_linalg__norm(x: Array, ord: Any = None, axis: Any = None) -> Any:
    x = _clyth.as_array(x)
    x = x.astype(_inexact(x))
    if ord is not None and x.ndim > 1 and axis is None:
        _clyth.refuse("a kernel has only the Frobenius norm of a matrix", "leave 'ord' out")
    if ord is None or ord == 2:
        squares = x.real * x.real + x.imag * x.imag if x.dtype.kind == "c" else x * x
        return np.sqrt(np.sum(squares, axis))
    if ord == math.inf:
        return np.max(abs(x), axis)
    if ord != 1:
        _clyth.refuse("a kernel has only the norms of order 1, 2 and inf", "use np.sum")
    return np.sum(abs(x), axis)


def _eliminate(a: Array, b: Array) -> int:
    """Makes `a` upper triangular, with partial pivoting, and does the same to the rows of `b`.

    Gives the sign of the permutation, or 0 if `a` is singular.
    """
    if a.ndim != 2:
        _clyth.refuse("a kernel takes one matrix at a time", "loop over the other axes")
    if not len(a) == len(b) == a.shape[1]:
        raise ValueError("the matrix must be square, with a row for each of the right side's")
    sign = 1
    for k in range(len(a)):
        pivot = k + np.argmax(abs(a[k:, k]))
        if a[pivot, k] == 0:
            return 0
        if pivot != k:
            sign = -sign
            a[[k, pivot]] = a[[pivot, k]]
            b[[k, pivot]] = b[[pivot, k]]
        for row in range(k + 1, len(a)):
            factor = a[row, k] / a[k, k]
            a[row] -= factor * a[k]
            b[row] -= factor * b[k]
    return sign


def numpy_linalg__det(a: Array) -> Any:
    a = _clyth.as_array(a)
    a = _clyth.kept(a.astype(_inexact(a)))
    sign = _eliminate(a, _clyth.kept(np.zeros_like(a[0])))
    return sign * np.prod(np.diag(a))


def numpy_linalg__solve(a: Array, b: Array) -> Array:
    a, b = _clyth.as_array(a), _clyth.as_array(b)
    dtype = np.add(_inexact(a).type(0), _inexact(b).type(0)).dtype
    a, b = _clyth.kept(a.astype(dtype)), _clyth.kept(b.astype(dtype))
    if _eliminate(a, b) == 0:
        raise ValueError("Singular matrix")
    for k in reversed(range(len(a))):
        for later in range(k + 1, len(a)):
            b[k] -= a[k, later] * b[later]
        b[k] /= a[k, k]
    return b


def numpy_linalg__inv(a: Array) -> Array:
    a = _clyth.kept(_clyth.as_array(a))
    return numpy_linalg__solve(a, np.eye(len(a), dtype=_inexact(a)))
