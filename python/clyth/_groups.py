"""Values that are made of others. As arguments, their numbers and arrays are passed one by one."""

import ctypes
import enum
import functools
import types
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from typing import Any

import numpy as np

from clyth import _classes
from clyth._records import record_type

Items = list[tuple[str, Any]]  # each with its keyword, or ""

#: The attributes that hold all the state of some of Python's own objects.
STATE = {
    types.MethodType: ("__func__", "__self__"),
    functools.partial: ("func", "args", "keywords"),
    property: ("fget", "fset"),
    staticmethod: ("__func__",),
    classmethod: ("__func__",),
}


class Fields(types.SimpleNamespace):
    """Stands for a NumPy record in emulation."""

    def __getitem__(self, key: Any) -> Any:
        return vars(self)[key] if isinstance(key, str) else list(self)[key]

    def __iter__(self) -> Iterator[Any]:
        return iter(vars(self).values())


class Cycle:
    """Stands in emulation for a group within itself, which no kernel may use."""


@_classes.per_class
def _slots(cls: type) -> dict[str, Any]:
    return {
        name: slot
        for base in reversed(cls.__mro__)
        for name, slot in vars(base).items()
        if isinstance(slot, types.MemberDescriptorType) and name != "__dict__"
    }


def readers(value: object) -> list[object]:
    """Descriptors, written in C, that give all the state of an instance, a method or the like."""
    cls = type(value)
    if cls in STATE:
        return [vars(cls)[name] for name in STATE[cls]]
    dicts = [vars(base)["__dict__"] for base in cls.__mro__ if "__dict__" in vars(base)]
    return [*_slots(cls).values(), *dicts[-1:]]


def _from_ctypes(value: Any) -> Any:
    return tuple(map(_from_ctypes, value)) if isinstance(value, ctypes.Array) else value


def _from_record(value: Any) -> Any:
    """A copy that cannot be written, since a record is passed by value."""
    if isinstance(value, np.ndarray):
        value = value.copy()
        value.flags.writeable = False
    return value


def _fields(value: Any) -> Items:
    if isinstance(value, tuple):
        return list(zip(type(value)._fields, value, strict=True))  # type: ignore[attr-defined]
    if isinstance(value, ctypes.Structure):
        names = [name for name, _ in _classes.structure_fields(type(value))]
        return [(name, _from_ctypes(getattr(value, name))) for name in names]
    found = []
    for name, slot in _slots(type(value)).items():
        with suppress(AttributeError):  # an empty one
            found.append((name, slot.__get__(value)))
    with suppress(AttributeError):
        found += object.__getattribute__(value, "__dict__").items()
    return found


def _owner(method: types.MethodType) -> type | None:
    """The class that a method is written in, which `super()` and private names depend on."""
    receiver, function = method.__self__, method.__func__
    for cls in (receiver if isinstance(receiver, type) else type(receiver)).__mro__:
        for value in vars(cls).values():
            if (value.__func__ if type(value) is classmethod else value) is function:
                return cls
    return None


def unpack(value: Any) -> tuple[str, Items] | None:
    """The kind of group that a value is, and its items as `clyth::Group` has them. None if it is
    no group."""
    cls = type(value)
    if cls is tuple or cls is list:
        return cls.__name__, [("", item) for item in value]
    if cls is functools.partial:
        return "partial", [("", item) for item in (value.func, *value.args)] + [
            *value.keywords.items()
        ]
    if cls is types.MethodType and isinstance(value.__func__, types.FunctionType):
        return "method", [
            ("__func__", value.__func__),
            ("__class__", _owner(value)),
            ("__self__", value.__self__),
        ]
    if isinstance(value, np.void) and (names := value.dtype.names):
        with suppress(TypeError):
            element = record_type(value.dtype)
            return "instance", [
                ("__class__", element),
                *((n, _from_record(value[n])) for n in names),
            ]
    if _classes.obstacle(cls) is not None or isinstance(value, enum.Enum) or _has_buffer(value):
        return None
    return "instance", [("__class__", cls), *_fields(value)]


def _has_buffer(value: object) -> bool:
    return hasattr(type(value), "__buffer__") and not isinstance(value, ctypes.Structure)


def repack(value: Any, items: Iterable[Any]) -> Any:
    """A group like `value`, with other items. A `ctypes.Structure` can hold only what it has."""
    group = unpack(value)
    assert group is not None
    cls: Any = type(value)
    (kind, old), new = group, list(items)
    named = {name: item for (name, _), item in zip(old[1:], new[1:], strict=True) if name}
    if kind in ("tuple", "list"):
        return new if kind == "list" else tuple(new)
    if kind == "partial":
        return functools.partial(new[0], *new[1 : len(new) - len(named)], **named)
    if kind == "method":
        return types.MethodType(new[0], new[-1])
    if isinstance(value, tuple):
        return tuple.__new__(cls, new[1:])
    if isinstance(value, np.void):
        return Fields(**named)
    if isinstance(value, ctypes.Structure):
        return value
    base = next(kind for kind in cls.__mro__ if kind.__flags__ & _classes.IS_IMMUTABLE)
    copy = base.__new__(cls)
    slots = _slots(cls)
    for name, item in named.items():
        if name in slots:
            slots[name].__set__(copy, item)
        else:
            vars(copy)[name] = item
    return copy


def map_leaves(value: Any, change: Callable[[Any], Any], outer: tuple[int, ...] = ()) -> Any:
    """Applies `change` to all that is no group. A group is copied only if an item changes."""
    if id(value) in outer:
        return Cycle()
    group = unpack(value)
    if group is None:
        return change(value)
    old = [item for _, item in group[1]]
    new = [map_leaves(item, change, (*outer, id(value))) for item in old]
    return value if all(a is b for a, b in zip(old, new, strict=True)) else repack(value, new)


def leaves(value: Any) -> list[Any]:
    found: list[Any] = []

    def note(leaf: Any) -> Any:
        found.append(leaf)
        return leaf

    map_leaves(value, note)
    return found
