"""Sizes, data and layouts. A program's first launch is contiguous and has room. Later ones are
tight, so that they would go wrong in a variant that was compiled for it."""

import math
import random
from dataclasses import dataclass

import numpy as np

from operands import edges

from .case import ALIGNMENT, HEAP, RESERVED, Array, Launch
from .values import name_of

# Where a work-item's own element lies. No two share one, even where negative indices wrap.
RELATIVE = "{id} - clrt.get_global_offset({d})"
OWN_INDICES = {"{id}": 6, RELATIVE: 3, "{id} + 1": 0.5, "2 * {id}": 0.5, "-1 - {id}": 0.5}


@dataclass
class Parameter:
    type: object
    role: str
    rank: int


@dataclass
class Setting:
    kind: str
    own: list  # One of OWN_INDICES for each id.
    axes: tuple  # The ids, in the order in which they index.
    local: int | None
    is_tight: bool
    may_be_huge: bool


def _numbers(generator, dtype, shape, flavour):
    if dtype.names:
        records = np.zeros(shape, dtype)
        for name in dtype.names:
            records[name] = _numbers(generator, dtype[name], shape, flavour)
        return records
    if flavour == "edges":
        return generator.choice(edges(name_of(dtype.type)), shape)
    if dtype.kind in "fc":
        values = generator.normal(0, 9, (2, *shape)).round(1 if flavour == "small" else 12)
        return (values[0] + 1j * values[1] if dtype.kind == "c" else values[0]).astype(dtype)
    if dtype.kind == "b":
        return generator.random(shape) < 0.7
    if flavour == "small":
        return generator.integers(1, 12, shape).astype(dtype)
    return generator.integers(np.iinfo(dtype).min, np.iinfo(dtype).max, shape, dtype)


