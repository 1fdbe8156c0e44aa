"""The outline that an operation gives, from those of its operands.

Arithmetic and most of the library are simply run on samples, so there is one set of typing rules.
"""

import itertools
import math
import operator
from collections.abc import Callable, Sequence
from functools import reduce
from typing import Any

import numpy as np

from clyth._emulator import library
from clyth._emulator.arithmetic import Mode
from clyth._emulator.catalog import ATOMICS, QUERIES, WORK_ITEM_FUNCTIONS
from clyth._emulator.memory import Array
from clyth._emulator.outlines import (
    INDEX,
    UNKNOWN,
    ArrayOf,
    Cut,
    Method,
    Number,
    Outline,
    Stream,
    is_constant,
    is_sequence,
    join,
    loosen,
    number_type,
    sample,
    settle,
)
from clyth._emulator.promotion import DType, NumberType, named_type
from clyth._vectors import TYPES

MOST_ITEMS = 1 << 16
_PURE = (bool, int, float, complex, min, max, round, any, all, type)
_TAKE_SIZES = ("arange", "linspace", "reshape", "eye", "identity")
_TAKE_ITEMS = (sum, min, max, any, all, math.prod)


def mode_of(operands: Sequence[Any], real: DType) -> Mode:
    def is_python_constant(value: Any) -> bool:
        if is_sequence(value):
            return all(map(is_python_constant, value))
        return type(value) in (bool, int, float, complex, str, range)

    return Mode(real, is_python_constant(operands), bool(operands) and is_constant(operands[-1]))


def _has_open_shape(value: Any) -> bool:
    if is_sequence(value):
        return any(map(_has_open_shape, value))
    return isinstance(value, ArrayOf) and None in value.shape


def _without_shape(value: Any) -> Any:
    if type(value) is tuple:
        return tuple(map(_without_shape, value))
    if isinstance(value, ArrayOf):
        return ArrayOf(value.element, (None,) * len(value.shape))
    return UNKNOWN if type(value) is list else value


def apply(function: Callable[..., Any], operands: Sequence[Any], real: DType) -> Any:
    try:
        result = function(*map(sample, operands))
    except Exception:  # it is raised again if the kernel comes here
        return UNKNOWN
    if is_constant(operands) and not isinstance(result, Array):
        return result
    result = settle(loosen(result, real))
    return _without_shape(result) if _has_open_shape(operands) else result


def as_passed_on(number: Any, real: DType) -> Any:
    """A NumPy scalar hands Python's own number to the reflected method of an instance."""
    return apply(lambda x: x.item() if isinstance(x, np.generic) else x, [number], real)


def uniform(item: Any, length: int | None = None, unrolled: int | None = None) -> Stream:
    return Stream(item, lambda position: item, length, unrolled)


def stream_of(value: Any, real: DType) -> Stream:
    if isinstance(value, Stream):
        return value
    if isinstance(value, range):
        return Stream(INDEX, value.__getitem__, len(value))
    if is_sequence(value):
        item = reduce(lambda a, b: join(a, b, real), value) if value else UNKNOWN
        return Stream(item, value.__getitem__, len(value), len(value))
    if isinstance(value, np.ndarray):
        value = loosen(value, real)
    if isinstance(value, ArrayOf) and value.shape:
        return uniform(value.after(1), value.shape[0])
    found = number_type(value, real)
    if found is not None and found.lanes > 1:
        return uniform(Number(NumberType(found.scalar)), found.lanes, found.lanes)
    return uniform(UNKNOWN)


def items_of(value: Any, real: DType) -> list[Any] | None:
    """None unless their number is compile-time."""
    if is_sequence(value):
        return list(value)
    stream = stream_of(value, real)
    if stream.length is None or stream.length > MOST_ITEMS:
        return None
    return list(map(stream.at, range(stream.length)))


