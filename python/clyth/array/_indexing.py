"""Assignment, and indexing with arrays of integers and with masks."""

import math
import operator
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import numpy.typing as npt

from clyth import _elements, _foreign, _native
from clyth._memory import DeviceArray, Shape, allocate, packed_strides
from clyth._operators import library
from clyth._values import element_of
from clyth.array import _lazy
from clyth.array._elementwise import (
    BOOL,
    compose,
    converted,
    holds_arrays,
    to_array,
    upload,
    without_lanes,
)
from clyth.array._expression import LOCK, Position, Writer, leaves
from clyth.array._public import entry
from clyth.array._views import expand_dims, normalized_axis, permute_dims

__all__ = ["take", "take_along_axis"]

# Assignment keeps a table of the indexed axes up to this size, however few elements it sets.
LARGEST_TABLE = 1 << 22

IndexArray = DeviceArray | npt.NDArray[Any]


class Index(NamedTuple):
    values: DeviceArray
    axis: int  # of the array that was indexed, for messages
    is_checked: bool


class Selection(NamedTuple):
    """What an index with arrays in it selects. The index arrays broadcast to `block`, which stands
    among the result's axes after `before` and ahead of `after`.
    """

    view: DeviceArray  # with one axis for each index array, and then those of `before` and `after`
    indices: list[Index]
    before: Shape
    block: Shape
    after: Shape
    is_unique: bool

    @property
    def shape(self) -> Shape:
        return self.before + self.block + self.after

    def element(self, writer: Writer, names: Sequence[str]) -> str:
        first = len(self.indices) + len(self.before)
        return writer.place(
            expand_dims(self.view, (*range(first, first + len(self.block)),)), names
        )

    def read_indices(self, writer: Writer, trailing: int, checks: bool = False) -> list[str]:
        """Variables that hold the current element's indices."""
        names = []
        for (values, axis, is_checked), extent in zip(self.indices, self.view.shape, strict=False):
            if trailing:
                values = values[(..., *[None] * trailing)]
            names.append(name := writer.name(f"int({writer.value(values)}.astype(np.int64))"))
            if checks and not is_checked:
                size = writer.value(extent)
                message = f"index {{{name}}} is out of bounds for axis {axis} with size {{{size}}}"
                writer.line(f'if not -{size} <= {name} < {size}: raise IndexError(f"{message}")')
        return names

    def report(self, event: _native.Event) -> None:
        """Raises for a bad index now, as NumPy does."""
        if all(index.is_checked for index in self.indices):
            return
        try:
            event.wait()
        except IndexError as error:
            if getattr(error, "filename", None) != "<clyth.array>":
                raise
            raise IndexError(str(error).partition(" (in work-item")[0]) from None


def _to_index(part: Any) -> Any:
    """A slice, None, `...`, an integer, or an array of integers or bools."""
    if part is None or part is ... or isinstance(part, slice):
        return part
    if _foreign.is_array(part):
        part = _foreign.wrap(part)
    if not isinstance(part, DeviceArray | np.ndarray):
        if hasattr(part, "__index__") and not isinstance(part, bool | np.bool_):
            return operator.index(part)
        if holds_arrays(part):
            return _to_index(library("asarray")(part))
        part = np.asarray(part)
        if part.size == 0:
            return part.astype(np.intp)
        if part.dtype.kind not in "biu":
            raise IndexError(
                "only integers, slices (`:`), ellipsis (`...`), numpy.newaxis (`None`) and integer"
                " or boolean arrays are valid indices"
            )
    if part.dtype.kind not in "biu":
        raise IndexError("arrays used as indices must be of integer (or boolean) type")
    return part


def _axes_taken(part: Any) -> int:
    if isinstance(part, DeviceArray | np.ndarray) and part.dtype == BOOL:
        return part.ndim
    return int(part is not None and part is not ...)


def _check_mask(mask: IndexArray, shape: Shape, first: int) -> None:
    for axis, extent in enumerate(mask.shape, first):
        if extent not in (shape[axis], 0):
            raise IndexError(
                f"boolean index did not match indexed array along axis {axis}; size of axis is"
                f" {shape[axis]} but size of corresponding boolean axis is {extent}"
            )


