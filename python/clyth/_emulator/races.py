"""Finds races, and reads of local memory that nothing wrote.

Two accesses are ordered only if one work-item made both, or if a barrier of their group lies
between them and fences that memory. Since groups run one after another, and epochs only advance,
two earlier accesses of each kind are enough to remember for a cell. If any came from another group
the first did, and that one conflicts with all that follows. Otherwise only the current epoch
matters, and of two work-items in it at least one is not the present one.
"""

import sys
from types import CodeType, FrameType
from typing import NamedTuple, Protocol

from clyth._emulator.catalog import GLOBAL_FENCE
from clyth._emulator.state import (
    Launch,
    WorkItem,
    as_traceback,
    call_path,
    is_internal,
    show_line,
)
from clyth._errors import RaceError

READ, WRITE, ATOMIC = range(3)
_VERBS = ("reads", "writes", "atomically updates")
_RIVALS = ((WRITE, ATOMIC), (WRITE, READ, ATOMIC), (WRITE, READ))


class Named(Protocol):
    """An array under the name that the kernel got it by."""

    @property
    def name(self) -> str: ...

    def show(self, cell: int) -> str:
        """The element that holds a cell."""


class Access(NamedTuple):
    item: WorkItem
    epoch: int
    code: CodeType
    instruction: int
    array: Named
    second: "Access | None" = None  # by another work-item, in the same epoch


class Shadow:
    """The accesses to one block of memory, which all the arrays over it share."""

    def __init__(self, launch: Launch, fence: int) -> None:
        self.launch = launch
        self.fence = fence
        self.is_local = fence != GLOBAL_FENCE
        self.accesses: tuple[dict[int, Access], ...] = ({}, {}, {})

    def touch(self, kind: int, cell: int, array: Named, reads: bool) -> None:
        item, accesses = self.launch.item, self.accesses
        group = item.group
        epoch = group.epochs[self.fence]
        for rival in _RIVALS[kind]:
            other = accesses[rival].get(cell)
            if other is not None and (other.epoch == epoch or other.item.group is not group):
                other = other if other.item is not item else other.second
                if other is not None:
                    self._report(rival, other, kind, cell, array)
        if self.is_local and reads and cell not in accesses[WRITE] and cell not in accesses[ATOMIC]:
            self._suspect(cell, array)

        first = accesses[kind].get(cell)
        if first is not None:
            if first.item.group is not group:
                return
            if first.epoch != epoch:
                first = None
            elif first.item is item or first.second is not None:
                return
        if frame := self._kernel_frame():
            access = Access(item, epoch, frame.f_code, frame.f_lasti, array)
            accesses[kind][cell] = access if first is None else Access(*first[:-1], access)

    def _kernel_frame(self) -> FrameType | None:
        """The frame that made this access. None if it was a debugger, which may look anywhere."""
        frame: FrameType | None = sys._getframe(3)
        codes = self.launch.codes
        while frame is not None and id(frame.f_code) not in codes:
            frame = frame.f_back if is_internal(frame) else None
        return frame

    def _report(
        self, earlier_kind: int, earlier: Access, kind: int, cell: int, array: Named
    ) -> None:
        frame, item = self._kernel_frame(), self.launch.item
        if frame is None:
            return
        space = "local" if self.is_local else "global"
        if earlier.item.group is item.group:
            hint = f"No barrier with CLK_{space.upper()}_MEM_FENCE lies between them."
        elif self.launch.local_size:
            hint = "They are in different work-groups, which no barrier orders."
        else:
            hint = "Work-items run at once. Use atomics, or give each its own element."
        if earlier.array.name != array.name:
            hint += f" '{earlier.array.name}' and '{array.name}' overlap."
        item.group.suspicion = None
        raise RaceError(
            f"race in {space} memory\n"
            f"  {earlier.item} {_VERBS[earlier_kind]} {earlier.array.show(cell)}\n"
            f"    {show_line(earlier.code, earlier.instruction)}\n"
            f"  {item} {_VERBS[kind]} {array.show(cell)}\n"
            f"    {show_line(frame.f_code, frame.f_lasti)}\n{hint}"
        )

    def _suspect(self, cell: int, array: Named) -> None:
        frame, item = self._kernel_frame(), self.launch.item
        if frame is not None and item.group.suspicion is None:
            item.group.suspicion = RaceError(
                "read of local memory that nothing wrote\n"
                f"  {item} reads {array.show(cell)}\n"
                f"    {show_line(frame.f_code, frame.f_lasti)}\n"
                "Local memory starts with arbitrary contents in each work-group."
            ).with_traceback(as_traceback(call_path(self.launch)))
