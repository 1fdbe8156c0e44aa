"""Arrays in device memory, and local memory as an argument."""

import ctypes
import gc
import math
import operator
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, NoReturn, SupportsIndex

import numpy as np
import numpy.typing as npt

from clyth import _elements, _native, _printing
from clyth._errors import DeviceMemoryError
from clyth._operators import Operators, library
from clyth._records import from_ctypes
from clyth._types import Type
from clyth._values import address_of, element_of

if TYPE_CHECKING:
    from clyth.array._expression import Node

Shape = tuple[int, ...]
ShapeLike = SupportsIndex | Sequence[SupportsIndex]
# Under CLYTH_EMULATE, bytes on the host stand in for a buffer.
Storage = _native.Buffer | npt.NDArray[np.uint8]

NOTHING = np.dtype([])  # of no bytes


def to_shape(shape: Any) -> Shape:
    return tuple(map(operator.index, shape if np.iterable(shape) else [shape]))


def packed_strides(shape: Shape, itemsize: int) -> Shape:
    return tuple(itemsize * math.prod(shape[axis + 1 :]) for axis in range(len(shape)))


def _unmasked(values: Any, dtype: Any = None) -> npt.NDArray[Any]:
    if isinstance(values, np.ndarray) and hasattr(values, "mask"):
        raise TypeError("a device array has no mask\nhint: use the masked array's .filled()")
    return np.asarray(values, dtype)


def _records(values: Any, dtype: np.dtype[Any]) -> npt.NDArray[Any]:
    """NumPy would match the fields of two dtypes by their positions alone."""
    if isinstance(values, ctypes.Array | ctypes.Structure):
        values = from_ctypes(values)
    names = getattr(getattr(values, "dtype", None), "names", None)
    if names not in (None, dtype.names):
        raise TypeError(f"the array has the fields {dtype.names}, and these records have {names}")
    return _unmasked(values, dtype)


def _plain(array: npt.NDArray[Any]) -> npt.NDArray[Any]:
    """A contiguous array's memory as numbers, since the extension module takes no records."""
    return array.reshape(-1).view(np.uint8) if array.dtype.names else array


def _is_basic(part: object) -> bool:
    is_integer = isinstance(part, int | np.integer) and not isinstance(part, bool)
    return is_integer or isinstance(part, slice) or part is None or part is ...


