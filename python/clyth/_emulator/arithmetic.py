"""Python's operators with the language's departures: ints wrap, and floats never raise.

NumPy's scalars already behave as a device's numbers do, once `np.errstate` has silenced them.
"""

import ast
import operator
from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from clyth._emulator.memory import Array, compute
from clyth._emulator.promotion import (
    FLOAT32,
    FLOAT64,
    HIGHEST,
    LOWEST,
    DType,
    NumberType,
    complex_of,
    convert,
    promote,
    type_of,
    wrap,
)
from clyth._vectors import part_of

Binary = Callable[[Any, Any], Any]

_ARRAYS = Array, np.ndarray


class Mode(NamedTuple):
    """What the compiler knows at one operator or call, as far as that changes the result."""

    real: DType
    #: Every operand is a compile-time Python number, so ints are exact and floats are doubles.
    folds: bool = False
    #: The last operand, which may be an exponent, is compile-time.
    ends_in_constant: bool = False


def _is_weak(value: object) -> bool:
    return isinstance(value, int | float | complex) and not isinstance(value, np.generic)


def is_array(value: object) -> bool:
    return isinstance(value, _ARRAYS)


def scalar_of(value: Any) -> DType | None:
    """The type of a number, of a vector's lanes or of an array's. A Python float has float32."""
    if is_array(value):
        scalar: DType = np.dtype(value.dtype).base
        return scalar
    found = type_of(value, FLOAT32)
    return found and found.scalar


def is_double(value: Any) -> bool:
    scalar = scalar_of(value)
    return scalar is not None and part_of(scalar) == FLOAT64


def as_single(value: Any, like: Any) -> Any:
    """A number or an array in single precision, complex if `like` is."""
    scalar: Any = scalar_of(like)
    single = complex_of(FLOAT32) if scalar.kind == "c" else FLOAT32
    return value.astype(single) if is_array(value) else single.type(value)


def _matrix_product(a: Any, b: Any) -> Any:
    """Adds in order, as the device does. NumPy leaves that to BLAS."""
    if a.shape[-1] != len(b):
        raise ValueError(f"shapes are not aligned: {a.shape[-1]} against {len(b)}")
    total = np.zeros(a.shape[:-1] + b.shape[1:], np.result_type(a, b))
    for column, row in zip(a.T, b, strict=True):
        total += np.multiply.outer(column, row)
    return total[()]


def _matmul(a: Any, b: Any) -> Any:
    if is_array(a) or is_array(b):
        if all(is_array(x) or type(x) in (tuple, list) for x in (a, b)):
            return compute(_matrix_product, np.asarray(a), np.asarray(b))
    return a @ b


def _wrapping(operation: Binary) -> Binary:
    def apply(a: Any, b: Any) -> Any:
        result = operation(a, b)
        if type(result) is int and not LOWEST <= result <= HIGHEST:
            return wrap(result)
        return result

    return apply


def _without_raising(operation: Binary, a: Any, b: Any) -> Any:
    """For Python's own floats and complex numbers."""
    sized = np.complex128 if isinstance(a, complex) or isinstance(b, complex) else np.float64
    return operation(sized(a), sized(b)).item()


def _dividing(operation: Binary) -> Binary:
    def apply(a: Any, b: Any) -> Any:
        try:
            return operation(a, b)
        except ZeroDivisionError:
            if not (_is_weak(a) and _is_weak(b)) or (isinstance(a, int) and isinstance(b, int)):
                raise
        return _without_raising(operation, a, b)

    return apply


def divide_as_python(a: Any, b: Any) -> Any:
    """CPython's way to divide, in the precision of two NumPy complex numbers of one type."""
    if b == 0:
        return a / b
    if abs(b.real) >= abs(b.imag):
        ratio = b.imag / b.real
        norm, x, y = b.real + b.imag * ratio, a.real + a.imag * ratio, a.imag - a.real * ratio
    else:
        ratio = b.real / b.imag
        norm, x, y = b.imag + b.real * ratio, a.real * ratio + a.imag, a.imag * ratio - a.real
    return type(a)(complex(x / norm, y / norm))


def _shift_left(a: Any, b: Any) -> Any:
    # Past 64 every bit is gone, and Python would build the whole number first.
    return a << (min(b, 64) if isinstance(a, int) and isinstance(b, int) else b)


def _multiplies_out(base: Any) -> bool:
    scalar = scalar_of(base)
    return _is_weak(base) or (scalar is not None and scalar not in (np.float16, np.complex64))


def _power(mode: Mode) -> Binary:
    def power(a: Any, b: Any) -> Any:
        if isinstance(a, int) and isinstance(b, int):
            if b >= 0:
                return a**b if mode.folds else wrap(pow(a, b, 2**64))
            if not mode.ends_in_constant:
                raise ValueError("Integers to negative integer powers are not allowed.")
        if isinstance(a, complex) or isinstance(b, complex):
            try:
                return a**b
            except (OverflowError, ZeroDivisionError):
                return _without_raising(operator.pow, a, b)
        is_small = mode.ends_in_constant and not mode.folds and _is_weak(b) and b in (2, 3, 4)
        if is_small and _multiplies_out(a):
            # The device multiplies these out. The factor of one promotes the base.
            product = a = a * type(b)(1)
            for _ in range(int(b) - 1):
                product = product * a
            return product
        return _without_raising(operator.pow, a, b) if _is_weak(a) and _is_weak(b) else a**b

    return power


