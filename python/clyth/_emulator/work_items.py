"""The built-ins of `clyth.runtime` that need a running work-item."""

import operator
from collections.abc import Callable
from functools import partial
from typing import Any

from clyth._emulator import floats, groups, memory
from clyth._emulator.catalog import ATOMICS, FENCES, GLOBAL_FENCE, LOCAL_FENCE
from clyth._emulator.promotion import as_stored, named_type
from clyth._emulator.state import Ids, Launch, call_path, key_of, running

Function = Callable[..., Any]

_DIMENSIONS = 3

#: For each query, its answers and what it gives past the launch's last dimension.
_QUERIES: dict[str, tuple[Callable[[Launch], Ids], int]] = {
    "get_global_id": (lambda launch: launch.item.ids, 0),
    "get_global_size": (lambda launch: launch.global_size, 1),
    "get_global_offset": (lambda launch: launch.offset, 0),
    "get_local_id": (lambda launch: launch.item.local_ids, 0),
    "get_local_size": (lambda launch: launch.local_size, 1),
    "get_group_id": (lambda launch: launch.item.group.ids, 0),
    "get_num_groups": (
        lambda launch: tuple(map(operator.floordiv, launch.global_size, launch.local_size)),
        1,
    ),
}

#: The new value, from the old one and the operands.
_UPDATES: dict[str, Function] = {
    "atomic_add": operator.add,
    "atomic_sub": operator.sub,
    "atomic_xchg": lambda old, new: new,
    "atomic_min": floats.fmin,
    "atomic_max": floats.fmax,
    "atomic_cmpxchg": lambda old, seen, new: new if old.tobytes() == seen.tobytes() else old,
    "atomic_inc": lambda old: old + 1,
    "atomic_dec": lambda old: old - 1,
    "atomic_and": operator.and_,
    "atomic_or": operator.or_,
    "atomic_xor": operator.xor,
}


def _query(name: str, launch: Launch, dimension: Any) -> int:
    position = operator.index(dimension)
    if not 0 <= position < _DIMENSIONS:
        raise IndexError(f"there is no dimension {position}: a launch has 0, 1 and 2")
    ask, beyond = _QUERIES[name]
    answers = ask(launch)
    return answers[position] if position < len(answers) else beyond


def _grid(launch: Launch, count: int) -> int | Ids:
    ids = (*launch.item.ids, 0, 0)
    return ids[0] if count == 1 else ids[:count]


def _atomic(name: str, launch: Launch, array: Any, index: Any, *operands: Any) -> Any:
    if isinstance(array, memory.Flat):
        array, index = array.array, array.unravel(index)
    at = array.locate(index)
    converted = [as_stored(operand, array.dtype.scalar) for operand in operands]
    # An exchange is a way to give local memory its first value.
    reads = name != "atomic_xchg"
    return array.update(at, lambda old: _UPDATES[name](old, *converted), reads=reads)


def _barrier(launch: Launch, flags: int = LOCAL_FENCE | GLOBAL_FENCE) -> None:
    groups.wait(launch, int(flags))


def _private_array(launch: Launch, shape: Any, dtype: Any) -> memory.Array:
    return memory.private_array(shape, named_type(dtype, launch.real))


def allocate_local(name: str, copies: int, launch: Launch, shape: Any, dtype: Any) -> memory.Array:
    """One array for each call path, or `copies` of them where the compiler unrolls a loop."""
    path = key_of(call_path(launch))
    turn = launch.allocations.get((launch.item, path), 0)
    launch.allocations[launch.item, path] = turn + 1
    arrays, key = launch.item.group.arrays, (path, turn % copies)
    if key not in arrays:
        arrays[key] = memory.local_array(launch, name, shape, named_type(dtype, launch.real))
    return arrays[key]  # type: ignore[no-any-return]


def with_launch(name: str, body: Function) -> Function:
    def call(*arguments: Any, **keywords: Any) -> Any:
        launch = running.launch
        if launch is None:
            raise RuntimeError(
                f"{name}() needs a running kernel: call the kernel, or its .emulate()"
            )
        return body(launch, *arguments, **keywords)

    return call


def implement(name: str) -> Function:
    bodies: dict[str, Function] = {
        **{query: partial(_query, query) for query in _QUERIES},
        **{alias: partial(_atomic, atomic) for alias, atomic in ATOMICS.items()},
        # A fence orders one work-item's own accesses, which are in order here already.
        **dict.fromkeys(FENCES, lambda launch, flags=0: None),
        "barrier": _barrier,
        "get_work_dim": lambda launch: len(launch.global_size),
        "grid": _grid,
        "local_array": partial(allocate_local, "local_array", 1),
        "private_array": _private_array,
    }
    return with_launch(name, bodies[name])
