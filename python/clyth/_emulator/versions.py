"""Compiles the user's functions again, once for each path of calls that reaches them.

A version shares the original's globals and closure cells. The original is never changed.
"""

import __future__

import ast
import copy
import functools
import itertools
from collections.abc import Callable
from functools import partial
from types import CodeType, FrameType, FunctionType, MethodType
from typing import Any

from clyth._emulator import classes, collectives, definitions, inference, library, work_items
from clyth._emulator.arithmetic import Mode
from clyth._emulator.catalog import COLLECTIVES
from clyth._emulator.definitions import Definition
from clyth._emulator.paths import Plan
from clyth._emulator.rewrite import Rewriter, Site
from clyth._emulator.state import Launch
from clyth._quiet import quietly

_ANONYMOUS = "<version>"

#: The library's functions that call one that they are given, by `id`, with its position.
_CALLERS = {
    **dict.fromkeys(map(id, (map, filter, functools.reduce)), 0),
    **dict.fromkeys(map(id, (itertools.starmap, itertools.takewhile)), 0),
    id(itertools.accumulate): 1,
}


def _arguments(names: tuple[str, ...]) -> ast.arguments:
    return ast.arguments([], [ast.arg(name) for name in names], None, [], [], None, [])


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

    # Private names such as `self.__x` depend on the name of the class around them.
    class_name = definitions.class_around(original) or "_"
    with quietly():
        module: Any = ast.parse(f"class {class_name}:\n def scope(): pass")
    [outer] = module.body[0].body
    outer.args, outer.body = _arguments(original.co_freevars), [inner]
    flags = original.co_flags & __future__.annotations.compiler_flag
    # Python has given its warnings about this text once already.
    with quietly():
        code = compile(
            ast.fix_missing_locations(module), original.co_filename, "exec", flags, True, optimize=0
        )
    compiled = list(definitions.codes_in(code))[3]  # in the module, the class and the scope
    return compiled.replace(co_name=original.co_name, co_qualname=original.co_qualname)


def _instantiate(code: CodeType, original: FunctionType) -> FunctionType:
    cells = dict(zip(original.__code__.co_freevars, original.__closure__ or (), strict=True))
    closure = tuple([cells[name] for name in code.co_freevars])
    function = FunctionType(code, original.__globals__, None, original.__defaults__, closure)
    function.__kwdefaults__ = original.__kwdefaults__
    return function


def _node_at(frame: FrameType, nodes: list[Any]) -> Any:
    """Of some nodes, the smallest that holds the text of the instruction that a frame runs."""
    positions = itertools.islice(frame.f_code.co_positions(), frame.f_lasti // 2, None)
    line, last_line, column, last_column = (number or 0 for number in next(positions))

    def bounds(node: Any) -> tuple[tuple[int, int], tuple[int, int]]:
        return (node.lineno, node.col_offset), (-node.end_lineno, -node.end_col_offset)

    start, end = (line, column), (-last_line, -last_column)
    around = [node for node in nodes if bounds(node)[0] <= start and bounds(node)[1] <= end]
    return max(around, key=bounds, default=None)


class Versions:
    """The versions of one launch. None outlives it, so none can be stale."""

    def __init__(self, launch: Launch) -> None:
        self.launch = launch
        self.finder = definitions.Finder()
        self.switches = classes.Switches(self._method)
        #: By the plan that it follows or, where inference did not follow a call, its definition.
        self.codes: dict[Plan | Definition, CodeType] = {}
        #: By the `id` of a version's code.
        self.plans: dict[int, Plan] = {}
        self.methods: dict[tuple[int, int, FunctionType], FunctionType] = {}

    def of_kernel(self, function: FunctionType, outlines: dict[str, Any]) -> FunctionType:
        node = self.finder.find(function)
        assert node is not None, "the compiler has accepted this kernel"
        plan = inference.plan_kernel(function, node, outlines, self.launch.real, self.finder)
        self.switches.reach(function)
        return _instantiate(self._code(function, node, plan), function)

    def _code(self, function: FunctionType, node: Definition, plan: Plan) -> CodeType:
        original, resolver = function.__code__, partial(self._resolver, plan)
        class_name = definitions.class_around(original)
        rewriter = Rewriter(node, class_name, plan, self.launch.real, resolver)
        code = rewriter.link(_compile(node, rewriter.visit(node.body), original))
        for part in definitions.codes_in(code):
            self.launch.codes[id(part)], self.plans[id(part)] = part, plan
            self.finder.adopt(part, original)
        return code

    def _version(self, function: FunctionType, plan: Plan | None, site: Any) -> FunctionType:
        node = self.finder.find(function)
        if node is None:
            return function
        if id(function.__code__) not in self.plans:  # else it was made by what is reached already
            self.switches.reach(function)
        planned = plan.callees.get((site, node)) if plan else None
        if (planned or node) not in self.codes:
            follows = planned or inference.plan_alone(function, node, self.launch.real)
            self.codes[planned or node] = self._code(function, node, follows)
        return _instantiate(self.codes[planned or node], function)

    def _method(self, function: FunctionType, frame: FrameType) -> FunctionType:
        """What runs in place of a method that Python is calling by itself, on behalf of a frame."""
        key = id(frame.f_code), frame.f_lasti, function
        if key not in self.methods:
            plan, node = self.plans[key[0]], self.finder.find(function)
            sites = [site for site, callee in plan.callees if callee is node]
            self.methods[key] = self._version(function, plan, _node_at(frame, sites))
        return self.methods[key]

    def _resolver(self, plan: Plan, site: Site) -> Callable[[Any], Any]:
        """The function that says, at one call, what runs in place of the callee."""
        call, receiver = site
        has_key = any(keyword.arg == "key" for keyword in call.keywords)
        last: tuple[Any, Any] = (None, None)

        def resolve(callee: Any) -> Any:
            callee = definitions.as_helper(callee)
            if type(callee) is partial:
                return partial(resolve_once(callee.func), *callee.args, **callee.keywords)
            if library.builtin_name(callee) == "local_array":
                name, copies = receiver or "local_array", plan.visits.get(call, 1)
                return work_items.with_launch(
                    name, partial(work_items.allocate_local, name, copies)
                )
            if library.builtin_name(callee) in COLLECTIVES:
                return collectives.collective(callee.__name__, resolve_once)
            if not isinstance(callee, FunctionType) or definitions.is_provided(callee):
                return from_library(callee)
            return self._version(callee, plan, call)

        def from_library(callee: Any) -> Any:
            mode = plan.modes.get(call, Mode(self.launch.real))
            function = library.substitute(callee, mode) or callee
            position = _CALLERS.get(id(callee))
            if classes.is_users(callee) or (position is None and not has_key):
                return function

            def with_versions(*arguments: Any, **keywords: Any) -> Any:
                for name in keywords.keys() & {"key", "func"}:
                    keywords[name] = keywords[name] and resolve_once(keywords[name])
                given = [
                    resolve_once(x) if k == position and x else x for k, x in enumerate(arguments)
                ]
                return function(*given, **keywords)

            return with_versions

        def resolve_once(callee: Any) -> Any:
            nonlocal last
            if type(callee) is MethodType and classes.is_users(callee.__self__):
                return MethodType(resolve_once(callee.__func__), callee.__self__)
            if callee is not last[0]:
                last = callee, resolve(callee)
            return last[1]

        return resolve_once
