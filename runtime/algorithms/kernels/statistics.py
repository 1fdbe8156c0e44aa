"""The functions that make NumPy's reductions out of a fold."""

from typing import Any

import numpy as np


def converted(operands: Any, *index: int) -> Any:
    dtype, (load, arrays) = operands
    value = load(arrays, *index)
    if dtype.kind == "b":
        return np.not_equal(value, 0)
    return dtype.type(value if dtype.kind == "c" else value.real)


def numbered(operands: Any, o: int, k: int, i: int) -> Any:
    load, arrays = operands[0]
    return load(arrays, o, k, i), k


def precedes(a: Any, b: Any) -> Any:
    """NumPy orders complex numbers by their real parts first."""
    return (a.real, a.imag) < (b.real, b.imag) if a.dtype.kind == "c" else a < b


def smaller(a: Any, b: Any) -> Any:
    if a.dtype.kind != "c":
        return np.minimum(a, b)
    return b if not np.isnan(a) and (np.isnan(b) or precedes(b, a)) else a


def larger(a: Any, b: Any) -> Any:
    if a.dtype.kind != "c":
        return np.maximum(a, b)
    return b if not np.isnan(a) and (np.isnan(b) or precedes(a, b)) else a


def winner(a: Any, b: Any, a_wins: Any, b_wins: Any) -> Any:
    """Of two numbered values. NaN beats any number, and a draw goes to the earlier."""
    a_is_nan, b_is_nan = a[0] != a[0], b[0] != b[0]
    a_wins, b_wins = a_is_nan | a_wins & ~b_is_nan, b_is_nan | b_wins & ~a_is_nan
    takes_a = (a_wins > b_wins) | (a_wins == b_wins) & (a[1] < b[1])
    return (a[0] if takes_a else b[0]), (a[1] if takes_a else b[1])


def first_smallest(a: Any, b: Any) -> Any:
    return winner(a, b, precedes(a[0], b[0]), precedes(b[0], a[0]))


def first_largest(a: Any, b: Any) -> Any:
    return winner(a, b, precedes(b[0], a[0]), precedes(a[0], b[0]))


def number_of(pair: Any) -> Any:
    return pair[1]


def narrowed(dtype: Any, total: Any) -> Any:
    return dtype.type(total)


def averaged(dtype: Any, count: int, total: Any) -> Any:
    if total.dtype.kind == "c":
        return dtype.type(total.real / count, total.imag / count)
    return dtype.type(total / count)


def mapped(operands: Any, o: int, k: int, i: int) -> Any:
    """Of arrays whose axes are in three groups, with `shapes` for their extents."""
    function, shapes, arrays = operands
    index = (*unravel(o, shapes[0]), *unravel(k, shapes[1]), *unravel(i, shapes[2]))
    items = tuple([array[index] for array in arrays])
    if function is None:
        return items[0] if len(items) == 1 else items
    return function(*items)


def unravel(position: int, shape: Any) -> Any:
    if len(shape) <= 1:
        return (position,) * len(shape)
    return (*unravel(position // shape[-1], shape[:-1]), position % shape[-1])
