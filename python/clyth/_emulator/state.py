"""Which work-item is running on this thread, and where it is in the user's code."""

import linecache
import sys
import threading
from collections.abc import Iterable
from dataclasses import dataclass, field
from types import CodeType, FrameType, TracebackType
from typing import Any, NamedTuple

from clyth._emulator.promotion import DType

Ids = tuple[int, ...]


@dataclass(eq=False, slots=True)
class Group:
    """A work-group. In a free kernel, each work-item is a group by itself."""

    ids: Ids
    #: How many barriers have fenced each kind of memory, indexed by its fence flag.
    epochs: list[int] = field(default_factory=lambda: [0, 0, 0])
    #: The arrays of `local_array`, by the call path that made them.
    arrays: dict[object, Any] = field(default_factory=dict)
    #: A read of local memory that nothing wrote. It may yet prove to be half of a race.
    suspicion: Exception | None = None


@dataclass(eq=False, slots=True)
class WorkItem:
    ids: Ids
    local_ids: Ids
    group: Group

    def __str__(self) -> str:
        return f"work-item {show_ids(self.ids)}"


@dataclass(eq=False)
class Launch:
    real: DType
    global_size: Ids
    local_size: Ids
    offset: Ids
    item: WorkItem = field(init=False)
    #: The code that runs in place of the user's, by `id`. A debugger's is not among it.
    codes: dict[int, CodeType] = field(default_factory=dict)
    #: How often each work-item of the group has called `local_array` along each call path.
    allocations: dict[object, int] = field(default_factory=dict)


class _Running(threading.local):
    launch: Launch | None = None


running = _Running()


def show_ids(ids: Ids) -> str:
    return str(ids[0] if len(ids) == 1 else ids)


def is_internal(frame: FrameType) -> bool:
    """Whether a frame is of the emulator, or of NumPy, which does much of its work."""
    return str(frame.f_globals.get("__name__")).startswith(("clyth._", "clyth.runtime", "numpy."))


class Position(NamedTuple):
    frame: FrameType
    instruction: int
    line: int


def call_path(launch: Launch) -> list[Position]:
    """The running work-item's calls, from the kernel inwards."""
    path = []
    frame: FrameType | None = sys._getframe(1)
    while frame is not None:
        if id(frame.f_code) in launch.codes:
            path.append(Position(frame, frame.f_lasti, frame.f_lineno))
        frame = frame.f_back
    return path[::-1]


def key_of(path: list[Position]) -> tuple[tuple[int, int], ...]:
    return tuple([(id(frame.f_code), instruction) for frame, instruction, _ in path])


def as_traceback(path: Iterable[Position]) -> TracebackType | None:
    traceback = None
    for position in reversed(list(path)):
        traceback = TracebackType(traceback, *position)
    return traceback


def show_line(code: CodeType, instruction: int) -> str:
    """`file:line: text`"""
    line = next(n for start, stop, n in code.co_lines() if start <= instruction < stop) or 0
    return f"{code.co_filename}:{line}: {linecache.getline(code.co_filename, line).strip()}"