def _in_single_precision(name: str, operation: Binary) -> Binary:
    """For `real=float32`: a double that no operand asked for is computed again, in float32."""

    def apply(a: Any, b: Any) -> Any:
        result = operation(a, b)
        if is_array(a) or is_array(b):
            is_unasked = is_double(result) and not is_double(a) and not is_double(b)
            return operation(as_single(a, result), as_single(b, result)) if is_unasked else result
        found = type_of(result, FLOAT64)
        if found is None or part_of(found.scalar) != FLOAT64:
            return result
        types = [type_of(x, FLOAT32) for x in (a, b)]
        if None in types:
            return result  # from an instance's own method
        if is_double(a) or is_double(b):
            # Python's `complex` has taken a float64 for one of its own, and must not keep it.
            return operation(np.complex128(a), b) if type(result) is complex else result
        if found.scalar.kind == "c":
            in_parts = divide_as_python if found.weak and name == "truediv" else operation
            result = in_parts(np.complex64(a), np.complex64(b))
            return convert(result, found._replace(scalar=complex_of(FLOAT32)))
        single = NumberType(FLOAT32, found.lanes, found.weak)
        return convert(operation(convert(a, single), convert(b, single)), single)

    return apply


@cache
def binary(name: str, mode: Mode) -> Binary:
    """The operator that the `operator` module calls `name`."""
    operation: Binary = _power(mode) if name == "pow" else getattr(operator, name)
    if name == "matmul":
        operation = _matmul
    if name in ("truediv", "floordiv", "mod"):
        operation = _dividing(operation)
    if mode.folds:
        return operation
    if name == "lshift":
        operation = _shift_left
    if name in ("add", "sub", "mul", "floordiv", "lshift"):
        operation = _wrapping(operation)
    return _in_single_precision(name, operation) if mode.real == FLOAT32 else operation


@cache
def in_place(name: str, operation: Binary) -> Binary:
    """`operation` for an augmented assignment, which changes an array, a list or an instance."""
    method = f"__i{name.rstrip('_')}__"

    def apply(a: Any, b: Any) -> Any:
        if is_array(a):
            a[...] = operation(a, b)
            return a
        return getattr(operator, method)(a, b) if hasattr(a, method) else operation(a, b)

    return apply


@cache
def unary(name: str, mode: Mode) -> Callable[[Any], Any]:
    """Of these, `neg` and `abs` can leave 64 bits."""
    operation: Callable[[Any], Any] = getattr(operator, name)

    def apply(a: Any) -> Any:
        result = operation(a)
        return wrap(result) if type(result) is int else result

    return operation if mode.folds else apply


@cache
def index_division(mode: Mode) -> Binary:
    """`/` between compile-time numbers in an index, where an exact quotient is an integer."""
    divide = binary("truediv", mode)

    def apply(a: Any, b: Any) -> Any:
        are_integers = isinstance(a, int | np.integer) and isinstance(b, int | np.integer)
        is_exact = are_integers and b != 0 and int(a) % int(b) == 0
        return int(a) // int(b) if is_exact else divide(a, b)

    return apply


@cache
def comparison(name: str, mode: Mode) -> Binary:
    """Python's own, but for `real=float32`, where floats are compared in single precision."""
    operation: Binary = getattr(operator, name)

    def apply(a: Any, b: Any) -> Any:
        first, second = type_of(a, FLOAT32), type_of(b, FLOAT32)
        if not first or not second or not {first.scalar.kind, second.scalar.kind} & {"f", "c"}:
            return operation(a, b)
        common = promote(first, second, FLOAT32)
        return operation(convert(a, common), convert(b, common))

    return apply if mode.real == FLOAT32 and not mode.folds else operation


def _comparing(name: str) -> Callable[["Single", Any], Any]:
    compare = comparison(name, Mode(FLOAT32))
    return lambda self, other: compare(self.value, other.value)


class Single:
    """An operand in a chain of comparisons under `real=float32`. Python does the chaining."""

    __slots__ = ("value",)

    def __init__(self, value: Any) -> None:
        self.value = value

    __eq__ = _comparing("eq")
    __ne__ = _comparing("ne")
    __lt__ = _comparing("lt")
    __le__ = _comparing("le")
    __gt__ = _comparing("gt")
    __ge__ = _comparing("ge")


def promote_to(value: Any, target: Any, real: DType) -> Any:
    """Gives a value the type that it has where its path meets others. It never narrows.

    `target` is a NumberType, a tuple of targets for a sequence, or None to change nothing.
    """
    if isinstance(target, NumberType):
        given = type_of(value, real)
        if given is None or promote(given, target, real) != target:
            return value
        # A constant is a double until it becomes a run-time `float`.
        must_round = target.weak and part_of(target.scalar) == FLOAT32
        return convert(value, target) if given != target or must_round else value
    if target is not None and type(value) in (tuple, list) and len(value) == len(target):
        items = [promote_to(*pair, real) for pair in zip(value, target, strict=True)]
        return items if isinstance(value, list) else tuple(items)
    return value


#: The name in the `operator` module of each operator's syntax.
NAMES: dict[type[ast.AST], str] = {
    ast.Add: "add",
    ast.Sub: "sub",
    ast.Mult: "mul",
    ast.MatMult: "matmul",
    ast.Div: "truediv",
    ast.FloorDiv: "floordiv",
    ast.Mod: "mod",
    ast.Pow: "pow",
    ast.LShift: "lshift",
    ast.RShift: "rshift",
    ast.BitAnd: "and_",
    ast.BitOr: "or_",
    ast.BitXor: "xor",
    ast.USub: "neg",
    ast.UAdd: "pos",
    ast.Invert: "invert",
    ast.Eq: "eq",
    ast.NotEq: "ne",
    ast.Lt: "lt",
    ast.LtE: "le",
    ast.Gt: "gt",
    ast.GtE: "ge",
}
