"""Follows every path through a kernel with outlines in place of values, as the compiler does.

It learns two things that Python cannot while it runs one path: which operands are compile-time,
and which type a value takes where paths meet. What it cannot work out stays as Python has it.
"""

import ast
import builtins
import contextlib
from collections.abc import Callable, Iterator
from types import FunctionType
from typing import Any, NamedTuple

from clyth._emulator import arithmetic, definitions, library, models, outlines, transfer
from clyth._emulator.arithmetic import Mode
from clyth._emulator.definitions import Definition, Finder
from clyth._emulator.outlines import (
    TRUTH,
    UNKNOWN,
    Closure,
    Either,
    Generator,
    Many,
    Number,
    Visit,
    is_constant,
    present,
)
from clyth._emulator.paths import PathEnded, Paths, Plan, State, TooLong
from clyth._emulator.promotion import DType
from clyth._emulator.protocols import Protocols, class_of

Variables = dict[str, Any]

#: The compiler unrolls a generator expression of up to this many items, wherever it is used.
_MOST_UNROLLED = 32
_REFLECTED = {"lt": "gt", "gt": "lt", "le": "ge", "ge": "le", "eq": "eq", "ne": "ne"}


class _Loop(NamedTuple):
    breaks: list[State]
    continues: list[list[State]]  # for each iteration under way


def _closure_of(function: FunctionType, node: Definition, *, trusts_cells: bool) -> Closure:
    cells = dict(zip(function.__code__.co_freevars, function.__closure__ or (), strict=True))

    def find(name: str) -> Any:
        if name not in cells:
            return function.__globals__.get(name, getattr(builtins, name, UNKNOWN))
        with contextlib.suppress(ValueError):  # an empty cell
            return cells[name].cell_contents if trusts_cells else UNKNOWN
        return UNKNOWN

    class_name, defaults = definitions.class_around(function.__code__), function.__defaults__
    return Closure(node, class_name, find, list(defaults or ()), function.__kwdefaults__ or {})


def _bind(closure: Closure, positional: list[Any], keywords: Variables) -> Variables:
    given = closure.node.args
    names = [parameter.arg for parameter in (*given.posonlyargs, *given.args)]
    open_ended = [k for k, value in enumerate(positional) if isinstance(value, Many)]
    if open_ended:
        at, count = open_ended[0], len(set(names) - keywords.keys()) - len(positional) + 1
        if len(open_ended) > 1 or closure.defaults or given.vararg:
            return dict(zip(names, positional[:at], strict=False)) | keywords
        positional = [*positional[:at], *[positional[at].item] * count, *positional[at + 1 :]]
    bound = dict(zip(reversed(names), reversed(closure.defaults), strict=False))
    bound |= closure.keyword_defaults
    bound |= dict(zip(names, positional, strict=False)) | keywords
    if given.vararg is not None:
        bound[given.vararg.arg] = tuple(positional[len(names) :])
    return bound


