"""What the compiler knows of a value, before the kernel runs.

A compile-time value stands for itself, and a tuple or list holds the outlines of its items. A
list that the kernel makes is an `Object`. The rest are the classes here.
"""

import dataclasses
import enum
import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import reduce
from typing import TYPE_CHECKING, Any

import numpy as np

from clyth._emulator import classes
from clyth._emulator.memory import Array
from clyth._emulator.promotion import (
    FLOAT32,
    FLOAT64,
    WEAK_BOOL,
    WEAK_INT,
    DType,
    NumberType,
    convert,
    promote,
    type_of,
)
from clyth._prepared import Local, Prepared
from clyth._values import element_of
from clyth._vectors import TYPES, ArrayType, Type, part_of

if TYPE_CHECKING:
    from clyth._kernel import Kernel

_MOST_OPTIONS = 64


class Outline:
    """An instance of this class itself says nothing, and neither does what is computed from it."""


UNKNOWN = Outline()


@dataclass(frozen=True)
class Number(Outline):
    """A run-time scalar or vector."""

    type: NumberType
    #: Paths have met, so the value that Python holds may not have `type` yet.
    pending: bool = False


INDEX, TRUTH = Number(WEAK_INT), Number(WEAK_BOOL)


@dataclass(frozen=True, eq=False)
class Method(Outline):
    """Of a run-time scalar or an array, such as `z.conjugate`."""

    receiver: Any
    name: str


class Cut(Outline):
    """A slice with a run-time bound."""


@dataclass(frozen=True, eq=False)
class Many(Outline):
    """Among the items of `*items`, any number of them."""

    item: Any


@dataclass(frozen=True, eq=False)
class Object(Outline):
    """An instance or a list that the kernel made. Its fields are in the state of each path."""

    cls: type | None  # None for a call, whose fields are its variables
    #: Of a call's variables, those that nested functions assign.
    shared: frozenset[str] = frozenset()
    #: Whether it stands for the objects of all the earlier iterations of a loop.
    is_many: bool = False


@dataclass(frozen=True, eq=False)
class Either(Outline):
    """One of several values that have no common type, such as a number or None."""

    options: tuple[Any, ...]


@dataclass(frozen=True, eq=False)
class Bound(Outline):
    """A method with its `self`, or a `functools.partial`."""

    function: Any
    given: tuple[Any, ...]
    named: tuple[tuple[str, Any], ...] = ()


@dataclass(frozen=True, eq=False)
class Super(Outline):
    cls: type
    receiver: Any


@dataclass(frozen=True, eq=False)
class Closure(Outline):
    node: Any  # a Definition
    class_name: str
    #: The value of a name that is not its own.
    find: Callable[[str], Any]
    defaults: list[Any]
    keyword_defaults: Mapping[str, Any]
    #: The calls that it is nested in, from the innermost, each with the names of its variables.
    outer: tuple[tuple[Object, set[str]], ...] = ()


Visit = Callable[[Any], object]


@dataclass(eq=False)
class Generator(Outline):
    #: Follows it from the start, with a visit at each `yield`. See `Protocols.each`.
    run: Callable[[Visit, int], None]
    has_started: bool = False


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
    return type(value) in (tuple, list)


def _map(change: Callable[[Any], Any], value: Any) -> Any:
    """Changes the items of a sequence or the options of an Either. Anything else stays."""
    if isinstance(value, Either):
        return Either(tuple(map(change, value.options)))
    return type(value)(map(change, value)) if is_sequence(value) else value


def options_of(value: Any) -> tuple[Any, ...]:
    return value.options if isinstance(value, Either) else (value,)


def either(options: Sequence[Any]) -> Any:
    return options[0] if len(options) == 1 else Either(tuple(options))


def present(value: Any) -> Any:
    """A value where it is used as a number or an object, and so is not None."""
    if not isinstance(value, Either):
        return value
    return either([option for option in value.options if option is not None])


def map_objects(value: Any, change: Callable[[Object], Object], real: DType) -> Any:
    if isinstance(value, Object):
        return change(value)
    if isinstance(value, Bound):
        return dataclasses.replace(value, given=map_objects(value.given, change, real))
    if isinstance(value, Either):
        changed = [map_objects(option, change, real) for option in value.options]
        return reduce(lambda a, b: join(a, b, real), changed)
    return _map(lambda item: map_objects(item, change, real), value)


def is_constant(value: Any) -> bool:
    """An instance is not, since as an argument it has outlines in its fields."""
    if is_sequence(value):
        return all(map(is_constant, value))
    if isinstance(value, type | enum.Enum):
        return True
    return not isinstance(value, Outline) and not classes.is_users(value)