def _view(base: ArrayOf, parts: tuple[Any, ...]) -> Any:
    """After slices or index arrays. An extent is known if it does not depend on the samples."""
    shapes = []
    for size in (1 << 10, 1 << 11):

        def stand_in(part: Any, size: int = size) -> Any:
            if isinstance(part, ArrayOf):
                extents = [size >> 9 if extent is None else extent for extent in part.shape]
                return np.zeros(extents, np.dtype(part.element.scalar))
            if is_sequence(part):
                return list(map(stand_in, part))
            return slice(None) if isinstance(part, Cut) else 0 if isinstance(part, Number) else part

        try:
            whole = np.broadcast_to(False, [size if n is None else n for n in base.shape])
            shapes.append(whole[tuple(map(stand_in, parts))].shape)
        except (IndexError, TypeError, ValueError, MemoryError):
            return UNKNOWN
    is_open = any(isinstance(part, Cut | ArrayOf) for part in parts) or (
        None in base.shape and any(isinstance(p, slice) and p != slice(None) for p in parts)
    )
    shape = [m if m == n and not is_open else None for m, n in zip(*shapes, strict=True)]
    return ArrayOf(base.element, tuple(shape))


def subscript(base: Any, index: Any, real: DType) -> Any:
    if isinstance(base, np.ndarray) and not is_constant(index):
        base = loosen(base, real)
    if isinstance(base, ArrayOf):
        if isinstance(index, str):
            return base.field(index)
        parts = index if isinstance(index, tuple) else (index,)
        is_position = all(number_type(part, real) for part in parts)
        return base.after(len(parts)) if is_position else _view(base, parts)
    if is_constant(index) and not isinstance(base, Outline):
        try:
            return base[index]
        except Exception:
            return UNKNOWN
    return stream_of(base, real).item if number_type(index, real) else UNKNOWN


def attribute(base: Any, name: str, real: DType) -> Any:
    if isinstance(base, ArrayOf):
        if not base.shape and name in (base.element.dtype.names or ()):
            return base.field(name)
        shape = tuple(INDEX if extent is None else extent for extent in base.shape)
        size = apply(math.prod, [shape], real)
        known = {
            "shape": shape,
            "ndim": len(shape),
            "size": size,
            "dtype": base.element,
            "ctype": base.element,
            "itemsize": base.element.itemsize,
            "flat": uniform(base.after(len(shape)), size if is_constant(size) else None),
        }
        if name in known or base.element.dtype.names:
            return known.get(name, base.field(name))
    if isinstance(base, Stream):
        return INDEX  # a range's start, stop or step
    found = apply(operator.attrgetter(name), [base], real)
    return Method(base, name) if isinstance(base, Number | ArrayOf) and callable(found) else found


def zip_streams(streams: list[Stream]) -> Stream:
    lengths = [stream.length for stream in streams if stream.length is not None]
    copies = [stream.unrolled for stream in streams if stream.unrolled is not None]
    return Stream(
        tuple(stream.item for stream in streams),
        lambda position: tuple(stream.at(position) for stream in streams),
        min(lengths, default=0) if len(lengths) == len(streams) else None,
        min(copies, default=None),
    )


def _enumerate(real: DType, iterable: Any, start: Any = 0) -> Stream:
    source = stream_of(iterable, real)
    count = Stream(INDEX, lambda k: k + int(start) if is_constant(start) else INDEX, source.length)
    return zip_streams([count, source])


def _reversed(real: DType, iterable: Any) -> Stream:
    source = stream_of(iterable, real)
    if source.length is None:
        return source
    last = source.length - 1
    return Stream(source.item, lambda k: source.at(last - k), source.length, source.unrolled)


def _product(real: DType, *iterables: Any, repeat: int = 1) -> Stream:
    return uniform(tuple(loosen(stream_of(x, real).item, real) for x in iterables) * repeat)


def _length(real: DType, iterable: Any) -> Any:
    length = stream_of(iterable, real).length
    return INDEX if length is None else length


def _isinstance(real: DType, value: Any, wanted: Any) -> Any:
    if isinstance(value, ArrayOf):
        value = np.empty(0)
    return library.is_instance(() if isinstance(value, tuple) else sample(value), wanted)