def _block_of(arrays: Sequence[IndexArray]) -> Shape:
    try:
        return np.broadcast_shapes(*(array.shape for array in arrays))
    except ValueError:
        shapes = " ".join(str(array.shape).replace(" ", "") for array in arrays)
        raise IndexError(
            f"shape mismatch: indexing arrays could not be broadcast together with shapes {shapes}"
        ) from None


def _select(array: DeviceArray, parts: Sequence[Any]) -> Selection:
    taken = sum(map(_axes_taken, parts))
    if taken > array.ndim:
        raise IndexError(
            f"too many indices for array: array is {array.ndim}-dimensional, but {taken} were"
            " indexed"
        )
    if sum(part is ... for part in parts) > 1:
        raise IndexError("an index can only have a single ellipsis ('...')")

    basic: list[Any] = []
    found: list[tuple[IndexArray, int, int, bool]] = []  # its axis in `array` and in the view
    advanced: list[tuple[int, int]] = []  # a part's place in the index, and the view's axes by then
    axis = kept = 0
    for place, part in enumerate(parts):
        if isinstance(part, DeviceArray | np.ndarray | int):
            advanced.append((place, kept))
        if not isinstance(part, DeviceArray | np.ndarray):
            basic.append(part)
            width = array.ndim - taken if part is ... else _axes_taken(part)
            axis += width
            kept += 1 if part is None else 0 if isinstance(part, int) else width
            continue
        arrays: Sequence[IndexArray] = [part]
        if part.dtype == BOOL and part.ndim == 0:
            arrays = [np.zeros(int(bool(part)), np.intp)]
        elif part.dtype == BOOL:
            _check_mask(part, array.shape, axis)
            arrays = part.nonzero()
        for values in arrays:
            basic.append(slice(None) if _axes_taken(part) else None)
            found.append((values, axis, kept, part.dtype == BOOL))
            axis, kept = axis + bool(_axes_taken(part)), kept + 1

    view = array[tuple(basic)]
    block = _block_of([values for values, *_ in found])
    indices = []
    for values, axis, kept, is_checked in found:
        if isinstance(values, np.ndarray):
            values, extent = values.astype(np.intp), view.shape[kept]
            wrong = values[(values < -extent) | (values >= extent)]
            if wrong.size and (math.prod(block) or values.ndim == 0):
                raise IndexError(
                    f"index {wrong[0]} is out of bounds for axis {axis} with size {extent}"
                )
            values, is_checked = upload(values, array.queue), True
        indices.append(Index(values, axis, is_checked))

    indexed = [kept for _, _, kept, _ in found]
    others = [axis for axis in range(view.ndim) if axis not in indexed]
    # Index arrays that stand apart have no one place among the other axes, so they go first.
    split = advanced[0][1] if advanced[-1][0] - advanced[0][0] < len(advanced) else 0
    rest = tuple(view.shape[axis] for axis in others)
    is_unique = math.prod(block) < 2 or all(is_mask for *_, is_mask in found)
    view = permute_dims(view, (*indexed, *others))
    return Selection(view, indices, rest[:split], block, rest[split:], is_unique)


def _is_whole_mask(array: DeviceArray, parts: Sequence[Any]) -> bool:
    mask = parts[0]
    is_mask = len(parts) == 1 and isinstance(mask, DeviceArray) and mask.dtype == BOOL
    return is_mask and mask.shape == array.shape and array.dtype.kind != "V"


def _check_indices(selection: Selection) -> None:
    if not all(index.is_checked for index in selection.indices):
        writer = Writer(selection.view.queue, selection.block)
        selection.read_indices(writer, 0, checks=True)
        selection.report(writer.run())


