"""Follows every path through a kernel with outlines in place of values, as the compiler does.

It learns two things that Python cannot while it runs one path: which operands are compile-time,
and which type a value takes where paths meet. What it cannot work out stays as Python has it.
"""

import ast
import builtins
import contextlib
import operator
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import reduce
from types import FunctionType
from typing import Any, NamedTuple

from clyth._emulator import arithmetic, definitions, library, outlines, transfer
from clyth._emulator.arithmetic import Mode
from clyth._emulator.definitions import Definition, Finder
from clyth._emulator.outlines import UNKNOWN, Number, Outline, is_constant
from clyth._emulator.promotion import WEAK_BOOL, DType

_MOST_STEPS = 500_000
_TRUTH = Number(WEAK_BOOL)

Variables = dict[str, Any]


@dataclass(eq=False)
class Plan:
    """What holds for one function, as called along one path of calls.

    A loop over a tuple visits a node several times. Only what all the visits agree on is here.
    """

    modes: dict[ast.AST, Mode] = field(default_factory=dict)
    visits: dict[ast.AST, int] = field(default_factory=dict)
    #: The expressions whose values need `arithmetic.promote_to`, with its target.
    promotions: dict[ast.AST, Any] = field(default_factory=dict)
    callees: dict[tuple[ast.Call, Definition], "Plan"] = field(default_factory=dict)


@dataclass(eq=False)
class Closure(Outline):
    node: Definition
    find: Callable[[str], Any]  # the value of a name that is not its own
    defaults: list[Any]
    keyword_defaults: Mapping[str, Any]


class _Loop(NamedTuple):
    breaks: list[Variables]
    continues: list[Variables]


class _PathEnded(Exception):
    pass


class _TooLong(Exception):
    pass


def _closure_of(function: FunctionType, node: Definition, *, trusts_cells: bool) -> Closure:
    cells = dict(zip(function.__code__.co_freevars, function.__closure__ or (), strict=True))

    def find(name: str) -> Any:
        if name not in cells:
            return function.__globals__.get(name, getattr(builtins, name, UNKNOWN))
        with contextlib.suppress(ValueError):  # an empty cell
            return cells[name].cell_contents if trusts_cells else UNKNOWN
        return UNKNOWN

    return Closure(node, find, list(function.__defaults__ or ()), function.__kwdefaults__ or {})


def _bind(closure: Closure, positional: list[Any], keywords: Variables) -> Variables:
    given = closure.node.args
    names = [parameter.arg for parameter in (*given.posonlyargs, *given.args)]
    bound = dict(zip(reversed(names), reversed(closure.defaults), strict=False))
    bound |= closure.keyword_defaults
    bound |= dict(zip(names, positional, strict=False)) | keywords
    if given.vararg is not None:
        bound[given.vararg.arg] = tuple(positional[len(names) :])
    return bound


@dataclass
class _Notes:
    """The visits so far. A loop takes back those of a pass whose guess was too narrow."""

    real: DType
    finder: Finder | None  # None if calls are not to be followed
    entries: list[tuple[Plan, ast.AST, Any]] = field(default_factory=list)
    steps: int = 0

    def write_plans(self) -> None:
        values: dict[tuple[Plan, ast.AST], list[Any]] = {}
        for plan, node, fact in self.entries:
            if isinstance(fact, Mode):
                old = plan.modes.get(node, fact)
                plan.modes[node] = Mode(self.real, *map(operator.and_, old[1:], fact[1:]))
                plan.visits[node] = plan.visits.get(node, 0) + 1
            else:
                values.setdefault((plan, node), []).append(fact)
        for (plan, node), seen in values.items():
            if any(map(outlines.is_pending, seen)):
                targets = {outlines.types_of(value, self.real) for value in seen}
                if len(targets) == 1:
                    plan.promotions[node] = targets.pop()


