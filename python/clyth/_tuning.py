"""Kernel.tune's arguments and result. The search is the runtime's."""

import sys
from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    from clyth._kernel import Kernel


class Tuned(NamedTuple):
    """The winner of a search."""

    values: dict[str, Any]  # of those that were listed
    tuning: str  # as "lanes=4,group=128", and empty if the compiler's own choices won
    seconds: float  # on the device
    baseline_seconds: float  # of the compiler's own choices, with the first listed values
    saved: bool  # whether later processes will know


def _show(line: str) -> None:
    print(line, file=sys.stderr, flush=True)


def tune(kernel: "Kernel", args: tuple[Any, ...], kwargs: dict[str, Any]) -> Tuned:
    code = kernel.function.__code__
    parameters = code.co_varnames[: code.co_argcount + code.co_kwonlyargcount]
    shows = "progress" in parameters or kwargs.pop("progress", True)
    listed = {
        name: tuple(kwargs.pop(name))
        for name in list(kwargs)
        if name in (*kernel._declaration.constants, "local_work_size")
        and isinstance(kwargs[name], list | range)
    }
    # Even the silent one is Python code, which gives Ctrl-C its chance.
    found = kernel._tune(args, kwargs, listed, _show if shows else lambda _: None)
    if found is None:
        return Tuned({}, "", 0.0, 0.0, saved=False)
    values, tuning, seconds, baseline_seconds, saved = found
    return Tuned(values, tuning, seconds, baseline_seconds, saved)