def number_type(value: object, real: DType) -> NumberType | None:
    return value.type if isinstance(value, Number) else type_of(value, real)


def sample(value: Any) -> Any:
    """A value with this outline, to learn from an operation what type it gives."""
    if isinstance(value, Number):
        return convert(True, value.type)
    if isinstance(value, ArrayOf) and not value.element.dtype.names:
        shape = [1 if extent is None else extent for extent in value.shape]
        return Array(np.ones(shape, value.element.dtype), value.element)
    if is_sequence(value):
        return _map(sample, value)
    if not is_constant(value):
        raise LookupError("only numbers and arrays have samples")
    return value


def loosen(value: Any, real: DType) -> Any:
    """The same numbers as run-time values."""
    if found := type_of(value, real):
        return Number(found, pending=found.weak and part_of(found.scalar) == FLOAT32)
    if isinstance(value, Array):
        return ArrayOf(value.dtype, value.shape)
    if isinstance(value, np.ndarray) and (value.dtype, 1) in TYPES:
        return ArrayOf(TYPES[value.dtype, 1], value.shape)
    return _map(lambda item: loosen(item, real), value)


def is_pending(value: Any) -> bool:
    if is_sequence(value) or isinstance(value, Either):
        return any(map(is_pending, value if is_sequence(value) else value.options))
    return isinstance(value, Number) and value.pending


def settle(value: Any) -> Any:
    return Number(value.type) if isinstance(value, Number) else _map(settle, value)


def unsettle(value: Any) -> Any:
    return Number(value.type, True) if isinstance(value, Number) else _map(unsettle, value)


def types_of(value: Any, real: DType) -> Any:
    """A target for `arithmetic.promote_to`."""
    if isinstance(value, Either):
        targets = {types_of(option, real) for option in value.options} - {None}
        return targets.pop() if len(targets) == 1 else None
    if is_sequence(value):
        return tuple(types_of(item, real) for item in value)
    return number_type(value, real)


def same(a: Any, b: Any) -> bool:
    if a is b or type(a) is not type(b):
        return a is b
    if is_sequence(a):
        return len(a) == len(b) and all(map(same, a, b))
    if isinstance(a, Either):
        return same(a.options, b.options)
    if isinstance(a, Bound):
        return same((a.function, a.given, a.named), (b.function, b.given, b.named))
    if isinstance(a, Closure):
        return a.node is b.node and a.outer == b.outer and same(a.defaults, b.defaults)
    if isinstance(a, Number | ArrayOf | range | str):
        return bool(a == b)
    return type_of(a, FLOAT64) is not None and repr(a) == repr(b)


def _join_alike(a: Any, b: Any, real: DType) -> list[Any]:
    """One value that stands for both, or else the two."""
    if same(a, b):
        return [a]
    if is_sequence(a) and is_sequence(b) and len(a) == len(b):
        return [type(a)([join(x, y, real) for x, y in zip(a, b, strict=True)])]
    x, y = loosen(a, real), loosen(b, real)
    if isinstance(x, Number) and isinstance(y, Number):
        return [Number(promote(x.type, y.type, real), x.pending or y.pending or x.type != y.type)]
    if isinstance(x, ArrayOf) and isinstance(y, ArrayOf):
        if x.element != y.element or len(x.shape) != len(y.shape):
            return [UNKNOWN]
        shape = [m if m == n else None for m, n in zip(x.shape, y.shape, strict=True)]
        return [ArrayOf(x.element, tuple(shape))]
    return [a, b]


def join(a: Any, b: Any, real: DType) -> Any:
    """The value where two paths meet."""
    if same(a, b):
        return a
    options = list(options_of(a))
    for new in options_of(b):
        for position, old in enumerate(options):
            if len(both := _join_alike(old, new, real)) == 1:
                options[position] = both[0]
                break
        else:
            options.append(new)
    is_lost = any(x is UNKNOWN or isinstance(x, Generator | Stream | Method | Cut) for x in options)
    return UNKNOWN if is_lost or len(options) > _MOST_OPTIONS else either(options)


def join_unless_narrower(old: Any, new: Any, real: DType) -> Any:
    """A field after a store that may have gone to another object. If the store went here, the
    device may hold the new type, and a wider one would be wrong."""
    if is_sequence(old) and is_sequence(new) and len(old) == len(new):
        return type(new)(join_unless_narrower(*pair, real) for pair in zip(old, new, strict=True))
    both, wanted = join(old, new, real), types_of(new, real)
    return both if wanted is None or types_of(both, real) == wanted else UNKNOWN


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
