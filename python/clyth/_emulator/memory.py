"""Arrays as a kernel sees them: NumPy's memory, with each access converted and reported."""

import ctypes
import math
import operator
from collections.abc import Callable, Iterator, Mapping
from functools import cache
from types import MethodType
from typing import Any, NamedTuple

import numpy as np
import numpy.typing as npt
from numpy.lib.stride_tricks import as_strided

from clyth._emulator.catalog import GLOBAL_FENCE, LOCAL_FENCE
from clyth._emulator.promotion import as_element, as_stored, has_items
from clyth._emulator.races import ATOMIC, READ, WRITE, Shadow
from clyth._emulator.state import Launch
from clyth._groups import Fields
from clyth._records import from_ctypes
from clyth._values import address_of, element_of
from clyth._vectors import Type, Vector, part_of, vector

Index = tuple[int, ...]
Data = npt.NDArray[Any]
Function = Callable[..., Any]

#: The functions and methods that give a view where they can, and so read nothing.
_VIEWS = ("transpose", "swapaxes", "reshape", "ravel", "flip", "real", "imag")
_READ_NOTHING = ("zeros_like", "ones_like", "empty_like", "full_like", "shape", "size", "ndim")


def _boundaries(dtype: np.dtype[Any]) -> Iterator[int]:
    """Numbers of bytes, of which every scalar's size and place in an element is a sum."""
    yield part_of(dtype.base).itemsize
    for field, offset, *_ in (dtype.base.fields or {}).values():
        yield offset
        yield from _boundaries(field)