class _Expressions(ast.NodeVisitor):
    """One call of a function. Each `visit_` method gives an expression's outline."""

    def __init__(self, notes: _Notes, plan: Plan, closure: Closure, given: Variables) -> None:
        self.notes, self.real, self.plan, self.closure = notes, notes.real, plan, closure
        self.locals = definitions.locals_of(closure.node)
        names = [parameter.arg for parameter in definitions.parameters_of(closure.node)]
        self.variables = {name: given.get(name, UNKNOWN) for name in names}
        self.comprehension: Variables = {}
        self.in_index = False

    @contextlib.contextmanager
    def indexing(self, in_index: bool) -> Iterator[None]:
        outer, self.in_index = self.in_index, in_index
        try:
            yield
        finally:
            self.in_index = outer

    def evaluate(self, node: ast.AST) -> Any:
        self.notes.steps += 1
        if self.notes.steps > _MOST_STEPS:
            raise _TooLong
        value = self.visit(node)
        self.notes.entries.append((self.plan, node, value))
        return outlines.settle(value) if outlines.is_pending(value) else value

    def note_mode(self, node: ast.AST, operands: list[Any]) -> Mode:
        mode = transfer.mode_of(operands, self.real)
        self.notes.entries.append((self.plan, node, mode))
        return mode

    def join(self, values: list[Any]) -> Any:
        if not values:
            raise _PathEnded
        return reduce(lambda a, b: outlines.join(a, b, self.real), values)

    def merge(self, paths: list[Variables]) -> Variables:
        if not paths:
            raise _PathEnded
        names = {name for path in paths for name in path}
        return {name: self.join([p[name] for p in paths if name in p]) for name in names}

    def branch(self, test: bool | None, yes: Callable[[], Any], no: Callable[[], Any]) -> Any:
        if test is not None:
            return yes() if test else no()
        before, values, paths = self.variables, [], []
        for arm in (yes, no):
            self.variables = dict(before)
            with contextlib.suppress(_PathEnded):
                values.append(arm())
                paths.append(self.variables)
        self.variables = self.merge(paths)
        return self.join(values)

    def truth(self, value: Any) -> bool | None:
        """None if only run time knows."""
        if outlines.is_sequence(value):
            return bool(value)
        result = transfer.apply(bool, [value], self.real)
        return result if isinstance(result, bool) else None

    def condition(self, node: ast.expr) -> bool | None:
        if isinstance(node, ast.BoolOp):
            return self.truth(self.logical(node, node.values, self.as_condition))
        return self.truth(self.evaluate(node))

    def as_condition(self, node: ast.expr) -> Any:
        test = self.condition(node)
        return _TRUTH if test is None else test

    def logical(self, node: ast.BoolOp, parts: list[ast.expr], read: Callable[..., Any]) -> Any:
        first = read(parts[0])
        if len(parts) == 1:
            return first
        is_and = isinstance(node.op, ast.And)
        # A run-time test that ends the evaluation is known by then: `x and False` is false.
        decided = (not is_and) if outlines.same(first, _TRUTH) else first
        arms = [lambda: self.logical(node, parts[1:], read), lambda: decided]
        return self.branch(self.truth(first), *(arms if is_and else arms[::-1]))

    def find(self, name: str) -> Any:
        if name in self.comprehension:
            return self.comprehension[name]
        if name not in self.locals:
            return self.closure.find(name)
        if name not in self.variables:
            raise _PathEnded  # UnboundLocalError
        return self.variables[name]

    def assign(self, target: ast.expr, value: Any, variables: Variables) -> None:
        if isinstance(target, ast.Name):
            variables[target.id] = value
        elif isinstance(target, ast.Starred):
            self.assign(target.value, value, variables)
        elif isinstance(target, ast.Tuple | ast.List):
            for part, item in zip(target.elts, self.unpack(target.elts, value), strict=True):
                self.assign(part, item, variables)
        else:
            self.evaluate(target)
            while isinstance(target, ast.Subscript | ast.Attribute):
                target = target.value
            # A vector that has a lane assigned is no longer compile-time.
            if isinstance(target, ast.Name) and target.id in variables:
                if outlines.number_type(variables[target.id], self.real):
                    variables[target.id] = outlines.loosen(variables[target.id], self.real)

    def unpack(self, targets: list[ast.expr], value: Any) -> list[Any]:
        items = transfer.items_of(value, self.real)
        if items is None:
            item = transfer.stream_of(value, self.real).item
            return [UNKNOWN if isinstance(t, ast.Starred) else item for t in targets]
        for at, target in enumerate(targets):
            if isinstance(target, ast.Starred):
                end = max(at, len(items) - (len(targets) - at - 1))
                items[at:end] = [items[at:end]]
        return items if len(items) == len(targets) else [UNKNOWN] * len(targets)

    def evaluate_all(self, nodes: list[ast.expr]) -> list[Any] | None:
        """None if the number of values is not known."""
        parts = [
            transfer.items_of(self.evaluate(node.value), self.real)
            if isinstance(node, ast.Starred)
            else [self.evaluate(node)]
            for node in nodes
        ]
        if any(part is None for part in parts):
            return None
        return [value for part in parts for value in part or ()]

    def operate(self, node: ast.BinOp | ast.AugAssign, a: Any, b: Any) -> Any:
        name, mode = arithmetic.NAMES[type(node.op)], self.note_mode(node, [a, b])
        if outlines.is_sequence(a) or outlines.is_sequence(b):
            with contextlib.suppress(TypeError):
                return getattr(operator, name)(a, b)
        if name == "truediv" and self.in_index and is_constant([a, b]):
            return transfer.apply(arithmetic.index_division(mode), [a, b], self.real)
        return transfer.apply(arithmetic.binary(name, mode), [a, b], self.real)

    def compare(self, op: ast.cmpop, a: Any, b: Any) -> Any:
        if isinstance(op, ast.Is | ast.IsNot):
            if a is UNKNOWN or b is UNKNOWN or (isinstance(a, Number) and b is not None):
                return _TRUTH
            return library.are_identical(a, b) == isinstance(op, ast.Is)
        if isinstance(op, ast.In | ast.NotIn):
            if not is_constant([a, b]):
                return _TRUTH
            return transfer.apply(lambda: (a in b) == isinstance(op, ast.In), [], self.real)
        mode = transfer.mode_of([a, b], self.real)
        comparison = arithmetic.comparison(arithmetic.NAMES[type(op)], mode)
        return transfer.apply(comparison, [a, b], self.real)

    def generate(self, element: ast.expr, loops: list[ast.comprehension]) -> Iterator[Any]:
        if not loops:
            yield self.evaluate(element)
            return
        items = transfer.items_of(self.evaluate(loops[0].iter), self.real)
        if items is None:
            raise LookupError("the length is not compile-time")
        for item in items:
            self.assign(loops[0].target, item, self.comprehension)
            tests = (self.condition(test) for test in loops[0].ifs)
            passes = next((test for test in tests if not test), True)
            if passes is None:
                raise LookupError("the length is not compile-time")
            if passes:
                yield from self.generate(element, loops[1:])

    def define(self, node: Definition) -> Closure:
        given, captured = node.args, dict(self.comprehension)
        keyword_defaults = {
            parameter.arg: self.evaluate(default)
            for parameter, default in zip(given.kwonlyargs, given.kw_defaults, strict=True)
            if default is not None
        }
        return Closure(
            node,
            lambda name: captured[name] if name in captured else self.find(name),
            [self.evaluate(default) for default in given.defaults],
            keyword_defaults,
        )

    def generic_visit(self, node: ast.AST) -> Any:
        for child in ast.iter_child_nodes(node):
            if isinstance(child, ast.expr):
                self.evaluate(child)
        return UNKNOWN

    def visit_Constant(self, node: ast.Constant) -> Any:
        return node.value

    def visit_Name(self, node: ast.Name) -> Any:
        return self.find(node.id)

    def visit_NamedExpr(self, node: ast.NamedExpr) -> Any:
        value = self.evaluate(node.value)
        self.variables[node.target.id] = value
        return value

    def visit_List(self, node: ast.List | ast.Tuple) -> Any:
        items = self.evaluate_all(node.elts)
        return UNKNOWN if items is None else items if isinstance(node, ast.List) else tuple(items)

    visit_Tuple = visit_List

    def visit_ListComp(self, node: ast.ListComp | ast.GeneratorExp) -> Any:
        outer = self.comprehension
        self.comprehension = dict(outer)
        try:
            return list(self.generate(node.elt, node.generators))
        except LookupError:
            return UNKNOWN
        finally:
            self.comprehension = outer

    visit_GeneratorExp = visit_ListComp

    def visit_Slice(self, node: ast.Slice) -> Any:
        parts = [part and self.evaluate(part) for part in (node.lower, node.upper, node.step)]
        return slice(*parts) if is_constant(parts) else UNKNOWN

    def visit_BinOp(self, node: ast.BinOp) -> Any:
        return self.operate(node, self.evaluate(node.left), self.evaluate(node.right))

    def visit_UnaryOp(self, node: ast.UnaryOp) -> Any:
        if isinstance(node.op, ast.Not):
            test = self.condition(node.operand)
            return _TRUTH if test is None else not test
        operands = [self.evaluate(node.operand)]
        operation = arithmetic.unary(
            arithmetic.NAMES[type(node.op)], self.note_mode(node, operands)
        )
        return transfer.apply(operation, operands, self.real)

    def visit_BoolOp(self, node: ast.BoolOp) -> Any:
        return self.logical(node, node.values, self.evaluate)

    def visit_IfExp(self, node: ast.IfExp) -> Any:
        test = self.condition(node.test)
        return self.branch(
            test, lambda: self.evaluate(node.body), lambda: self.evaluate(node.orelse)
        )

    def visit_Compare(self, node: ast.Compare) -> Any:
        operands, results = [self.evaluate(node.left)], []
        for op, right in zip(node.ops, node.comparators, strict=True):
            operands.append(self.evaluate(right))
            results.append(self.compare(op, *operands[-2:]))
            if self.truth(results[-1]) is False:
                break
        self.note_mode(node, operands)
        return self.join([*(r for r in results[:-1] if not is_constant(r)), results[-1]])

    def visit_Attribute(self, node: ast.Attribute) -> Any:
        return transfer.attribute(self.evaluate(node.value), node.attr, self.real)

    def visit_Subscript(self, node: ast.Subscript) -> Any:
        base = self.evaluate(node.value)
        with self.indexing(True):
            return transfer.subscript(base, self.evaluate(node.slice), self.real)

    def visit_Lambda(self, node: ast.Lambda) -> Any:
        return self.define(node)

    def visit_Call(self, node: ast.Call) -> Any:
        with self.indexing(False):
            callee, positional = self.evaluate(node.func), self.evaluate_all(node.args)
            keywords = {str(part.arg): self.evaluate(part.value) for part in node.keywords}
        mode = self.note_mode(node, [*keywords.values(), *(positional or [UNKNOWN])])
        if positional is None:
            return UNKNOWN
        callee = definitions.as_helper(callee)
        if isinstance(callee, FunctionType) and not library.is_provided(callee):
            definition = self.notes.finder and self.notes.finder.find(callee)
            callee = _closure_of(callee, definition, trusts_cells=True) if definition else UNKNOWN
        if not isinstance(callee, Closure):
            return transfer.call(callee, positional, keywords, mode)
        if self.notes.finder is None:
            return UNKNOWN
        plan = self.plan.callees.setdefault((node, callee.node), Plan())
        return _Call(self.notes, plan, callee, _bind(callee, positional, keywords)).run()


