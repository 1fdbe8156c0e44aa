"""New arrays. `device` is a `clyth.Queue`, and by default the current one."""

import math
import operator
from collections.abc import Sequence
from typing import Any

import numpy as np

from clyth import _devices, _foreign, _native
from clyth._memory import DeviceArray, Shape, ShapeLike, allocate, copy_to, to_device, to_shape
from clyth._operators import DLPACK_CPU, library
from clyth._values import element_of
from clyth.array import _lazy
from clyth.array._elementwise import (
    astype,
    converted,
    holds_arrays,
    to_array,
    to_arrays,
    to_dtype,
    upload,
)
from clyth.array._expression import Node, Operand, Position
from clyth.array._indexing import assign
from clyth.array._joining import stack
from clyth.array._public import entry
from clyth.array._views import broadcast_to

__all__ = [
    "arange",
    "array",
    "asarray",
    "ascontiguousarray",
    "copy",
    "empty",
    "empty_like",
    "eye",
    "from_dlpack",
    "full",
    "full_like",
    "identity",
    "linspace",
    "meshgrid",
    "ones",
    "ones_like",
    "tril",
    "triu",
    "zeros",
    "zeros_like",
]


def _queue(device: object) -> _native.Queue:
    return _native.current_queue() if device is None else _devices.queue_for(device)


def asarray(
    obj: Any, /, dtype: Any = None, *, device: Any = None, copy: bool | None = None
) -> DeviceArray:
    """`obj` on the device. One that is there already is copied only if it must be."""
    if _foreign.is_array(obj):
        obj = _foreign.wrap(obj)
    if isinstance(obj, DeviceArray):
        moves = device is not None and not _native.emulating() and _queue(device) != obj.queue
        converts = dtype is not None and element_of(dtype) is not obj._element
        if not (moves or converts or copy):
            return obj
    if copy is False:
        raise ValueError("Unable to avoid copy while creating an array as requested.")
    if isinstance(obj, DeviceArray):
        if not moves:
            return astype(obj, dtype) if converts else _copy(obj)
        return copy_to(_queue(device), obj, dtype)
    if holds_arrays(obj):
        return asarray(stack([asarray(item, device=device) for item in obj]), dtype, device=device)
    if device is None or _native.emulating():
        return to_device(obj, dtype)
    return upload(np.asarray(obj, None if dtype is None else to_dtype(dtype)), _queue(device))


def array(
    obj: Any, /, dtype: Any = None, *, device: Any = None, copy: bool | None = True
) -> DeviceArray:
    """A new array of these values."""
    return asarray(obj, dtype, device=device, copy=copy)


def from_dlpack(x: Any, /, *, device: Any = None, copy: bool | None = None) -> DeviceArray:
    """Another library's array, copied by way of the host."""
    if isinstance(x, DeviceArray):
        return asarray(x, device=device, copy=copy)
    is_on_host = x.__dlpack_device__()[0] == DLPACK_CPU
    host = np.from_dlpack(x) if is_on_host else np.from_dlpack(x, device="cpu")
    return asarray(host, device=device, copy=copy)


def ascontiguousarray(x: Any, /, dtype: Any = None) -> DeviceArray:
    """`x` if it is packed in C order, and otherwise a copy that is."""
    x = asarray(x, dtype)
    return x.ravel().reshape(x.shape or 1)  # type: ignore[no-any-return]


@entry
def copy(x: Any, /) -> DeviceArray:
    """A copy in C order."""
    x = asarray(x)
    return astype(x, x.dtype) if x._element.lanes == 1 else _lazy.copy_of(x)


_copy = copy


@entry
def empty(shape: ShapeLike, dtype: Any = None, *, device: Any = None) -> DeviceArray:
    """An array whose elements are not set."""
    return allocate(element_of(float if dtype is None else dtype), to_shape(shape), _queue(device))


@entry
def zeros(shape: ShapeLike, dtype: Any = None, *, device: Any = None) -> DeviceArray:
    """An array of zeros, by default float64."""
    result = empty(shape, dtype, device=device)
    result._clear()
    return result


@entry
def full(
    shape: ShapeLike, fill_value: Any, dtype: Any = None, *, device: Any = None
) -> DeviceArray:
    """An array of one value, or of an array that broadcasts."""
    if dtype is None:
        dtype = getattr(fill_value, "dtype", None) or np.asarray(fill_value).dtype
    result = empty(shape, dtype, device=device)
    assign(result, fill_value)
    return result


