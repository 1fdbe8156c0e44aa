"""What a kernel calls in place of Python's, NumPy's and OpenCL's functions."""

import ctypes
import itertools
import math
import operator
from collections.abc import Callable, Iterable
from functools import cache, partial, reduce
from typing import Any

import numpy as np

from clyth._emulator import arithmetic, arrays, debugger, floats, integers, opencl, philox, scalars
from clyth._emulator.arithmetic import Mode
from clyth._emulator.catalog import WORK_ITEM_FUNCTIONS
from clyth._emulator.memory import Array, private_array
from clyth._emulator.promotion import (
    FLOAT32,
    FLOAT64,
    DType,
    NumberType,
    convert,
    named_type,
    promote,
    require_number,
    to_int,
    type_of,
)
from clyth._vectors import Type, Vector, cast

Function = Callable[..., Any]

_MATH = (
    "sqrt cbrt exp exp2 expm1 log2 log10 log1p sin cos tan asin acos atan sinh cosh tanh asinh "
    "acosh atanh erf erfc gamma lgamma fabs atan2 pow fmod copysign remainder fma degrees radians"
)


def _math_type(name: str, arguments: Iterable[Any], real: DType) -> NumberType:
    """`math` gives Python's float, except that float32 stays float32."""
    types = [require_number(x, real, f"{name}()") for x in arguments]
    sized = [t.scalar for t in types if t.scalar in (FLOAT32, FLOAT64) and not t.weak]
    scalar = max(sized, key=lambda dtype: dtype.itemsize, default=real)
    lanes = max(t.lanes for t in types)
    weak = lanes == 1 and (not sized or (scalar == FLOAT64 and real == FLOAT64))
    return NumberType(scalar, lanes, weak)


def _math(name: str, function: Function, real: DType) -> Function:
    def general(*arguments: Any) -> Any:
        arguments = tuple(x if type_of(x, real) else float(x) for x in arguments)
        to = _math_type(name, arguments, real)
        values = map(function, *(opencl.lanes_of(x, to) for x in arguments))
        return opencl.from_lanes(list(values), to)

    is_double = real == FLOAT64

    def apply(x: Any, *others: Any) -> Any:
        if not others:
            if type(x) is np.float32:
                return np.float32(function(float(x)))
            if type(x) is float and is_double:
                return function(x)
        return general(x, *others)

    return apply


def _logarithm(x: float, base: float | None = None) -> Any:
    log = floats.FUNCTIONS["log"]
    return log(x) if base is None else floats.divide(log(x), log(base))


def _classify(test: Function, on_vectors: Function) -> Function:
    return lambda x: on_vectors(x) if isinstance(x, Vector) else test(x)


def _to_integer(rounding: Function) -> Function:
    def apply(x: Any) -> Any:
        is_roundable = isinstance(x, float | np.floating) and math.isfinite(x)
        return to_int(rounding(float(x)) if is_roundable else x)

    return apply


def _extreme(original: Function, beats: Function, real: DType) -> Function:
    """Python keeps the first of two unless the second is strictly better, which settles NaN."""

    def better(a: Any, b: Any) -> Any:
        best = b if beats(b, a) else a
        first, second = type_of(a, real), type_of(b, real)
        if first is None or second is None:
            return best
        return arithmetic.promote_to(best, promote(first, second, real), real)

    def apply(*candidates: Any, key: Any = None, **default: Any) -> Any:
        if key is not None:
            return original(*candidates, key=key, **default)
        items = tuple(candidates[0]) if len(candidates) == 1 else candidates
        return reduce(better, items) if items else original(items, **default)

    return apply


def _on_numbers(replacement: Function, original: Function) -> Function:
    """An instance has its own method for the function, and an array is left to NumPy."""

    def apply(*arguments: Any, **keywords: Any) -> Any:
        is_plain = all(type_of(x, FLOAT64) or x is None or type(x) is str for x in arguments)
        return (replacement if is_plain else original)(*arguments, **keywords)

    return apply