def _allocate(real: DType, shape: Any, dtype: Any = None) -> ArrayOf:
    element = named_type(float if dtype is None else dtype, real)
    return ArrayOf(element, tuple(map(int, np.atleast_1d(shape))))


def _full(real: DType, shape: Any, fill_value: Any, dtype: Any = None) -> ArrayOf:
    found = number_type(fill_value, real)
    return _allocate(real, shape, TYPES[found[:2]] if dtype is None and found else dtype)


#: Functions that look at more than numbers. They take `real` first.
_STRUCTURAL: dict[int, Callable[..., Any]] = {
    id(enumerate): _enumerate,
    id(zip): lambda real, *sources, strict=False: zip_streams(
        [stream_of(s, real) for s in sources]
    ),
    id(reversed): _reversed,
    id(itertools.product): _product,
    id(len): _length,
    id(isinstance): _isinstance,
    id(range): lambda real, *bounds: range(*bounds) if is_constant(bounds) else uniform(INDEX),
    id(np.full): _full,
    **dict.fromkeys(map(id, (np.zeros, np.ones, np.empty)), _allocate),
}


def _work_item_function(name: str, real: DType, *arguments: Any, **keywords: Any) -> Any:
    if name in QUERIES:
        return INDEX
    if name == "grid":
        return INDEX if arguments[0] == 1 else (INDEX,) * arguments[0]
    if name in ATOMICS:
        array = arguments[0]
        return array.item if isinstance(array, Stream) else array.after(len(array.shape))
    return _allocate(real, *arguments, **keywords) if name.endswith("_array") else None


def _run(
    function: Callable[..., Any], given: list[Any], named: dict[str, Any], real: DType, name: str
) -> Any:
    def run(positional: list[Any], values: list[Any]) -> Any:
        return function(*positional, **dict(zip(named, values, strict=True)))

    result = apply(run, [given, list(named.values())], real)
    sizes = [*given[name == "reshape" :], *named.values()]
    return _without_shape(result) if name in _TAKE_SIZES and not is_constant(sizes) else result


def call(function: Any, arguments: list[Any], keywords: dict[str, Any], mode: Mode) -> Any:
    """A call of anything but the user's own function. Only what has no effects is run."""
    if isinstance(function, Method):
        method = function.name
        if method == "reshape" and arguments and _has_open_shape(function.receiver):
            shape = arguments[0] if is_sequence(arguments[0]) else arguments
            return ArrayOf(function.receiver.element, (None,) * len(shape))

        def of_receiver(receiver: Any, *given: Any, **named: Any) -> Any:
            bound = getattr(receiver, method)
            return (library.substitute(bound, mode) or bound)(*given, **named)

        return _run(of_receiver, [function.receiver, *arguments], keywords, mode.real, method)
    real, name = mode.real, library.builtin_name(function)
    try:
        if name is not None and name in WORK_ITEM_FUNCTIONS:
            if WORK_ITEM_FUNCTIONS[name] != "work_items":
                return UNKNOWN
            return _work_item_function(name, real, *arguments, **keywords)
        if id(function) in _STRUCTURAL:
            return _STRUCTURAL[id(function)](real, *arguments, **keywords)
        replacement = None if function is breakpoint else library.substitute(function, mode)
    except (ArithmeticError, AttributeError, LookupError, TypeError, ValueError):
        return UNKNOWN  # an operand was unknown

    module = getattr(function, "__module__", None)
    is_pure = module in ("math", "cmath", "_operator", "numpy") or any(function is f for f in _PURE)
    if not replacement and not is_pure:
        return UNKNOWN
    if any(function is f for f in _TAKE_ITEMS) and arguments:
        items = items_of(arguments[0], real)
        arguments = arguments if items is None else [items, *arguments[1:]]
    return _run(
        replacement or function, arguments, keywords, real, getattr(function, "__name__", "")
    )
