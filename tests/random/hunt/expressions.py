"""Expressions. Those of Python's `int` aim at the optimizer: indices at and just past their bounds,
and values on both sides of 2**31. The others are operations that have one right result."""

from dataclasses import dataclass, field, replace

import numpy as np

from .values import TYPES, Value, apply, convert, kind_of, name_of

LARGE = [2**31 - 1, 2**31, -(2**31), 2**31 - 5, 2**32, 2**16, 2**30, 46341, 2**40]
ORDERS = ["<", "<=", ">", ">=", "==", "!="]
LITERALS = {
    "b": ["False", "True"],
    "i": ["1", "0", "2", "3", "7", "31", "100", "127"],
    "f": ["0.5", "0.0", "1.0", "0.1", "(-2.5)", "(-0.0)", "3e4", "1e-3"],
    "c": ["1j", "(0.5 - 2j)", "0j"],
}

# By the kinds that their operands may have.
BINARY = {
    "bifc": [
        *(f"({{}} {operator} {{}})" for operator in [*"+-*/+-*", "==", "!="]),
        "np.add({}, {})",
        "np.logical_xor({}, {})",
    ],
    "bif": [
        *(f"({{}} {operator} {{}})" for operator in ["//", "%", "//", "%", *ORDERS[:4]]),
        "divmod({}, {})[1]",
        "np.fmod({}, {})",
    ],
    "bi": [
        *(f"({{}} {operator} {{}})" for operator in ["&", "|", "^", "<<", ">>"]),
        "({} << ({} & 7))",
        "({} >> ({} & 31))",
        "np.maximum({}, {})",
        "np.minimum({}, {})",
    ],
}
UNARY = {
    "bifc": ["(-{})", "(+{})", "(not {})", "({}).real", "({}).imag", "np.conj({})"],
    "bif": ["abs({})", "np.sign({})", "np.square({})", "np.isnan({})", "np.sqrt({})"],
    "f": ["np.floor({})", "np.ceil({})", "np.trunc({})", "np.rint({})", "math.isinf({})"],
    "i": ["(~{})", "({} ** 2)", "({} ** 3)", "np.bitwise_count({})", "({} % 7)", "({} // 3)"],
}
# Where paths meet a kernel promotes, so these get operands of one type.
MERGING = {
    "bifc": ["({} and {})", "({} or {})"],
    "bif": ["min({}, {})", "max({}, {})"],
}


@dataclass(frozen=True)
class Function:
    """`call` has a gap for each parameter."""

    call: str
    parameters: tuple
    type: type

    def __str__(self):
        return self.call


@dataclass
class Scope:
    numbers: list
    sequences: list
    functions: list = field(default_factory=list)
    counters: list = field(default_factory=list)
    in_loop: bool = False
    may_return: bool = True
    returns: type | None = None
    yields: type | None = None

    def inner(self, **changes):
        lists = {name: list(value) for name, value in vars(self).items() if isinstance(value, list)}
        return replace(self, **{**lists, **changes})


