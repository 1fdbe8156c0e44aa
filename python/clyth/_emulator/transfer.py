"""The outline that an operation gives, from those of its operands.

Arithmetic and most of the library are simply run on samples, so there is one set of typing rules.
"""

import math
import operator
from collections.abc import Callable, Sequence
from functools import reduce
from typing import Any

import numpy as np

from clyth._emulator import library
from clyth._emulator.arithmetic import Mode
from clyth._emulator.catalog import ATOMICS, QUERIES, WORK_ITEM_FUNCTIONS
from clyth._emulator.outlines import (
    INDEX,
    UNKNOWN,
    ArrayOf,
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

_MOST_ITEMS = 1 << 16
_PURE = (bool, int, float, complex, min, max, round, any, all, type)
_TAKE_ITEMS = (sum, min, max, any, all, math.prod)


def mode_of(operands: Sequence[Any], real: DType) -> Mode:
    def is_python_constant(value: Any) -> bool:
        if is_sequence(value):
            return all(map(is_python_constant, value))
        return type(value) in (bool, int, float, complex, str, range)

    return Mode(real, is_python_constant(operands), bool(operands) and is_constant(operands[-1]))


def apply(function: Callable[..., Any], operands: Sequence[Any], real: DType) -> Any:
    try:
        result = function(*map(sample, operands))
    except Exception:  # it is raised again if the kernel comes here
        return UNKNOWN
    return result if is_constant(operands) else settle(loosen(result, real))


def _uniform(item: Any, length: int | None = None, unrolled: int | None = None) -> Stream:
    return Stream(item, lambda position: item, length, unrolled)


def stream_of(value: Any, real: DType) -> Stream:
    if isinstance(value, Stream):
        return value
    if isinstance(value, range):
        return Stream(INDEX, value.__getitem__, len(value))
    if is_sequence(value):
        item = reduce(lambda a, b: join(a, b, real), value) if value else UNKNOWN
        return Stream(item, value.__getitem__, len(value), len(value))
    if isinstance(value, ArrayOf) and value.shape:
        return _uniform(value.after(1), value.shape[0])
    found = number_type(value, real)
    if found is not None and found.lanes > 1:
        return _uniform(Number(NumberType(found.scalar)), found.lanes, found.lanes)
    return _uniform(UNKNOWN)


def items_of(value: Any, real: DType) -> list[Any] | None:
    """None unless their number is compile-time."""
    if is_sequence(value):
        return list(value)
    stream = stream_of(value, real)
    if stream.length is None or stream.length > _MOST_ITEMS:
        return None
    return list(map(stream.at, range(stream.length)))


def subscript(base: Any, index: Any, real: DType) -> Any:
    if isinstance(base, ArrayOf):
        if isinstance(index, str):
            return base.field(index)
        parts = index if isinstance(index, tuple) else (index,)
        return base.after(len(parts)) if all(number_type(p, real) for p in parts) else UNKNOWN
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
        return {
            "shape": shape,
            "ndim": len(shape),
            "size": size,
            "dtype": base.element,
            "ctype": base.element,
            "itemsize": base.element.itemsize,
            "flat": _uniform(base.after(len(shape)), size if is_constant(size) else None),
        }.get(name, base.field(name))
    if isinstance(base, Stream):
        return INDEX  # a range's start, stop or step
    found = apply(operator.attrgetter(name), [base], real)
    return Method(found) if isinstance(base, Number) and callable(found) else found


def _zip(streams: list[Stream]) -> Stream:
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
    return _zip([count, source])


def _reversed(real: DType, iterable: Any) -> Stream:
    source = stream_of(iterable, real)
    if source.length is None:
        return source
    last = source.length - 1
    return Stream(source.item, lambda k: source.at(last - k), source.length, source.unrolled)


def _collect(kind: type, real: DType, iterable: Any = ()) -> Any:
    items = items_of(iterable, real)
    return UNKNOWN if items is None else kind(items)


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
    id(zip): lambda real, *sources, strict=False: _zip([stream_of(s, real) for s in sources]),
    id(reversed): _reversed,
    id(tuple): lambda *arguments: _collect(tuple, *arguments),
    id(list): lambda *arguments: _collect(list, *arguments),
    id(len): _length,
    id(isinstance): _isinstance,
    id(range): lambda real, *bounds: range(*bounds) if is_constant(bounds) else _uniform(INDEX),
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


def call(function: Any, arguments: list[Any], keywords: dict[str, Any], mode: Mode) -> Any:
    """A call of anything but the user's own function. Only what has no effects is run."""
    if isinstance(function, Method):
        return settle(loosen(call(function.of_sample, arguments, keywords, mode), mode.real))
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
    if not (
        replacement or module in ("math", "cmath", "_operator") or any(function is f for f in _PURE)
    ):
        return UNKNOWN
    if any(function is f for f in _TAKE_ITEMS) and arguments:
        items = items_of(arguments[0], real)
        arguments = arguments if items is None else [items, *arguments[1:]]

    def run(positional: list[Any], named: list[Any]) -> Any:
        return (replacement or function)(*positional, **dict(zip(keywords, named, strict=True)))

    return apply(run, [arguments, list(keywords.values())], real)
