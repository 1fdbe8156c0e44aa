"""Runs one work-group: each work-item in turn up to its next barrier, and then round again."""

import contextvars
import math
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

from clyth._emulator.catalog import GLOBAL_FENCE, LOCAL_FENCE
from clyth._emulator.state import (
    Group,
    Launch,
    Position,
    WorkItem,
    as_traceback,
    call_path,
    key_of,
    show_ids,
    show_line,
)
from clyth._errors import RaceError

try:
    import greenlet  # type: ignore[import-untyped, unused-ignore]
except ImportError:  # only a barrier needs it
    greenlet = None  # type: ignore[assignment, unused-ignore]


class Waiting(NamedTuple):
    """A work-item at a barrier."""

    item: WorkItem
    flags: int
    path: list[Position]
    stack: Any  # its greenlet


def wait(launch: Launch, flags: int) -> None:
    if math.prod(launch.local_size) == 1:
        return
    if greenlet is None:
        raise ImportError("emulating a barrier needs the greenlet package", name="greenlet")
    stack: Any = greenlet.getcurrent()
    stack.parent.switch(Waiting(launch.item, flags, call_path(launch), stack))


def _show_barrier(waiting: Waiting) -> str:
    lines = [show_line(frame.f_code, instruction) for frame, instruction, _ in waiting.path]
    return f"  {waiting.item} waits at\n" + "".join(f"    {line}\n" for line in lines)


def _check_barrier(items: Sequence[WorkItem], waiting: list[Waiting]) -> None:
    first = waiting[0]
    group = f"work-group {show_ids(first.item.group.ids)}"
    key = key_of(first.path)
    other = next((w for w in waiting if key_of(w.path) != key or w.flags != first.flags), None)
    if other is not None:
        problem = f"the work-items of {group} wait at different barriers"
        rest = _show_barrier(other)
    elif len(waiting) < len(items):
        arrived = {w.item for w in waiting}
        problem = f"only {len(waiting)} of the {len(items)} work-items of {group} reach a barrier"
        rest = f"  {next(i for i in items if i not in arrived)} finishes without reaching it\n"
    else:
        return
    raise RaceError(
        f"{problem}\n{_show_barrier(first)}{rest}"
        "Every work-item of a group must reach the same barriers, in the same order."
    ).with_traceback(as_traceback(first.path))


def _confirm_suspicion(group: Group) -> None:
    if group.suspicion is not None:
        raise group.suspicion


def run(launch: Launch, items: Sequence[WorkItem], kernel: Callable[[], object]) -> None:
    group = items[0].group
    unstarted: Iterator[WorkItem] = iter(items)
    stacks: list[Any] = []

    def work() -> None:
        # One stack serves many work-items, unless they stop at barriers.
        for launch.item in unstarted:
            kernel()

    def start() -> Waiting | None:
        stacks.append(greenlet.greenlet(work))
        stacks[-1].gr_context = contextvars.copy_context()  # it holds NumPy's error state
        return stacks[-1].switch()  # type: ignore[no-any-return]

    try:
        if greenlet is None or len(items) == 1:
            work()
        waiting = list(iter(start, None)) if greenlet is not None and len(items) > 1 else []
        while waiting:
            _check_barrier(items, waiting)
            if waiting[0].flags & LOCAL_FENCE:
                _confirm_suspicion(group)
            for fence in (LOCAL_FENCE, GLOBAL_FENCE):
                group.epochs[fence] += bool(waiting[0].flags & fence)
            released, waiting = waiting, []
            for launch.item, _, _, stack in released:
                if (again := stack.switch()) is not None:
                    waiting.append(again)
        _confirm_suspicion(group)
    except Exception as error:
        # A value from unwritten memory is the likelier cause of what went wrong afterwards.
        if group.suspicion is not None and group.suspicion is not error:
            raise group.suspicion from None
        raise
    finally:
        for stack in filter(None, stacks):
            stack.throw()
        group.arrays.clear()
        launch.allocations.clear()
