"""The syntax trees of live functions."""

import ast
from types import CodeType, FunctionType
from typing import Any

from clyth import _source
from clyth._kernel import Kernel

Definition = ast.FunctionDef | ast.Lambda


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
    """A kernel that another one calls stands for its function, and is not launched."""
    return callee.function if isinstance(callee, Kernel) else callee


def parameters_of(node: Definition) -> list[ast.arg]:
    given = node.args
    every = (*given.posonlyargs, *given.args, given.vararg, *given.kwonlyargs, given.kwarg)
    return list(filter(None, every))


def locals_of(node: Definition) -> set[str]:
    names = {parameter.arg for parameter in parameters_of(node)}
    pending: list[ast.AST] = [node.body] if isinstance(node, ast.Lambda) else list(node.body)
    while pending:
        part = pending.pop()
        if isinstance(part, ast.FunctionDef):
            names.add(part.name)
        elif isinstance(part, ast.Name) and isinstance(part.ctx, ast.Store):
            names.add(part.id)
        elif isinstance(part, ast.comprehension):
            pending += [part.iter, *part.ifs]
        elif not isinstance(part, ast.Lambda):
            pending += ast.iter_child_nodes(part)
    return names