def is_type(value: object) -> bool:
    """Whether this names a sized type."""
    if isinstance(value, type):
        return isinstance(value, Type) or issubclass(value, np.generic | ctypes._SimpleCData)
    return isinstance(value, np.dtype)


def is_instance(value: object, wanted: Any) -> bool:
    if isinstance(wanted, tuple):
        return any(is_instance(value, one) for one in wanted)
    if wanted is np.ndarray:
        return isinstance(value, Array | np.ndarray)
    if is_type(wanted) and wanted not in (np.integer, np.floating, np.complexfloating):
        wanted = named_type(wanted, FLOAT64)
    return isinstance(value, wanted)


def are_identical(a: object, b: object) -> bool:
    """`a is b`, where all the names of a type mean the same."""
    if is_type(a) and is_type(b):
        return named_type(a, FLOAT64) is named_type(b, FLOAT64)
    return a is b


def _python_functions(mode: Mode) -> dict[Any, Function]:
    real = mode.real
    add, multiply = (arithmetic.binary(name, mode) for name in ("add", "mul"))
    floordiv, mod, power = (arithmetic.binary(name, mode) for name in ("floordiv", "mod", "pow"))

    def total(iterable: Iterable[Any], /, start: Any = 0) -> Any:
        return reduce(add, iterable, start)

    table: dict[Any, Function] = {
        abs: arithmetic.unary("abs", mode),
        divmod: lambda a, b: (floordiv(a, b), mod(a, b)),
        isinstance: is_instance,
        pow: lambda a, b, modulus=None: power(a, b) if modulus is None else pow(a, b, modulus),
        sum: total,
        math.prod: lambda iterable, *, start=1: reduce(multiply, iterable, start),
        itertools.accumulate: lambda iterable, func=None, *, initial=None: itertools.accumulate(
            iterable, func or add, initial=initial
        ),
    }
    for name in "add sub mul truediv floordiv mod pow lshift matmul".split():
        table[getattr(operator, name)] = arithmetic.binary(name, mode)
    for name in "eq ne lt le gt ge".split():
        table[getattr(operator, name)] = arithmetic.comparison(name, mode)
    for name in ("neg", "abs"):
        table[getattr(operator, name)] = arithmetic.unary(name, mode)
    if not mode.folds:
        table[int] = lambda x=0: to_int(x)
        table[float] = lambda x=0.0: float(x if isinstance(x, str) else cast(x, real))
        table[complex] = lambda *parts: complex(named_type(complex, real)(*parts))
        table[min] = _extreme(min, arithmetic.comparison("lt", mode), real)
        table[max] = _extreme(max, arithmetic.comparison("gt", mode), real)
        for rounding in (math.floor, math.ceil, math.trunc):
            table[rounding] = _to_integer(rounding)
        table[round] = lambda x, digits=None: (
            _to_integer(round)(x) if digits is None else scalars.round_to_digits(x, digits, real)
        )
    for original in table.keys() & {
        int,
        float,
        complex,
        round,
        divmod,
        math.floor,
        math.ceil,
        math.trunc,
    }:
        table[original] = _on_numbers(table[original], original)
    return table


def _math_functions(mode: Mode) -> dict[Any, Function]:
    real = FLOAT64 if mode.folds else mode.real
    table: dict[Any, Function] = {
        getattr(math, name): _math(
            name, floats.FUNCTIONS.get(name, floats.FUNCTIONS["tgamma"]), real
        )
        for name in _MATH.split()
        if hasattr(math, name)
    }
    table[math.log] = _math("log", _logarithm, real)
    table[math.hypot] = _math("hypot", math.hypot, real)

    def ldexp(x: Any, exponent: Any) -> Any:
        clamped = min(max(operator.index(exponent), -(2**16)), 2**16)
        return _math("ldexp", lambda lane: floats.FUNCTIONS["ldexp"](lane, clamped), real)(x)

    table[math.ldexp] = ldexp
    for name in ("isnan", "isinf", "isfinite"):
        on_vectors = scalars.elementwise(getattr(np, name), real)
        table[getattr(math, name)] = _classify(getattr(math, name), on_vectors)
    table |= _precision_functions(real) | scalars.cmath_functions(real) | scalars.sums(real)
    return table | ({} if mode.folds else integers.FUNCTIONS)


