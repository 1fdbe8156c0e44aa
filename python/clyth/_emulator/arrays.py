"""NumPy's functions and methods of whole arrays. NumPy gives the answers.

What is added here is `real=float32`, and the device's order where NumPy has none of its own.
"""

from collections.abc import Callable
from functools import cache, partial
from typing import Any

import numpy as np

from clyth._emulator import arithmetic
from clyth._emulator.arithmetic import Mode, is_array
from clyth._emulator.memory import Array, compute
from clyth._emulator.promotion import FLOAT32, FLOAT64, DType, named_type
from clyth._vectors import TYPES, Type, part_of, vector

Function = Callable[..., Any]

#: These may be given no array of ours, or may give floats for integers.
_ADAPTED = (
    "array arange linspace eye identity concatenate stack outer cross sum prod median cumsum "
    "cumprod diff trace sort zeros_like ones_like empty_like full_like astype"
)
_BY_LANES = ("mean", "var", "std", "min", "max", "amin", "amax")


def _asks_for_double(value: Any) -> bool:
    if type(value) in (tuple, list):
        return any(map(_asks_for_double, value))
    if isinstance(value, type | np.dtype):
        return part_of(named_type(value, FLOAT32).scalar) == FLOAT64
    return arithmetic.is_double(value)


def adapted(function: Function, real: DType) -> Function:
    """A function with `real` in place of a float64 that none of its arguments asks for."""

    def as_dtype(value: Any) -> Any:
        is_type = isinstance(value, Type) or value is float or value is complex
        return named_type(value, real).dtype if is_type else value

    def apply(*arguments: Any, **keywords: Any) -> Any:
        named = {name: as_dtype(value) for name, value in keywords.items()}
        result = function(*map(as_dtype, arguments), **named)
        if real == FLOAT32 and arithmetic.is_double(result):
            if not _asks_for_double([*arguments, *keywords.values()]):
                result = arithmetic.as_single(result, result)
        return compute(lambda: result)

    return apply


def holds_vectors(value: object) -> bool:
    return isinstance(value, Array) and value.dtype.lanes > 1


def _by_lanes(function: Function) -> Function:
    """A reduction, which keeps the lanes of vectors apart."""

    def apply(a: Any, axis: Any = None, *others: Any, **keywords: Any) -> Any:
        if not holds_vectors(a):
            return function(a, axis, *others, **keywords)
        axes = tuple(range(a.ndim)) if axis is None else axis % a.ndim
        lanes = function(np.asarray(a), axes, *others, **keywords)
        if lanes.ndim == 1:
            return vector(lanes)
        return Array(lanes, TYPES[lanes.dtype, a.dtype.lanes])

    return apply


def _norm(x: Any, ord: Any = None, axis: Any = None) -> Any:
    x = np.asarray(x)
    if ord not in (None, 2) or (ord == 2 and axis is None and x.ndim > 1):
        return np.linalg.norm(x, ord, axis)
    x = x if x.dtype.kind in "fc" else x.astype(float)
    return np.sqrt(np.sum(x.real * x.real + x.imag * x.imag, axis))


def _argsort(a: Any, **ignored: Any) -> Any:
    return np.argsort(a, stable=True)


@cache
def functions(real: DType) -> dict[Any, Function]:
    matmul, multiply = (arithmetic.binary(name, Mode(real)) for name in ("matmul", "mul"))

    def dot(a: Any, b: Any) -> Any:
        a, b = (x if np.isscalar(x) else np.asarray(x) for x in (a, b))
        return matmul(a, b) if is_array(a) and is_array(b) else multiply(a, b)

    originals = filter(None, map(vars(np).get, _ADAPTED.split()))
    table: dict[Any, Function] = {function: function for function in originals}
    table |= {np.matmul: dot, np.dot: dot, np.inner: lambda a, b: dot(a, np.transpose(b))}
    table |= {np.linalg.norm: _norm, np.argsort: _argsort}
    table |= {f: _by_lanes(f) for f in (getattr(np, name) for name in _BY_LANES)}
    table[np.asarray] = lambda a, dtype=None: (
        a if is_array(a) and (dtype is None or a.dtype == dtype) else np.array(a, dtype)
    )
    return {original: adapted(function, real) for original, function in table.items()}


def method(function: Any, real: DType) -> Function | None:
    """What a kernel calls in place of a method of an array, if this is one."""
    receiver = getattr(function, "__self__", None)
    if not is_array(receiver):
        return None
    name = function.__name__
    if name in ("dot", "argsort", *_BY_LANES):
        return partial(functions(real)[getattr(np, name)], receiver)
    unbound = lambda array, *given, **named: getattr(array, name)(*given, **named)  # noqa: E731
    return partial(adapted(unbound, real), receiver)
