"""Sends the methods that Python calls by itself to their versions.

A call in the kernel's text is rewritten. An operator, a property, a constructor or `__iter__` is
called from within CPython, in more ways than could be listed, and always found on the class. So
for the length of a launch a `Switch` has the place of each such method, in every class of the
user's that the kernel reaches. To other threads, and to a debugger, it gives the original.
"""

import contextlib
import sys
import threading
from collections.abc import Callable, Iterable
from types import FrameType, FunctionType, MethodType, ModuleType
from typing import Any, Self

from clyth import _classes, _groups
from clyth._emulator import definitions
from clyth._emulator.state import running

#: Gives the version of a method for the frame that needs it.
Chooser = Callable[[FunctionType, FrameType], FunctionType]

_lock = threading.Lock()


def is_users(value: object) -> bool:
    """Whether this is a class that kernels can use, or an instance of one."""
    return _classes.obstacle(value if isinstance(value, type) else type(value)) is None


def original_of(entry: Any) -> Any:
    return entry.original if isinstance(entry, Switch) else entry


class Switch(_classes.StandIn):
    def __init__(self, original: Any) -> None:
        self.original = original
        #: Of the launches under way, by their threads.
        self.choosers: dict[int, Chooser] = {}

    def choose(self, function: FunctionType) -> FunctionType:
        chooser, launch = self.choosers.get(threading.get_ident()), running.launch
        if chooser is None or launch is None:
            return function
        frame: FrameType | None = sys._getframe(2)
        while frame is not None and id(frame.f_code) not in launch.codes:
            frame = frame.f_back if definitions.is_library(frame.f_code, frame.f_globals) else None
        return function if frame is None else chooser(function, frame)

    def __get__(self, instance: Any, owner: type | None = None) -> Any:
        if instance is None:
            return self.original
        return MethodType(self.choose(self.original), instance)


class PropertySwitch(Switch):
    def __get__(self, instance: Any, owner: type | None = None) -> Any:
        return self.original if instance is None else self.choose(self.original.fget)(instance)

    def __set__(self, instance: Any, value: Any) -> None:
        if self.original.fset is None:
            self.original.__set__(instance, value)  # raises
        self.choose(self.original.fset)(instance, value)


def _switch_for(name: str, entry: Any) -> Switch | None:
    if isinstance(entry, Switch):
        return entry
    is_property = type(entry) is property
    function = entry.fget if is_property else entry
    if not isinstance(function, FunctionType) or definitions.is_provided(function):
        return None
    return PropertySwitch(entry) if is_property else Switch(entry) if name.endswith("__") else None


def _mentioned_by(function: FunctionType) -> list[Any]:
    names = {name for code in definitions.codes_in(function.__code__) for name in code.co_names}
    found = [function.__defaults__, function.__kwdefaults__]
    found += map(function.__globals__.get, names)
    for cell in function.__closure__ or ():
        with contextlib.suppress(ValueError):  # an empty one
            found.append(cell.cell_contents)
    modules: set[ModuleType] = set()
    for value in found:  # which grows, as in `package.module.Class`
        if isinstance(value, ModuleType) and value not in modules:
            modules.add(value)
            found += map(vars(value).get, names)
    return found


class Switches:
    """Those of one launch. They are taken out again at the end of a `with`."""

    def __init__(self, chooser: Chooser) -> None:
        self._chooser = chooser
        self._placed: list[tuple[type, str, Switch]] = []
        self._seen: dict[int, object] = {}

    def reach(self, root: Any) -> None:
        """Covers the classes in a value, or those that a function names.

        A function further in is covered when it is called.
        """
        if id(root) in self._seen:
            return
        pending = _mentioned_by(root) if isinstance(root, FunctionType) else [root]
        if isinstance(root, FunctionType):
            self._seen[id(root)] = root
        while pending:
            value = pending.pop()
            if id(value) not in self._seen and not isinstance(value, int | float | FunctionType):
                self._seen[id(value)] = value
                pending += self._enter(value)
            elif isinstance(value, int) and is_users(value):
                pending.append(type(value))

    def _enter(self, value: Any) -> Iterable[Any]:
        if isinstance(value, type):
            return self._cover(value) if is_users(value) else ()
        if type(value) is dict:
            return value.values()
        group = _groups.unpack(value)
        return [type(value), *(item for _, item in (group[1] if group else ()))]

    def _cover(self, cls: type) -> list[Any]:
        with _lock:
            entries = list(vars(cls).items())
            for name, entry in entries:
                if switch := _switch_for(name, entry):
                    switch.choosers[threading.get_ident()] = self._chooser
                    setattr(cls, name, switch)
                    self._placed.append((cls, name, switch))
        return [*cls.__bases__, *(entry for name, entry in entries if not name.endswith("__"))]

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        with _lock:
            for cls, name, switch in self._placed:
                switch.choosers.pop(threading.get_ident(), None)
                if not switch.choosers and vars(cls).get(name) is switch:
                    setattr(cls, name, switch.original)