class Expressions:
    """`theme` weighs the features, `pair` is the two types that most operands have, and `risk` is
    how readily the program goes wrong."""

    def __init__(self, choices, theme, pair, risk):
        self.choices, self.theme, self.pair, self.risk = choices, theme, pair, risk
        self.pick, self.chance = choices.pick, choices.chance
        self.scope = None

    def fill(self, forms, **gaps):
        """Picks a form, and makes each gap in it. A gap with a digit is made afresh."""
        form = self.choices.weighted(forms) if isinstance(forms, dict) else self.pick(*forms)
        makers = {"small": self.small, "name": self.name, "extent": self.extent, **gaps}

        class Gaps(dict):
            def __missing__(self, key):
                maker = makers[key.rstrip("0123456789")]
                return self.setdefault(key, maker() if callable(maker) else maker)

        return form.format_map(Gaps())

    def small(self):
        return self.choices.between(1, 5)

    def type(self):
        return self.pick(*self.pair) if not self.chance(0.3) else self.pick(*TYPES)

    def name(self):
        names = [number for number in self.scope.numbers if number.type is int]
        return self.pick("i", *names, *self.scope.counters, *self.scope.counters)

    def extent(self):
        extents = [s.extent(axis) for s in self.scope.sequences for axis in range(s.rank)]
        return self.pick("n", "n", *extents)

    def near(self, value):
        forms = {"{v}": 3, "({v} - 1)": 1, "({v} + 1)": 1, "({v} - {small})": 1}
        return self.fill(forms, v=value)

    def index(self, extent, depth):
        forms = {
            "i % {e}": 1,
            "{name} % {e}": 2,
            "{near} % {e}": 2,
            "{value} % {e}": 3,
            "{value} % {e} - {e}": 1,
            "min(max({value}, 0), {e} - 1)": 1,
            "max(min({near}, {e} - 1), 0)": 1,
            "min(abs({value}), {e} - 1)": 1,
            "({value} & 1)": 1,
            "-1": 0.5,
            "{name}": 12 * self.risk,
            "{near}": 8 * self.risk,
            "{e} - 1 - {name}": 3 * self.risk,
            "{name} // {small}": 3 * self.risk,
            "{name} * {small} + {name2}": 2 * self.risk,
            "({value} & 7)": 2 * self.risk,
            "{small} - 3": 2 * self.risk,
            "min(abs({value}), {e})": self.risk,
            "{value} % ({e} + 1)": self.risk,
            "{value}": self.risk,
            "a[i % len(a)]": 4 * self.risk,
        }
        with self.choices.part("index"):
            return self.fill(
                forms,
                e=extent,
                value=lambda: self.integer(depth - 1),
                near=lambda: self.near(self.name()),
            )

    def element_of(self, sequence, depth):
        indices = [self.index(sequence.extent(axis), depth) for axis in range(sequence.rank)]
        separator = "][" if sequence.rank > 1 and self.chance(0.2) else ", "
        return Value(f"{sequence}[{separator.join(indices)}]", sequence.type)

    def element(self, depth):
        return self.element_of(self.pick(*self.scope.sequences), depth)

    def integer_element(self, depth):
        sequences = [s for s in self.scope.sequences if kind_of(s.type) in "bi"]
        return convert(self.element_of(self.pick(*sequences), depth), int)

    def integer(self, depth):
        """The text of a Python `int`."""
        forms = {"{name}": 3, "{extent}": 0.5, "{small}": 1}
        if depth > 0:
            forms |= {
                "{element}": 3,
                "({v} {operator} {v2})": 4,
                "(({v} + i) {sign} {large})": 1.5,
                "({v} % 9 + ({edge} - {small}))": 1,
                "({element} {sign} {small})": 1,
                "({v} {division} {small})": 1,
                "({v} {division} -{small})": 0.3,
                "({v} {division} {extent})": 1,
                "({v} {division} ({v2} or 3))": 0.7,
                "({v} {division} {v2})": 2 * self.risk,
                "(({v} - i) {shift} {count})": 1,
                "{extreme}({v}, {v2})": 1,
                "{unary}({v})": 1,
                "({v} if {test} else {v2})": 1,
                "int({test})": 0.5,
                "{number}": 3 * (self.theme.numbers + self.theme.views + self.theme.objects),
            }
        with self.choices.part("integer"):
            return self.fill(
                forms,
                v=lambda: self.integer(depth - 1),
                element=lambda: self.integer_element(depth),
                operator=lambda: self.pick(*"+-*+-*&|^"),
                sign=lambda: self.pick(*"+-*"),
                edge=lambda: self.pick(2**31, 2**31, -(2**31), 2**32),
                large=lambda: self.pick(*LARGE),
                division=lambda: self.pick("//", "%"),
                shift=lambda: self.pick("<<", ">>"),
                count=lambda: self.pick(2, 29, 31, 33, "(i & 3)"),
                extreme=lambda: self.pick("min", "max"),
                unary=lambda: self.pick("abs", "-", "~"),
                test=lambda: self.test(depth - 1),
                number=lambda: convert(self.number(depth), int),
            )

    def test(self, depth):
        """The text of a condition."""
        forms = {
            "{near} {order} {limit}": 2,
            "{v} {order} {v0}": 2,
            "0 <= {name} < {limit}": 1,
            "0 < {name} < {limit}": 1,
            "{name} % {small} == 0": 1,
            "bool({number})": 4 * self.theme.numbers,
            "({test} and {test2})": depth > 0,
            "({test} or {test2})": depth > 0,
            "(not {test})": 0.5 * (depth > 0),
        }
        with self.choices.part("test"):
            return self.fill(
                forms,
                near=lambda: self.near(self.name()),
                limit=lambda: self.near(self.extent()),
                order=lambda: self.pick(*ORDERS),
                v=lambda: self.integer(depth),
                number=lambda: self.number(depth),
                test=lambda: self.test(depth - 1),
            )

    def of(self, type_, depth):
        if type_ is int:
            return Value(self.integer(depth), int)
        return convert(self.number(depth), type_)

    def number(self, depth):
        """A value of any type."""
        deep = depth > 0
        makers = {
            self.variable: 3,
            self.literal: 0.7,
            self.element: 2 * deep + 0.5,
            self.binary: 6 * deep,
            self.unary: 2 * deep,
            self.merged: 1.5 * deep,
            self.converted: deep,
            self.called: 4 * deep * bool(self.scope.functions),
            self.reduced: 6 * deep * self.theme.views,
        }
        with self.choices.part("number"):
            return self.choices.weighted(makers)(depth)

    def variable(self, _):
        return self.pick(*self.scope.numbers)

    def literal(self, _):
        type_ = self.type()
        text = self.pick(*LITERALS[kind_of(type_)])
        return Value(text if type(eval(text)) is type_ else f"{name_of(type_)}({text})", type_)

    def operate(self, table, *operands):
        """Any operation of the table that these have."""
        results = [
            apply(template, *operands)
            for kinds, templates in table.items()
            if all(kind_of(operand.type) in kinds for operand in operands)
            for template in templates
        ]
        results = {k: result for k, result in enumerate(results) if result}
        return results[self.pick(*results)]

    def binary(self, depth):
        return self.operate(BINARY, self.number(depth - 1), self.number(depth - 1))

    def unary(self, depth):
        return self.operate(UNARY, self.number(depth - 1))

    def merged(self, depth):
        first = self.number(depth - 1)
        second = self.of(first.type, depth - 1)
        if self.chance(0.5):
            return self.operate(MERGING, first, second)
        return Value(f"({first} if {self.test(depth - 1)} else {second})", first.type)

    def converted(self, depth):
        return convert(self.number(depth - 1), self.type())

    def called(self, depth):
        return self.call(self.pick(*self.scope.functions), depth)

    def call(self, function, depth):
        arguments = [self.of(type_, depth - 1) for type_ in function.parameters]
        return Value(function.call.format(*arguments), function.type)

    def bound(self):
        """A small `int`, for a loop or a slice."""
        forms = ["{small} - 2", "{limit}", "{limit}", "{id} % 16", "{v} % 9", "int(a[{index}])"]
        with self.choices.part("bound"):
            return self.fill(
                forms,
                limit=lambda: self.near(self.extent()),
                id=lambda: self.near("i"),
                v=lambda: self.integer(1),
                index=lambda: self.index("len(a)", 1),
            )

    def step(self):
        forms = dict.fromkeys(["2", "3", "-1", "-2", "n", "i % 3 + 1", "1 - 2 * (i & 1)"], 1)
        return self.choices.weighted({**forms, "i % 5 - 2": self.risk})

    def slice(self):
        forms = ["1:", ":-1", "::-1", "{b}:", ":{b}", "{b}:{b2}", "::{step}", "{b}:{b2}:{step}"]
        return self.fill([*forms, "{name}:{name} + {small}"], b=self.bound, step=self.step)

    def view(self, array):
        """The text of a view of one axis."""
        forms = ["{a}", "{a}[{slice}]", "{a}[{slice}]", "{a}[{slice}][{slice2}]"]
        if array.rank == 2:
            forms = ["{a}[{row}]", "{a}[:, {column}]", "{a}.T[{column}]", "{a}[{row}, {slice}]"]
        with self.choices.part("view"):
            return self.fill(
                forms,
                a=array,
                slice=self.slice,
                row=lambda: self.index(array.extent(), 1),
                column=lambda: self.index(array.extent(1), 1),
            )

    def array(self, kinds="bifc"):
        arrays = [s for s in self.scope.sequences if s.is_array and kind_of(s.type) in kinds]
        return self.pick(*arrays)

    def reduced(self, depth):
        """Of integers, whose sum has no order."""
        array = self.array("i")
        total = type(np.ones(1, array.type).sum())
        results = {
            "len({view})": int,
            "{view}.sum()": total,
            "np.sum({view} * {view}[::-1])": total,
            "int(np.count_nonzero({view} > {small}))": int,
            "np.any({view} == {small})": np.bool_,
            "sum(int(e) & 255 for e in {view} if e != {small})": int,
            "({small} in {view})": bool,
        }
        if self.chance(min(3 * self.risk, 0.5)):
            results = {
                "{view}.max()": array.type,
                "min({view})": array.type,
                "{view}.argmin()": np.int64,
                "{view}[{small} - 3]": array.type,
                "np.sum({view} - {view2})": total,
                "{view}[a[:2]].sum()": total,
            }
        form = self.pick(*results)
        return Value(self.fill([form], view=lambda: self.view(array)), results[form])