def _precision_functions(real: DType) -> dict[Any, Function]:
    """Those of `math` that cannot be computed in doubles and rounded to one result."""

    def floats_of(name: str, *arguments: Any) -> tuple[NumberType, list[Any]]:
        to = _math_type(name, arguments, real)
        return to, [np.asarray(convert(x, to), to.scalar)[()] for x in arguments]

    def result(value: Any, to: NumberType) -> Any:
        return opencl.from_lanes(np.atleast_1d(value).tolist(), to)

    def isclose(a: Any, b: Any, *, rel_tol: Any = 1e-9, abs_tol: Any = 0.0) -> bool:
        _, (a, b, relative, absolute) = floats_of("isclose", a, b, rel_tol, abs_tol)
        if relative < 0 or absolute < 0:
            raise ValueError("tolerances must be non-negative")
        larger = np.fmax(abs(a), abs(b))
        is_near = abs(a - b) <= np.fmax(relative * larger, absolute)
        return bool(a == b or (np.isfinite(larger) and is_near))

    def dist(p: Any, q: Any) -> Any:
        count = len(p)
        if count == 0:
            return 0.0
        to, values = floats_of("dist", *p, *q)
        return result(math.hypot(*map(operator.sub, values[:count], values[count:])), to)

    def modf(x: Any) -> tuple[Any, ...]:
        to, [value] = floats_of("modf", x)
        return tuple(result(part, to) for part in math.modf(value))

    def frexp(x: Any) -> tuple[Any, int]:
        to, [value] = floats_of("frexp", x)
        mantissa, exponent = math.frexp(value)
        return result(mantissa, to), exponent

    def nextafter(x: Any, y: Any) -> Any:
        to, values = floats_of("nextafter", x, y)
        return result(np.nextafter(*values), to)

    def ulp(x: Any) -> Any:
        to, [value] = floats_of("ulp", x)
        value = abs(value)
        above = np.nextafter(value, math.inf)
        return result(value - np.nextafter(value, 0) if np.isinf(above) else above - value, to)

    return {getattr(math, f.__name__): f for f in (isclose, dist, modf, frexp, nextafter, ulp)}


def _numpy_functions(real: DType) -> dict[Any, Function]:
    table = arrays.functions(real) | scalars.numpy_functions(real)

    def full(shape: Any, fill_value: Any, dtype: Any = None) -> Array:
        if dtype is None:
            given = require_number(fill_value, real, "full()")
            dtype = np.dtype((given.scalar, () if given.lanes == 1 else (given.lanes,)))
        return private_array(shape, named_type(dtype, real), fill_value)

    table[np.full] = full
    table[np.ones] = lambda shape, dtype=None: full(shape, 1.0, dtype)
    table[np.zeros] = table[np.empty] = lambda shape, dtype=None: full(shape, 0.0, dtype)
    return table


@cache
def _table(mode: Mode) -> dict[int, Function]:
    """By `id`, since a callee need not be hashable. The keys' modules keep them alive."""
    table = _python_functions(mode) | _math_functions(mode) | _numpy_functions(mode.real)
    return {id(original): replacement for original, replacement in table.items()}


def builtin_name(function: object) -> str | None:
    """The name of a function of `clyth.runtime`."""
    is_builtin = getattr(function, "__module__", None) == "clyth.runtime"
    return getattr(function, "__name__", None) if is_builtin else None


def substitute(function: Any, mode: Mode) -> Function | None:
    """What a kernel calls in place of a library's function or type, if anything."""
    if name := builtin_name(function):
        if name in WORK_ITEM_FUNCTIONS:
            return function.load()  # type: ignore[no-any-return]
        return partial(philox.FUNCTIONS.get(name) or opencl.in_precision(name), mode.real)
    if is_type(function):
        return named_type(function, mode.real)
    if function is breakpoint and not debugger.is_customized():
        return debugger.start
    found = _table(mode).get(id(function))
    return found or scalars.method(function, mode.real) or arrays.method(function, mode.real)