class Watch(NamedTuple):
    """How accesses to an array and its views are reported.

    Memory is watched in cells of `cell_size` bytes, chosen so that every scalar of every array
    over that memory is a whole number of them.
    """

    shadow: Shadow
    cell_size: int
    name: str
    whole: Data  # the array that has this name
    ndim: int  # its axes, less that of a vector's lanes

    def show(self, cell: int) -> str:
        grids = np.indices(self.whole.shape, sparse=True)
        starts = address_of(self.whole) + sum(map(operator.mul, grids, self.whole.strides))
        within = (cell - np.asarray(starts) // self.cell_size) * self.cell_size
        at = np.argwhere((within >= 0) & (within < self.whole.itemsize))[0][: self.ndim]
        return f"{self.name}[{', '.join(map(str, at)) or '()'}]"


class Array:
    """A global, local or private array, or a view of one. A private array is not watched.

    NumPy does the work of slices, index arrays and expressions. This says what they touch.
    """

    def __init__(self, data: Data, element: Type, watch: Watch | None = None) -> None:
        self._data, self._watch = data, watch
        if watch is not None:
            self._origin = address_of(data) // watch.cell_size
            self._steps = [stride // watch.cell_size for stride in data.strides]
            self._parts = tuple(range(data.itemsize // watch.cell_size))
        self._is_scalar = element.lanes == 1
        self._is_record = data.dtype.names is not None
        self._fields: dict[str, Array] = {}
        self.dtype = self.ctype = element
        self.itemsize = element.itemsize
        self.shape: Index = data.shape if self._is_scalar else data.shape[:-1]
        self.ndim = len(self.shape)
        self.size = math.prod(self.shape)
        if self._is_record:
            self.__class__ = _Records

    def locate(self, index: Any) -> Index:
        """Checks an index of integers, and gives its positions from the start of each axis."""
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
        watch = self._watch
        if watch is not None:
            cell = self._origin + sum(map(operator.mul, at, self._steps))
            for part in self._parts:
                watch.shadow.touch(kind, cell + part, watch, reads)

    def _touch_each(self, kind: int, positions: Any = None) -> None:
        """Touches whole elements: all, or those at `positions`, which has an array per axis."""
        watch = self._watch
        if watch is None:
            return
        if positions is None:
            positions = np.indices(self.shape, sparse=True)
        starts = self._origin + sum(map(operator.mul, positions, self._steps))
        lanes = [0] if self._is_scalar else np.arange(self.dtype.lanes) * self._steps[-1]
        for cell in np.add.outer(starts, np.add.outer(lanes, self._parts)).ravel().tolist():
            watch.shadow.touch(kind, cell, watch, kind == READ)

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
            return Array(self._data[at], self.dtype, self._watch)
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
            data, watch = self._data[name], self._watch
            if watch is not None:
                whole = watch.whole[name]
                watch = watch._replace(name=f"{watch.name}[{name!r}]", whole=whole, ndim=whole.ndim)
            self._fields[name] = Array(data, element_of(data.dtype), watch)
        return self._fields[name]

    def _view(self, function: Function, *arguments: Any, **keywords: Any) -> Any:
        """Calls a function that gives a view of the array where it can, and else a copy."""
        firsts = self._data if self._is_scalar else self._data[..., 0]
        view = function(firsts, *arguments, **keywords)
        if view.size and not np.may_share_memory(view, firsts):
            return compute(function, self, *arguments, **keywords)
        if self._is_scalar:
            return Array(
                view, self.dtype if self._is_record else element_of(view.dtype), self._watch
            )
        shape, strides = (*view.shape, self.dtype.lanes), (*view.strides, self._data.strides[-1])
        return Array(as_strided(view, shape, strides), self.dtype, self._watch)

    def _select(self, index: Any) -> "Array | tuple[Data, ...]":
        """The view that an index gives. With an index array or a mask, the positions chosen."""
        parts = _read_all(index if type(index) is tuple else (index,))
        if any(isinstance(part, np.ndarray | list | tuple) for part in parts):
            grids = np.indices(self.shape, sparse=True)
            return tuple([np.broadcast_to(grid, self.shape)[parts] for grid in grids])
        # With an ellipsis, even a single element is a view.
        view: Array = self._view(operator.getitem, parts if ... in parts else (*parts, ...))
        return view

    def __getitem__(self, index: Any) -> Any:
        if type(index) is int or is_position(index):
            return self.item_at(self.locate(index))
        if type(index) is str:
            return self.field(index)
        chosen = self._select(index)
        if isinstance(chosen, Array):
            return chosen
        self._touch_each(READ, chosen)
        return Array(self._data[chosen], self.dtype)

    def _converted(self, value: Any) -> Any:
        """A value that is stored to many elements, as NumPy can assign it."""
        if isinstance(value, Array | np.ndarray):
            data = np.asarray(value)
            has_lanes = isinstance(value, Array) and not value._is_scalar
            return data if self._is_scalar or has_lanes else data[..., None]
        is_element = self._is_record or (isinstance(value, Vector) and not self._is_scalar)
        if isinstance(value, list) or (has_items(value) and not is_element):
            return [self._converted(item) for item in value]
        one = Array(np.zeros((), self.dtype.dtype), self.dtype)
        one[()] = value
        return one._data

    def __setitem__(self, index: Any, value: Any) -> None:
        at = self.locate(index) if type(index) is int or is_position(index) else None
        if at is None or len(at) < self.ndim:
            self._store_many(index, value)
        elif self._is_record:
            names = self._data.dtype.names or ()
            if isinstance(value, ctypes.Structure):
                value = from_ctypes(value)[()]
            has_fields = isinstance(value, tuple | Record | Fields | np.void)
            parts = list(value) if has_fields else [value] * len(names)
            for name, part in zip(names, parts, strict=True):
                self.field(name)[at] = part
        elif self._is_scalar:
            self.store(at, as_stored(value, self.dtype.scalar))
        else:
            for lane, item in enumerate(as_element(value, self.dtype)):
                self.store((*at, lane), item)

    def _store_many(self, index: Any, value: Any) -> None:
        chosen = self.field(index) if type(index) is str else self._select(index)
        if isinstance(chosen, Array):
            converted = chosen._converted(value)
            chosen._touch_each(WRITE)
            chosen._data[...] = converted
        else:
            converted = self._converted(value)
            self._touch_each(WRITE, chosen)
            self._data[chosen] = converted

    def __len__(self) -> int:
        if not self.shape:
            raise TypeError("len() of an array with no dimensions")
        return self.shape[0]

    def __iter__(self) -> Iterator[Any]:
        return (self.item_at((position,)) for position in range(len(self)))

    @property
    def flat(self) -> "Flat":
        return Flat(self)

    @property
    def is_local(self) -> bool:
        return self._watch is not None and self._watch.shadow.is_local

    def copy(self) -> "Array":
        return Array(np.array(self), self.dtype)

    def __deepcopy__(self, memo: object = None) -> "Array":
        return self.copy()

    __copy__ = __deepcopy__

    def fill(self, value: Any) -> None:
        self[...] = value

    def sort(self, **options: Any) -> None:
        self[...] = np.sort(self, **options)

    def __getattr__(self, name: str) -> Any:
        """The rest of NumPy's attributes."""
        if name.startswith("_"):
            raise AttributeError(name)
        if name in (self._data.dtype.names or ()):
            return self.field(name)
        if name in ("T", "real", "imag"):
            return self._view(operator.attrgetter(name))
        found = getattr(self._data, name)
        if not callable(found):
            return found
        return MethodType(_method(name), self)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Data:
        self._touch_each(READ)
        return np.array(self._data, dtype, order="C")

    def __array_ufunc__(
        self, ufunc: np.ufunc, method: str, *operands: Any, out: Any = None, **keywords: Any
    ) -> Any:
        result = compute(getattr(ufunc, method), *operands, **keywords)
        if out is None:
            return result
        out[0][...] = result
        return out[0]

    def __array_function__(self, function: Function, types: Any, given: Any, named: Any) -> Any:
        if given and given[0] is self:
            if function.__name__ in _VIEWS:
                return self._view(function, *given[1:], **named)
            if function.__name__ in _READ_NOTHING:
                given = Array(self._data, self.dtype), *given[1:]
        return compute(function, *given, **named)

    def __bool__(self) -> bool:
        return bool(np.asarray(self))

    def __contains__(self, value: Any) -> bool:
        return value in np.asarray(self)

    def __format__(self, spec: str) -> str:
        return format(self._data, spec)

    def __repr__(self) -> str:
        return repr(self._data)

    def __str__(self) -> str:
        return str(self._data)


class _Records(Array):
    """Only these pay for a `__setattr__`, which `a.mass = 0` needs."""

    def __setattr__(self, name: str, value: Any) -> None:
        self[name] = value


def _define_operators() -> None:
    """As on NumPy's arrays, but a vector operand goes with each element."""

    def define(name: str, function: Function) -> None:
        setattr(Array, f"__{name}__", lambda *operands: compute(function, *operands))

    for name in "neg pos abs invert eq ne lt le gt ge".split():
        define(name, getattr(operator, name))
    for (
        name
    ) in "add sub mul matmul truediv floordiv mod pow lshift rshift and or xor divmod".split():
        function = getattr(operator, f"__{name}__", divmod)
        define(name, function)
        define(f"r{name}", lambda b, a, function=function: function(a, b))


_define_operators()


def is_position(index: Any) -> bool:
    """Whether an index is made of integers alone."""
    for part in index if type(index) is tuple else (index,):
        if type(part) is not int and (type(part) is np.ndarray or not hasattr(part, "__index__")):
            return False
    return True


def _read_all(value: Any) -> Any:
    """A value with NumPy's arrays in place of ours. Vectors become objects, to stay whole."""
    if type(value) in (tuple, list):
        return type(value)(map(_read_all, value))
    if not isinstance(value, Array):
        return value
    data = np.asarray(value)
    if value.dtype.lanes == 1:
        return data
    vectors = map(vector, data.reshape(-1, value.dtype.lanes))
    return np.fromiter(vectors, object).reshape(value.shape)


def _as_private(result: Any) -> Any:
    if type(result) is tuple:
        return tuple(map(_as_private, result))
    if type(result) is not np.ndarray:
        return result
    if result.dtype != object:
        return Array(result, element_of(result.dtype))
    lanes = np.array([np.asarray(item) for item in result.flat])
    data = lanes.reshape(result.shape + lanes.shape[1:])
    return Array(data, element_of(np.dtype((lanes.dtype, lanes.shape[1:]))))


def compute(function: Function, /, *arguments: Any, **keywords: Any) -> Any:
    """Calls one of NumPy's functions, which reads the whole of each array that it is given."""
    given = [np.fromiter([x], object) if isinstance(x, Vector) else x for x in arguments]
    named = {name: _read_all(value) for name, value in keywords.items()}
    return _as_private(function(*_read_all(given), **named))


@cache
def _method(name: str) -> Function:
    def method(array: Array, *arguments: Any, **keywords: Any) -> Any:
        function = getattr(np.ndarray, name)
        if name in _VIEWS:
            return array._view(function, *arguments, **keywords)
        return compute(function, array, *arguments, **keywords)

    method.__name__ = name
    return method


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

    def copy(self) -> "Record":
        return Record(self._array[(*self._at, ...)].copy(), ())

    def __deepcopy__(self, memo: object = None) -> "Record":
        return self.copy()

    __copy__ = __deepcopy__

    def __len__(self) -> int:
        return len(self._names())

    def __iter__(self) -> Iterator[Any]:
        return map(self.__getitem__, self._names())

    def __repr__(self) -> str:
        return str(self._array._data[self._at])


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


def _zeros(shape: Any, element: Type) -> Data:
    return np.zeros(shape, element.dtype)


def private_array(shape: Any, element: Type, fill: Any = 0) -> Array:
    data = _zeros(shape, element)
    data[...] = fill if element.dtype.names else np.asarray(as_element(fill, element))
    return Array(data, element)


def _watched(data: Data, element: Type, shadow: Shadow, cell_size: int, name: str) -> Array:
    ndim = data.ndim - (element.lanes > 1)
    return Array(data, element, Watch(shadow, cell_size, name, data, ndim))


def local_array(launch: Launch, name: str, shape: Any, element: Type) -> Array:
    data = _zeros(shape, element)
    cell_size = math.gcd(*_boundaries(data.dtype))
    return _watched(data, element, Shadow(launch, LOCAL_FENCE), cell_size, name)


def global_arrays(
    launch: Launch, arrays: Mapping[str, Data], elements: Mapping[str, Type]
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
        distances = [address_of(view) - address_of(views[0]) for view in views]
        cell_size = math.gcd(
            *distances, *(n for v in views for n in (*_boundaries(v.dtype), *v.strides))
        )
        shadow = Shadow(launch, GLOBAL_FENCE)
        for name in block:
            wrapped[name] = _watched(arrays[name], elements[name], shadow, cell_size, name)
    return wrapped