class DeviceArray(Operators):
    """A typed, shaped view of device memory, from `to_device`, `buffer`, `wrap` or `clyth.array`.

    It indexes and computes as NumPy's array does. It is safe to drop one that a kernel is using.
    On the host, an array of vectors has one more axis, for the lanes.
    """

    __module__ = "clyth"
    __slots__ = (
        "__weakref__",
        "_element",
        "_is_overwritten",
        "_is_scalar",
        "_is_true",
        "_memory",
        "_node",
        "_offset",
        "_shape",
        "_strides",
    )

    def __init__(
        self,
        storage: Storage | None,
        element: Type,
        shape: Shape,
        strides: Shape | None = None,
        offset: int = 0,
    ):
        super().__init__()
        self._memory, self._element, self._shape = storage, element, shape
        self._node: Node | None = None  # in place of memory, until something needs that
        self._is_scalar = False  # NumPy would give a scalar, which `+=` does not change.
        self._is_overwritten = False  # It is such a scalar, and NumPy's has another value.
        self._is_true = False  # It is `d == d`, which is how a WeakSet finds `d`.
        self._strides = packed_strides(shape, self.itemsize) if strides is None else strides
        self._offset = offset if self.size else 0
        if isinstance(storage, _native.Buffer):
            self._attach(storage, element, shape, self._strides, offset)

    @property
    def _storage(self) -> Storage:
        return self._evaluate() if self._memory is None else self._memory

    def _evaluate(self) -> Storage:
        if (node := self._node) is not None:
            storage = node.evaluate()._buffer()
            self._attach(storage, self._element, self._shape, self._strides, 0)
            self._memory, self._node = storage, None
            _native.pending.pop(id(self), None)
        assert self._memory is not None
        return self._memory

    def _before_write(self) -> None:
        storage = self._storage
        if _native.pending:
            library("settle", "clyth.array._lazy")(storage)

    @property
    def shape(self) -> Shape:
        return self._shape

    @property
    def strides(self) -> Shape:
        """In bytes."""
        return self._strides

    @property
    def offset(self) -> int:
        """The bytes from the buffer's start to the first element."""
        return self._offset

    @property
    def dtype(self) -> np.dtype[Any]:
        return self._element.dtype

    @property
    def ctype(self) -> Any:
        """The type of an element, as ctypes names it. That of a vector is clyth's."""
        if structure := getattr(self._element, "structure", None):
            return structure
        return self._element if self._element.lanes > 1 else np.ctypeslib.as_ctypes_type(self.dtype)

    @property
    def ndim(self) -> int:
        return len(self._shape)

    @property
    def size(self) -> int:
        return math.prod(self._shape)

    @property
    def itemsize(self) -> int:
        return self.dtype.itemsize

    @property
    def nbytes(self) -> int:
        return self.size * self.itemsize

    def __len__(self) -> int:
        if not self._shape:
            raise TypeError("len() of unsized object")
        return self._shape[0]

    def __iter__(self) -> Iterator["DeviceArray"]:
        return map(self.__getitem__, range(len(self)))

    def __bool__(self) -> bool:
        if self.size == 1:
            return bool(self.item())
        if not self._is_true:
            raise ValueError(
                f"the truth value of an array of {self.size} elements is ambiguous\n"
                "hint: use its any() or all()"
            )
        return True

    def __repr__(self) -> str:
        return _printing.describe(self)

    def __str__(self) -> str:
        return _printing.show(self)

    def __format__(self, specification: str) -> str:
        return str(self) if self._shape else format(self.get(), specification)

    def __array__(self, dtype: object = None, copy: object = None) -> NoReturn:
        raise TypeError("a device array is not copied to the host silently: call its get()")

    def __reduce__(self) -> NoReturn:
        raise TypeError("a device array cannot be pickled or copied: use its get() or copy()")

    # Transfers

    def get(self) -> npt.NDArray[Any]:
        """A copy on the host, once earlier kernels have ended. Raises what they did."""
        _elements.check(self)
        if isinstance(self._storage, np.ndarray):
            return self._on_host().copy()
        result = np.empty(self._shape, self.dtype)
        self._read(_plain(result))
        return result

    def item(self) -> Any:
        """The only element, as Python's number, a vector or NumPy's record."""
        if self.size != 1:
            raise ValueError(f"item() needs an array of one element, and this has {self.size}")
        value = self.get()
        if self.dtype.names:
            return value.reshape(())[()]
        return value.item() if self._element.lanes == 1 else self._element(*value.flat)

    def set(self, values: npt.ArrayLike) -> None:
        """Copies from the host, broadcasting as NumPy does. An integer array takes only integers,
        and they must fit.
        """
        lanes = self.dtype.shape
        given = self._convert(values)
        try:
            # Assignment in NumPy also drops leading axes of one element.
            extra = range(given.ndim - len(self._shape + lanes))
            source = np.broadcast_to(given.squeeze(tuple(extra)), self._shape + lanes)
        except ValueError:
            raise ValueError(
                f"cannot set an array of shape {self._shape + lanes} from one of {given.shape}"
            ) from None
        self._before_write()
        if isinstance(self._storage, np.ndarray):
            self._on_host()[...] = source
        elif given.ndim <= len(lanes):
            self._fill(_plain(np.array(np.broadcast_to(given, lanes), order="C")))
        else:
            self._write(_plain(np.ascontiguousarray(source)))

    def fill(self, value: Any) -> None:
        """Sets every element to one number, vector or record."""
        value = value.get() if isinstance(value, DeviceArray) and not value.ndim else value
        if np.ndim(self._convert(value) if self.dtype.names else value) > len(self.dtype.shape):
            raise ValueError("fill() takes one value\nhint: set() takes an array")
        self.set(value)

    def _clear(self) -> None:
        """Zeroes a new array."""
        if self.dtype.names:  # with their padding
            DeviceArray(self._storage, element_of(np.uint8), (self.nbytes,)).set(False)
        else:
            self.set(False)

    @contextmanager
    def map(self) -> Iterator[npt.NDArray[Any]]:
        """Lends the elements to the host for a `with` block, in which no kernel may use them.

        On a CPU the NumPy array is the device's own memory. Elsewhere it is copied back at the end.
        """
        self._before_write()
        if isinstance(self._storage, np.ndarray):
            yield self._on_host()
        elif self._storage.queue._is_cpu and self.size:
            mapped = self._map()
            host = self._over(mapped.bytes(), mapped.first)
            try:
                yield host
            finally:
                host.flags.writeable = False
                mapped.close()
        else:
            # A driver's own mapping would be freed under any NumPy view that outlived the block.
            host = self.get()
            try:
                yield host
            finally:
                host.flags.writeable = False
                self.set(host)

    def _convert(self, values: Any) -> npt.NDArray[Any]:
        scalar = self._element.scalar
        if scalar.names:
            return _records(values, scalar)
        given = _unmasked(values)
        if given.dtype.kind in "fO" and not isinstance(values, np.ndarray | np.generic):
            # Python's integers become floats or objects if no one type holds them all.
            items = np.asarray(values, object)
            if all(isinstance(item, int) for item in items.flat):
                return items.astype(scalar)
        if given.dtype.kind in "iu" and given.size and not np.can_cast(given.dtype, scalar):
            for extreme in (given.min(), given.max()):
                np.asarray(int(extreme), scalar)  # it fits, or raises OverflowError
            return given.astype(scalar)
        return given.astype(scalar, casting="same_kind" if given.size else "unsafe", copy=False)

    def _over(self, memory: npt.NDArray[np.uint8], offset: int) -> npt.NDArray[Any]:
        """A NumPy array with this layout, whose first element is `offset` bytes into `memory`."""
        scalar, lanes = self._element.scalar, self.dtype.shape
        strides = self._strides + (scalar.itemsize,) * len(lanes)
        return np.ndarray(self._shape + lanes, scalar, memory, offset, strides)

    def _on_host(self) -> npt.NDArray[Any]:
        assert isinstance(self._storage, np.ndarray)
        return self._over(self._storage, self._offset)

    # Views

    def __getitem__(self, key: Any) -> "DeviceArray":
        """As in NumPy. Integers, slices, `...`, None and a field's name give a view, and one
        element is a view with no axes.
        """
        if isinstance(key, str):
            return self._field(key)
        parts = key if isinstance(key, tuple) else (key,)
        if not all(map(_is_basic, parts)):
            parts = self._read_integers(parts)
        if not all(map(_is_basic, parts)):
            gathered: DeviceArray = library("get_items", "clyth.array._indexing")(self, parts)
            return gathered
        outline = self._outline()
        view = self._like(outline[parts if ... in parts else (*parts, ...)], outline)
        if not view.ndim and ... not in parts:
            view._is_scalar = True
            _elements.remember(view)
        return view

    def _read_integers(self, parts: tuple[Any, ...]) -> tuple[Any, ...]:
        """What `argmax` gives is an integer to NumPy, so `m[i]` is a view of a row. One element is
        left to be gathered, which copies it.
        """
        given = [p for p in parts if not _is_basic(p)]
        if not all(
            isinstance(p, DeviceArray) and p._is_scalar and p.dtype.kind in "iu" for p in given
        ):
            return parts
        if len(parts) == self.ndim and not any(
            p is None or p is ... or type(p) is slice for p in parts
        ):
            return parts
        return tuple(p.item() if isinstance(p, DeviceArray) else p for p in parts)

    def _pass_on(self, view: "DeviceArray") -> "DeviceArray":
        """A part of a scalar is a scalar."""
        view._is_scalar = self._is_scalar and not view.ndim
        return view

    def __setitem__(self, key: Any, values: Any) -> None:
        parts = key if isinstance(key, tuple) else (key,)
        if isinstance(key, str) or all(map(_is_basic, parts)):
            library("assign", "clyth.array._indexing")(self[key], values)
            self._is_overwritten = False  # It is meant as a view.
        else:
            library("set_items", "clyth.array._indexing")(self, parts, values)

    @property
    def T(self) -> "DeviceArray":
        outline = self._outline()
        return self._pass_on(self._like(outline.T, outline))

    def reshape(
        self, shape: ShapeLike, /, *more: SupportsIndex, copy: bool | None = None
    ) -> "DeviceArray":
        """The same elements in C order, with another shape. It is a view if that is possible."""
        reshaped: DeviceArray = library("reshape")(self, (*to_shape(shape), *more), copy=copy)
        return reshaped

    def _field(self, name: str) -> "DeviceArray":
        fields: Any = self.dtype.fields or {}
        if name not in fields:
            raise ValueError(f"no field of name {name}")
        field, offset = fields[name][:2]
        shape, strides = field.shape, packed_strides(field.shape, field.base.itemsize)
        element, start = element_of(field.base), self._offset + offset
        return self._pass_on(
            DeviceArray(self._storage, element, self._shape + shape, self._strides + strides, start)
        )

    def _outline(self) -> npt.NDArray[Any]:
        """A NumPy array with this layout and no memory, to do the arithmetic of indexing."""
        return np.lib.stride_tricks.as_strided(np.empty(1, NOTHING), self._shape, self._strides)

    def _like(self, view: npt.NDArray[Any], outline: npt.NDArray[Any]) -> "DeviceArray":
        offset = self._offset + address_of(view) - address_of(outline)
        return DeviceArray(self._storage, self._element, view.shape, view.strides, offset)

    # Other users of OpenCL

    @property
    def queue(self) -> _native.Queue:
        """The queue that orders the uses of this memory."""
        return self._buffer().queue if (node := self._node) is None else node.queue

    @property
    def device(self) -> _native.Queue | None:
        """The array API's word for `queue`. None for an array that emulation keeps on the host."""
        return None if isinstance(self._memory, np.ndarray) else self.queue

    @property
    def int_ptr(self) -> int:
        """The `cl_mem`, which may be larger than the array. Zero for an empty one."""
        self._share()
        return self._buffer().export_handle()

    def _share(self) -> None:
        """From now on, its memory can change with no word to this array."""
        self._before_write()
        self._buffer().is_private = False

    def to_pyopencl(self) -> Any:
        """The same memory, as a PyOpenCL array on this one's queue."""
        import pyopencl
        import pyopencl.array

        scalar, lanes = self._element.scalar, self.dtype.shape
        return pyopencl.array.Array(
            self.queue.to_pyopencl(),
            self._shape + lanes,
            scalar,
            data=pyopencl.Buffer.from_int_ptr(self.int_ptr) if self.size else None,
            offset=self._offset,
            strides=self._strides + (scalar.itemsize,) * len(lanes),
        )

    def _buffer(self) -> _native.Buffer:
        if isinstance(self._storage, np.ndarray):
            raise ValueError("this array was made under CLYTH_EMULATE, and is not on a device")
        return self._storage


