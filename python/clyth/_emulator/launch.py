"""One emulated launch, from the compiler's prepared call to the last work-item."""

import inspect
import itertools
import operator
from collections.abc import Callable, Iterator
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from clyth._emulator import groups, images, memory, outlines
from clyth._emulator.state import (
    Group,
    Ids,
    Launch,
    Position,
    WorkItem,
    as_traceback,
    is_internal,
    running,
    show_ids,
)
from clyth._emulator.versions import Versions
from clyth._errors import RaceError
from clyth._prepared import Local, Prepared

if TYPE_CHECKING:
    from clyth._kernel import Kernel


def _indices(size: Ids) -> Iterator[Ids]:
    return itertools.product(*map(range, size))


def _add(a: Ids, b: Ids) -> Ids:
    return tuple(map(operator.add, a, b))


def _bind(
    function: Callable[..., Any], call: Prepared, values: dict[str, Any]
) -> Callable[[], object]:
    bound = inspect.BoundArguments(inspect.signature(function), call.assemble(values))
    return partial(function, *bound.args, **bound.kwargs)


def _run_free(launch: Launch, kernel: Callable[[], object]) -> None:
    unused = Group(())
    axes = map(range, launch.offset, _add(launch.offset, launch.global_size))
    for ids in itertools.product(*axes):
        launch.item = WorkItem(ids, (), Group(ids, unused.epochs, unused.arrays))
        kernel()


def _run_groups(
    launch: Launch, bind: Callable[[dict[str, Any]], Callable[[], object]], values: dict[str, Any]
) -> None:
    for ids in _indices(tuple(map(operator.floordiv, launch.global_size, launch.local_size))):
        group = Group(ids)
        corner = _add(tuple(map(operator.mul, ids, launch.local_size)), launch.offset)
        items = [WorkItem(_add(corner, at), at, group) for at in _indices(launch.local_size)]
        shared = {
            name: memory.local_array(launch, name, value.size, value.element)
            for name, value in values.items()
            if isinstance(value, Local)
        }
        groups.run(launch, items, bind(values | shared))


def _blame_kernel(error: Exception, launch: Launch) -> None:
    """Makes the traceback end at the user's line, where a post-mortem debugger should stand."""
    path = []
    traceback = error.__traceback__
    while traceback is not None:
        if not is_internal(traceback.tb_frame):
            path.append(Position(traceback.tb_frame, traceback.tb_lasti, traceback.tb_lineno))
        traceback = traceback.tb_next
    if not path:
        return
    error.__traceback__ = as_traceback(path)
    if not isinstance(error, RaceError):
        item = launch.item
        note = f"in {item}"
        if launch.local_size:
            note += (
                f", local id {show_ids(item.local_ids)} of work-group {show_ids(item.group.ids)}"
            )
        error.add_note(note)


def run(kernel: "Kernel", call: Prepared) -> None:
    if 0 in call.global_size:
        return
    launch = Launch(kernel.real, call.global_size, call.local_size or (), call.offset)
    arrays = {name: call.values[name] for name in call.elements}
    values = call.values | memory.global_arrays(launch, arrays, call.elements)
    for name, image in call.images.items():
        vars(values[name])["image"] = image

    outer = running.launch
    versions = Versions(launch)
    with np.errstate(all="ignore"), versions.switches:
        original: Any = kernel.function
        function = versions.of_kernel(original, outlines.of_call(kernel, call, values))
        versions.switches.reach(call.assemble(values))
        running.launch = launch
        try:
            if call.local_size is None:
                _run_free(launch, _bind(function, call, values))
            else:
                _run_groups(launch, partial(_bind, function, call), values)
        except Exception as error:
            _blame_kernel(error, launch)
            raise
        finally:
            running.launch = outer
        for name, image in call.images.items():
            images.write_back(image, arrays[name])