@entry
def ones(shape: ShapeLike, dtype: Any = None, *, device: Any = None) -> DeviceArray:
    """An array of ones, by default float64."""
    return full(shape, 1, float if dtype is None else dtype, device=device)


def _like(x: Any, dtype: Any, device: Any, shape: ShapeLike | None) -> dict[str, Any]:
    if not isinstance(x, DeviceArray):
        x = to_array(x)
    return {
        "shape": x.shape if shape is None else shape,
        "dtype": x._element if dtype is None else dtype,
        "device": x.queue if device is None else device,
    }


@entry
def empty_like(x: Any, /, dtype: Any = None, *, device: Any = None, shape: Any = None) -> Any:
    """`empty`, with the shape, type and device of `x`."""
    return empty(**_like(x, dtype, device, shape))


@entry
def zeros_like(x: Any, /, dtype: Any = None, *, device: Any = None, shape: Any = None) -> Any:
    """`zeros`, with the shape, type and device of `x`."""
    return zeros(**_like(x, dtype, device, shape))


@entry
def ones_like(x: Any, /, dtype: Any = None, *, device: Any = None, shape: Any = None) -> Any:
    """`ones`, with the shape, type and device of `x`."""
    return ones(**_like(x, dtype, device, shape))


@entry
def full_like(
    x: Any, /, fill_value: Any, dtype: Any = None, *, device: Any = None, shape: Any = None
) -> DeviceArray:
    """`full`, with the shape, type and device of `x`."""
    return full(fill_value=fill_value, **_like(x, dtype, device, shape))


def _along(axis: int, shape: Shape) -> Position:
    """Each element's index along one axis."""
    return Position(shape, tuple(int(i == axis % len(shape)) for i in range(len(shape))))


def _tabulate(
    template: str, operands: Sequence[Operand], dtype: np.dtype[Any], shape: Shape, device: Any
) -> DeviceArray:
    return Node(template, operands, dtype, shape, _queue(device)).evaluate()


@entry
def arange(
    start: Any, /, stop: Any = None, step: Any = 1, dtype: Any = None, *, device: Any = None
) -> DeviceArray:
    """The numbers from `start` up to but not including `stop`, or from 0 up to `start`."""
    given = (0, start, step) if stop is None else (start, stop, step)
    start, stop, step = (x.get()[()] if isinstance(x, DeviceArray) else x for x in given)
    if dtype is None:
        dtype = np.result_type(np.intp, *(np.asarray(x).dtype for x in (start, stop, step)))
    dtype = to_dtype(dtype)
    steps = (stop - start) / step
    if not math.isfinite(steps):
        raise ValueError("arange: cannot compute length")
    count = max(math.ceil(steps), 0)
    if count < 3 or dtype.kind == "b":
        return upload(np.arange(start, stop, step, dtype=dtype), _queue(device))
    # NumPy takes the step from the first two elements, once they have the array's type.
    work = np.dtype(np.float32) if dtype == np.float16 else dtype
    ends = np.array([start, start + step], dtype).astype(work)
    operands: list[Operand] = [_along(0, (count,)), ends[0], np.diff(ends)[0], ends[1]]
    index = f"np.int64({{0}}).astype(np.{work.name})"
    template = f"({{3}} if {{0}} == 1 else {{1}} + {index} * {{2}}).astype(np.{dtype.name})"
    return _tabulate(template, operands, dtype, (count,), device)


def _columns_between(
    start: Any, stop: Any, num: int, endpoint: bool, dtype: Any, device: Any
) -> DeviceArray:
    if not holds_arrays([start, stop]):
        return upload(np.linspace(start, stop, num, endpoint, dtype=dtype), _queue(device))
    if num < 0:
        raise ValueError(f"Number of samples, {num}, must be non-negative.")
    ends = [x if isinstance(x, int | float | complex) else asarray(x) for x in (start, stop)]
    work = library("result_type")(*ends, 1.0)
    start, stop = (asarray(x, work, device=device) for x in ends)
    span, steps = stop - start, max(num - bool(endpoint), 1)
    step = span / steps
    counts = arange(num, dtype=work, device=step.queue).reshape(num, *[1] * step.ndim)
    result = (counts / steps * span if (step == 0).any() else counts * step) + start  # as NumPy
    if endpoint and num > 1:
        result[-1] = stop
    dtype = work if dtype is None else to_dtype(dtype)
    return astype(library("floor")(result) if dtype.kind in "iu" else result, dtype, copy=False)