class Shared(_native.Shared):
    """Local memory as an argument, made by `shared`."""

    __module__ = "clyth"

    def __init__(self, element: Type, size: int | None):
        super().__init__(element, size)
        self.element, self.size = element, size

    def __reduce__(self) -> tuple[Any, ...]:
        return Shared, (self.element, self.size)

    def __repr__(self) -> str:
        return f"clyth.shared({self.element.name}, size={self.size})"


def allocate(element: Type, shape: Shape, queue: _native.Queue | None = None) -> DeviceArray:
    """Uninitialized, and by default on the current queue."""
    if any(extent < 0 for extent in shape):
        raise ValueError(f"the shape {shape} is negative")
    nbytes = math.prod(shape) * element.dtype.itemsize
    if nbytes >= 2**63:
        raise DeviceMemoryError(
            f"out of device memory: an array of shape {shape} needs {nbytes} bytes"
        )
    if _native.emulating():
        return DeviceArray(np.empty(nbytes, np.uint8), element, shape)
    queue = queue or _native.current_queue()
    try:
        storage = _native.Buffer.allocate(queue, nbytes)
    except DeviceMemoryError:
        gc.collect()  # arrays in cycles are all that the pool could not free
        storage = _native.Buffer.allocate(queue, nbytes)
    storage.is_private = True
    return DeviceArray(storage, element, shape)


