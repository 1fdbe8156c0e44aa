"""Python's data model on outlines: attributes, operators, items, iteration and calls.

A `site` is the node on whose behalf a method runs. Its plan is filed under that.
"""

import abc
import ast
import contextlib
import ctypes
import dataclasses
import enum
import inspect
import math
import operator
from collections.abc import Callable
from functools import partial
from types import FunctionType, MethodType
from typing import Any

from clyth._emulator import arithmetic, classes, definitions, outlines, transfer
from clyth._emulator.arithmetic import Mode
from clyth._emulator.outlines import (
    UNKNOWN,
    Bound,
    Closure,
    Either,
    Generator,
    Many,
    Object,
    Super,
    Visit,
    is_constant,
    options_of,
    present,
)
from clyth._emulator.paths import PathEnded, Paths, Plan

Keywords = dict[str, Any]

#: The fields of a list or a named tuple: all its items, and whether they have one type.
_ITEMS, _IS_UNIFORM = "[]", "[:]"
_MISSING = object()

#: By `id`, the functions that an instance answers with a method.
_SPECIAL = {
    id(f): f"__{f.__name__}__"
    for f in (abs, bool, complex, float, int, len, round, math.floor, math.ceil, math.trunc)
}


def class_of(value: Any) -> type | None:
    """Of a list that the kernel made, or an instance of one of the user's classes."""
    if isinstance(value, Object):
        return value.cls
    return type(value) if not isinstance(value, type) and classes.is_users(value) else None


def _member(cls: type | None, name: str, after: type | None = None) -> Any:
    order = cls.__mro__ if cls else ()
    for base in order[order.index(after) + 1 :] if after in order else order:
        if name in vars(base):
            return classes.original_of(vars(base)[name])
    return _MISSING


def _is_written(member: Any) -> bool:
    return isinstance(member, FunctionType) and not definitions.is_provided(member)


