"""`breakpoint()` in a kernel: the usual pdb, whose `step` passes over the emulator's own code."""

import os
import sys
from types import FrameType

from clyth._emulator.state import is_internal, running


def is_customized() -> bool:
    """Whether an IDE, a notebook, pytest or the user has taken over `breakpoint()`."""
    set_trace = getattr(sys.modules.get("pdb"), "set_trace", None)
    return (
        sys.breakpointhook is not sys.__breakpointhook__
        or bool(os.environ.get("PYTHONBREAKPOINT"))
        or (set_trace is not None and set_trace.__module__ != "pdb")
    )


def _is_users(frame: FrameType | None) -> bool:
    if frame is not None and running.launch is not None:
        return id(frame.f_code) in running.launch.codes
    # The launch has ended. Its caller is the next place to stop.
    while frame is not None and not is_internal(frame):
        frame = frame.f_back
    return frame is None


def start() -> None:
    import pdb

    class Debugger(pdb.Pdb):
        def stop_here(self, frame: FrameType) -> bool:
            return _is_users(frame) and super().stop_here(frame)

    Debugger().set_trace(sys._getframe(1))