def adopt(
    storage: _native.Buffer, dtype: np.dtype[Any], shape: Shape, strides: Shape, offset: int
) -> DeviceArray:
    """An array that one of the runtime's algorithms has allocated."""
    storage.is_private = True
    return DeviceArray(storage, element_of(dtype), shape, strides, offset)


def _one_type(function: str, dtype: Any, ctype: Any) -> Type:
    if (dtype is None) == (ctype is None):
        raise TypeError(f"{function}() takes one type, as dtype or as ctype")
    return element_of(ctype if dtype is None else dtype)


def to_device(values: npt.ArrayLike | DeviceArray, dtype: Any = None) -> DeviceArray:
    """A copy on the device, in C order. For a vector `dtype`, the last axis holds the lanes."""
    return copy_to(None, values, dtype)


def copy_to(queue: _native.Queue | None, values: Any, dtype: Any) -> DeviceArray:
    """As `to_device`. A device array goes by way of the host, since contexts share no memory."""
    element = None if dtype is None else element_of(dtype)
    if isinstance(values, DeviceArray):
        element, values = element or values._element, values.get()
    if element is None and isinstance(values, ctypes.Array):
        kind: Any = type(values)
        while issubclass(kind, ctypes.Array):
            kind = kind._type_
        element = element_of(kind)
    scalar = None if element is None else element.scalar
    host = (
        _records(values, scalar)
        if scalar is not None and scalar.names
        else _unmasked(values, scalar)
    )
    element = element or element_of(host.dtype)
    shape = host.shape
    if element.lanes > 1:
        if shape[-1:] != (element.lanes,):
            raise ValueError(f"an array of shape {shape} is not one of {element.name}")
        shape = shape[:-1]
    array = allocate(element, shape, queue)
    array.set(host)
    return array


def buffer(shape: ShapeLike, dtype: Any = None, *, ctype: Any = None) -> DeviceArray:
    """A new array of zeros on the device. `ctype` is CLyther's word for `dtype`."""
    array = allocate(_one_type("buffer", dtype, ctype), to_shape(shape))
    array._clear()
    return array


def shared(dtype: Any = None, size: ShapeLike | None = None, *, ctype: Any = None) -> Shared:
    """Local memory for `size` elements, or by default one for each work-item of a group."""
    element = _one_type("shared", dtype, ctype)
    if size is None:
        return Shared(element, None)
    shape = to_shape(size)
    if len(shape) != 1 or not 0 <= shape[0] < 2**63:
        raise ValueError(f"the size of shared() is one number that is not negative, not {size!r}")
    return Shared(element, shape[0])
