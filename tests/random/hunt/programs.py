"""Whole cases.

No two work-items race. A kernel reads `a`, `m`, `x` and `y` anywhere, and in every other
array touches only the element or the row at its own ids. `counts` takes atomic additions.
"""

import itertools
import re
from dataclasses import dataclass

import numpy as np

from .case import Case
from .expressions import BINARY, Scope
from .idioms import Idioms
from .launches import OWN_INDICES, Parameter, Setting, make_launches
from .statements import indent
from .values import INTEGERS, SIGNED, SIZED, TYPES, WEAK, WITHIN, Sequence, Value, kind_of, name_of

IMPORTS = """\
import itertools
import math
from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple

import numpy as np

import clyth
import clyth.runtime as clrt
from clyth import bool_, complex64, complex128, float16, float32, float64
from clyth import int8, int16, int32, int64, uint8, uint16, uint32, uint64
from clyth import float4, int4, uchar4
"""
PAIRS = list(itertools.product(TYPES, TYPES))
WIDEST = {"b": np.int8, "i": np.int64, "f": np.float64, "c": np.complex128}
MOST_RESULTS = 4
UNCHECKED = {"optimized": 0.1, "general": 0.2, "translated": 0.5}


@dataclass(frozen=True)
class Theme:
    name: str
    numbers: float = 0
    indices: float = 0
    control: float = 1
    views: float = 0
    objects: float = 0

    def __str__(self):
        return self.name


THEMES = {
    Theme("indices", indices=1): 6,
    Theme("numbers", numbers=0.9, control=0.3): 5,
    Theme("streams", numbers=0.5, indices=0.7, control=0.3): 3,
    Theme("views", numbers=0.2, indices=0.3, control=0.5, views=0.8): 2.5,
    Theme("objects", numbers=0.3, indices=0.3, control=0.5, objects=1): 2.5,
    Theme("mixed", numbers=0.4, indices=0.6, views=0.3, objects=0.3): 1,
}


