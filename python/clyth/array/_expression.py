"""Expressions over whole arrays, and the kernel-language function that computes an element."""

import functools
import math
import threading
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from clyth import _native
from clyth._memory import DeviceArray, Shape, allocate
from clyth._values import element_of

# Held while expressions are read, since evaluating one replaces its operands.
LOCK = threading.RLock()

Axes = Sequence[int]


class Position(NamedTuple):
    """The number of an element, as an `int`. It has a shape and strides, and needs no memory."""

    shape: Shape
    strides: Shape


class Node:
    """An element is `template`, formatted with the elements of `operands`, which broadcast."""

    __slots__ = (
        "dtype",
        "operands",
        "queue",
        "shape",
        "sites",
        "stored",
        "template",
        "was_read",
        "weight",
    )

    def __init__(
        self,
        template: str,
        operands: "Sequence[Operand]",
        dtype: np.dtype[Any],
        shape: Shape,
        queue: _native.Queue,
    ):
        self.template, self.operands = template, operands
        self.dtype, self.shape, self.queue = dtype, shape, queue
        self.stored: DeviceArray | None = None
        self.was_read = False
        self.weight = 1 + sum(map(weight_of, operands))
        self.sites: frozenset[object] = frozenset()  # the places in the program that made it

    def evaluate(self) -> DeviceArray:
        with LOCK:
            if self.stored is None:
                result = allocate(element_of(self.dtype), self.shape, self.queue)
                write(result, self)
                self.stored, self.operands = result, ()
            return self.stored


Operand = Node | DeviceArray | Position | _native.Frozen | np.generic | int | float


def weight_of(operand: Operand) -> int:
    """Roughly what it adds to a kernel's code and to its parameters."""
    if isinstance(operand, Node) and operand.stored is None:
        return operand.weight
    return 4 if isinstance(operand, Node | DeviceArray) else 1


def leaves(operand: Operand) -> Iterator[DeviceArray]:
    """The arrays in memory that it reads."""
    if isinstance(operand, DeviceArray):
        yield from [operand] if operand._node is None else leaves(operand._node)
    elif isinstance(operand, Node):
        for inner in operand.operands if operand.stored is None else [operand.stored]:
            yield from leaves(inner)


def broadcast_strides(array: DeviceArray | Position, shape: Shape, skipped: int = 0) -> Shape:
    """Its steps along the axes of `shape`, leaving its own first `skipped` axes aside."""
    own = zip(array.shape[skipped:], array.strides[skipped:], strict=True)
    steps = tuple(0 if extent == 1 else stride for extent, stride in own)
    return (0,) * (len(shape) - len(steps)) + steps


compiled = functools.lru_cache(maxsize=256)(_native.Frozen.of_text)


class _Place(NamedTuple):
    array: DeviceArray | Position
    leading: tuple[str, ...]
    strides: Shape


class _Recipe(NamedTuple):
    function: _native.Frozen
    operands: list[Any]
    shape: Shape


