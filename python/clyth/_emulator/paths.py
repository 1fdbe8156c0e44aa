"""The state of one path through a kernel, and what becomes of it at branches and loops."""

import ast
import contextlib
import operator
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import reduce
from typing import Any

from clyth._emulator import outlines
from clyth._emulator.arithmetic import Mode
from clyth._emulator.definitions import Definition
from clyth._emulator.outlines import UNKNOWN, Object
from clyth._emulator.promotion import DType

_MOST_STEPS = 500_000

#: The outline of each variable of each call, and of each field of each object.
State = dict[tuple[Object, str], Any]


@dataclass(eq=False)
class Plan:
    """What holds for one function, as called along one path of calls.

    A loop over a tuple visits a node several times. Only what all the visits agree on is here.
    """

    modes: dict[ast.AST, Mode] = field(default_factory=dict)
    visits: dict[ast.AST, int] = field(default_factory=dict)
    #: The expressions whose values need `arithmetic.promote_to`, with its target.
    promotions: dict[ast.AST, Any] = field(default_factory=dict)
    #: By the call, operator, attribute or loop that runs the function.
    callees: dict[tuple[ast.AST, Definition], "Plan"] = field(default_factory=dict)


class PathEnded(Exception):
    pass


class TooLong(Exception):
    pass


class Paths:
    def __init__(self, real: DType) -> None:
        self.real = real
        self.state: State = {}
        self.notes: list[tuple[Plan, ast.AST, Any]] = []
        #: How many run-time branches and loops are around the present point.
        self.depth = 0
        self._steps = 0
        self._objects: dict[object, Object] = {}
        self._made: list[Object] = []
        self._counts: dict[object, int] = {}
        self._logs: list[list[Any]] = [self.notes, self._made]

    def spend(self, steps: int = 1) -> None:
        self._steps += steps
        if self._steps > _MOST_STEPS:
            raise TooLong

    @contextlib.contextmanager
    def log(self) -> Iterator[list[Any]]:
        """A list, from which a loop takes back the entries of a pass whose guess was too narrow."""
        self._logs.append([])
        try:
            yield self._logs[-1]
        finally:
            self._logs.pop()

    def _object(self, key: object, made: Object) -> Object:
        self._made.append(self._objects.setdefault(key, made))
        return self._made[-1]

    def make(self, site: object, cls: type | None, shared: frozenset[str] = frozenset()) -> Object:
        """A new object. Each pass through a loop makes the same ones."""
        self._counts[site] = self._counts.get(site, 0) + 1
        return self._object((site, self._counts[site], cls), Object(cls, shared))

    def forget(self, name: str | None = None) -> None:
        """Something that was not followed may have changed any object, or this field of any."""
        for owner, key in self.state:
            if (owner.cls is not None or key in owner.shared) and name in (None, key):
                self.state[owner, key] = UNKNOWN

    def join(self, values: list[Any]) -> Any:
        if not values:
            raise PathEnded
        return reduce(lambda a, b: outlines.join(a, b, self.real), values)

    def merge(self, paths: list[State]) -> State:
        if not paths:
            raise PathEnded
        merged = dict(paths[0])
        for path in paths[1:]:
            self.spend(len(path) // 16)
            for key, value in path.items():
                if (old := merged.setdefault(key, value)) is not value:
                    merged[key] = outlines.join(old, value, self.real)
        return merged

    def choose(self, arms: list[Callable[[], Any]]) -> Any:
        """Follows each of the arms that run time may take."""
        if len(arms) == 1:
            return arms[0]()
        before, values, paths = self.state, [], []
        self.depth += 1
        for arm in arms:
            self.state = dict(before)
            with contextlib.suppress(PathEnded):
                values.append(arm())
                paths.append(self.state)
        self.depth -= 1
        self.state = self.merge(paths)
        return self.join(values)

    def branch(self, test: bool | None, yes: Callable[[], Any], no: Callable[[], Any]) -> Any:
        return self.choose([yes, no] if test is None else [yes if test else no])

    def _aged(self, young: set[Object], loop: object) -> State:
        """The state at the end of a pass, in which an older twin stands for each object that the
        pass made and kept. The next pass makes it again, and may use both."""
        twins: dict[Object, Object] = {}
        fields: dict[Object, list[tuple[str, Any]]] = {}
        pending = []
        for (owner, name), value in self.state.items():
            if owner in young and owner.cls is not None:
                fields.setdefault(owner, []).append((name, value))
            else:
                pending.append(((owner, name), value))

        def rename(old: Object) -> Object:
            if old in young and old not in twins:
                twin = twins[old] = self._object((old, loop), Object(old.cls, is_many=True))
                pending.extend(((twin, name), value) for name, value in fields.get(old, ()))
            return twins.get(old, old)

        aged: State = {}
        for key, value in pending:
            new = outlines.map_objects(value, rename, self.real)
            aged[key] = outlines.join(aged[key], new, self.real) if key in aged else new
        return aged

    def repeat(self, loop: object, body: Callable[[], object]) -> None:
        """Widens the state at a loop's head until its body agrees with it, and leaves that."""
        head, counts, first = self.state, self._counts, len(self._made)
        marks = [(log, len(log)) for log in self._logs]
        twins: set[Object] = set()
        self.depth += 1
        while True:
            self.state, self._counts, wider = dict(head), dict(counts), head
            with contextlib.suppress(PathEnded):
                body()
                last = len(self._made)
                wider = self.merge([head, self._aged(set(self._made[first:]), loop)])
                twins.update(self._made[last:])
            inner = twins.union(self._made[first:])
            is_stable = all(
                outlines.same(value, head[key]) if key in head else key[0] in inner
                for key, value in wider.items()
            )
            head = wider
            if is_stable:
                break
            for log, mark in marks:
                del log[mark:]
        self._made += twins
        self.state = head
        self.depth -= 1

    def write_plans(self) -> None:
        values: dict[tuple[Plan, ast.AST], list[Any]] = {}
        for plan, node, fact in self.notes:
            if isinstance(fact, Mode):
                old = plan.modes.get(node, fact)
                plan.modes[node] = Mode(self.real, *map(operator.and_, old[1:], fact[1:]))
                plan.visits[node] = plan.visits.get(node, 0) + 1
            elif fact is not None:
                values.setdefault((plan, node), []).append(fact)
        for (plan, node), seen in values.items():
            if any(map(outlines.is_pending, seen)):
                targets = {outlines.types_of(value, self.real) for value in seen}
                if len(targets) == 1:
                    plan.promotions[node] = targets.pop()
