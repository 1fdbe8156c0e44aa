"""Parts of vectors, as in `a[i].x = 1` and `v.xy += w`. Rewritten code calls these.

`a[i].x` must touch that lane alone, so a chain of subscripts and attributes is followed with
`item` and `member`, which give `Lanes` in place of a vector in memory, and ends in `value` or in an
assignment. Vectors never change, so `v.x = 1` first rebinds `v` to a copy that nothing else has,
and `p.v.x = 1` gives the field a new vector.
"""

import operator
from collections.abc import Callable
from functools import partial
from typing import Any, Self

import numpy as np

from clyth._emulator.memory import Array, Flat, Index, is_position
from clyth._emulator.promotion import as_element
from clyth._vectors import TYPES, Vector, swizzle, vector


class Lanes:
    """Some lanes of the vector `array[at]`."""

    __slots__ = ("_array", "_at", "_positions")
    _array: Array
    _at: Index
    _positions: Index

    def __init__(self, array: Array, at: Index, positions: Index | None = None) -> None:
        object.__setattr__(self, "_array", array)
        object.__setattr__(self, "_at", at)
        object.__setattr__(self, "_positions", positions or tuple(range(array.dtype.lanes)))

    def _type(self) -> Any:
        return TYPES[self._array.dtype.scalar, len(self._positions)]

    def _item(self, index: Any) -> "Lanes":
        position, count = operator.index(index), len(self._positions)
        if not -count <= position < count:
            raise IndexError(f"index {position} is out of range for length {count}")
        return Lanes(self._array, self._at, (self._positions[position],))

    def _member(self, name: str) -> Any:
        chosen = swizzle(len(self._positions), name)
        if not chosen:
            return getattr(self._load(), name)
        return Lanes(self._array, self._at, tuple([self._positions[k] for k in chosen]))

    def _load(self) -> Any:
        lanes = [self._array.load((*self._at, position)) for position in self._positions]
        return lanes[0] if len(lanes) == 1 else vector(np.array(lanes))

    def _store(self, value: Any) -> None:
        converted = as_element(value, self._type())
        lanes = converted if len(self._positions) > 1 else [converted]
        for position, lane in zip(self._positions, lanes, strict=True):
            self._array.store((*self._at, position), lane)

    def __setitem__(self, index: Any, value: Any) -> None:
        self._item(index)._store(value)

    def __setattr__(self, name: str, value: Any) -> None:
        self._member(name)._store(value)


class _Held(Array):
    """The vector in a field or a list, which each store to a lane replaces."""

    def __init__(self, old: Vector, put: Callable[[Vector], None]) -> None:
        super().__init__(old._lanes, type(old))
        self._put = put

    def store(self, at: Index, value: Any) -> None:
        self._data = self._data.copy()
        self._data[at] = value
        self._put(vector(self._data))


def item(base: Any, index: Any) -> Any:
    if type(base) is Lanes:
        return base._item(index)
    if type(base) is Flat:
        base, index = base.array, base.unravel(index)
    if type(base) is Array and base.dtype.lanes > 1 and is_position(index):
        at = base.locate(index)
        return Lanes(base, at) if len(at) == base.ndim else base.item_at(at)
    return base[index]


def member(base: Any, name: str) -> Any:
    if name == "ctype" and isinstance(base, np.ndarray):  # a constant table
        return TYPES[base.dtype, 1]
    return base._member(name) if type(base) is Lanes else getattr(base, name)


def assigned_item(base: Any, index: Any) -> Any:
    """`item`, for a part of which is then assigned."""
    found = item(base, index)
    is_held = isinstance(found, Vector)
    return Lanes(_Held(found, partial(operator.setitem, base, index)), ()) if is_held else found


def assigned_member(base: Any, name: str) -> Any:
    found = member(base, name)
    is_held = isinstance(found, Vector)
    return Lanes(_Held(found, partial(setattr, base, name)), ()) if is_held else found


def value(place: Any) -> Any:
    return place._load() if type(place) is Lanes else place


def own(variable: Any) -> Any:
    """What to rebind a variable to, before a part of it is assigned."""
    return vector(variable._lanes.copy()) if isinstance(variable, Vector) else variable


def inside(variable: Any) -> Any:
    """The place for the result of `own`."""
    if isinstance(variable, Vector):
        return Lanes(Array(variable._lanes, type(variable)), ())
    return variable


class Update:
    """`Update(base, operation)[index] += x` is `base[index] op= x` with the kernel's operator."""

    __slots__ = ("base", "old", "operation")

    def __init__(self, base: Any, operation: Callable[[Any, Any], Any]) -> None:
        self.base, self.operation = base, operation

    def __getitem__(self, index: Any) -> Self:
        self.old = value(item(self.base, index))
        return self

    def __iadd__(self, operand: Any) -> Any:
        return self.operation(self.old, operand)

    def __setitem__(self, index: Any, result: Any) -> None:
        self.base[index] = result


class MemberUpdate(Update):
    """The same for `base.name op= x`, with the name as the index."""

    __slots__ = ()

    def __getitem__(self, name: str) -> Self:
        self.old = value(member(self.base, name))
        return self

    def __setitem__(self, name: str, result: Any) -> None:
        setattr(self.base, name, result)
