"""Arrays as a kernel sees them: NumPy's memory, with each access converted and reported."""

import math
import operator
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import numpy.typing as npt

from clyth._emulator.catalog import GLOBAL_FENCE, LOCAL_FENCE
from clyth._emulator.promotion import as_element, as_stored
from clyth._emulator.races import ATOMIC, READ, WRITE, Shadow
from clyth._emulator.state import Launch
from clyth._groups import Fields
from clyth._values import element_of
from clyth._vectors import Type, vector

Index = tuple[int, ...]


def _address(data: npt.NDArray[Any]) -> int:
    return int(data.__array_interface__["data"][0])


def _boundaries(dtype: np.dtype[Any]) -> Iterator[int]:
    """Numbers of bytes, of which every scalar's size and place in an element is a sum."""
    yield dtype.base.itemsize
    for field, offset, *_ in (dtype.base.fields or {}).values():
        yield offset
        yield from _boundaries(field)


class Array:
    """A global, local or private array, or a row of one.

    Memory is watched in cells of `cell_size` bytes, chosen so that every scalar of every array
    over that memory is a whole number of them. A private array has no shadow.
    """

    def __init__(
        self,
        data: npt.NDArray[Any],
        element: Type,
        name: str = "",
        shadow: Shadow | None = None,
        cell_size: int = 1,
        row: Index = (),
    ) -> None:
        self._data, self._name, self._row = data, name, row
        self._shadow, self._cell_size = shadow, cell_size
        self._origin = _address(data) // cell_size if shadow else 0
        self._steps = [stride // cell_size for stride in data.strides]
        self._parts = tuple(range(data.itemsize // cell_size))
        self._is_scalar = element.lanes == 1
        self._is_record = data.dtype.names is not None
        self._fields: dict[str, Array] = {}
        self.dtype = self.ctype = element
        self.itemsize = element.itemsize
        self.shape: Index = data.shape if self._is_scalar else data.shape[:-1]
        self.ndim = len(self.shape)
        self.size = math.prod(self.shape)

    def locate(self, index: Any) -> Index:
        """Checks an index, and gives its positions from the start of each axis."""
        if type(index) is int and self.ndim and 0 <= index < self.shape[0]:
            return (index,)
        parts = index if type(index) is tuple else (index,)
        if len(parts) > self.ndim:
            raise IndexError(
                f"too many indices: the array has {self.ndim}, and this gives {len(parts)}"
            )
        positions: list[int] = []
        for part, extent in zip(parts, self.shape):  # noqa: B905
            position = operator.index(part)
            if not 0 <= position < extent:
                if not -extent <= position < 0:
                    raise IndexError(
                        f"index {position} is out of bounds for axis {len(positions)} "
                        f"with size {extent}"
                    )
                position += extent
            positions.append(position)
        return tuple(positions)

    def _touch(self, kind: int, at: Index, reads: bool) -> None:
        shadow = self._shadow
        if shadow is None:
            return
        cell = self._origin + sum(map(operator.mul, at, self._steps))
        element = self._name, self._row + at[: self.ndim]
        for part in self._parts:
            shadow.touch(kind, cell + part, element, reads)

    def load(self, at: Index) -> Any:
        """Reads one scalar. For a vector, the last position is the lane."""
        self._touch(READ, at, True)
        return self._data[at]

    def store(self, at: Index, value: Any) -> None:
        self._touch(WRITE, at, False)
        self._data[at] = value

    def update(self, at: Index, change: Any, *, reads: bool) -> Any:
        """Replaces a scalar by `change` of it, atomically, and gives the old one."""
        self._touch(ATOMIC, at, reads)
        old = self._data[at]
        self._data[at] = change(old)
        return old

    def item_at(self, at: Index) -> Any:
        if len(at) < self.ndim:
            data, row = self._data[at], self._row + at
            return Array(data, self.dtype, self._name, self._shadow, self._cell_size, row)
        if self._is_record:
            return Record(self, at)
        if self._is_scalar:
            return self.load(at)
        for lane in range(self.dtype.lanes):
            self._touch(READ, (*at, lane), True)
        return vector(self._data[at].copy())

    def field(self, name: str) -> "Array":
        """One field of every record."""
        if name not in self._fields:
            data, label = self._data[name], f"{self._name}[{name!r}]"
            self._fields[name] = Array(
                data, element_of(data.dtype), label, self._shadow, self._cell_size, self._row
            )
        return self._fields[name]

    def __getitem__(self, index: Any) -> Any:
        if type(index) is str:
            return self.field(index)
        try:
            at = self.locate(index)
        except TypeError:
            # The compiler takes only integers, so this is a slice in `print` or in a debugger.
            return self._data[index].copy()
        return self.item_at(at)

    def __setitem__(self, index: Any, value: Any) -> None:
        if type(index) is str:
            self.field(index)[()] = value
            return
        at = self.locate(index)
        if len(at) < self.ndim:
            row = self.item_at(at)
            if isinstance(value, int | float | np.generic | Record):
                value = [value] * len(row)
            if len(value) != len(row):
                raise ValueError(
                    f"could not broadcast input array from shape ({len(value)},) "
                    f"into shape ({len(row)},)"
                )
            for position, item in enumerate(value):
                row[position] = item
        elif self._is_record:
            names = self._data.dtype.names or ()
            parts: Any = (
                value
                if isinstance(value, tuple | Record | Fields | np.void)
                else [value] * len(names)
            )
            for name, part in zip(names, list(parts), strict=True):
                self.field(name)[at] = part
        elif self._is_scalar:
            self.store(at, as_stored(value, self.dtype.scalar))
        else:
            for lane, item in enumerate(as_element(value, self.dtype)):
                self.store((*at, lane), item)

    def __len__(self) -> int:
        if not self.shape:
            raise TypeError("len() of an array with no dimensions")
        return self.shape[0]

    def __iter__(self) -> Iterator[Any]:
        return (self.item_at((position,)) for position in range(len(self)))

    @property
    def flat(self) -> "Flat":
        return Flat(self)

    def __getattr__(self, name: str) -> Any:
        """The rest of NumPy's attributes, for `print(a.max())`. They see a copy."""
        if name.startswith("_"):
            raise AttributeError(name)
        if name in (self._data.dtype.names or ()):
            return self.field(name)
        return getattr(self._data.copy(), name)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> npt.NDArray[Any]:
        return np.array(self._data, dtype)

    def __repr__(self) -> str:
        return repr(self._data)

    def __str__(self) -> str:
        return str(self._data)


class Record:
    """An element of an array of records. Like NumPy's, it is a view."""

    __slots__ = ("_array", "_at")
    _array: Array
    _at: Index

    def __init__(self, array: Array, at: Index) -> None:
        object.__setattr__(self, "_array", array)
        object.__setattr__(self, "_at", at)

    def _names(self) -> tuple[str, ...]:
        return self._array.dtype.dtype.names or ()

    def _field(self, key: Any) -> Array:
        return self._array.field(key if isinstance(key, str) else self._names()[key])

    def __getitem__(self, key: Any) -> Any:
        return self._field(key).item_at(self._at)

    def __setitem__(self, key: Any, value: Any) -> None:
        self._field(key)[self._at] = value

    __setattr__ = __setitem__

    def __getattr__(self, name: str) -> Any:
        if name in self._names():
            return self[name]
        if name == "dtype":
            return self._array.dtype
        raise AttributeError(f"the record has no field '{name}'")

    def __len__(self) -> int:
        return len(self._names())

    def __iter__(self) -> Iterator[Any]:
        return map(self.__getitem__, self._names())

    def __repr__(self) -> str:
        return str(np.asarray(self._array)[self._at])


class Flat:
    """`array.flat`"""

    def __init__(self, array: Array) -> None:
        self.array = array

    def unravel(self, index: Any) -> Index:
        position, size = operator.index(index), self.array.size
        if not -size <= position < size:
            raise IndexError(f"index {position} is out of bounds for size {size}")
        at = []
        for extent in reversed(self.array.shape):
            position, last = divmod(position, extent)
            at.append(last)
        return tuple(reversed(at))

    def __getitem__(self, index: Any) -> Any:
        return self.array[self.unravel(index)]

    def __setitem__(self, index: Any, value: Any) -> None:
        self.array[self.unravel(index)] = value

    def __len__(self) -> int:
        return self.array.size

    def __iter__(self) -> Iterator[Any]:
        return map(self.__getitem__, range(len(self)))


def _zeros(shape: Any, element: Type) -> npt.NDArray[Any]:
    return np.zeros(shape, element.dtype)


def private_array(shape: Any, element: Type, fill: Any = 0) -> Array:
    data = _zeros(shape, element)
    data[...] = fill if element.dtype.names else np.asarray(as_element(fill, element))
    return Array(data, element)


def local_array(launch: Launch, name: str, shape: Any, element: Type) -> Array:
    data = _zeros(shape, element)
    return Array(
        data, element, name, Shadow(launch, LOCAL_FENCE), math.gcd(*_boundaries(data.dtype))
    )


def global_arrays(
    launch: Launch, arrays: Mapping[str, npt.NDArray[Any]], elements: Mapping[str, Type]
) -> dict[str, Array]:
    """Wraps a call's arrays. Those that may overlap get one shadow."""
    blocks: list[list[str]] = []
    for name, data in arrays.items():
        near = [b for b in blocks if any(np.may_share_memory(data, arrays[n]) for n in b)]
        blocks = [b for b in blocks if b not in near]
        blocks.append([name, *(other for block in near for other in block)])

    wrapped = {}
    for block in blocks:
        views = [arrays[name] for name in block]
        distances = [_address(view) - _address(views[0]) for view in views]
        cell_size = math.gcd(
            *distances, *(n for v in views for n in (*_boundaries(v.dtype), *v.strides))
        )
        shadow = Shadow(launch, GLOBAL_FENCE)
        for name in block:
            wrapped[name] = Array(arrays[name], elements[name], name, shadow, cell_size)
    return wrapped
