"""What the work-items of a group do together.

Reductions and scans combine their values in the order of frontend/library/groups.cpp, so that
floats round as on the device.
"""

import math
import operator
from collections.abc import Callable
from functools import partial, reduce
from typing import Any

from clyth._emulator import arithmetic, groups, outlines
from clyth._emulator.catalog import GLOBAL_FENCE, LOCAL_FENCE
from clyth._emulator.pointers import require_count
from clyth._emulator.promotion import DType, type_of
from clyth._emulator.state import Launch
from clyth._emulator.work_items import with_launch

Function = Callable[..., Any]

_LARGEST_CHUNK, _MOST_SCRATCH_BYTES = 256, 8192


def _local_index(launch: Launch) -> int:
    """As OpenCL counts a group's work-items: the first dimension fastest."""
    pairs = list(zip(launch.item.local_ids, launch.local_size, strict=True))
    return reduce(lambda index, pair: index * pair[1] + pair[0], reversed(pairs), 0)


def _bytes_of(value: Any, real: DType) -> int:
    if found := type_of(value, real):
        return int(found.scalar.itemsize) * found.lanes
    parts = value if isinstance(value, tuple | list) else getattr(value, "__dict__", {}).values()
    return sum(_bytes_of(part, real) for part in parts)


def _promoted(values: list[Any], real: DType) -> list[Any]:
    common = reduce(partial(outlines.join, real=real), values)
    return [arithmetic.promote_to(v, outlines.types_of(common, real), real) for v in values]


def _reduce_chunk(values: list[Any], function: Function) -> list[Any]:
    while len(values) > 1:
        odd = values[len(values) // 2 * 2 :]
        values = [*map(function, values[::2], values[1::2]), *odd]
    return values


def _scan_chunk(values: list[Any], function: Function) -> list[Any]:
    for level in range((len(values) - 1).bit_length()):
        values = [*values[: 1 << level], *map(function, values, values[1 << level :])]
    return values


def _combine(name: str, values: list[Any], function: Function, real: DType) -> list[Any]:
    """Each work-item's result. An initial value comes before the others."""
    values = _promoted(values, real)
    size = _LARGEST_CHUNK
    while size > 1 and size * _bytes_of(values[0], real) > _MOST_SCRATCH_BYTES:
        size //= 2
    results = [values.pop(0)] if name.endswith("exclusive") else []
    for first in range(0, len(values), size):
        chunk = values[first : first + size]
        if results:
            chunk[0] = function(results[-1], chunk[0])
        results += (_reduce_chunk if name.endswith("reduce") else _scan_chunk)(chunk, function)
    return results[-1:] * len(values) if name.endswith("reduce") else _promoted(results, real)


def _collective(
    name: str, resolve: Function, launch: Launch, value: Any, function: Any, initial: Any = None
) -> Any:
    index, shared = _local_index(launch), launch.item.group.arrays
    shared.setdefault("values", {})[index] = initial, value
    groups.wait(launch, LOCAL_FENCE)
    if given := shared.pop("values", None):  # the first to go on works for all
        values = [given[0][0]] if name.endswith("exclusive") else []
        values += [given[k][1] for k in range(len(given))]
        shared["results"] = _combine(name, values, resolve(function), launch.real)
    result = shared["results"][index]
    groups.wait(launch, LOCAL_FENCE)
    return result


def collective(name: str, resolve: Function) -> Function:
    """`resolve` gives what runs in place of the function that combines."""
    return with_launch(name, partial(_collective, name, resolve))


def _copy(launch: Launch, to: Any, source: Any, count: Any, stride: Any, event: Any = 0) -> int:
    count, stride = operator.index(count), operator.index(stride)
    if stride < 1:
        raise ValueError(f"the stride is {stride}, and it must be positive")
    steps = (1, stride) if to.is_local else (stride, 1)
    to, source = to.flat, source.flat
    require_count(to, count, steps[0])
    require_count(source, count, steps[1])
    for k in range(_local_index(launch), count, math.prod(launch.local_size)):
        to[k * steps[0]] = source[k * steps[1]]
    return 0


def implement(name: str) -> Function:
    bodies: dict[str, Function] = {
        "async_work_group_copy": lambda launch, to, source, count, event=0: _copy(
            launch, to, source, count, 1
        ),
        "async_work_group_strided_copy": _copy,
        "wait_group_events": lambda launch, *events: groups.wait(
            launch, LOCAL_FENCE | GLOBAL_FENCE
        ),
    }
    return with_launch(name, bodies[name]) if name in bodies else collective(name, lambda f: f)