class _Launcher:
    def __init__(self, choices, setting, layout, is_first):
        self.setting, self.layout = setting, layout
        self.size = self._sizes(choices)
        self.is_huge = layout == "huge"
        self.offset = tuple(self._offset(choices, d) for d in range(len(self.size)))
        self.flavour = choices.pick("small", "edges", "edges", "any") if not is_first else "small"
        self.is_tight = not is_first and (setting.is_tight or choices.chance(0.2))
        self.overlaps = choices.chance(0.3)
        seed = choices.seed()
        self.generator, self.random = np.random.default_rng(seed), random.Random(seed)
        self.width = self.random.randint(2, 9)
        self.slack = self.random.choice([0, 0, 1, 3]) if not is_first else 2
        self.end = RESERVED
        self.has_far = False

    def _sizes(self, choices):
        rank = len(self.setting.own)
        if self.setting.kind == "task":
            return (1,)
        if self.setting.local:
            return (self.setting.local * choices.between(1, 3),)
        # A CPU's work-item gets several indices only from 64 of them up.
        options = {
            1: [1, 2, 3, 5, 8, 9, 13, 16, 17, 21, 35, 141],
            2: [1, 2, 3, 4, 5, 9],
            3: [1, 2, 3],
        }
        return tuple(choices.pick(*options[rank]) for _ in range(rank))

    def _offset(self, choices, d):
        if self.setting.kind == "task":
            return 0
        if self.is_huge and d == 0 and self.setting.own[d] == RELATIVE:
            return choices.pick(2**31, 2**31, 2**32) - self.size[0] + choices.between(-2, 2)
        return choices.pick(0, 0, 2, 5) if self.layout != "dense" else 0

    def _extent(self, needed, least=2):
        if self.is_tight:
            return max(needed + self.random.choice([0, 0, 0, 0, 1, -1]), 1)
        return max(needed + self.slack, least)

    def _own_shape(self):
        shape = []
        for d in self.setting.axes:
            form, end = self.setting.own[d], self.size[d] + self.offset[d]
            needed = {RELATIVE: self.size[d], "{id} + 1": end + 1, "2 * {id}": 2 * end - 1}
            shape.append(self._extent(needed.get(form, end), 1))
        return tuple(shape)

    def _shape(self, parameter):
        if parameter.role == "cell":
            return self._own_shape()
        if parameter.role == "row":
            return (*(() if self.setting.kind == "task" else self._own_shape()), self.width)
        ends = [size + offset for size, offset in zip(self.size, self.offset, strict=True)]
        length = self._extent(max(ends[0], self.width))
        if self.is_huge and parameter.role != "counts":
            length = self.random.choice([length] * 6 + [7, 2**31 - 1, 2**31, 2**31 + 1])
        elif length > 2**20:
            length = 7
        return (length, self._extent(max([self.width, *ends[1:2]])))[: parameter.rank]

    def _place(self, values, shape, is_written, room=0):
        """`room` is for elements after each row."""
        item, layout = values.itemsize, self.layout
        if layout in ("strided", "huge"):
            layout = self.random.choice(["dense", "rows", "strided", "strided"])
        order = list(range(len(shape)))
        if layout == "strided":
            self.random.shuffle(order)
        strides, span = [0] * len(shape), item
        for axis in reversed(order):
            step = self.random.choice([1, 1, 2, -1, -3]) if layout == "strided" else 1
            strides[axis] = span * step if values.shape[axis] == shape[axis] else 0
            span *= abs(step) * (values.shape[axis] + room * (axis == len(shape) - 1))
            span += item * self.random.randint(0, 2) * (layout != "dense")
        offset = item * self.random.randint(0, 5) * (layout != "dense")
        origin, self.end = (
            self.end,
            self.end + (offset + span) // ALIGNMENT * ALIGNMENT + 2 * ALIGNMENT,
        )

        # Only bytes can lie 2**31 elements apart in this heap.
        may_be_far = self.is_huge and not self.has_far and 1 < shape[0] < 40
        if may_be_far and self.random.random() < (0.9 if item == 1 else 0.1):
            self.has_far = True
            origin = HEAP - 2**31 - 2**20
            if self.random.random() < 0.5 and abs(strides[0]) * shape[0] >= span // 2:
                offset += (2**31 - span // 2) // item * item
            else:
                strides[0] = math.ceil(2**31 / (shape[0] - 1) / item) * item
        offset -= sum(min(s, 0) * (n - 1) for n, s in zip(shape, strides, strict=True))
        return Array(values, shape, tuple(strides), origin, offset, is_written)

    def _array(self, parameter, earlier):
        dtype, shape = np.dtype(parameter.type), self._shape(parameter)
        shares = self.overlaps and earlier is not None
        shape = earlier.shape if shares else shape
        held = tuple(1 if extent > 2**20 else extent for extent in shape)
        if parameter.role == "indices":
            high = min(shape[0] if self.is_tight else min(shape[0], self.width) - 1, 100)
            values = self.generator.integers(-2 * self.is_tight, high + 1, held).astype(dtype)
        else:
            values = _numbers(self.generator, dtype, held, self.flavour)
        is_written = parameter.role in ("cell", "row", "counts")
        may_shift = self.overlaps and parameter.role == "row" and self.layout != "dense"
        if not shares:
            return self._place(values, shape, is_written, room=2 * may_shift)
        shift = self.random.randint(0, 2) * earlier.strides[-1] * may_shift
        if shift + max(end for _, end in earlier.spans()) > HEAP:
            shift = 0
        return Array(
            values, shape, earlier.strides, earlier.origin, earlier.offset + shift, is_written
        )

    def launch(self, parameters):
        arguments, kin = {}, {}
        for name, parameter in parameters.items():
            if parameter.role == "size":
                end = self.size[0] + self.offset[0]
                sizes = [end, end, end + 1, self.width, 3, *[end - 1, 0, -1] * self.is_tight]
                arguments[name] = self.random.choice(sizes + [2**31 - 1, 2**31] * self.is_huge)
            elif parameter.role == "number":
                [value] = _numbers(self.generator, np.dtype(parameter.type), (1,), self.flavour)
                arguments[name] = parameter.type(value)
            else:
                key = parameter.role, parameter.rank, np.dtype(parameter.type)
                arguments[name] = self._array(parameter, kin.get(key))
                kin.setdefault(key, arguments[name])
        local = (self.setting.local,) if self.setting.local else ()
        return Launch(self.size, self.offset, local, arguments)


def make_launches(choices, setting, parameters):
    with choices.part("layout"):
        weights = {"dense": 6, "rows": 1, "strided": 1.5, "huge": 1.5 * setting.may_be_huge}
        layout = choices.weighted(weights)
    with choices.part("launch"):
        first = _Launcher(choices, setting, "dense", is_first=True).launch(parameters)
    later = choices.several(
        "launch",
        3,
        3,
        lambda: _Launcher(choices, setting, layout, is_first=False).launch(parameters),
    )
    return [first, *later]
