"""NumPy's element-wise functions, `cmath`, exact rounding, and the methods of scalars.

The originals give the answers. What is added here is vectors, `real=float32`, and never raising.
"""

import cmath
import math
import operator
from collections.abc import Callable
from functools import partial, reduce
from typing import Any

import numpy as np

from clyth._emulator import arithmetic, arrays
from clyth._emulator.memory import compute
from clyth._emulator.promotion import (
    FLOAT32,
    FLOAT64,
    DType,
    NumberType,
    as_operand,
    complex_of,
    convert,
    named_type,
    promote,
    require_number,
    type_of,
    wrap,
)
from clyth._vectors import Vector, cast, mask, part_of, vector

Function = Callable[..., Any]

#: Besides these, every ufunc is element-wise.
_COMPOSED = (
    "angle around clip fix imag isclose iscomplex isneginf isposinf isreal nan_to_num real round "
    "sinc where"
)
_TAKE_AN_INTEGER = (np.ldexp, np.round, np.around)


def elementwise(function: Function, real: DType) -> Function:
    """One of NumPy's functions on scalars or vectors, with `real` in place of float64."""
    promoted = slice(1) if function in _TAKE_AN_INTEGER else slice(int(function is np.where), None)

    on_arrays = arrays.adapted(function, real)

    def finish(result: Any, common: NumberType) -> Any:
        if isinstance(result, tuple):
            return tuple(finish(part, common) for part in result)
        if not isinstance(result, np.generic | np.ndarray):
            return result
        if part_of(result.dtype) == FLOAT64 and part_of(common.scalar) != FLOAT64:
            result = result.astype(complex_of(real) if result.dtype.kind == "c" else real)
        if result.ndim == 0:
            return result[()]
        if result.dtype == np.float16:  # there are no such vectors
            raise TypeError("convert a vector of 8-bit integers to floats first")
        return mask(result, common.scalar) if result.dtype == bool else vector(result)

    def apply(*arguments: Any, **keywords: Any) -> Any:
        types = [type_of(x, real) for x in arguments[promoted] if x is not None]
        if any(map(arrays.holds_vectors, arguments)):
            each = np.frompyfunc(partial(apply, **keywords), len(arguments), 1)
            return compute(each, *arguments)
        if not types or None in types:
            return on_arrays(*arguments, **keywords)
        common = reduce(partial(promote, real=real), filter(None, types))
        operands = list(arguments)
        if real == FLOAT32 and common.scalar.kind in "fc" and function not in (np.real, np.imag):
            sized = common._replace(weak=False)
            operands[promoted] = [x if x is None else convert(x, sized) for x in operands[promoted]]
        if function is np.where:  # before NumPy 2.5, an int that does not fit wraps
            operands[1:] = [
                as_operand(x, common.scalar) if type(x) is int else x for x in operands[1:]
            ]
        lanes = [np.asarray(x) if isinstance(x, Vector) else x for x in operands]
        return finish(function(*lanes, **keywords), common)

    return apply


def _limits(function: Function, real: DType) -> Function:
    def apply(given: Any) -> Any:
        return function((type_of(given, real) or named_type(given, real)).scalar)

    return apply


def numpy_functions(real: DType) -> dict[Any, Function]:
    ufuncs = [f for f in vars(np).values() if isinstance(f, np.ufunc) and f.signature is None]
    table = {f: elementwise(f, real) for f in (*ufuncs, *map(vars(np).get, _COMPOSED.split())) if f}
    return table | {f: _limits(f, real) for f in (np.finfo, np.iinfo)}


def _rect(radius: Any, angle: Any) -> Any:
    if math.isinf(angle.real):  # where Python may raise
        angle = math.nan
    return cmath.rect(radius.real, angle.real)


def _logarithm(z: Any, *base: Any) -> Any:
    return reduce(arithmetic.divide_as_python, map(np.log, (z, *base)))


def cmath_functions(real: DType) -> dict[Any, Function]:
    """They give Python's numbers, except that float32 parts stay float32."""

    def typed(name: str, function: Function) -> Function:
        def apply(*arguments: Any) -> Any:
            types = [require_number(x, real, f"{name}()") for x in arguments]
            parts = [part_of(t.scalar) for t in types if not t.weak]
            sized = [part for part in (FLOAT64, FLOAT32) if part in parts]
            part = sized[0] if sized else real
            is_weak = not sized or part == real == FLOAT64

            def finish(x: Any) -> Any:
                if isinstance(x, tuple):
                    return tuple(map(finish, x))
                scalar = complex_of(part) if np.iscomplexobj(x) else part
                return convert(x, NumberType(scalar, 1, is_weak))

            return finish(function(*(cast(x, complex_of(part)) for x in arguments)))

        return apply

    names = "sqrt exp log10 sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh".split()
    functions: dict[str, Function] = {name: getattr(np, name) for name in names}
    functions |= {"log": _logarithm, "phase": np.angle, "rect": _rect}
    functions["polar"] = lambda z: (abs(z), np.angle(z))
    return {getattr(cmath, name): typed(name, function) for name, function in functions.items()}


def _own(value: Any, real: DType) -> Any:
    """One of Python's own numbers, as a kernel holds it at run time."""
    if type(value) is int:
        return wrap(value)
    found = type_of(value, real)
    return convert(value, found) if found and found.weak else value


def round_to_digits(x: Any, digits: Any, real: DType) -> Any:
    if isinstance(x, np.generic | Vector):
        return elementwise(np.round, real)(x, digits)
    most = 22 if real == FLOAT64 else 10
    if isinstance(x, float) and abs(operator.index(digits)) > most:
        raise ValueError(f"round() takes -{most} to {most} digits in kernels")
    return _own(round(x, digits), real)


def sums(real: DType) -> dict[Any, Function]:
    def fsum(terms: Any) -> Any:
        values = [cast(term, real) for term in terms]
        plain = float(sum(values))
        return _own(math.fsum(values), real) if math.isfinite(plain) else plain

    table: dict[Any, Function] = {math.fsum: fsum}
    if sumprod := getattr(math, "sumprod", None):
        table[sumprod] = lambda p, q: _own(sumprod(p, q), real)
    return table


def method(function: Any, real: DType) -> Function | None:
    """What a kernel calls in place of a method of a scalar, if this is one."""
    receiver = getattr(function, "__self__", None)
    if type_of(receiver, real) is None or isinstance(receiver, Vector):
        return None
    name = function.__name__
    if name in ("round", "clip"):
        return partial(elementwise(getattr(np, name), real), receiver)
    if name == "astype":
        return lambda dtype: cast(receiver, named_type(dtype, real).scalar)
    if name == "item":
        return lambda: _own(function(), real)
    return function  # type: ignore[no-any-return]
