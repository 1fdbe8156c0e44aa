"""Compiles the user's functions again, once for each path of calls that reaches them.

A version shares the original's globals and closure cells. The original is never changed.
"""

import __future__

import ast
import copy
import sys
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from types import CodeType, FunctionType
from typing import Any

from clyth._emulator import collectives, definitions, inference, library, work_items
from clyth._emulator.arithmetic import Mode
from clyth._emulator.catalog import COLLECTIVES
from clyth._emulator.definitions import Definition
from clyth._emulator.inference import Plan
from clyth._emulator.rewrite import Rewriter, Site
from clyth._emulator.state import Launch

_ANONYMOUS = "<version>"


def _arguments(names: tuple[str, ...]) -> ast.arguments:
    return ast.arguments([], [ast.arg(name) for name in names], None, [], [], None, [])


def _nested(code: CodeType) -> Iterator[CodeType]:
    return (constant for constant in code.co_consts if isinstance(constant, CodeType))


def _compile(node: Definition, body: Any, original: CodeType) -> CodeType:
    """Compiles a definition with another body, in a scope that has its free variables."""
    inner: Any = copy.copy(node)
    inner.body, inner.args = body, copy.deepcopy(node.args)
    inner.args.defaults, inner.args.kw_defaults = [], [None] * len(node.args.kwonlyargs)
    for parameter in definitions.parameters_of(inner):
        parameter.annotation = None
    if isinstance(inner, ast.FunctionDef):
        # Under its own name it would hide the global that a recursive call looks for.
        inner.name, inner.decorator_list, inner.returns = _ANONYMOUS, [], None
        inner.type_params = []  # type: ignore[attr-defined, unused-ignore]
        inner.lineno = original.co_firstlineno
    else:
        inner = ast.copy_location(ast.Expr(inner), inner)

    module: Any = ast.parse("def scope(): pass")
    module.body[0].args, module.body[0].body = _arguments(original.co_freevars), [inner]
    flags = original.co_flags & __future__.annotations.compiler_flag
    # Python has given its warnings about this text once already.
    with warnings.catch_warnings(action="ignore", category=SyntaxWarning):
        code = compile(
            ast.fix_missing_locations(module), original.co_filename, "exec", flags, True, optimize=0
        )
    [scope] = _nested(code)
    [compiled] = _nested(scope)
    return compiled.replace(co_name=original.co_name, co_qualname=original.co_qualname)


def _instantiate(code: CodeType, original: FunctionType) -> FunctionType:
    cells = dict(zip(original.__code__.co_freevars, original.__closure__ or (), strict=True))
    closure = tuple([cells[name] for name in code.co_freevars])
    function = FunctionType(code, original.__globals__, None, original.__defaults__, closure)
    function.__kwdefaults__ = original.__kwdefaults__
    return function


class Versions:
    """The versions of one launch. None outlives it, so none can be stale."""

    def __init__(self, launch: Launch) -> None:
        self.launch = launch
        self.finder = definitions.Finder()
        #: For the calls that inference did not follow.
        self.unplanned: dict[Definition, CodeType] = {}

    def of_kernel(self, function: FunctionType, outlines: dict[str, Any]) -> FunctionType:
        node = self.finder.find(function)
        assert node is not None, "the compiler has accepted this kernel"
        plan = inference.plan_kernel(function, node, outlines, self.launch.real, self.finder)
        return _instantiate(self._code(function, node, plan), function)

    def _code(self, function: FunctionType, node: Definition, plan: Plan) -> CodeType:
        rewriter = Rewriter(node, plan, self.launch.real, partial(self._resolver, plan))
        code = rewriter.link(_compile(node, rewriter.visit(node.body), function.__code__))
        pending = [code]
        while pending:
            part = pending.pop()
            self.launch.codes[id(part)] = part
            self.finder.adopt(part, function.__code__)
            pending += _nested(part)
        return code

    def _callee_code(self, plan: Plan, call: ast.Call, function: FunctionType) -> CodeType:
        node = self.finder.find(function)
        if node is None:
            return function.__code__
        if (call, node) in plan.callees:
            return self._code(function, node, plan.callees[call, node])
        if node not in self.unplanned:
            alone = inference.plan_alone(function, node, self.launch.real)
            self.unplanned[node] = self._code(function, node, alone)
        return self.unplanned[node]

    def _resolver(self, plan: Plan, site: Site) -> Callable[[Any], Any]:
        """The function that says, at one call, what runs in place of the callee."""
        call, receiver, in_print = site
        codes: dict[int, tuple[CodeType, CodeType]] = {}
        last: tuple[Any, Any] = (None, None)

        def resolve(callee: Any) -> Any:
            callee = definitions.as_helper(callee)
            if library.builtin_name(callee) == "local_array":
                name, copies = receiver or "local_array", plan.visits.get(call, 1)
                return work_items.with_launch(
                    name, partial(work_items.allocate_local, name, copies)
                )
            if library.builtin_name(callee) in COLLECTIVES:
                return collectives.collective(callee.__name__, resolve)
            if not isinstance(callee, FunctionType) or library.is_provided(callee):
                mode = plan.modes.get(call, Mode(self.launch.real))
                return library.substitute(callee, mode) or callee
            if in_print and str(callee.__module__).partition(".")[0] in sys.stdlib_module_names:
                return callee  # the compiler ignores what is printed, so this may be any Python
            original = callee.__code__
            if id(original) not in codes:
                codes[id(original)] = original, self._callee_code(plan, call, callee)
            return _instantiate(codes[id(original)][1], callee)

        def resolve_once(callee: Any) -> Any:
            nonlocal last
            if callee is not last[0]:
                last = callee, resolve(callee)
            return last[1]

        return resolve_once