@entry
def linspace(
    start: Any,
    stop: Any,
    /,
    num: int = 50,
    endpoint: bool = True,
    *,
    dtype: Any = None,
    device: Any = None,
) -> DeviceArray:
    """`num` evenly spaced numbers from `start` to `stop`. Arrays of those give a column each."""
    if any(np.ndim(x) for x in (start, stop)):
        return _columns_between(start, stop, operator.index(num), endpoint, dtype, device)
    start, stop = (x.get()[()] if isinstance(x, DeviceArray) else x for x in (start, stop))
    num, work = operator.index(num), np.result_type(start, stop, 1.0)
    dtype = work if dtype is None else to_dtype(dtype)
    queue = _queue(device)
    step = (work.type(stop) - work.type(start)) / max(num - endpoint, 1)
    # NumPy computes float32 results in doubles, so a device without them leaves it to the host.
    if num <= 4096 or not queue._has_fp64 or step == 0 or dtype.kind not in "fc":
        return upload(np.linspace(start, stop, num, endpoint, dtype=dtype), queue)
    operands: list[Operand] = [_along(0, (num,)), step, work.type(start), work.type(stop)]
    value = f"({{3}} if {{0}} == {{4}} else np.{work.name}({{0}}) * {{1}} + {{2}})"
    made = Node(value, [*operands, num - 1 if endpoint else -1], work, (num,), queue)
    return converted(made, dtype).evaluate()  # type: ignore[no-any-return]


@entry
def eye(
    n_rows: int, n_cols: int | None = None, /, k: int = 0, dtype: Any = None, *, device: Any = None
) -> DeviceArray:
    """Ones on the diagonal that starts `k` columns to the right, and zeros elsewhere."""
    shape = to_shape((n_rows, n_rows if n_cols is None else n_cols))
    dtype = to_dtype(float if dtype is None else dtype)
    operands: list[Operand] = [_along(0, shape), _along(1, shape), operator.index(k)]
    template = f"np.bool_({{1}} - {{0}} == {{2}}).astype(np.{dtype.name})"
    return _tabulate(template, operands, dtype, shape, device)


@entry
def identity(n: int, /, dtype: Any = None, *, device: Any = None) -> DeviceArray:
    """The identity matrix."""
    return eye(n, dtype=dtype, device=device)


def _triangle(x: Any, k: int, comparison: str) -> DeviceArray:
    x = to_array(x)
    if x.ndim == 0:
        raise TypeError("a triangle is part of a matrix, and this array has no axes")
    shape = x.shape if x.ndim > 1 else x.shape * 2
    operands = [x, _along(-2, shape), _along(-1, shape), operator.index(k), x.dtype.type(0)]
    template = f"({{0}} if {{2}} - {{1}} {comparison} {{3}} else {{4}})"
    return _lazy.defer(_lazy.node(template, operands, x.dtype))


@entry
def tril(x: Any, /, k: int = 0) -> DeviceArray:
    """`x` with zeros above its diagonal `k`."""
    return _triangle(x, k, "<=")


@entry
def triu(x: Any, /, k: int = 0) -> DeviceArray:
    """`x` with zeros below its diagonal `k`."""
    return _triangle(x, k, ">=")


@entry
def meshgrid(*arrays: Any, indexing: str = "xy") -> tuple[DeviceArray, ...]:
    """Each array repeated along the axes of the others. With "xy" the first two change places."""
    if indexing not in ("xy", "ij"):
        raise ValueError("Valid values for `indexing` are 'xy' and 'ij'.")
    lines = to_arrays(*arrays)
    axes = list(range(len(lines)))
    if indexing == "xy":
        axes[:2] = axes[:2][::-1]
    shape = [lines[axis].size for axis in axes]
    return tuple(
        copy(broadcast_to(line.reshape(line.size, *[1] * (len(axes) - 1 - axis)), shape))
        for line, axis in zip(lines, axes, strict=True)
    )
