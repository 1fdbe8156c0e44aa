"""Constructs of a fixed form with random operands: iterables, small classes and vectors."""

import numpy as np

from .objects import Objects
from .values import Value

# Each is an `int`. Within them {v} is an `int` too, and {view} an array of integers.
ITERABLES = [
    "sum([{v} * c for c in (1, -2, 3)])",
    "sum(c * {v} for c in range({b}) if c != {v2})",
    "max(({v} ^ c for c in range({b})), default={v2})",
    "min(range({b}), key=lambda c: abs(c - {v}), default=-1)",
    "next((c for c, e in enumerate({view}) if int(e) > {v}), {v2})",
    "int(any(int(e) == {v} for e in {view}))",
    "int(all(e <= f for e, f in itertools.pairwise({view})))",
    "sum(map(lambda e: int(e) & {v} & 255, reversed({view})))",
    "sum(itertools.islice(itertools.count({v}), {small}))",
    "sum(itertools.accumulate(itertools.chain(range({b}), ({v}, {v2}))))",
    "sum(c * d for c, d in itertools.product(range({b}), ({v}, 2)))",
    "sorted([{v}, {v2}, {v3}])[{index}]",
    "int(({v}, {v2}) < ({v3}, {v4}))",
    "int({v} in ({v2}, {v3}, 2))",
    "(lambda first, *rest, last={v}: first - sum(rest) * last)(*({v2}, {v3}), {v4})",
    "divmod({v}, {v2} or -3)[{small} & 1]",
    "len(range({v}, {v2}, {step}))",
    "({v}).bit_length()",
    "math.gcd({v}, {v2})",
    "int(np.searchsorted(np.arange(5), {v}))",
]

# What each defines, and `int`s that use it.
CLASSES = {
    """\
class Point(NamedTuple):
    x: int
    y: int

    def __add__(self, other):
        return Point(self.x + other.x, self.y - other.y)

    @property
    def area(self):
        return self.x * self.y""": [
        "(Point({v}, {v2}) + Point({v3}, 1)).area",
        "Point({v}, {v2})._replace(x={v3})[{v4} & 1]",
        "max(Point({v}, 1), Point({v2}, {v3})).y",
    ],
    """\
class Side(IntEnum):
    LEFT = 0
    MIDDLE = 1
    RIGHT = 2""": [
        "Side({index} % 4).value",
        "int((Side.LEFT if {test} else Side.RIGHT) is Side({v} % 3))",
    ],
    """\
def descend(value, depth):
    if depth == 0 or value < 0:
        return value
    return descend(value // 2 - 1, depth - 1) + depth""": ["descend({v}, {small})"],
}

VECTORS = {np.int32: "int4", np.float32: "float4", np.uint8: "uchar4"}


class Idioms(Objects):
    def makers(self, depth):
        weight = self.theme.objects
        return super().makers(depth) | {
            self.iterate: 3 * weight + self.theme.views,
            self.use_class: weight,
            self.vector: 0.5 * weight + 0.5 * self.theme.numbers,
            self.name_in_test: 0.5 * weight,
        }

    def idiom(self, forms):
        text = self.fill(
            forms,
            v=lambda: f"({self.integer(self.pick(0, 1))})",
            b=self.bound,
            step=self.step,
            test=lambda: self.test(0),
            index=lambda: self.index("3", 1),
            view=lambda: self.view(self.array("i")),
        )
        return self.mix_in(Value(text, int))

    def iterate(self, _):
        return self.idiom(ITERABLES)

    def use_class(self, _):
        definition = self.pick(*CLASSES)
        if definition.split("\n") not in self.definitions:
            self.definitions.append(definition.split("\n"))
        return self.idiom(CLASSES[definition])

    def vector(self, _):
        type_ = self.pick(*VECTORS)
        text = self.fill(
            ["({vector} {operator} {other}){lane}", "({vector}.wzyx {operator} {other}){lane}"],
            vector=lambda: self.vector_of(type_),
            other=lambda: self.of(type_, 1) if self.chance(0.4) else self.vector_of(type_),
            operator=lambda: self.pick(*"+-*"),
            lane=lambda: self.pick(".x", ".w", ".zy.y", "[i & 3]"),
        )
        return self.mix_in(Value(text, type_))

    def vector_of(self, type_):
        return f"{VECTORS[type_]}({', '.join(str(self.of(type_, 0)) for _ in range(4))})"

    def name_in_test(self, _):
        name = Value(self.choices.name("named"), int)
        head = f"if {self.test(0)} and ({name} := {self.integer(1)}) > {self.name()}:"
        with self.inside(self.scope.inner()):
            return [head, *(f"    {line}" for line in self.mix_in(name))]
