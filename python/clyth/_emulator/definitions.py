"""The syntax trees of live functions."""

import ast
import itertools
import os
import sys
from collections.abc import Iterator
from functools import lru_cache
from types import CodeType, FunctionType
from typing import Any, NamedTuple

from clyth import _source
from clyth._images import is_loaded_instance
from clyth._kernel import Kernel

Definition = ast.FunctionDef | ast.Lambda

#: How the files of Python's own modules start. A user's module may have the name of one.
_STANDARD = (os.path.dirname(ast.__file__), "<frozen")


class Finder:
    """Gives the same node for the same function throughout a launch."""

    def __init__(self) -> None:
        # By the `id` of the code, which each entry keeps alive.
        self._texts: dict[int, tuple[CodeType, str]] = {}

    def find(self, function: FunctionType) -> Definition | None:
        code = function.__code__
        if id(code) not in self._texts:
            source = _source.find_or_explain(function)
            self._texts[id(code)] = code, "" if isinstance(source, str) else source.text
        node = _source.locate(self._texts[id(code)][1], code)
        return node if isinstance(node, Definition) else None

    def adopt(self, code: CodeType, original: CodeType) -> None:
        """Notes that `code` was compiled from the text that `original` was found in."""
        self._texts[id(code)] = code, self._texts[id(original)][1]


def as_helper(callee: Any) -> Any:
    """A kernel that another one calls stands for its function, and so does a ufunc."""
    is_ufunc = is_loaded_instance(callee, "clyth.array._ufunc", "Ufunc")
    return callee.function if is_ufunc or isinstance(callee, Kernel) else callee


def is_library(code: CodeType, names: dict[str, Any]) -> bool:
    """Whether code with these globals belongs to a library, or was written by one."""
    package = str(names.get("__name__")).partition(".")[0]
    if package.startswith("namedtuple_") or code.co_qualname.startswith("__create_fn__"):
        return True
    is_standard = package in sys.stdlib_module_names and code.co_filename.startswith(_STANDARD)
    return is_standard or package in ("clyth", "numpy")


def is_provided(function: FunctionType) -> bool:
    return is_library(function.__code__, function.__globals__)


def codes_in(code: CodeType) -> Iterator[CodeType]:
    """A code object, and then all that are nested in it."""
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from codes_in(constant)


def class_around(code: CodeType) -> str:
    """The name of the innermost class that a function is written in, or nothing."""
    scopes = itertools.pairwise(code.co_qualname.split("."))
    classes = [name for name, inner in scopes if name.isidentifier() and inner != "<locals>"]
    return classes[-1] if classes else ""


def mangle(name: str, class_name: str) -> str:
    """The attribute that a name such as `__x` means inside a class."""
    prefix = class_name.lstrip("_")
    is_private = prefix and name.startswith("__") and not name.endswith("__")
    return f"_{prefix}{name}" if is_private else name


def parameters_of(node: Definition) -> list[ast.arg]:
    given = node.args
    every = (*given.posonlyargs, *given.args, given.vararg, *given.kwonlyargs, given.kwarg)
    return list(filter(None, every))


def _own_nodes(node: Definition) -> Iterator[ast.AST]:
    """Those of its body, less the insides of nested functions and comprehensions' elements."""
    pending: list[ast.AST] = [node.body] if isinstance(node, ast.Lambda) else list(node.body)
    while pending:
        part = pending.pop()
        yield part
        if isinstance(part, ast.comprehension):
            pending += [part.iter, *part.ifs]
        elif not isinstance(part, Definition):
            pending += ast.iter_child_nodes(part)


class Scope(NamedTuple):
    locals: set[str]
    nonlocals: set[str]
    #: The names that functions nested in it declare `nonlocal`.
    shared: frozenset[str]
    is_generator: bool
    #: Whether something made in it can read its variables after it has returned.
    is_captured: bool


@lru_cache(maxsize=1024)
def scope_of(node: Definition) -> Scope:
    names = {parameter.arg for parameter in parameters_of(node)}
    parts = list(_own_nodes(node))
    names |= {part.name for part in parts if isinstance(part, ast.FunctionDef)}
    names |= {p.id for p in parts if isinstance(p, ast.Name) and isinstance(p.ctx, ast.Store)}
    outer = {name for part in parts if isinstance(part, ast.Nonlocal) for name in part.names}
    return Scope(
        names - outer,
        outer,
        frozenset(n for p in ast.walk(node) if isinstance(p, ast.Nonlocal) for n in p.names),
        any(isinstance(part, ast.Yield | ast.YieldFrom) for part in parts),
        any(isinstance(part, Definition | ast.GeneratorExp) for part in parts),
    )