class Program(Idioms):
    def __init__(self, choices, pair):
        theme = choices.weighted(THEMES)
        super().__init__(choices, theme, pair, choices.pick(0.02, 0.02, 0.1, 0.3))
        kind = choices.weighted({"free": 20, "task": 2, "cooperative": 1})
        rank = choices.weighted({1: 7, 2: 2.5, 3: 0.5}) if kind == "free" else 1
        self.ids = "ijh"[:rank]
        self.setting = Setting(
            kind=kind,
            own=[choices.weighted(OWN_INDICES) for _ in self.ids],
            axes=self.pick(*itertools.permutations(range(rank))),
            local=self.pick(4, 2, 8) if kind == "cooperative" else None,
            is_tight=self.risk > 0.05,
            may_be_huge=not (theme.views or theme.objects),  # They iterate over whole arrays.
        )
        own = [form.format(id=self.ids[d], d=d) for d, form in enumerate(self.setting.own)]
        self.own = ", ".join(own[d] for d in self.setting.axes)
        self.parameters = {}

    def makers(self, depth):
        is_outermost = depth == 2
        cooperates = is_outermost and self.setting.kind == "cooperative"
        return super().makers(depth) | {
            self.count: 0.15 * is_outermost,
            self.exchange: 8 * cooperates,
            self.combine: 3 * cooperates,
        }

    def parameter(self, name, type_, role, rank=1):
        self.parameters[name] = Parameter(type_, role, rank)
        return name

    def count(self, _):
        self.parameter("counts", np.int32, "counts")
        index, value = self.index("len(counts)", 1), self.of(np.int32, 1)
        return [f"clrt.atomic_add(counts, {index}, {value})"]

    def exchange(self, _):
        """A value from another work-item of the group."""
        type_, size = self.pick(*SIZED[:-1]), self.setting.local
        tile = self.choices.name("tile")
        lines = [f"{tile}[clrt.get_local_id(0)] = {self.of(type_, 2)}", "clrt.barrier()"]
        lines += self.mix_in(Value(f"{tile}[{self.index(size, 1)}]", type_))
        lines.append("clrt.barrier()")
        if self.chance(0.3):
            lines = ["for _ in range(n % 3):", *indent(lines)]
        return [f"{tile} = clrt.local_array({size}, {name_of(type_)})", *lines]

    def combine(self, _):
        type_ = self.pick(int, *INTEGERS)
        how, function = self.pick("reduce", "scan"), self.pick("max", "min", "lambda e, f: e ^ f")
        name = Value(self.choices.name("combined"), type_)
        line = f"{name} = clrt.work_group_{how}({self.of(type_, 1)}, {function})"
        return [line, *self.mix_in(name)]

    def operand(self, array, type_):
        """A run-time value of exactly this type."""
        forms = {"i % len({a})": 3, "i": 1 + 10 * self.risk, "(i + 1) % len({a})": 1}
        if self.theme.name == "streams":
            forms = {"i": 6, "i - 1": 1, "max(i - 1, 0)": 1, "min(i + 1, len({a}) - 1)": 1}
        text = f"{array}[{self.fill(forms, a=array)}]"
        return Value(f"{name_of(type_)}({text})" if type_ in WEAK else text, type_)

    def open_scope(self):
        """Declares the parameters, of which the kernel keeps those that it names."""
        first, second = (np.dtype(type_).type for type_ in self.pair)
        plain = self.theme.numbers == 0
        row = self.pick(np.int64, *INTEGERS) if plain or self.chance(0.5) else first
        sequences = [
            Sequence("a", self.pick(*SIGNED)),
            Sequence("m", self.pick(*INTEGERS) if plain else second, rank=2),
            *([] if plain else [Sequence("x", first), Sequence("y", second)]),
        ]
        for array in sequences:
            role = "indices" if array.name == "a" else "input"
            self.parameter(array.name, array.type, role, array.rank)
        numbers = [Value(name, int) for name in self.ids]
        numbers.append(Value(self.parameter("n", int, "size"), int))
        for name in ["cell", "twin"][: self.choices.weighted({0: 3, 1: 1, 2: 1})]:
            numbers.append(Value(f"{self.parameter(name, row, 'cell')}[{self.own}]", row, True))
        for name in "tu"[: self.choices.weighted({0: 1.5 - self.theme.views, 1: 1, 2: 1})]:
            sequences.append(Sequence(name, row, is_written=True))
            self.parameter(name if self.setting.kind == "task" else f"{name}s", row, "row")
        if not plain:
            numbers += [
                Value(self.parameter(n, t, "number"), t)
                for n, t in zip("pq", self.pair, strict=True)
            ]
            if self.theme.name == "streams" and len(self.ids) > 1:
                numbers += [Value(f"m[{at}]", second) for at in ("i, j", "i - 1, j", "i, j - 1")]
        if self.chance(0.15):
            table = self.pick(np.int32, np.uint8, np.int64)
            self.definitions.append([f"TABLE = np.array([3, 0, 2, 7, 1], {name_of(table)})"])
            sequences.append(Sequence("TABLE", table))
        if self.chance(0.5 * self.theme.objects):
            fields = f'[("first", {name_of(first)}), ("second", {name_of(second)})]'
            dtype = f"np.dtype({fields}, align={self.chance(0.5)})"
            self.definitions.append([f"Record = {dtype}"])
            self.parameter("records", eval(dtype, vars(np) | {"np": np}), "cell")
            for field, type_ in (("first", first), ("second", second)):
                numbers.append(Value(f'records[{self.own}]["{field}"]', type_, is_variable=True))
        self.scope = Scope(numbers, sequences, may_return=self.setting.kind != "cooperative")

    def opening(self):
        if self.theme.numbers == 0:
            return self.declare(Value(self.pick("0", "i", "n"), int))
        operands = [
            Value(name, type_) if self.chance(0.2) else self.operand(array, type_)
            for name, array, type_ in zip("pq", "xy", self.pair, strict=True)
        ]
        self.scope.numbers += operands
        return self.declare(self.operate(BINARY, *operands))

    def results(self):
        """Stores the variables, in their own types or in ones that would show a wrong type."""
        lines = []
        variables = [v for v in self.scope.numbers if v.is_variable and "[" not in v.text]
        for k, variable in enumerate(variables[:MOST_RESULTS]):
            type_ = np.dtype(variable.type).type
            if type_ is not np.uint64 and self.chance(0.4):
                type_ = WIDEST[kind_of(type_)]
            lines.append(f"{self.parameter(f'out{k}', type_, 'cell')}[{self.own}] = {variable}")
        return lines

    def guard(self, body):
        guards = ["{id} < n", "0 < {id} < n - 1", "{id} < len(a)", "{id} >= 2 and i < len(a) - 1"]
        if self.setting.kind != "free" or not self.chance(0.3):
            return body
        guard = self.fill(guards, id=lambda: self.pick(*self.ids))
        if self.chance(0.5):
            return [f"if not ({guard}):", "    return", *body]
        return [f"if {guard}:", *indent(body)]

    def source(self):
        with self.choices.part("scope"):
            self.open_scope()
        with self.choices.part("opening"):
            body = self.opening()
        body += self.statements(2, 1, 2 if self.theme.objects else 3)
        with self.choices.part("results"):
            body += self.results()

        def names():
            return set(re.findall(r"\w+", "\n".join(body)))

        is_task = self.setting.kind == "task"
        body[:0] = [f"{r} = {r}s[{self.own}]" for r in "tu" if r in names() and not is_task]
        with self.choices.part("guard"):
            body = self.guard(body)
        body[:0] = [f"{name} = clrt.get_global_id({d})" for d, name in enumerate(self.ids)]
        used = names()
        self.parameters = {name: p for name, p in self.parameters.items() if name in used}
        head = [
            f'@clyth.{"task" if is_task else "kernel"}(fp="exact")',
            f"def program({', '.join(self.parameters)}):",
        ]
        text = "\n\n".join(
            "\n".join(lines) + "\n" for lines in [*self.definitions, head + indent(body)]
        )
        return "\n\n".join([IMPORTS, *[WITHIN] * ("within(" in text), text])

    def tuning(self):
        settings = {
            "style": self.pick(None, "cpu", "gpu"),
            "lanes": self.pick(None, None, 2, 2, 4, 4, 8),
            "spread": self.pick(None, "adjacent", "spaced", "rows"),
            "unroll": self.pick(None, None, 2, 3),
            "group": self.pick(None, None, "4", "8x2"),
        }
        return ",".join(f"{name}={value}" for name, value in settings.items() if value)


def make_case(choices, seed):
    """The seed picks the operands' types, so that every pair comes in turn."""
    program = Program(choices, PAIRS[seed % len(PAIRS)])
    source = program.source()
    with choices.part("tuning"):
        tuning = program.tuning()
        unchecked = [form for form, odds in UNCHECKED.items() if choices.chance(odds)]
    launches = make_launches(choices, program.setting, program.parameters)
    return Case(source, launches, tuning, unchecked)
