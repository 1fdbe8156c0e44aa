"""Finds races, and reads of local memory that nothing wrote.

Two accesses are ordered only if one work-item made both, or if a barrier of their group lies
between them and fences that memory. Since groups run one after another, and epochs only advance,
two earlier accesses of each kind are enough to remember for a cell. If any came from another group
the first did, and that one conflicts with all that follows. Otherwise only the current epoch
matters, and of two work-items in it at least one is not the present one.
"""

import sys
from types import CodeType, FrameType
from typing import NamedTuple

from clyth._emulator.catalog import GLOBAL_FENCE
from clyth._emulator.state import (
    Launch,
    WorkItem,
    as_traceback,
    call_path,
    show_line,
)
from clyth._errors import RaceError

READ, WRITE, ATOMIC = range(3)
_VERBS = ("reads", "writes", "atomically updates")
_RIVALS = ((WRITE, ATOMIC), (WRITE, READ, ATOMIC), (WRITE, READ))

#: An array's name, and the index in it.
Element = tuple[str, tuple[int, ...]]


class Access(NamedTuple):
    item: WorkItem
    epoch: int
    code: CodeType
    instruction: int
    element: Element
    second: "Access | None" = None  # by another work-item, in the same epoch


def _show(element: Element) -> str:
    name, index = element
    return f"{name}[{', '.join(map(str, index)) or '()'}]"


class Shadow:
    """The accesses to one block of memory, which all the arrays over it share."""

    def __init__(self, launch: Launch, fence: int) -> None:
        self.launch = launch
        self.fence = fence
        self.is_local = fence != GLOBAL_FENCE
        self.accesses: tuple[dict[int, Access], ...] = ({}, {}, {})

    def touch(self, kind: int, cell: int, element: Element, reads: bool) -> None:
        item, accesses = self.launch.item, self.accesses
        group = item.group
        epoch = group.epochs[self.fence]
        for rival in _RIVALS[kind]:
            other = accesses[rival].get(cell)
            if other is not None and (other.epoch == epoch or other.item.group is not group):
                other = other if other.item is not item else other.second
                if other is not None:
                    self._report(rival, other, kind, element)
        if self.is_local and reads and cell not in accesses[WRITE] and cell not in accesses[ATOMIC]:
            self._suspect(element)

        first = accesses[kind].get(cell)
        if first is not None:
            if first.item.group is not group:
                return
            if first.epoch != epoch:
                first = None
            elif first.item is item or first.second is not None:
                return
        if frame := self._kernel_frame():
            access = Access(item, epoch, frame.f_code, frame.f_lasti, element)
            accesses[kind][cell] = access if first is None else Access(*first[:-1], access)

    def _kernel_frame(self) -> FrameType | None:
        """The frame that made this access. None if it was a debugger, which may look anywhere."""
        frame: FrameType | None = sys._getframe(3)
        codes = self.launch.codes
        while frame is not None and id(frame.f_code) not in codes:
            frame = frame.f_back if frame.f_globals.get("__package__") == __package__ else None
        return frame

    def _report(self, earlier_kind: int, earlier: Access, kind: int, element: Element) -> None:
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
        if earlier.element[0] != element[0]:
            hint += f" '{earlier.element[0]}' and '{element[0]}' overlap."
        item.group.suspicion = None
        raise RaceError(
            f"race in {space} memory\n"
            f"  {earlier.item} {_VERBS[earlier_kind]} {_show(earlier.element)}\n"
            f"    {show_line(earlier.code, earlier.instruction)}\n"
            f"  {item} {_VERBS[kind]} {_show(element)}\n"
            f"    {show_line(frame.f_code, frame.f_lasti)}\n{hint}"
        )

    def _suspect(self, element: Element) -> None:
        frame, item = self._kernel_frame(), self.launch.item
        if frame is not None and item.group.suspicion is None:
            item.group.suspicion = RaceError(
                "read of local memory that nothing wrote\n"
                f"  {item} reads {_show(element)}\n"
                f"    {show_line(frame.f_code, frame.f_lasti)}\n"
                "Local memory starts with arbitrary contents in each work-group."
            ).with_traceback(as_traceback(call_path(self.launch)))