def _get_items(array: DeviceArray, key: tuple[Any, ...]) -> DeviceArray:
    parts = [_to_index(part) for part in key]
    if _is_whole_mask(array, parts) and array.ndim:
        extracted: DeviceArray = library("extract")(parts[0], array)
        return extracted
    if not any(isinstance(part, DeviceArray | np.ndarray) for part in parts):
        return array[tuple(parts)]
    selection = _select(array, parts)
    result = allocate(array._element, selection.shape, array.queue)
    with LOCK:
        if result.size == 0:
            _check_indices(selection)
            return result
        writer = Writer(array.queue, result.shape)
        names = selection.read_indices(writer, len(selection.after), checks=True)
        writer.line(f"{writer.place(result)} = {selection.element(writer, names)}")
        selection.report(writer.run())
    return result


def _on_host(values: Any, target: DeviceArray) -> npt.NDArray[Any]:
    """Values that are not on the device, converted as NumPy's assignment converts them."""
    if target.dtype.names or hasattr(values, "mask"):
        return target._convert(values)
    host = np.empty(np.shape(values), target._element.scalar)
    host[...] = values
    return host


def _to_assign(values: Any, target: DeviceArray, shape: Shape) -> Any:
    """A number or an array, of the target's type, that broadcasts to `shape`."""
    if _foreign.is_array(values) or (isinstance(values, list | tuple) and holds_arrays(values)):
        values = library("asarray")(values)
    if not isinstance(values, DeviceArray):
        host = _on_host(values, target)
        if host.ndim == 0 and not host.dtype.names:
            return host[()]
        values = upload(host, target.queue)
    values = without_lanes(values)
    given = values.shape
    while values.ndim > len(shape) and values.shape[0] == 1:
        values = values[0]
    ends = zip(values.shape[::-1], shape[::-1], strict=False)
    if values.ndim > len(shape) or any(extent not in (1, wanted) for extent, wanted in ends):
        shapes = f"from shape {given} into shape {shape}".replace(", ", ",")
        raise ValueError(f"could not broadcast input array {shapes}")
    return values


def _assign(target: DeviceArray, values: Any) -> None:
    target = without_lanes(target)
    is_packed = target.strides == packed_strides(target.shape, target.itemsize)
    if is_packed and isinstance(values, np.ndarray | np.generic | int | float | complex):
        host = _on_host(values, target)
        if host.shape in ((), target.shape):
            target.set(host)
            return _elements.note_write(target)
    values = _to_assign(values, target, target.shape)
    if isinstance(values, DeviceArray):
        # `x[1:] += 1` ends by assigning a view to itself.
        if values._node is None and _lazy.is_same_view(values, target):
            return None
        values = converted(values, target.dtype)
    _lazy.store(target, values)
    return _elements.note_write(target)


def _apart_from(target: DeviceArray, array: DeviceArray) -> DeviceArray:
    overlaps = any(_lazy.may_overlap(leaf, target) for leaf in leaves(array))
    return _lazy.copy_of(array) if overlaps else array


def _find_last_writers(selection: Selection, position: Position) -> DeviceArray:
    """For each selected element, the last position in the block that names it."""
    view = selection.view
    dtype = np.int32 if math.prod(selection.block) < 2**31 else np.int64
    last = allocate(element_of(dtype), view.shape[: len(selection.indices)], view.queue)
    writer = Writer(view.queue, selection.block)
    writer.line(f"{writer.place(last, selection.read_indices(writer, 0, checks=True))} = -1")
    selection.report(writer.run())
    writer = Writer(view.queue, selection.block)
    index = ", ".join(selection.read_indices(writer, 0))
    writer.line(f"clrt.atomic_max({writer.given(last)}, ({index},), {writer.value(position)})")
    writer.run()
    return last


def _sort_out_last_writers(selection: Selection) -> DeviceArray:
    """For each position in the block, the last one that names the same element."""
    _check_indices(selection)
    keys: Any = 0
    for index, extent in zip(selection.indices, selection.view.shape, strict=False):
        keys = keys * extent + index.values.astype(np.int64) % extent
    keys = keys.reshape(-1)
    order = keys.argsort()
    last: DeviceArray = order[keys[order].searchsorted(keys, side="right") - 1]
    return last.reshape(selection.block)