class Writer:
    """Writes a function of one element of `shape`.

    The text depends on types and on how the axes of the operands line up, never on a size or on
    the value of a number, so that it is compiled once.
    """

    def __init__(self, queue: _native.Queue, shape: Shape, recomputes: bool = False):
        self._queue, self._shape, self._recomputes = queue, shape, recomputes
        self._lines: list[str] = []
        self._arguments: list[object] = []
        self._places: list[_Place] = []
        self._known: dict[object, str] = {}

    def line(self, text: str) -> None:
        self._lines.append(text)

    def name(self, text: str) -> str:
        """A new variable with this value."""
        name = f"v{len(self._lines)}"
        self.line(f"{name} = {text}")
        return name

    def place(self, array: DeviceArray | Position, leading: Sequence[str] = ()) -> str:
        """The current element, to read or assign. `leading` are indices for the first axes."""
        place = _Place(array, tuple(leading), broadcast_strides(array, self._shape, len(leading)))
        key: object = place
        if isinstance(array, DeviceArray):
            key = (id(array._storage), array.offset, array._element, array.strides, array.shape)
            key = key, place.leading
        if key not in self._known:
            self._known[key] = f"@{len(self._places)}@"
            self._places.append(place)
        return self._known[key]

    def value(self, operand: Operand) -> str:
        """A variable that holds the operand's current element."""
        if isinstance(operand, DeviceArray) and operand._node is not None:
            operand = operand._node
        if isinstance(operand, Node):
            if operand in self._known:
                return self._known[operand]
            # Computing it a second time is a sign that there will be a third.
            if operand.stored is None and (self._recomputes or not operand.was_read):
                operand.was_read = True
                text = operand.template.format(*map(self.value, operand.operands))
                return self._known.setdefault(operand, self.name(text))
            operand = operand.evaluate()
        if isinstance(operand, DeviceArray | Position):
            place = self.place(operand)
            if place not in self._known:
                self._known[place] = self.name(place)
            return self._known[place]
        return self.given(operand)

    def given(self, argument: object) -> str:
        """The name of an argument that the function gets as it is."""
        self._arguments.append(argument)
        return f"s{len(self._arguments) - 1}"

    def recipe(self, groups: Sequence[Axes]) -> _Recipe:
        """The function, with one index for each group of axes. It counts them in C order."""
        return self._finish([self._merge(group) for group in groups])

    def source(self, groups: Sequence[Axes]) -> _native.Source:
        return _native.Source(self._queue, *self.recipe(groups))

    def run(self, order: Axes | None = None) -> _native.Event:
        """Calls the function for each element. The last axis in `order` is along memory."""
        if 0 in self._shape:
            return _native.Event()
        runs = self._merge(range(len(self._shape)) if order is None else order)
        groups = [runs[:-2], *([run] for run in runs[-2:])] if len(runs) > 2 else None
        recipe = self._finish(groups or [[run] for run in runs] or [[]])
        return _native.for_each(_native.Source(self._queue, *recipe))

    def _merge(self, axes: Axes) -> list[tuple[int, int]]:
        """Joins the axes that every operand steps through as one: (innermost axis, extent)."""
        runs: list[tuple[int, int]] = []
        for axis in axes:
            extent = self._shape[axis]
            if extent == 1:
                continue
            if runs and all(
                place.strides[runs[-1][0]] == place.strides[axis] * extent for place in self._places
            ):
                extent *= runs.pop()[1]
            runs.append((axis, extent))
        return runs

    def _finish(self, groups: Sequence[Sequence[tuple[int, int]]]) -> _Recipe:
        operands, given = self._arguments, self.given
        lines, indices = [], []
        for number, runs in enumerate(groups):
            rest = f"i{number}"
            for axis, extent in runs[:0:-1]:
                lines.append(f"q{axis}, r{axis} = divmod({rest}, {given(extent)})")
                indices.append((axis, extent, f"r{axis}"))
                rest = f"q{axis}"
            indices += [(*runs[0], rest)] if runs else []

        body = "\n    ".join([*lines, *self._lines])
        for number, (array, leading, strides) in enumerate(self._places):
            used = [(strides[axis], n, name) for axis, n, name in indices if strides[axis] or not n]
            used.sort(key=lambda index: -abs(index[0]))
            if isinstance(array, Position):
                terms = [name if step == 1 else f"{name} * {given(step)}" for step, _, name in used]
                text = " + ".join(terms) or "0"
            else:
                shape = (*array.shape[: len(leading)], *(n for _, n, _ in used))
                steps = (*array.strides[: len(leading)], *(step for step, _, _ in used))
                if (shape, steps) != (array.shape, array.strides):
                    array = DeviceArray(array._storage, array._element, shape, steps, array.offset)
                index = ", ".join([*leading, *(name for _, _, name in used)])
                text = f"{given(array)}[{index or '()'}]"
            body = body.replace(f"@{number}@", text)

        names = "".join(f"s{number}, " for number in range(len(operands)))
        parameters = "".join(f", i{number}" for number in range(len(groups)))
        text = (
            f"import numpy as np\nimport clyth.runtime as clrt\n\n"
            f"def fused(operands{parameters}):\n    ({names}) = operands\n    {body}\n"
        )
        shape = tuple(math.prod(extent for _, extent in runs) for runs in groups)
        return _Recipe(compiled(text, "fused"), operands, shape)


def memory_order(array: DeviceArray) -> list[int]:
    """Its axes, with the longest step first."""
    return sorted(range(array.ndim), key=lambda axis: -abs(array.strides[axis]))


def write(target: DeviceArray, value: Operand) -> _native.Event:
    """Stores each element. `value` must not read what another element's store changes."""
    with LOCK:
        # What was read through this node before is not being shared with anything.
        writer = Writer(target.queue, target.shape, isinstance(value, Node) and value.was_read)
        element = writer.value(value)
        writer.line(f"{writer.place(target)} = {element}")
        return writer.run(memory_order(target))


@functools.lru_cache(maxsize=256)
def _layout_slot(shape: Shape, strides: Shape, groups: tuple[Shape, ...]) -> list[_Recipe]:
    """Holds the recipe for this layout, with a view's shape and strides in place of the array."""
    return []


def _stored_source(array: DeviceArray, groups: Sequence[Axes]) -> _native.Source:
    """Writing the function again would take longer than a GPU takes to read a gigabyte."""
    slot = _layout_slot(array.shape, array.strides, tuple(map(tuple, groups)))
    if not slot:
        writer = Writer(array.queue, array.shape)
        writer.line(f"return ({writer.value(array)})")
        function, (*extents, view), shape = writer.recipe(groups)
        slot.append(_Recipe(function, [*extents, (view.shape, view.strides)], shape))
    function, (*extents, layout), shape = slot[0]
    if layout != (array.shape, array.strides):
        array = DeviceArray(array._storage, array._element, layout[0], layout[1], array.offset)
    return _native.Source(array.queue, function, [*extents, array], shape)


def source(
    values: Sequence[Operand], groups: Sequence[Axes], function: _native.Frozen | None = None
) -> _native.Source:
    """What an algorithm reads, with no temporary for an array that is still an expression.

    The arrays among the values broadcast, and each group of their axes becomes one index. An
    element is `function` of theirs, or else the only array's, or else a tuple.
    """
    arrays = [value for value in values if isinstance(value, DeviceArray)]
    if len(values) == 1 and function is None and arrays[0]._node is None:
        return _stored_source(arrays[0], groups)
    shapes = {array.shape for array in arrays}
    shape = shapes.pop() if len(shapes) == 1 else np.broadcast_shapes(*shapes)
    with LOCK:
        writer = Writer(arrays[0].queue, shape)
        elements = ", ".join(map(writer.value, values))
        writer.line(f"return {'' if function is None else writer.value(function)}({elements})")
        return writer.source(groups)
