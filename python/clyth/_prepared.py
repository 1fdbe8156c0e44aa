"""A call made ready for the emulator: the compiler's plan for it, as Python values."""

import inspect
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import islice
from typing import TYPE_CHECKING, Any

import numpy as np
import numpy.typing as npt

from clyth import _arguments, _foreign, _groups, _images, _native
from clyth._emulator.images import decode
from clyth._emulator.memory import Array
from clyth._memory import DeviceArray
from clyth._types import TYPES, Type
from clyth._values import element_of

if TYPE_CHECKING:
    from clyth._kernel import Kernel


@dataclass(frozen=True)
class Local:
    """The value of a parameter that was given `clyth.shared(...)`."""

    element: Type
    size: int  # in elements


@dataclass(frozen=True)
class Group:
    """A tuple, list or instance among the arguments."""

    given: Any
    items: tuple[str, ...]  # their names, such as "p.x"


@dataclass(frozen=True)
class Prepared:
    """A call that the compiler has accepted.

    The three sizes have the same length, and `global_size` is already rounded up to whole groups.
    If one of its numbers is zero there is nothing to run.

    `values` has every parameter after defaults, `bind` and annotations, but in place of a group it
    has the items, under names such as "p.x". `assemble` puts those together.

    - A number is Python's own or NumPy's, as the kernel sees it.
    - An array is an `np.ndarray` of scalars over the caller's memory, to be written in place.
      `elements[name]` is its `Type`. If that is a vector, the array's last axis holds the lanes.
    - Shared memory is a `Local`.
    - Anything else is a vector, or the caller's own function, tuple, type or string.
    """

    global_size: tuple[int, ...]
    local_size: tuple[int, ...] | None  # None for a free kernel
    offset: tuple[int, ...]
    values: dict[str, Any]
    elements: dict[str, Type]
    constants: set[str]  # the numbers and vectors that are compile-time values
    groups: dict[str, Group]
    parameters: tuple[str, ...]
    images: dict[str, _images.Image]  # their values are arrays of their pixels

    def assemble(self, values: dict[str, Any]) -> dict[str, Any]:
        """The function's arguments, from something for each of `self.values`."""

        def build(name: str) -> Any:
            group = self.groups.get(name)
            return _groups.repack(group.given, map(build, group.items)) if group else values[name]

        return {
            name: build(name) for name in self.parameters if name in values or name in self.groups
        }


@dataclass
class HostCall:
    """A call's arguments, with NumPy arrays in place of device arrays."""

    args: tuple[Any, ...]
    kwargs: dict[str, Any]
    result: _native.Event | None  # what the launch would have returned


def prepare(kernel: "Kernel", args: tuple[Any, ...], kwargs: dict[str, Any]) -> Prepared:
    global_size, local_size, offset, parameters = kernel._plan(args, kwargs)
    leaves: dict[str, Any] = {}
    elements: dict[str, Type] = {}
    images: dict[str, _images.Image] = {}
    for name, facts in parameters.items():
        if "number" in facts:
            leaves[name] = facts["number"]
        elif lanes := facts.get("lanes"):
            leaves[name] = TYPES[lanes[0].dtype, len(lanes)](*lanes)
        elif "element" in facts:
            element = element_of(facts["element"])
            if "shared_size" in facts:
                leaves[name] = Local(element, facts["shared_size"])
            elif image := _images.as_image(facts["given"]):
                leaves[name], elements[name], images[name] = decode(image), element, image
            else:
                _, leaves[name], _ = _arguments.adapt(facts["given"], name)
                elements[name] = element
        elif "given" in facts and "items" not in facts:
            leaves[name] = facts["given"]
    call = Prepared(
        global_size,
        local_size or None,
        offset,
        leaves,
        elements,
        {name for name, facts in parameters.items() if facts["is_const"]},
        _groups_of(parameters, leaves),
        tuple(inspect.signature(kernel.function, follow_wrapped=False).parameters),
        images,
    )

    # As a kernel sees them: with `.ctype`, and with no axis for a vector's lanes.
    arrays = {name: Array(leaves[name], element) for name, element in elements.items()}
    supplied = _Supplied(kernel, call.assemble(leaves | arrays))
    leaves |= {name: supplied[name] for name in call.parameters if name not in supplied}
    return call


def _groups_of(parameters: dict[str, dict[str, Any]], leaves: dict[str, Any]) -> dict[str, Group]:
    """The items of each group follow the call's own arguments, in the order of the groups."""
    names = {facts["argument"]: name for name, facts in parameters.items() if "argument" in facts}
    ordered = [names[index] for index in sorted(names)]
    sizes = {name: parameters[name]["items"] for name in ordered if "items" in parameters[name]}
    items = iter(ordered[len(ordered) - sum(sizes.values()) :])
    groups = {
        name: Group(parameters[name]["given"], tuple(islice(items, size)))
        for name, size in sizes.items()
    }
    return {name: group for name, group in groups.items() if name not in leaves}  # not vectors


