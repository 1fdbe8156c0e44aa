"""Pickles kernels that another process cannot import.

cloudpickle copies a function's bytecode and the globals that it loads. The compiler also needs its
source, and the globals that only annotations and `bind` name, so those travel beside it.
"""

import ast
import io
import os
import pickle
import sys
from collections.abc import Iterator
from contextlib import suppress
from types import FunctionType
from typing import Any, NamedTuple

import cloudpickle

from clyth import _source
from clyth._errors import is_standard
from clyth._kernel import Declaration, Kernel
from clyth._quiet import quietly


class Luggage(NamedTuple):
    """What cloudpickle would leave behind of a function."""

    function: FunctionType
    origin: tuple[str, str] | None  # its file, and the text of that
    names: dict[str, object]


def _has_name(value: Any) -> bool:
    found = sys.modules.get(value.__module__)
    for part in value.__qualname__.split("."):
        found = getattr(found, part, None)
    return found is value


def _is_importable(kernel: Kernel) -> bool:
    copied = ("__main__", *cloudpickle.list_registry_pickle_by_value())
    is_copied = any(f"{kernel.__module__}.".startswith(f"{name}.") for name in copied)
    return _has_name(kernel) and not is_copied


def _names_in(expression: ast.AST) -> Iterator[str]:
    for node in ast.walk(expression):
        if isinstance(node, ast.Name):
            yield node.id
        elif isinstance(node, ast.Constant) and isinstance(node.value, str):
            with suppress(SyntaxError, ValueError):
                with quietly():
                    parsed = ast.parse(node.value.strip(), mode="eval")
                yield from _names_in(parsed)


def _globals_named(function: FunctionType, expressions: list[ast.expr]) -> dict[str, object]:
    names = (name for expression in expressions for name in _names_in(expression))
    return {name: function.__globals__[name] for name in names if name in function.__globals__}


def _luggage_of_function(function: FunctionType) -> Luggage | None:
    if is_standard(str(function.__globals__.get("__file__"))):
        return None  # as a named tuple's methods are, which the compiler does not read
    source = _source.find_or_explain(function)
    if isinstance(source, str):
        return None  # an error only if a kernel calls it
    definition = _source.locate(source.text, function.__code__)
    assert definition is not None
    annotations = [
        annotation
        for node in ast.walk(definition)
        if (annotation := getattr(node, "annotation", None) or getattr(node, "returns", None))
    ]
    # Interned, so that a pickle holds each text once.
    origin = sys.intern(source.file), sys.intern(source.text)
    return Luggage(function, origin, _globals_named(function, annotations))


def _luggage_of_bounds(declaration: Declaration) -> Luggage:
    quoted: list[ast.expr] = [ast.Constant(v) for _, v in declaration.bounds if isinstance(v, str)]
    names = _globals_named(declaration.function, quoted)
    code = declaration.function.__code__
    for parameter in code.co_varnames[: code.co_argcount + code.co_kwonlyargcount]:
        names.pop(parameter, None)
    return Luggage(declaration.function, None, names)


class _Survey(cloudpickle.Pickler):  # type: ignore[misc]
    """Pickles a value to no purpose but to meet each function that is copied with it."""

    def __init__(self, root: object):
        super().__init__(io.BytesIO())
        self.luggage: list[Luggage] = []
        self.dump(root)
        for item in self.luggage:  # which grows
            self.dump(item.names)

    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, _source.Passport):
            return tuple, ()
        if isinstance(value, Kernel) and not _is_importable(value):
            self.luggage.append(_luggage_of_bounds(value._declaration))
            return tuple, (value._declaration,)
        reduced = super().reducer_override(value)
        is_copied = isinstance(value, FunctionType) and reduced is not NotImplemented
        if is_copied and (item := _luggage_of_function(value)):
            self.luggage.append(item)
        return reduced


class _ByName(cloudpickle.Pickler):  # type: ignore[misc]
    """Names what `pickle` would name, and copies the rest."""

    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, Kernel | FunctionType | type) and _has_name(value):
            return value.__qualname__ if isinstance(value, Kernel) else NotImplemented
        return super().reducer_override(value)


def reduce(kernel: Kernel, by_cloudpickle: bool) -> str | tuple[Any, ...]:
    """A class or function must arrive as one object whether the kernel or an argument refers to it.
    So what is in `__main__` is copied if the pickler copies such things, and otherwise named.
    """
    if _is_importable(kernel):
        return kernel.__qualname__
    if by_cloudpickle:
        options = {name: getattr(kernel, name) for name in ("task", "checked", "fp", "real")}
        return _rebuild, (kernel._declaration, options, _Survey(kernel).luggage)
    named = io.BytesIO()
    _ByName(named).dump(kernel)
    try:
        copied = cloudpickle.dumps(kernel)
    except (pickle.PicklingError, TypeError):
        copied = None  # The names still serve a process that runs the same program.
    return _load, (_program(), named.getvalue(), copied)


def reduce_passport(passport: _source.Passport) -> tuple[Any, ...]:
    return _admit, (passport.function, _Survey(passport.function).luggage)


def _unpack(luggage: list[Luggage]) -> None:
    for function, origin, names in luggage:
        if origin is not None:
            _source.receive(function, *origin)
        for name, value in names.items():
            function.__globals__.setdefault(name, value)


def _rebuild(declaration: Declaration, options: dict[str, Any], luggage: list[Luggage]) -> Kernel:
    _unpack(luggage)
    return Kernel(declaration, **options)


def _admit(function: FunctionType, luggage: list[Luggage]) -> _source.Passport:
    _unpack(luggage)
    return _source.Passport(function)


def _program() -> object:
    """Equal in the processes whose `__main__` is one script, or a fork of one session."""
    script = getattr(sys.modules["__main__"], "__file__", None)
    return os.path.realpath(script) if script else _source._loaded_at


def _load(program: object, named: bytes, copied: bytes | None) -> object:
    if copied is None:
        return pickle.loads(named)
    if program == _program():
        # `spawn` leaves out what stands under `if __name__ == "__main__"`.
        with suppress(AttributeError):
            return pickle.loads(named)
    return pickle.loads(copied)
