"""Turns a function's syntax tree into one that computes what the device does.

Every statement keeps its line, and no name is added, so a debugger shows the user's own function.
The new code reaches its helpers through constants, which `link` fills in after compilation.
"""

import ast
import copy
from collections.abc import Callable
from functools import partial
from types import CodeType
from typing import Any, NamedTuple

from clyth._emulator import arithmetic, definitions, library, places
from clyth._emulator.arithmetic import Mode
from clyth._emulator.definitions import Definition
from clyth._emulator.paths import Plan
from clyth._emulator.promotion import FLOAT32, DType, NumberType
from clyth._vectors import TYPES


class Site(NamedTuple):
    call: ast.Call
    receiver: str  # the variable that is given the result, if any


#: Makes the function that maps a site's callee to what runs in its place.
Resolver = Callable[[Site], Callable[[Any], Any]]

_PLACEHOLDER = "\0clyth "


def _promoter(target: Any, real: DType) -> Callable[[Any], Any]:
    finished = None
    if isinstance(target, NumberType) and not target.weak:
        finished = target.scalar.type if target.lanes == 1 else TYPES[target[:2]]
    return lambda x: x if type(x) is finished else arithmetic.promote_to(x, target, real)


class Rewriter:
    """Each method gives a new node. The tree itself is shared between versions."""

    def __init__(
        self, node: Definition, class_name: str, plan: Plan, real: DType, resolver: Resolver
    ) -> None:
        self.class_name, self.plan, self.real, self.resolver = class_name, plan, real, resolver
        scope = definitions.scope_of(node)
        self.variables = scope.locals | scope.nonlocals
        self.helpers: dict[str, object] = {}
        self.in_index = False
        self.receivers: dict[ast.AST, str] = {}

    def link(self, code: CodeType) -> CodeType:
        def fill(constant: Any) -> Any:
            if isinstance(constant, CodeType):
                return self.link(constant)
            return self.helpers.get(constant, constant) if isinstance(constant, str) else constant

        return code.replace(co_consts=tuple(map(fill, code.co_consts)))

    def helper(self, value: object) -> ast.expr:
        key = f"{_PLACEHOLDER}{len(self.helpers)}"
        self.helpers[key] = value
        # Calling a bare constant draws a SyntaxWarning. This compiles to the same load.
        return ast.IfExp(ast.Constant(True), ast.Constant(key), ast.Constant(None))

    def call(self, at: ast.AST, function: object, *arguments: ast.expr) -> ast.expr:
        return ast.copy_location(ast.Call(self.helper(function), list(arguments), []), at)

    def mode(self, node: ast.AST) -> Mode:
        return self.plan.modes.get(node, Mode(self.real))

    def operator(self, node: ast.BinOp | ast.AugAssign) -> arithmetic.Binary:
        if self.in_index and isinstance(node.op, ast.Div):
            return arithmetic.index_division(self.mode(node))
        name = arithmetic.NAMES[type(node.op)]
        operation = arithmetic.binary(name, self.mode(node))
        return operation if isinstance(node, ast.BinOp) else arithmetic.in_place(name, operation)

    def attribute(self, node: ast.Attribute) -> ast.expr:
        return ast.Constant(definitions.mangle(node.attr, self.class_name))

    def promoted(self, node: ast.AST, new: ast.expr) -> ast.expr:
        if node not in self.plan.promotions:
            return new
        return self.call(node, _promoter(self.plan.promotions[node], self.real), new)

    def visit(self, node: Any) -> Any:
        if isinstance(node, list):
            return list(map(self.visit, node))
        if not isinstance(node, ast.AST):
            return node
        new = getattr(self, f"visit_{type(node).__name__}", self.visit_children)(node)
        is_read = isinstance(getattr(node, "ctx", ast.Load()), ast.Load)
        return self.promoted(node, new) if is_read else new

    def visit_children(self, node: ast.AST, *fields: str) -> Any:
        new = copy.copy(node)
        for name in fields or node._fields:
            setattr(new, name, self.visit(getattr(node, name, None)))
        return new

    def within(self, in_index: bool, visit: Callable[[], Any]) -> Any:
        outer, self.in_index = self.in_index, in_index
        new = visit()
        self.in_index = outer
        return new

    def index(self, node: ast.Subscript) -> Any:
        return self.within(True, partial(self.visit, node.slice))

    def place(self, node: ast.expr, *, assigns: bool) -> ast.expr:
        """The start of a chain of subscripts and attributes, as `places` follows it."""
        if node in self.plan.promotions and not assigns and not isinstance(node, ast.Name):
            return self.visit(node)  # type: ignore[no-any-return]
        if isinstance(node, ast.Subscript) and not _has_slice(node):
            base = self.place(node.value, assigns=assigns)
            return self.call(
                node, places.assigned_item if assigns else places.item, base, self.index(node)
            )
        if isinstance(node, ast.Attribute):
            base = self.place(node.value, assigns=assigns)
            return self.call(
                node,
                places.assigned_member if assigns else places.member,
                base,
                self.attribute(node),
            )
        new: ast.expr = self.visit(node)
        if assigns and isinstance(node, ast.Name) and node.id in self.variables:
            rebound = ast.NamedExpr(
                ast.Name(node.id, ast.Store()), self.call(node, places.own, new)
            )
            return self.call(node, places.inside, rebound)
        return new

    def visit_Subscript(self, node: ast.Subscript | ast.Attribute) -> ast.expr:
        is_special = _may_read_lanes(node) or getattr(node, "attr", "") == "ctype"
        if isinstance(node.ctx, ast.Load) and is_special:
            if node not in self.plan.promotions:
                return self.call(node, places.value, self.place(node, assigns=False))
        new = copy.copy(node)
        assigns = isinstance(node.ctx, ast.Store)
        new.value = self.place(node.value, assigns=True) if assigns else self.visit(node.value)
        if isinstance(new, ast.Subscript):
            new.slice = self.index(new)
        return new

    visit_Attribute = visit_Subscript

    def visit_BinOp(self, node: ast.BinOp) -> ast.expr:
        return self.call(node, self.operator(node), self.visit(node.left), self.visit(node.right))

    def visit_UnaryOp(self, node: ast.UnaryOp) -> Any:
        mode = self.mode(node)
        if not isinstance(node.op, ast.USub) or mode.folds:
            return self.visit_children(node)
        return self.call(node, arithmetic.unary("neg", mode), self.visit(node.operand))

    def visit_Compare(self, node: ast.Compare) -> Any:
        new = self.visit_children(node)
        if len(node.ops) == 1 and isinstance(node.ops[0], ast.Is | ast.IsNot):
            test = self.call(node, library.are_identical, new.left, *new.comparators)
            return test if isinstance(node.ops[0], ast.Is) else ast.UnaryOp(ast.Not(), test)
        is_numeric = all(type(op) in arithmetic.NAMES for op in node.ops)
        if self.real == FLOAT32 and is_numeric and not self.mode(node).folds:
            operands = (new.left, *new.comparators)
            new.left, *new.comparators = (self.call(node, arithmetic.Single, x) for x in operands)
        return new

    def visit_Call(self, node: ast.Call) -> Any:
        # The call itself stays in the user's frame, where `breakpoint()` has to find itself.
        site = Site(node, self.receivers.get(node, ""))
        new = self.within(False, partial(self.visit_children, node))
        new.func = self.call(node.func, self.resolver(site), new.func)
        return new

    def visit_Assign(self, node: ast.Assign) -> Any:
        if isinstance(node.targets[0], ast.Name):
            self.receivers[node.value] = node.targets[0].id
        return self.visit_children(node)

    def visit_AnnAssign(self, node: ast.AnnAssign) -> Any:
        return self.visit_children(node, "target", "value")

    def visit_AugAssign(self, node: ast.AugAssign) -> ast.stmt:
        target, operation, operand = node.target, self.operator(node), self.visit(node.value)
        if isinstance(target, ast.Name):
            old = self.promoted(target, ast.copy_location(ast.Name(target.id, ast.Load()), target))
            result = self.call(node, operation, old, operand)
            return ast.copy_location(ast.Assign([target], result), node)
        if target in self.plan.promotions:
            promote, combine = _promoter(self.plan.promotions[target], self.real), operation
            operation = lambda old, operand: combine(promote(old), operand)  # noqa: E731
        is_item = isinstance(target, ast.Subscript)
        kind = places.Update if is_item else places.MemberUpdate
        base = self.call(
            target, kind, self.place(target.value, assigns=True), self.helper(operation)
        )
        key = self.index(target) if isinstance(target, ast.Subscript) else self.attribute(target)
        update = ast.copy_location(ast.Subscript(base, key, ast.Store()), target)
        return ast.copy_location(ast.AugAssign(update, ast.Add(), operand), node)

    def visit_FunctionDef(self, node: Definition) -> Any:
        """A nested function's body is rewritten when it is called, for that call."""
        new = copy.copy(node)
        new.args = self.visit_children(node.args, "defaults", "kw_defaults")
        return new

    visit_Lambda = visit_FunctionDef


def _has_slice(node: ast.Subscript) -> bool:
    parts = node.slice.elts if isinstance(node.slice, ast.Tuple) else [node.slice]
    return any(isinstance(part, ast.Slice) for part in parts)


def _may_read_lanes(node: ast.Subscript | ast.Attribute) -> bool:
    """Whether this is like `a[i].x` or `a[i].xy[k]`."""
    if isinstance(node, ast.Subscript) and _has_slice(node):
        return False
    base = node.value
    while isinstance(base, ast.Attribute):
        base = base.value
    return isinstance(base, ast.Subscript)