class _Supplied(dict[str, Any]):
    """The parameters' values, with the functions, tuples and types that come from `bind` or a
    default filled in on demand. The compiler has those only in its own form."""

    def __init__(self, kernel: "Kernel", values: dict[str, Any]):
        super().__init__(values)
        self._function = kernel.function
        self._bounds = dict(kernel._declaration.bounds)
        self._parameters = inspect.signature(kernel.function, follow_wrapped=False).parameters

    def _outer_names(self) -> dict[str, Any]:
        function = self._function
        names = dict(function.__globals__)
        cells = zip(function.__code__.co_freevars, function.__closure__ or (), strict=True)
        for name, cell in cells:
            with suppress(ValueError):  # an empty cell
                names[name] = cell.cell_contents
        return names

    def __missing__(self, name: str) -> Any:
        if name not in self._parameters:
            raise KeyError(name)
        default = self._parameters[name].default
        if name not in self._bounds:
            return default
        value = self._bounds[name]
        if isinstance(value, str):
            return eval(value, {**self._outer_names(), **self}, self)
        if inspect.isfunction(value):
            wanted = inspect.signature(value, follow_wrapped=False).parameters.values()
            named = [p.name for p in wanted if p.name in self._parameters]
            if all(p.name in named or p.default is not p.empty for p in wanted):
                return value(**{name: self[name] for name in named})
        return value


class _Mirror:
    """One buffer's bytes on the host, so that views of it overlap there as well."""

    def __init__(self, storage: _native.Buffer, room: npt.NDArray[np.uint8]):
        self._whole = DeviceArray(storage, TYPES[np.dtype(np.uint8), 1], (storage.nbytes,))
        self._before = self._whole.get()
        self.bytes = room
        room[:] = self._before
        room.flags.writeable = storage.writable

    def write_back(self) -> None:
        changed = np.flatnonzero(self.bytes != self._before)
        if changed.size and self.bytes.flags.writeable:
            span = slice(changed[0], changed[-1] + 1)
            self._whole[span].set(self.bytes[span])


def _key(storage: _native.Buffer) -> tuple[object, ...]:
    return *storage.place, storage.nbytes, storage.writable


def _mirror_all(storages: list[_native.Buffer]) -> dict[object, _Mirror]:
    """By `_key`. Buffers that overlap, as a sub-buffer does its parent, share their bytes."""
    runs: list[list[_native.Buffer]] = []
    end = 0, 0
    for storage in sorted({_key(s): s for s in storages}.values(), key=_key):
        allocation, origin = storage.place
        if (allocation, origin) >= end:
            runs.append([])
        runs[-1].append(storage)
        end = max(end, (allocation, origin + storage.nbytes))

    mirrors: dict[object, _Mirror] = {}
    for run in runs:
        spans = [(s.place[1] - run[0].place[1], s.nbytes) for s in run]
        block = np.empty(max(map(sum, spans)), np.uint8)
        for storage, (start, size) in zip(run, spans, strict=True):
            mirrors[_key(storage)] = _Mirror(storage, block[start : start + size])
    return mirrors


@contextmanager
def on_host(kernel: "Kernel", args: tuple[Any, ...], kwargs: dict[str, Any]) -> Iterator[HostCall]:
    """Brings a call's device arrays to the host, and afterwards sends back what has changed."""
    kwargs = dict(kwargs)
    if "wait_for" in kwargs and "wait_for" not in inspect.signature(kernel.function).parameters:
        for event in _arguments.events(kwargs.pop("wait_for")):
            event.wait()
    given = _groups.map_leaves(
        (*args, *kwargs.values()), lambda v: _foreign.wrap(v) if _foreign.is_array(v) else v
    )
    leaves = _groups.leaves(given)
    storages = [value._storage for value in leaves if isinstance(value, DeviceArray)]
    mirrors = _mirror_all([s for s in storages if isinstance(s, _native.Buffer)])

    def bring(value: Any) -> Any:
        if not isinstance(value, DeviceArray):
            return value
        storage = value._storage
        if isinstance(storage, _native.Buffer):
            storage = mirrors[_key(storage)].bytes
        host = value._over(storage, value.offset)
        return _arguments.Vectors(host) if value.dtype.shape else host

    brought = _groups.map_leaves(given, bring)
    yield HostCall(
        tuple(brought[: len(args)]),
        dict(zip(kwargs, brought[len(args) :], strict=True)),
        None if any(map(_arguments.is_on_host, leaves)) else _native.Event(),
    )
    for mirror in mirrors.values():
        mirror.write_back()