class Protocols(abc.ABC):
    def __init__(self, paths: Paths, plan: Plan) -> None:
        self.paths, self.real, self.plan = paths, paths.real, plan

    @abc.abstractmethod
    def follow(self, site: ast.AST, function: Any, given: list[Any], named: Keywords) -> Any:
        """Calls one of the user's functions, or a `Closure`."""

    @abc.abstractmethod
    def model(
        self, site: ast.AST, callee: Any, given: list[Any], named: Keywords, mode: Mode
    ) -> Any:
        """Calls a library function that looks into objects or generators, or is NotImplemented."""

    def dispatch(self, value: Any, handle: Callable[[Any], Any]) -> Any:
        """Follows `handle` for each class that a value may have. None would raise."""
        groups: dict[object, list[Any]] = {}
        for position, option in enumerate(options_of(present(value))):
            groups.setdefault(class_of(option) or position, []).append(option)
        return self.paths.choose([partial(handle, outlines.either(g)) for g in groups.values()])

    def keep(self, site: ast.AST, value: Any) -> Any:
        """Makes a new list an object, so that all who refer to it see it change."""
        if type(value) is not list:
            return value
        made = self.paths.make((self.plan, site), list)
        self.paths.state[made, _ITEMS] = tuple(value)
        self.paths.state.pop((made, _IS_UNIFORM), None)
        return made

    def contents(self, value: Any) -> Any:
        """A value that is not None, with a list or a named tuple as its items."""
        value = present(value)
        if isinstance(value, Either):
            return self.paths.join(list(map(self.contents, value.options)))
        if isinstance(value, Object) and issubclass(value.cls or object, list | tuple):
            items = self.paths.state.get((value, _ITEMS), UNKNOWN)
            return list(items) if value.cls is list and type(items) is tuple else items
        return tuple(value) if isinstance(value, tuple) else value

    def nested_contents(self, value: Any) -> Any:
        """For what only reads a list of lists."""
        self.paths.spend()
        value = self.contents(value)
        return (
            type(value)(map(self.nested_contents, value)) if outlines.is_sequence(value) else value
        )

    def _update(self, owner: Any, name: str, change: Callable[[Any], Any]) -> None:
        state = self.paths.state
        for one in options_of(owner):
            if isinstance(one, Object):
                old = state.get((one, name), _MISSING)
                new = change(old)
                if (one is not owner or one.is_many) and old is not _MISSING:
                    new = outlines.join_unless_narrower(old, new, self.real)
                state[one, name] = new

    def special(self, site: ast.AST, receiver: Any, name: str, *given: Any) -> Any:
        """Calls a method that the user wrote. Without one it gives NotImplemented."""

        def call(one: Any) -> Any:
            method = _member(class_of(options_of(one)[0]), name)
            is_written = _is_written(method)
            return self.follow(site, method, [one, *given], {}) if is_written else NotImplemented

        return self.dispatch(receiver, call)

    def has_special(self, value: Any, name: str) -> bool:
        return any(_is_written(_member(class_of(one), name)) for one in options_of(value))

    def _field(self, owner: Any, name: str) -> Any:
        cls: Any = class_of(owner)
        if issubclass(cls, ctypes.Structure) and hasattr(_member(cls, name), "offset"):
            value = outlines.loosen(getattr(cls.__new__(cls), name), self.real)
            return value if isinstance(value, outlines.Number) else UNKNOWN
        if name in getattr(cls, "_fields", ()) and issubclass(cls, tuple):
            return transfer.subscript(self.contents(owner), cls._fields.index(name), self.real)
        if isinstance(owner, Object):
            return self.paths.state.get((owner, name), _MISSING)
        if _is_written(_member(cls, name)):
            return _MISSING
        with contextlib.suppress(AttributeError):
            return object.__getattribute__(owner, name)
        return _MISSING

    def _bound(self, site: ast.AST, member: Any, receiver: Any, cls: type) -> Any:
        if type(member) is property and _is_written(member.fget):
            return self.follow(site, member.fget, [receiver], {})
        if type(member) is staticmethod:
            return member.__func__
        if type(member) is classmethod:
            return Bound(member.__func__, (cls,))
        if _is_written(member):
            return Bound(member, (receiver,))
        return UNKNOWN if member is _MISSING or hasattr(member, "__get__") else member

    def attribute(self, site: ast.AST, base: Any, name: str) -> Any:
        def read(value: Any) -> Any:
            if isinstance(value, Super):
                receiver = value.receiver
                owner = class_of(options_of(receiver)[0]) or receiver
                if not isinstance(owner, type):
                    return UNKNOWN
                return self._bound(site, _member(owner, name, value.cls), receiver, owner)
            cls = class_of(options_of(value)[0])
            if cls is None:
                return transfer.attribute(value, name, self.real)
            if name == "__class__":
                return cls
            if name == "_replace" and issubclass(cls, tuple):
                return Bound(dataclasses.replace, (value,))  # which has the same model
            member = _member(cls, name)
            if type(member) is property:
                return self._bound(site, member, value, cls)
            fields = [self._field(one, name) for one in options_of(value)]
            found = [item for item in fields if item is not _MISSING]
            is_open = _member(cls, "__getattr__") is not _MISSING
            if not found and member is _MISSING and value is not base and not is_open:
                raise PathEnded  # `isinstance` has left the other classes
            if not found or (len(found) < len(fields) and member is not _MISSING):
                found.append(self._bound(site, member, value, cls))
            return self.paths.join(found)

        base = present(base)
        return self.dispatch(base, read) if isinstance(base, Either) else read(base)

    def set_attribute(self, site: ast.AST, base: Any, name: str, value: Any) -> None:
        def write(owner: Any) -> None:
            member = _member(class_of(options_of(owner)[0]), name)
            if owner is UNKNOWN:
                self.paths.forget(name)
            elif type(member) is property and _is_written(member.fset):
                self.follow(site, member.fset, [owner, value], {})
            else:
                self._update(owner, name, lambda old: value)

        self.dispatch(base, write)

    def item(self, site: ast.AST, base: Any, index: Any) -> Any:
        if self.has_special(base, "__getitem__"):
            return _or_unknown(self.special(site, base, "__getitem__", index))
        if self.has_special(index, "__index__"):
            index = _or_unknown(self.special(site, index, "__index__"))
        return transfer.subscript(self.contents(base), self.nested_contents(index), self.real)

    def set_item(self, site: ast.AST, base: Any, index: Any, value: Any) -> None:
        if self.has_special(base, "__setitem__"):
            self.special(site, base, "__setitem__", index, value)
        if base is UNKNOWN:
            self.paths.forget(_ITEMS)
        lists = [one for one in options_of(base) if class_of(one) is list]
        is_chosen, state = not is_constant(index), self.paths.state
        is_uniform = is_chosen or any((one, _IS_UNIFORM) in state for one in lists)

        def change(items: Any) -> Any:
            if type(items) is not tuple or isinstance(index, slice | outlines.Cut):
                return UNKNOWN
            if is_uniform and all(outlines.number_type(x, self.real) for x in (*items, value)):
                state.update({(one, _IS_UNIFORM): True for one in lists})
                common = outlines.loosen(self.paths.join([*items, value]), self.real)
                return (common,) * len(items)
            if is_chosen:
                return tuple(outlines.join(item, value, self.real) for item in items)
            with contextlib.suppress(IndexError, TypeError):
                changed = list(items)
                changed[index] = value
                return tuple(changed)
            return UNKNOWN

        if lists:
            self._update(outlines.either(lists), _ITEMS, change)

    def truth(self, site: ast.AST, value: Any) -> bool | None:
        """None if only run time knows."""
        for name in ("__bool__", "__len__"):
            if self.has_special(value, name):
                result = _or_unknown(self.special(site, value, name))
                return None if isinstance(value, Either) else self.truth(site, result)
        if isinstance(value, Either):
            return None
        value = self.contents(value)
        if outlines.is_sequence(value):
            return bool(value)
        result = True if isinstance(value, Object) else transfer.apply(bool, [value], self.real)
        return result if isinstance(result, bool) else None

    def operate(self, site: ast.AST, name: str, a: Any, b: Any, mode: Mode) -> Any:
        stem = name.rstrip("_")
        tries = [(a, f"__{stem}__", b), (b, f"__r{stem}__", a)]
        if isinstance(site, ast.AugAssign):
            tries.insert(0, (a, f"__i{stem}__", b))
        for receiver, method, other in tries:
            if self.has_special(receiver, method):
                if receiver is b and outlines.number_type(other, self.real):
                    other = transfer.as_passed_on(other, self.real)
                result = self.special(site, receiver, method, other)
                if result is not NotImplemented:
                    return _or_unknown(result)
        a, b = self.contents(a), self.contents(b)
        if outlines.is_sequence(a) or outlines.is_sequence(b):
            with contextlib.suppress(TypeError, ValueError):
                if not any(map(arithmetic.is_array, (a, b))):
                    return getattr(operator, name)(a, b)
        return transfer.apply(arithmetic.binary(name, mode), [a, b], self.real)

    def each(self, site: ast.AST, iterable: Any, visit: Visit, most: int = 0) -> None:
        """Follows a loop. One of a compile-time length up to `most` is unrolled."""
        paths = self.paths
        if self.has_special(iterable, "__iter__"):
            iterable = _or_unknown(self.special(site, iterable, "__iter__"))
        if isinstance(iterable, Generator) and not iterable.has_started:
            iterable.has_started = True
            iterable.run(visit, most)
            return
        stream = self.stream(site, iterable)
        count = stream.unrolled
        if stream.length is not None and (count is not None or (most and stream.length <= most)):
            count = stream.length if count is None else min(count, stream.length)
        if count is None:

            def once() -> None:
                if stream.item is UNKNOWN:
                    paths.forget()
                visit(stream.item)

            paths.repeat(site, once)
            return
        with paths.log() as finished:
            with contextlib.suppress(PathEnded):
                for position in range(count):
                    if stream.length is None:
                        finished.append(dict(paths.state))
                    is_live = class_of(iterable) is list  # the body may change it
                    visit((self.stream(site, iterable) if is_live else stream).at(position))
                finished.append(paths.state)
            paths.state = paths.merge(finished)

    def stream(self, site: ast.AST, iterable: Any) -> outlines.Stream:
        """Something to take items from, at any time and in any number."""
        if self.has_special(iterable, "__iter__"):
            iterable = _or_unknown(self.special(site, iterable, "__iter__"))
        if not isinstance(iterable, Generator):
            return transfer.stream_of(self.contents(iterable), self.real)
        paths, iterable.has_started = self.paths, True
        with paths.log() as items, paths.log() as pauses:

            def pause(item: Any) -> None:
                items.append(outlines.loosen(item, self.real))
                pauses.append(dict(paths.state))

            pauses.append(dict(paths.state))
            with contextlib.suppress(PathEnded):
                iterable.run(pause, 0)
                pauses.append(paths.state)
            paths.state = paths.merge(pauses)
            # Which `yield` comes next is not followed, so their types have to agree.
            is_uniform = len({outlines.types_of(item, self.real) for item in items}) == 1
            return transfer.uniform(paths.join(items) if is_uniform else UNKNOWN)

    def items(self, site: ast.AST, iterable: Any) -> list[Any]:
        """With one `Many` in place of them all, unless their number is compile-time."""
        depth = self.paths.depth
        with self.paths.log() as found:
            most = transfer.MOST_ITEMS
            self.each(site, iterable, lambda x: found.append((x, self.paths.depth)), most)
        items = [item for item, _ in found]
        if all(inner == depth for _, inner in found):
            return items
        is_uniform = len({outlines.types_of(item, self.real) for item in items}) == 1
        return [Many(outlines.loosen(self.paths.join(items), self.real) if is_uniform else UNKNOWN)]

    def _construct(self, site: ast.AST, cls: Any, given: list[Any], named: Keywords) -> Any:
        if issubclass(cls, enum.Enum):
            if is_constant(given):
                return transfer.apply(cls, given, self.real)
            return UNKNOWN if issubclass(cls, enum.Flag) else self.paths.join(list(cls))
        made, initializer = self.paths.make((self.plan, site), cls), _member(cls, "__init__")
        if _is_written(initializer):
            self.follow(site, initializer, [made, *given], named)
        elif issubclass(cls, tuple):
            fields = _bind_fields(cls.__new__, given, named)
            self.paths.state[made, _ITEMS] = tuple(fields.get(n, UNKNOWN) for n in cls._fields)
        elif dataclasses.is_dataclass(cls):
            fields = _bind_fields(initializer, given, named)
            for field in dataclasses.fields(cls):
                value = fields.get(field.name, UNKNOWN if field.init else field.default)
                is_default = type(value).__name__ == "_HAS_DEFAULT_FACTORY_CLASS" or not field.init
                if is_default and field.default_factory is not dataclasses.MISSING:
                    value = self.call(site, field.default_factory, [], {}, Mode(self.real))
                if value is not dataclasses.MISSING:
                    self.paths.state[made, field.name] = value
            self.special(site, made, "__post_init__")
        return made

    def call(
        self, site: ast.AST, callee: Any, given: list[Any], named: Keywords, mode: Mode
    ) -> Any:
        callee = definitions.as_helper(present(callee))
        if type(callee) is MethodType and classes.is_users(callee.__self__):
            callee = Bound(callee.__func__, (callee.__self__,))
        if type(callee) is partial:
            callee = Bound(callee.func, callee.args, tuple(callee.keywords.items()))
        if isinstance(callee, Bound):
            named = dict(callee.named) | named
            return self.call(site, callee.function, [*callee.given, *given], named, mode)
        if self.has_special(callee, "__call__"):
            return self.call(site, self.attribute(site, callee, "__call__"), given, named, mode)
        if isinstance(callee, Either):
            return self.dispatch(callee, lambda one: self.call(site, one, given, named, mode))
        if isinstance(callee, Closure) or _is_written(callee):
            return self.follow(site, callee, given, named)
        if isinstance(callee, type) and classes.is_users(callee):
            return self._construct(site, callee, given, named)
        if callee is UNKNOWN or callee is setattr or callee is object.__setattr__:
            self.paths.forget()
            return UNKNOWN
        if any(isinstance(value, Many) for value in given):
            return UNKNOWN
        if given and self.has_special(given[0], name := _SPECIAL.get(id(callee), "")):
            return _or_unknown(self.special(site, given[0], name, *given[1:]))
        result = self.model(site, callee, given, named, mode)
        if result is not NotImplemented:
            return self.keep(site, result)
        if any(isinstance(value, Closure | Generator) for value in (*given, *named.values())):
            self.paths.forget()
        is_test = callee is isinstance or callee is type or callee is bool
        read = (
            self.nested_contents if getattr(callee, "__module__", "") == "numpy" else self.contents
        )
        plain = [x if is_test and isinstance(x, Either) else read(x) for x in given]
        result = transfer.call(callee, plain, {n: self.contents(x) for n, x in named.items()}, mode)
        # A list is read as it is, so what comes of its items may need their promotion.
        is_late = any(
            class_of(x) and outlines.is_pending(y) for x, y in zip(given, plain, strict=True)
        )
        return self.keep(site, outlines.unsettle(result) if is_late else result)


def _or_unknown(result: Any) -> Any:
    return UNKNOWN if any(one is NotImplemented for one in options_of(result)) else result


def _bind_fields(function: Any, given: list[Any], named: Keywords) -> Keywords:
    """The arguments of a constructor that Python wrote. Empty if they are not known."""
    if not any(isinstance(value, Many) for value in given):
        with contextlib.suppress(TypeError):
            bound = inspect.signature(function).bind(None, *given, **named)
            bound.apply_defaults()
            return dict(bound.arguments)
    return {}