class _Expressions(Protocols, ast.NodeVisitor):
    """One call of a function. Each `visit_` method gives an expression's outline."""

    def __init__(
        self, paths: Paths, finder: Finder | None, plan: Plan, closure: Closure, given: Variables
    ) -> None:
        """Without a finder, calls are not followed."""
        super().__init__(paths, plan)
        self.finder, self.closure = finder, closure
        self.scope = definitions.scope_of(closure.node)
        self.frame = paths.make(plan, None, self.scope.shared)
        self.frames = ((self.frame, self.scope.locals), *closure.outer)
        self.clear()
        for parameter in definitions.parameters_of(closure.node):
            paths.state[self.frame, parameter.arg] = given.get(parameter.arg, UNKNOWN)
        self.comprehension: Variables = {}
        self.in_index = False
        self.branch = paths.branch

    def clear(self) -> None:
        for name in self.scope.locals:
            self.paths.state.pop((self.frame, name), None)

    @contextlib.contextmanager
    def having(self, **attributes: Any) -> Iterator[None]:
        outer = {name: getattr(self, name) for name in attributes}
        vars(self).update(attributes)
        try:
            yield
        finally:
            vars(self).update(outer)

    def note(self, node: ast.AST, value: Any) -> Any:
        self.paths.spend()
        self.paths.notes.append((self.plan, node, value))
        return outlines.settle(value) if outlines.is_pending(value) else value

    def evaluate(self, node: ast.AST) -> Any:
        value = self.visit(node)
        is_new = isinstance(node, ast.List | ast.ListComp | ast.BinOp | ast.Subscript)
        return self.note(node, self.keep(node, value) if is_new else value)

    def note_mode(self, node: ast.AST, operands: list[Any]) -> Mode:
        mode = transfer.mode_of(list(map(self.contents, operands)), self.real)
        if any(isinstance(operand, Either) for operand in operands):
            mode = Mode(self.real)
        self.paths.notes.append((self.plan, node, mode))
        return mode

    def follow(self, site: ast.AST, function: Any, given: list[Any], named: Variables) -> Any:
        if self.finder is not None and isinstance(function, FunctionType):
            definition = self.finder.find(function)
            function = definition and _closure_of(function, definition, trusts_cells=True)
        if self.finder is None or function is None:
            self.paths.forget()
            return UNKNOWN
        plan = self.plan.callees.setdefault((site, function.node), Plan())
        bound = _bind(function, given, named)

        def run(visit: Visit | None = None, most: int = 0) -> Any:
            return _Call(self.paths, self.finder, plan, function, bound).run(visit)

        return Generator(run) if definitions.scope_of(function.node).is_generator else run()

    def model(
        self, site: ast.AST, callee: Any, given: list[Any], named: Variables, mode: Mode
    ) -> Any:
        if callee is super:
            first = [p.arg for p in definitions.parameters_of(self.closure.node)[:1]]
            given = given or list(map(self.find, ("__class__", *first)))
            return (
                outlines.Super(*given) if len(given) == 2 and given[0] is not UNKNOWN else UNKNOWN
            )
        if id(callee) not in models.MODELS:
            return NotImplemented
        return models.MODELS[id(callee)](models.Call(self, site, callee), *given, **named)

    def condition(self, node: ast.expr) -> bool | None:
        if isinstance(node, ast.BoolOp):
            return self.truth(node, self.logical(node, node.values, self.as_condition))
        return self.truth(node, self.evaluate(node))

    def as_condition(self, node: ast.expr) -> Any:
        test = self.condition(node)
        return TRUTH if test is None else test

    def logical(self, node: ast.BoolOp, parts: list[ast.expr], read: Callable[..., Any]) -> Any:
        first = read(parts[0])
        if len(parts) == 1:
            return first
        is_and = isinstance(node.op, ast.And)
        # A run-time test that ends the evaluation is known by then: `x and False` is false.
        decided = (not is_and) if outlines.same(first, TRUTH) else first
        arms = [
            lambda: self.logical(node, parts[1:], read),
            lambda: decided if is_and else present(decided),
        ]
        return self.branch(self.truth(node, first), *(arms if is_and else arms[::-1]))

    def key_of(self, name: str) -> tuple[outlines.Object, str] | None:
        """Where a variable of this call, or of one around it, is in the state."""
        return next(((frame, name) for frame, names in self.frames if name in names), None)

    def find(self, name: str) -> Any:
        if name in self.comprehension:
            return self.comprehension[name]
        if name not in self.scope.locals:
            return self.closure.find(name)
        if (self.frame, name) not in self.paths.state:
            raise PathEnded  # UnboundLocalError
        return self.paths.state[self.frame, name]

    def set_variable(self, name: str, value: Any) -> None:
        if key := self.key_of(name):
            self.paths.state[key] = value

    def place(self, target: Any) -> tuple[Callable[[], Any], Callable[[Any], None]]:
        """Evaluates the parts of a target, and gives the ways to read it and to assign it."""
        if isinstance(target, ast.Name):
            return lambda: self.find(target.id), lambda value: self.set_variable(target.id, value)
        base = self.evaluate(target.value)
        if isinstance(target.value, ast.Name) and outlines.number_type(base, self.real):
            # A vector that has a lane assigned is no longer compile-time.
            self.set_variable(target.value.id, outlines.loosen(base, self.real))
        elif outlines.number_type(base, self.real) and is_constant(base):
            self.paths.forget()
        if isinstance(target, ast.Attribute):
            name = definitions.mangle(target.attr, self.closure.class_name)
            return (
                lambda: self.attribute(target, base, name),
                lambda value: self.set_attribute(target, base, name, value),
            )
        with self.having(in_index=True):
            index = self.evaluate(target.slice)
        return (
            lambda: self.item(target, base, index),
            lambda value: self.set_item(target, base, index, value),
        )

    def assign(self, target: ast.expr, value: Any, names: Variables | None = None) -> None:
        """`names` is for the variables of a comprehension."""
        if isinstance(target, ast.Starred):
            self.assign(target.value, self.keep(target, value), names)
        elif isinstance(target, ast.Tuple | ast.List):
            for part, item in zip(target.elts, self.unpack(target, value), strict=True):
                self.assign(part, item, names)
        elif names is not None and isinstance(target, ast.Name):
            names[target.id] = value
        else:
            self.place(target)[1](value)

    def unpack(self, target: ast.Tuple | ast.List, value: Any) -> list[Any]:
        parts, items = target.elts, self.items(target, value)
        if items and isinstance(items[0], Many):
            return [UNKNOWN if isinstance(p, ast.Starred) else items[0].item for p in parts]
        for at, part in enumerate(parts):
            if isinstance(part, ast.Starred):
                end = max(at, len(items) - (len(parts) - at - 1))
                items[at:end] = [items[at:end]]
        return items if len(items) == len(parts) else [UNKNOWN] * len(parts)

    def evaluate_all(self, nodes: list[ast.expr]) -> list[Any]:
        values = []
        for node in nodes:
            is_starred = isinstance(node, ast.Starred)
            value = self.evaluate(node.value if isinstance(node, ast.Starred) else node)
            values += self.items(node, value) if is_starred else [value]
        return values

    def combine(self, node: ast.BinOp | ast.AugAssign, a: Any, b: Any) -> Any:
        name, mode = arithmetic.NAMES[type(node.op)], self.note_mode(node, [a, b])
        if name == "truediv" and self.in_index and is_constant([a, b]):
            return transfer.apply(arithmetic.index_division(mode), [a, b], self.real)
        return self.operate(node, name, a, b, mode)

    def compare(self, node: ast.Compare, op: ast.cmpop, a: Any, b: Any) -> Any:
        if isinstance(op, ast.Is | ast.IsNot):
            is_known = is_constant([a, b]) or a is None or b is None
            if not is_known or any(x is UNKNOWN or isinstance(x, Either) for x in (a, b)):
                return TRUTH
            return library.are_identical(a, b) == isinstance(op, ast.Is)
        if isinstance(op, ast.In | ast.NotIn):
            if self.has_special(b, "__contains__"):
                self.special(node, b, "__contains__", a)
            elif isinstance(b, Generator):
                self.stream(node, b)
            if isinstance(b, Either) or not is_constant([a, b := self.contents(b)]):
                return TRUTH
            return transfer.apply(lambda: (a in b) == isinstance(op, ast.In), [], self.real)
        name = arithmetic.NAMES[type(op)]
        for receiver, method, other in ((a, name, b), (b, _REFLECTED[name], a)):
            if self.has_special(receiver, f"__{method}__"):
                result = self.special(node, receiver, f"__{method}__", other)
                return (
                    result
                    if isinstance(result, Number)
                    else TRUTH
                    if type(result) is bool
                    else UNKNOWN
                )
        if any(isinstance(x, Either) or class_of(x) for x in (a, b)) and not is_constant([a, b]):
            return TRUTH if name in ("eq", "ne") else self.compare_items(name, a, b)
        return self.compare_items(name, a, b)

    def compare_items(self, name: str, a: Any, b: Any) -> Any:
        operands = [self.contents(a), self.contents(b)]
        comparison = arithmetic.comparison(name, transfer.mode_of(operands, self.real))
        return transfer.apply(comparison, operands, self.real)

    def generate(self, node: ast.ListComp | ast.GeneratorExp) -> Generator:
        """Only the first iterable is evaluated before the items are asked for."""
        first, outer = self.evaluate(node.generators[0].iter), dict(self.comprehension)

        def run(visit: Visit, most: int) -> None:
            names, consumer = dict(outer), self.comprehension

            def clause(position: int) -> None:
                if position == len(node.generators):
                    item = self.evaluate(node.elt)
                    with self.having(comprehension=consumer):
                        visit(item)
                    return
                loop = node.generators[position]

                def test(tests: list[ast.expr]) -> None:
                    if tests:
                        self.branch(self.condition(tests[0]), lambda: test(tests[1:]), lambda: None)
                    else:
                        clause(position + 1)

                def enter(item: Any) -> None:
                    self.assign(loop.target, item, names)
                    test(loop.ifs)

                iterable = self.evaluate(loop.iter) if position else first
                self.each(node, iterable, enter, max(most, _MOST_UNROLLED))

            with self.having(comprehension=names):
                clause(0)

        return Generator(run)

    def define(self, node: Definition) -> Closure:
        given, captured = node.args, dict(self.comprehension)
        keyword_defaults = {
            parameter.arg: self.evaluate(default)
            for parameter, default in zip(given.kwonlyargs, given.kw_defaults, strict=True)
            if default is not None
        }

        def find(name: str) -> Any:
            with self.having(comprehension=captured):
                return self.find(name)

        return Closure(
            node,
            self.closure.class_name,
            find,
            [self.evaluate(default) for default in given.defaults],
            keyword_defaults,
            self.frames,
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
        self.set_variable(node.target.id, value)
        return value

    def visit_List(self, node: ast.List | ast.Tuple) -> Any:
        items = self.evaluate_all(node.elts)
        if any(isinstance(item, Many) for item in items):
            return UNKNOWN
        return items if isinstance(node, ast.List) else tuple(items)

    visit_Tuple = visit_List

    def visit_ListComp(self, node: ast.ListComp) -> Any:
        items = self.items(node, self.generate(node))
        return UNKNOWN if any(isinstance(item, Many) for item in items) else items

    visit_GeneratorExp = generate

    def visit_Slice(self, node: ast.Slice) -> Any:
        parts = [part and self.evaluate(part) for part in (node.lower, node.upper, node.step)]
        return slice(*parts) if is_constant(parts) else outlines.Cut()

    def visit_BinOp(self, node: ast.BinOp) -> Any:
        return self.combine(node, self.evaluate(node.left), self.evaluate(node.right))

    def visit_UnaryOp(self, node: ast.UnaryOp) -> Any:
        if isinstance(node.op, ast.Not):
            test = self.condition(node.operand)
            return TRUTH if test is None else not test
        operand, name = self.evaluate(node.operand), arithmetic.NAMES[type(node.op)]
        if self.has_special(operand, f"__{name}__"):
            return self.special(node, operand, f"__{name}__")
        operation = arithmetic.unary(name, self.note_mode(node, [operand]))
        return transfer.apply(operation, [present(operand)], self.real)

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
            results.append(self.compare(node, op, *operands[-2:]))
            if self.truth(node, results[-1]) is False:
                break
        self.note_mode(node, operands)
        return self.paths.join([*(r for r in results[:-1] if not is_constant(r)), results[-1]])

    def visit_Attribute(self, node: ast.Attribute) -> Any:
        name = definitions.mangle(node.attr, self.closure.class_name)
        return self.attribute(node, self.evaluate(node.value), name)

    def visit_Subscript(self, node: ast.Subscript) -> Any:
        base = self.evaluate(node.value)
        with self.having(in_index=True):
            return self.item(node, base, self.evaluate(node.slice))

    def visit_Lambda(self, node: ast.Lambda) -> Any:
        return self.define(node)

    def visit_Call(self, node: ast.Call) -> Any:
        with self.having(in_index=False):
            callee, positional = self.evaluate(node.func), self.evaluate_all(node.args)
            keywords = {str(part.arg): self.evaluate(part.value) for part in node.keywords}
        mode = self.note_mode(node, [*keywords.values(), *positional])
        return self.call(node, callee, positional, keywords, mode)


class _Call(_Expressions):
    """Adds the statements. One that nothing follows raises PathEnded."""

    def run(self, consumer: Visit | None = None) -> Any:
        """A generator's consumer is followed at each `yield`, as the compiler does."""
        self.loops: list[_Loop] = []
        self.consumer = consumer or (lambda item: self.paths.forget())
        node = self.closure.node
        with self.paths.log() as self.exits:
            with contextlib.suppress(PathEnded):
                if isinstance(node, ast.Lambda):
                    self.leave(self.evaluate(node.body))
                else:
                    self.execute(node.body)
                    self.leave(None)
        self.paths.state = self.paths.merge([state for state, _ in self.exits])
        return self.paths.join([result for _, result in self.exits])

    def leave(self, result: Any) -> None:
        if not self.scope.is_captured:
            self.clear()
        self.exits.append((self.paths.state, result))
        raise PathEnded

    def execute(self, body: list[ast.stmt]) -> None:
        for statement in body:
            self.visit(statement)

    def iterate(self, loop: _Loop, body: list[ast.stmt]) -> None:
        """One pass through a loop's body, up to where its paths come back to the head."""
        with self.paths.log() as continues:
            loop.continues.append(continues)
            with contextlib.suppress(PathEnded):
                self.execute(body)
                continues.append(self.paths.state)
        self.paths.state = self.paths.merge(loop.continues.pop())

    def loosen_assigned(self, node: ast.For | ast.While) -> None:
        """What a run-time loop assigns is not compile-time at its head."""
        state = self.paths.state
        for part in ast.walk(node):
            if isinstance(part, ast.Name) and isinstance(part.ctx, ast.Store):
                if (key := self.key_of(part.id)) and key in state:
                    state[key] = outlines.loosen(state[key], self.real)

    def loop(self, node: ast.For | ast.While, run: Callable[[_Loop], None]) -> None:
        """`run` goes through the iterations, and leaves the path that ends without `break`."""
        with self.paths.log() as ends, contextlib.suppress(PathEnded):
            loop = _Loop(ends, [])
            with self.having(loops=[*self.loops, loop]):
                run(loop)
            self.execute(node.orelse)
            ends.append(self.paths.state)
        self.paths.state = self.paths.merge(ends)

    def visit_For(self, node: ast.For) -> None:
        iterable = self.evaluate(node.iter)
        if transfer.stream_of(self.contents(iterable), self.real).unrolled is None:
            self.loosen_assigned(node)

        def run(loop: _Loop) -> None:
            def visit(item: Any) -> None:
                self.assign(node.target, item)
                self.iterate(loop, node.body)

            self.each(node, iterable, visit)

        self.loop(node, run)

    def visit_While(self, node: ast.While) -> None:
        def run(loop: _Loop) -> None:
            def once() -> None:
                test = self.condition(node.test)
                if not test:
                    finished.append(dict(self.paths.state))
                if test is False:
                    raise PathEnded
                self.iterate(loop, node.body)

            with self.paths.log() as finished:
                self.paths.repeat(node, once)
            self.paths.state = self.paths.merge(finished)

        self.loosen_assigned(node)
        self.loop(node, run)

    def visit_Break(self, node: ast.Break) -> None:
        self.loops[-1].breaks.append(self.paths.state)
        raise PathEnded

    def visit_Continue(self, node: ast.Continue) -> None:
        self.loops[-1].continues[-1].append(self.paths.state)
        raise PathEnded

    def visit_Return(self, node: ast.Return) -> None:
        self.leave(node.value and self.evaluate(node.value))

    def visit_Yield(self, node: ast.Yield) -> None:
        self.consumer(node.value and self.evaluate(node.value))

    def visit_YieldFrom(self, node: ast.YieldFrom) -> Any:
        self.each(node, self.evaluate(node.value), self.consumer)
        return UNKNOWN

    def visit_Raise(self, node: ast.Raise) -> None:
        self.generic_visit(node)
        raise PathEnded

    def visit_Assert(self, node: ast.Assert) -> None:
        def fail() -> None:
            if node.msg is not None:
                self.evaluate(node.msg)
            raise PathEnded

        self.branch(self.condition(node.test), lambda: None, fail)

    def visit_If(self, node: ast.If) -> None:
        test = self.condition(node.test)
        self.branch(test, lambda: self.execute(node.body), lambda: self.execute(node.orelse))

    def visit_Assign(self, node: ast.Assign) -> None:
        value = self.evaluate(node.value)
        for target in node.targets:
            self.assign(target, value)

    def visit_AnnAssign(self, node: ast.AnnAssign) -> None:
        if node.value is not None:
            self.assign(node.target, self.evaluate(node.value))

    def visit_AugAssign(self, node: ast.AugAssign) -> None:
        read, write = self.place(node.target)
        old = self.note(node.target, read())
        result = self.combine(node, old, self.evaluate(node.value))
        write(old if isinstance(present(old), outlines.ArrayOf) else self.keep(node, result))

    def visit_FunctionDef(self, node: ast.FunctionDef) -> None:
        value: Any = self.define(node)
        for decorator in reversed(node.decorator_list):
            callee = self.evaluate(decorator)
            if not isinstance(callee, FunctionType) or not definitions.is_provided(callee):
                value = self.call(decorator, callee, [value], {}, Mode(self.real))
        self.set_variable(node.name, value)


def _plan(closure: Closure, given: Variables, real: DType, finder: Finder | None) -> Plan | None:
    plan, paths = Plan(), Paths(real)
    try:
        _Call(paths, finder, plan, closure, given).run()
    except PathEnded:
        pass  # every path raises
    except (TooLong, RecursionError, OverflowError):
        return None
    paths.write_plans()
    return plan


def plan_alone(function: FunctionType, node: Definition, real: DType) -> Plan:
    """The plan that holds for any call of a function, and any closure of its code."""
    closure = _closure_of(function, node, trusts_cells=False)
    return _plan(closure, {}, real, None) or Plan()


def plan_kernel(
    function: FunctionType, node: Definition, given: Variables, real: DType, finder: Finder
) -> Plan:
    closure = _closure_of(function, node, trusts_cells=True)
    plan = _plan(closure, given, real, finder)
    return plan or plan_alone(function, node, real)
