"""What the compiler knows of a value, before the kernel runs.

A compile-time value stands for itself, and a tuple or list holds the outlines of its items. The
rest are the classes here.
"""

import dataclasses
import inspect
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from clyth._emulator.memory import Array
from clyth._emulator.promotion import (
    FLOAT32,
    FLOAT64,
    WEAK_INT,
    DType,
    NumberType,
    convert,
    promote,
    type_of,
)
from clyth._prepared import Local, Prepared
from clyth._values import element_of
from clyth._vectors import ArrayType, Type, part_of

if TYPE_CHECKING:
    from clyth._kernel import Kernel


class Outline:
    """An instance of this class itself says nothing, and neither does what is computed from it."""


UNKNOWN = Outline()


@dataclass(frozen=True)
class Number(Outline):
    """A run-time scalar or vector."""

    type: NumberType
    #: Paths have met, so the value that Python holds may not have `type` yet.
    pending: bool = False


INDEX = Number(WEAK_INT)


@dataclass(frozen=True)
class Method(Outline):
    """Of a run-time scalar, such as `z.conjugate`."""

    of_sample: Callable[..., Any]


@dataclass(frozen=True)
class ArrayOf(Outline):
    element: Type
    shape: tuple[int | None, ...]

    def after(self, indices: int) -> Any:
        """A record is an array of no axes."""
        if indices < len(self.shape) or self.element.dtype.names:
            return ArrayOf(self.element, self.shape[indices:])
        return Number(NumberType(self.element.scalar, self.element.lanes))

    def field(self, name: str) -> Any:
        if name not in (self.element.dtype.names or ()):
            return UNKNOWN
        dtype = self.element.dtype[name]
        return ArrayOf(element_of(dtype.base), self.shape + dtype.shape).after(0)


@dataclass(frozen=True, eq=False)
class Stream(Outline):
    """Anything that can be iterated."""

    #: Any one of its items.
    item: Any
    #: The item at a compile-time position.
    at: Callable[[int], Any]
    length: int | None = None
    #: The number of copies, if a `for` over this is unrolled.
    unrolled: int | None = None


def is_sequence(value: object) -> bool:
    return isinstance(value, tuple | list)


def _map(change: Callable[[Any], Any], sequence: Any) -> Any:
    return (list if isinstance(sequence, list) else tuple)(map(change, sequence))


def is_constant(value: Any) -> bool:
    return all(map(is_constant, value)) if is_sequence(value) else not isinstance(value, Outline)


def number_type(value: object, real: DType) -> NumberType | None:
    return value.type if isinstance(value, Number) else type_of(value, real)


def sample(value: Any) -> Any:
    """A value with this outline, to learn from an operation what type it gives."""
    if isinstance(value, Number):
        return convert(True, value.type)
    if isinstance(value, Outline):
        raise LookupError("only numbers have samples")
    return _map(sample, value) if is_sequence(value) else value


def loosen(value: Any, real: DType) -> Any:
    """The same numbers as run-time values."""
    if found := type_of(value, real):
        return Number(found, pending=found.weak and part_of(found.scalar) == FLOAT32)
    return _map(lambda item: loosen(item, real), value) if is_sequence(value) else value


def is_pending(value: Any) -> bool:
    if is_sequence(value):
        return any(map(is_pending, value))
    return isinstance(value, Number) and value.pending


def settle(value: Any) -> Any:
    if isinstance(value, Number):
        return Number(value.type)
    return _map(settle, value) if is_sequence(value) else value


def types_of(value: Any, real: DType) -> Any:
    """A target for `arithmetic.promote_to`."""
    if is_sequence(value):
        return tuple(types_of(item, real) for item in value)
    return number_type(value, real)


def same(a: Any, b: Any) -> bool:
    if a is b or type(a) is not type(b):
        return a is b
    if is_sequence(a):
        return len(a) == len(b) and all(map(same, a, b))
    if isinstance(a, Number | ArrayOf | range | str):
        return bool(a == b)
    return type_of(a, FLOAT64) is not None and repr(a) == repr(b)


def join(a: Any, b: Any, real: DType) -> Any:
    """The value where two paths meet."""
    if same(a, b):
        return a
    if is_sequence(a) and is_sequence(b) and len(a) == len(b):
        items = [join(x, y, real) for x, y in zip(a, b, strict=True)]
        return items if isinstance(a, list) else tuple(items)
    if isinstance(a, ArrayOf) and isinstance(b, ArrayOf) and a.element == b.element:
        return dataclasses.replace(a, shape=(None,) * len(a.shape))
    a, b = loosen(a, real), loosen(b, real)
    if not isinstance(a, Number) or not isinstance(b, Number):
        return UNKNOWN
    return Number(promote(a.type, b.type, real), a.pending or b.pending or a.type != b.type)


def _fixed_shape(annotation: Any, names: dict[str, Any], rank: int) -> tuple[int | None, ...]:
    if isinstance(annotation, str):
        try:
            annotation = eval(annotation, names)
        except Exception:  # it names something of an enclosing function
            annotation = None
    return annotation.shape if isinstance(annotation, ArrayType) else (None,) * rank


def of_call(kernel: "Kernel", call: Prepared, values: dict[str, Any]) -> dict[str, Any]:
    """The outlines of a kernel's parameters."""
    function: Any = kernel.function
    annotations = inspect.get_annotations(function)

    def outline(name: str, value: Any) -> Any:
        if isinstance(value, Array):
            shape = _fixed_shape(annotations.get(name), function.__globals__, value.ndim)
            return ArrayOf(value.dtype, shape)
        if isinstance(value, Local):
            return ArrayOf(value.element, (None,))
        if name in call.constants:
            return value
        return value if is_sequence(value) else loosen(value, kernel.real)

    return call.assemble({name: outline(name, value) for name, value in values.items()})
