"""The built-ins that take a pointer in OpenCL, and here an array."""

import operator
import re
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from clyth._emulator.opencl import round_to_float
from clyth._emulator.state import Launch
from clyth._emulator.work_items import with_launch
from clyth._vectors import vector

_HALF = np.dtype("float16")


def require_count(elements: Any, count: int, stride: int = 1) -> None:
    if count < 0 or (count - 1) * stride >= len(elements):
        raise IndexError(
            f"{count} elements at a stride of {stride} are out of bounds for size {len(elements)}"
        )


def _positions(name: str, offset: Any, elements: Any) -> range:
    lanes = int(re.sub(r"\D", "", name) or 1)
    pitch = 4 if lanes == 3 and "a_half" in name else lanes
    first = operator.index(offset) * pitch
    if not 0 <= first <= len(elements) - lanes:
        raise IndexError(f"offset {offset} of {name}() is out of bounds for size {len(elements)}")
    return range(first, first + lanes)


def _load(name: str, launch: Launch, offset: Any, array: Any) -> Any:
    elements = array.flat
    loaded = [elements[at] for at in _positions(name, offset, elements)]
    lanes = np.array(loaded, np.float32 if "half" in name else None)
    return vector(lanes) if len(lanes) > 1 else lanes[0]


def _store(name: str, launch: Launch, value: Any, offset: Any, array: Any) -> None:
    elements, lanes = array.flat, np.array(value, ndmin=1)
    for at, lane in zip(_positions(name, offset, elements), lanes, strict=True):
        is_half = "half" in name
        elements[at] = (
            round_to_float(float(lane), lanes.dtype, _HALF, name[-3:]) if is_half else lane
        )


def _prefetch(name: str, launch: Launch, array: Any, count: Any) -> None:
    require_count(array.flat, operator.index(count))


def implement(name: str) -> Callable[..., Any]:
    bodies: dict[str, Callable[..., Any]] = {"vl": _load, "vs": _store, "pr": _prefetch}
    return with_launch(name, partial(bodies[name[:2]], name))
