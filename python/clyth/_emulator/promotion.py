"""The types of numbers, how they promote, and implicit conversions between them."""

import math
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from clyth._records import record_type
from clyth._vectors import TYPES, Type, Vector, build, cast, part_of, vector

DType = np.dtype[Any]

BOOL: DType = np.dtype(bool)
INT64: DType = np.dtype("int64")
FLOAT32: DType = np.dtype("float32")
FLOAT64: DType = np.dtype("float64")

LOWEST, HIGHEST = -(2**63), 2**63 - 1


class NumberType(NamedTuple):
    scalar: DType
    lanes: int = 1
    weak: bool = False  # Python's own bool, int, float or complex

    def __str__(self) -> str:
        if self.weak:
            return {"b": "bool", "i": "int", "f": "float", "c": "complex"}[self.scalar.kind]
        return str(TYPES[self.scalar, self.lanes].name)


WEAK_BOOL, WEAK_INT = NumberType(BOOL, 1, True), NumberType(INT64, 1, True)


def complex_of(part: DType) -> DType:
    """The smallest complex type that holds a float type."""
    return np.promote_types(part, np.complex64)


@cache
def _of_class(cls: Any, real: DType) -> NumberType | None:
    if issubclass(cls, Vector):
        return NumberType(cls.scalar, cls.lanes)
    if issubclass(cls, np.generic):
        return NumberType(np.dtype(cls)) if (np.dtype(cls), 1) in TYPES else None
    if issubclass(cls, int):
        return WEAK_BOOL if cls is bool else WEAK_INT
    if issubclass(cls, complex):
        return NumberType(complex_of(real), 1, True)
    return NumberType(real, 1, True) if issubclass(cls, float) else None


def type_of(value: Any, real: DType) -> NumberType | None:
    """None for what is not a scalar or a vector."""
    return _of_class(value.__class__, real)


def require_number(value: Any, real: DType, user: str) -> NumberType:
    found = _of_class(value.__class__, real)
    if found is None:
        raise TypeError(f"{user} needs a number, and this is {type(value).__name__}")
    return found


def _category(number: NumberType) -> int:
    return {"b": 0, "f": 2, "c": 3}.get(number.scalar.kind, 1)


@cache
def promote(a: NumberType, b: NumberType, real: DType) -> NumberType:
    """NumPy 2's rules, with `real` wherever they give a float64 that no operand is."""
    lanes = max(a.lanes, b.lanes)
    if a.weak and b.weak:
        return max(a, b, key=_category)
    if a.weak or b.weak:
        weak, sized = (a, b) if a.weak else (b, a)
        if _category(sized) >= _category(weak):
            return sized
        is_float = sized.scalar.kind == "f"
        return NumberType(complex_of(sized.scalar) if is_float else weak.scalar, lanes)
    scalar = np.promote_types(a.scalar, b.scalar)
    if part_of(scalar) == FLOAT64 and FLOAT64 not in (part_of(a.scalar), part_of(b.scalar)):
        scalar = complex_of(real) if scalar.kind == "c" else real
    return NumberType(scalar, lanes)


def wrap(value: int) -> int:
    return (value - LOWEST) % 2**64 + LOWEST


@cache
def limits(scalar: DType) -> tuple[int, int]:
    return int(np.iinfo(scalar).min), int(np.iinfo(scalar).max)


def _check_fit(value: int, to: DType) -> None:
    lowest, highest = limits(to)
    if not lowest <= value <= highest:
        raise OverflowError(f"Python integer {value} out of bounds for {to.name}")


def as_operand(value: Any, to: DType) -> Any:
    """Converts a scalar that meets the type `to`. An int must fit."""
    if to.kind in "iu" and isinstance(value, int):
        _check_fit(value, to)
    return cast(value, to)


def as_stored(value: Any, to: DType) -> Any:
    """Converts a scalar for an array. As in NumPy, only a sized integer wraps, into unsigned."""
    if to.kind == "i" and isinstance(value, np.integer):
        _check_fit(int(value), to)
    return as_operand(value, to)


def has_items(value: object) -> bool:
    """Whether NumPy would store a value's items, and not the value."""
    return hasattr(value, "__len__") and hasattr(value, "__getitem__") and not np.isscalar(value)


def as_element(value: Any, element: Type) -> Any:
    """`as_stored` for any type. A vector also takes a scalar or a tuple."""
    if element.lanes == 1:
        return as_stored(value, element.scalar)
    if type(value) is element:
        return value
    is_spread = has_items(value) and not isinstance(value, Vector)
    return build(element, tuple(value) if is_spread else (value,), as_stored)


def convert(value: Any, to: NumberType) -> Any:
    """Converts a number to a type that it promotes to."""
    if to.lanes > 1:
        if isinstance(value, Vector):
            return vector(value._lanes.astype(to.scalar))
        return vector(np.full(to.lanes, as_operand(value, to.scalar)))
    converted = as_operand(value, to.scalar)
    return converted.item() if to.weak else converted


def to_int(value: Any) -> int:
    """`int(value)`, in 64 bits. A float that has no such integer gives an arbitrary one."""
    if isinstance(value, int | np.integer | np.bool_) or math.isfinite(value):
        return wrap(int(value))
    return LOWEST


@cache
def named_type(name: Any, real: DType) -> Type:
    """The type for any of its names: ours, Python's, NumPy's or ctypes'."""
    if isinstance(name, Type):
        return name
    dtype = real if name is float else complex_of(real) if name is complex else np.dtype(name)
    if dtype.names:
        return record_type(dtype)
    found: Type | None = TYPES.get((dtype.base, math.prod(dtype.shape)))
    if found is None:
        raise TypeError(f"kernels have no type {dtype}")
    return found
