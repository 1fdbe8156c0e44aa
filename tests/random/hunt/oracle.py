"""Runs a case in CPython. It changes no value: it only watches for the language's departures."""

import ast
import functools
import inspect
import itertools
import re
import traceback
import warnings
from dataclasses import dataclass
from types import SimpleNamespace

import numpy as np

import clyth.runtime as clrt

from .case import Raised
from .idioms import VECTORS
from .memory import Memory

FILE = "program.py"
MOST_STEPS = 4000
FLOATS_RAISE = re.compile("float|complex|math domain")
# Of several bad indices, NumPy may name the first in memory, and clyth names the first in order.
STEPPED_INDEX_ARRAY = re.compile(r"\[a\[[^]]*:[^]]*:")


class Departs(BaseException):
    """An `int` passed 64 bits, a float raised, or the launch ran too long."""


@dataclass
class Expected:
    memory: Memory
    after: list
    errors: dict  # What each work-item has Raised.


def _call(name, *arguments):
    return ast.copy_location(
        ast.Call(ast.Name(name, ast.Load()), list(arguments), []), arguments[0]
    )


class _Watched(ast.NodeTransformer):
    def visit_BinOp(self, node):
        self.generic_visit(node)
        if isinstance(node.op, ast.LShift):
            node = _call("_shift", node.left, node.right)
        return _call("_watch", node)

    def visit_UnaryOp(self, node):
        return _call("_watch", self.generic_visit(node))

    def visit_Call(self, node):
        name = getattr(node.func, "attr", "")
        if name == "barrier":
            return ast.copy_location(ast.Yield(), node)
        if name.startswith("work_group_"):
            return ast.copy_location(ast.YieldFrom(self.generic_visit(node)), node)
        return self.visit_UnaryOp(node)

    def visit_AugAssign(self, node):
        if not isinstance(node.target, ast.Subscript):
            after = _call("_watch", ast.parse(ast.unparse(node.target), mode="eval").body)
        else:
            after = _call(
                "_watch_items", ast.parse(ast.unparse(node.target.value), mode="eval").body
            )
        return [self.generic_visit(node), ast.copy_location(ast.Expr(after), node)]

    def visit_For(self, node):
        self.generic_visit(node)
        node.body.insert(0, ast.copy_location(ast.Expr(_call("_step", ast.Constant(0))), node))
        return node

    visit_While = visit_For


def _watch(value):
    if type(value) is int and not -(2**63) <= value < 2**63:
        raise Departs
    return value


def _watch_items(items):
    if type(items) is list:
        for item in items:
            _watch(item)


def _shift(value, count):
    if isinstance(value, int) and isinstance(count, int) and value and count > 64:
        raise Departs
    return value << count


class _Vector(np.ndarray):
    def __getattr__(self, lanes):
        if set(lanes) - set("xyzw"):
            raise AttributeError(lanes)
        at = ["xyzw".index(lane) for lane in lanes]
        return self[at if len(at) > 1 else at[0]]


def _vector(type_, *lanes):
    return np.array(lanes, type_).view(_Vector)


class Oracle:
    def __init__(self, source):
        self.lines = source.splitlines()
        self.steps = 0
        self.tiles, self.offered = {}, {}
        self.scope = {
            "_watch": _watch,
            "_watch_items": _watch_items,
            "_shift": _shift,
            "_step": self._step,
        }
        tree = ast.fix_missing_locations(_Watched().visit(ast.parse(source)))
        with warnings.catch_warnings(action="ignore"):
            exec(compile(tree, FILE, "exec", dont_inherit=True), self.scope)
        self.scope["clrt"] = self.runtime = SimpleNamespace(
            **vars(clrt),
            local_array=self._tile,
            work_group_reduce=functools.partial(self._combine, is_scan=False),
            work_group_scan=functools.partial(self._combine, is_scan=True),
        )
        self.scope |= {name: functools.partial(_vector, type_) for type_, name in VECTORS.items()}

    def _step(self, _):
        self.steps += 1
        if self.steps > MOST_STEPS:
            raise Departs

    def _tile(self, size, dtype):
        return self.tiles.setdefault(dtype, np.zeros(size, dtype))

    def _combine(self, value, function, is_scan):
        own = self.runtime.get_local_id(0)
        self.offered[own] = value
        yield
        count = own + 1 if is_scan else self.together
        result = functools.reduce(function, [self.offered[k] for k in range(count)])
        yield
        return result

    def _work_item(self, arguments):
        """Stops at each barrier."""
        result = self.scope["program"](**arguments)
        if inspect.isgenerator(result):
            yield from result

    def _run_group(self, group, arguments):
        """A group leaves together, at the first barrier after an error."""
        running = {ids: self._work_item(arguments) for ids in group}
        errors = {}
        while running and not errors:
            for clrt.ids, work_item in list(running.items()):
                try:
                    if next(work_item, "done"):
                        del running[clrt.ids]
                except Exception as error:
                    if FLOATS_RAISE.search(str(error)):
                        raise Departs from error
                    frames = traceback.walk_tb(error.__traceback__)
                    lines = [n for frame, n in frames if frame.f_code.co_filename == FILE]
                    numbers = [*map(int, re.findall(r"-?\d+", str(error)))]
                    if STEPPED_INDEX_ARRAY.search(self.lines[lines[-1] - 1]):
                        numbers = []
                    errors[clrt.ids] = Raised(type(error).__name__, lines[-1], numbers)
        return errors

    def run(self, launch):
        """What the launch must do, or None if Python does not say."""
        memory = Memory(launch)
        arguments = launch.arguments | memory.views
        clrt.sizes, clrt.offsets = launch.size, launch.offset
        self.together = together = launch.local[0] if launch.local else 1
        self.runtime.get_local_id = lambda _: (clrt.ids[0] - launch.offset[0]) % together
        ranges = [range(o, o + n) for o, n in zip(launch.offset, launch.size, strict=True)]
        ids = list(itertools.product(*ranges))
        self.steps, errors = 0, {}
        try:
            with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):
                for first in range(0, len(ids), together):
                    errors |= self._run_group(ids[first : first + together], arguments)
        except Departs:
            return None
        return Expected(memory, memory.state(), errors)