def _set_items(array: DeviceArray, key: tuple[Any, ...], values: Any) -> None:
    parts = [_to_index(part) for part in key]
    if not any(isinstance(part, DeviceArray | np.ndarray) for part in parts):
        return _assign(array[tuple(parts)], values)
    if _is_whole_mask(array, parts) and np.ndim(values) == 0:
        chosen = [parts[0], _to_assign(values, array, ()), array]
        types = [BOOL, array.dtype, array.dtype]
        return _lazy.store(array, compose("({1} if {0} else {2})", chosen, types, array.dtype))

    if array._element.lanes > 1:
        array, parts = without_lanes(array), [*parts, slice(None)]
        if not any(part is ... for part in parts):
            parts.insert(-1, ...)
    selection = _select(array, parts)
    values = _to_assign(values, array, selection.shape)
    with LOCK:
        _lazy.prepare_to_write(array)
        selection.indices[:] = [
            index._replace(values=_apart_from(array, index.values)) for index in selection.indices
        ]
        trailing, varies = len(selection.after), False
        if isinstance(values, DeviceArray):
            own = values.shape[: max(values.ndim - trailing, 0)]
            varies = any(n > 1 for n, _ in zip(own[::-1], selection.block, strict=False))
            values = converted(_apart_from(array, values), array.dtype)

        # Where an index repeats, the last value wins.
        last, block = None, selection.block
        table = math.prod(selection.view.shape[: len(selection.indices)])
        is_sparse = table > max(LARGEST_TABLE, 16 * math.prod(block))
        if not varies or selection.is_unique:
            _check_indices(selection)
        elif is_sparse:
            last = _sort_out_last_writers(selection)[(..., *[None] * trailing)]
        else:
            last = _find_last_writers(selection, Position(block, packed_strides(block, 1)))
        writer = Writer(array.queue, selection.shape)
        names = selection.read_indices(writer, trailing)
        statement = f"{selection.element(writer, names)} = {writer.value(values)}"
        if last is not None:
            block += (1,) * trailing
            position = writer.value(Position(block, packed_strides(block, 1)))
            statement = (
                f"if {writer.place(last, () if is_sparse else names)} == {position}: {statement}"
            )
        writer.line(statement)
        writer.run()
    return None


get_items = entry(_get_items, operator.getitem)
set_items = entry(_set_items, operator.setitem)
_assign_on_device = entry(_assign, np.copyto)


def assign(target: DeviceArray, values: Any) -> None:
    """`target[...] = values`"""
    if not _native.emulating():
        return _assign_on_device(target, values)
    return target.set(_on_host(values.get() if isinstance(values, DeviceArray) else values, target))


def _integers(indices: Any) -> Any:
    if isinstance(indices, DeviceArray | np.ndarray) and indices.dtype.kind not in "iu":
        raise TypeError(f"the indices must be integers, not {indices.dtype}")
    if isinstance(indices, DeviceArray):
        return indices[...] if indices._is_scalar else indices  # A scalar would give a view.
    return np.asarray(indices, np.intp)


@entry
def take(x: Any, indices: Any, /, axis: int | None = None) -> DeviceArray:
    """The elements at these positions along an axis, or else in the flattened array."""
    array = to_array(x) if axis is not None else to_array(x).reshape(-1)
    return array[(*[slice(None)] * normalized_axis(axis or 0, array.ndim), _integers(indices))]


@entry
def take_along_axis(x: Any, indices: Any, /, axis: int | None = -1) -> DeviceArray:
    """From each line along an axis, the elements that the same line of `indices` names."""
    x, indices = to_array(x) if axis is not None else to_array(x).reshape(-1), to_array(indices)
    axis = normalized_axis(axis or 0, x.ndim)
    if indices.dtype.kind not in "iu":
        raise IndexError("`indices` must be an integer array")
    if indices.ndim != x.ndim:
        raise ValueError("`indices` and `arr` must have the same number of dimensions")
    lines = [
        library("arange")(extent, device=x.queue).reshape(extent, *[1] * (x.ndim - 1 - other))
        for other, extent in enumerate(x.shape)
        if other != axis
    ]
    return to_array(x)[(*lines[:axis], indices, *lines[axis:])]