class _Call(_Expressions):
    """Adds the statements. One that nothing follows raises _PathEnded."""

    def run(self) -> Any:
        self.loops: list[_Loop] = []
        self.results: list[Any] = []
        self.exits: list[Variables] = []
        node = self.closure.node
        with contextlib.suppress(_PathEnded):
            if isinstance(node, ast.Lambda):
                self.leave(self.evaluate(node.body))
            else:
                self.execute(node.body)
                self.leave(None)
        self.variables = self.merge(self.exits)  # for the closures that it returns
        return self.join(self.results)

    def leave(self, result: Any) -> None:
        self.results.append(result)
        self.exits.append(self.variables)
        raise _PathEnded

    def execute(self, body: list[ast.stmt]) -> None:
        for statement in body:
            self.visit(statement)

    def iterate(self, enter: Callable[[], None], body: list[ast.stmt]) -> list[Variables]:
        """One pass through a loop's body. Gives the paths that come back to its head."""
        loop = self.loops[-1]
        loop.continues.clear()
        with contextlib.suppress(_PathEnded):
            enter()
            self.execute(body)
            loop.continues.append(self.variables)
        return loop.continues

    def repeat(self, node: ast.For | ast.While, enter: Callable[[], None]) -> Variables:
        """Widens the variables at a loop's head until its body agrees with them."""
        head = dict(self.variables)
        for part in ast.walk(node):
            if isinstance(part, ast.Name) and isinstance(part.ctx, ast.Store) and part.id in head:
                head[part.id] = outlines.loosen(head[part.id], self.real)
        logs: list[list[Any]] = [self.notes.entries, self.results, self.exits]
        logs.append(self.loops[-1].breaks)
        marks = list(map(len, logs))
        while True:
            self.variables = dict(head)
            wider = self.merge([head, *self.iterate(enter, node.body)])
            if wider.keys() == head.keys() and all(outlines.same(wider[n], head[n]) for n in head):
                return head
            head = wider
            for log, mark in zip(logs, marks, strict=True):
                del log[mark:]

    def loop(self, node: ast.For | ast.While, run: Callable[[], list[Variables]]) -> None:
        """`run` goes through the iterations, and gives the paths that end them without `break`."""
        self.loops.append(_Loop([], []))
        finished = run()
        paths = self.loops.pop().breaks
        with contextlib.suppress(_PathEnded):
            self.variables = self.merge(finished)
            self.execute(node.orelse)
            paths.append(self.variables)
        self.variables = self.merge(paths)

    def visit_For(self, node: ast.For) -> None:
        stream = transfer.stream_of(self.evaluate(node.iter), self.real)

        def enter_with(item: Any) -> Callable[[], None]:
            return lambda: self.assign(node.target, item, self.variables)

        def run() -> list[Variables]:
            if stream.unrolled is None:
                return [self.repeat(node, enter_with(stream.item))]
            finished = []
            for position in range(min(stream.unrolled, stream.length or stream.unrolled)):
                if stream.length is None:
                    finished.append(dict(self.variables))
                paths = self.iterate(enter_with(stream.at(position)), node.body)
                if not paths:
                    return finished
                self.variables = self.merge(paths)
            return [*finished, self.variables]

        self.loop(node, run)

    def visit_While(self, node: ast.While) -> None:
        finished: list[Variables] = []

        def enter() -> None:
            finished.clear()
            test = self.condition(node.test)
            if not test:
                finished.append(dict(self.variables))
            if test is False:
                raise _PathEnded

        def run() -> list[Variables]:
            self.repeat(node, enter)
            return finished

        self.loop(node, run)

    def visit_Break(self, node: ast.Break) -> None:
        self.loops[-1].breaks.append(self.variables)
        raise _PathEnded

    def visit_Continue(self, node: ast.Continue) -> None:
        self.loops[-1].continues.append(self.variables)
        raise _PathEnded

    def visit_Return(self, node: ast.Return) -> None:
        self.leave(node.value and self.evaluate(node.value))

    def visit_Raise(self, node: ast.Raise) -> None:
        self.generic_visit(node)
        raise _PathEnded

    def visit_Assert(self, node: ast.Assert) -> None:
        def fail() -> None:
            if node.msg is not None:
                self.evaluate(node.msg)
            raise _PathEnded

        self.branch(self.condition(node.test), lambda: None, fail)

    def visit_If(self, node: ast.If) -> None:
        test = self.condition(node.test)
        self.branch(test, lambda: self.execute(node.body), lambda: self.execute(node.orelse))

    def visit_Assign(self, node: ast.Assign) -> None:
        value = self.evaluate(node.value)
        for target in node.targets:
            self.assign(target, value, self.variables)

    def visit_AnnAssign(self, node: ast.AnnAssign) -> None:
        if node.value is not None:
            value = self.evaluate(node.value)
            self.assign(node.target, value, self.variables)

    def visit_AugAssign(self, node: ast.AugAssign) -> None:
        result = self.operate(node, self.evaluate(node.target), self.evaluate(node.value))
        self.assign(node.target, result, self.variables)

    def visit_FunctionDef(self, node: ast.FunctionDef) -> None:
        # The only decorator that a kernel can apply is `device`, which changes nothing.
        self.variables[node.name] = self.define(node)


def _plan(closure: Closure, given: Variables, notes: _Notes) -> Plan | None:
    plan = Plan()
    try:
        _Call(notes, plan, closure, given).run()
    except _PathEnded:
        pass  # every path raises
    except (_TooLong, RecursionError, OverflowError):
        return None
    notes.write_plans()
    return plan


def plan_alone(function: FunctionType, node: Definition, real: DType) -> Plan:
    """The plan that holds for any call of a function, and any closure of its code."""
    closure = _closure_of(function, node, trusts_cells=False)
    return _plan(closure, {}, _Notes(real, None)) or Plan()


def plan_kernel(
    function: FunctionType, node: Definition, given: Variables, real: DType, finder: Finder
) -> Plan:
    closure = _closure_of(function, node, trusts_cells=True)
    plan = _plan(closure, given, _Notes(real, finder))
    return plan or plan_alone(function, node, real)
