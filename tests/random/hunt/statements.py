"""Statements, each as a list of lines. A variable keeps one type wherever paths meet."""

from contextlib import contextmanager
from dataclasses import replace

from .expressions import Expressions
from .values import WEAK, Sequence, Value, convert, kind_of, name_of, result_type

AUGMENTED = {"b": "&|^", "i": [*"+-*+-&|^%", "//", ">>"], "f": "+-*/", "c": "+-*"}


def indent(lines):
    return ["    " + line for line in lines]


class Statements(Expressions):
    @contextmanager
    def inside(self, scope):
        outer, self.scope = self.scope, scope
        try:
            yield scope
        finally:
            self.scope = outer

    def makers(self, depth):
        theme, scope = self.theme, self.scope
        has_variables = any(number.is_variable for number in scope.numbers)
        writes = any(sequence.is_written for sequence in scope.sequences)
        return {
            self.define: 1 + 2 * theme.numbers,
            self.assign: 2 * has_variables,
            self.augment: 2 * has_variables,
            self.swap: 0.3 * has_variables,
            self.accumulate: 2 * theme.indices * has_variables,
            self.guarded_access: 2 * theme.indices * has_variables,
            self.store: 2 * writes,
            self.recur: 1.5 * theme.indices * writes * (depth > 0),
            self.leave: 0.7 * theme.control,
            self.fail: self.risk,
            self.hand_out: 3 * (scope.yields is not None),
            self.branch: 2.5 * theme.control * (depth > 0),
            self.loop: 4 * theme.control * (depth > 0),
            self.name_view: 2 * theme.views,
            self.store_view: 4 * theme.views * writes,
            self.make_sequence: theme.views + theme.objects,
        }

    def statement(self, depth):
        return self.choices.weighted(self.makers(depth))(depth)

    def statements(self, depth, least=1, most=2):
        groups = self.choices.several("statement", least, most, lambda: self.statement(depth))
        return [line for group in groups for line in group]

    def block(self, depth, **changes):
        with self.inside(self.scope.inner(**changes)):
            return indent(self.statements(depth) or ["pass"])

    def declare(self, value):
        variable = Value(self.choices.name("v"), value.type, is_variable=True)
        self.scope.numbers.append(variable)
        lines = [f"{variable} = {value}"]
        if self.chance(0.3 * self.theme.numbers):
            lines.append(f"assert type({variable}) is {name_of(value.type)}")
        return lines

    def any_value(self):
        return self.number(2) if self.chance(self.theme.numbers) else self.of(int, 2)

    def define(self, _):
        return self.declare(self.any_value())

    def target(self, type_=None):
        variables = [number for number in self.scope.numbers if number.is_variable]
        return self.pick(*([v for v in variables if v.type is type_] or variables))

    def assign(self, _):
        target = self.target()
        return [f"{target} = {self.of(target.type, 2)}"]

    def augment_by(self, target, value, operators=None):
        operator = self.pick(*(operators or AUGMENTED[kind_of(target.type)]))
        if result_type(f"{{}} {operator} {{}}", target.type, value.type) is not target.type:
            value = convert(value, target.type)
        if target.type is int and operator in ("%", "//", ">>") and not self.chance(self.risk):
            value = f"({value} & 7) + 1"
        return [f"{target} {operator}= {value}"]

    def augment(self, _):
        target = self.target()
        return self.augment_by(target, self.of(int, 1) if target.type is int else self.number(1))

    def swap(self, _):
        first, second = self.target(), self.target()
        return [f"{first}, {second} = {convert(second, first.type)}, {self.of(second.type, 1)}"]

    def mix_in(self, value):
        """Makes a value show in some variable."""
        if not any(number.is_variable for number in self.scope.numbers):
            return self.declare(value)
        target = self.target(value.type)
        return self.augment_by(target, value, "^" if kind_of(target.type) == "b" else "+")

    def accumulate(self, _):
        return self.mix_in(self.integer_element(1))

    def guarded_access(self, _):
        """An index under a guard that is right, or wrong by one."""
        sequence = self.pick(*(s for s in self.scope.sequences if s.rank == 1))
        index = self.fill(["{name}", "{name} + {name2}", "{name} * {small} - {name2}"])
        forms = {
            "0 <= {k} < {e}": 2,
            "-{e} <= {k} < {e}": 1,
            "{k} >= 0 and {k} + 1 <= {e}": 1,
            "not ({k} < 0 or {k} >= {e})": 1,
            "0 < {k} < {e} - 1": 2,
            "0 <= {k} <= {e}": 6 * self.risk,
            "-{e} - 1 <= {k} < {e}": 3 * self.risk,
            "0 <= {k} < n": 10 * self.risk,
            "{k} < {e}": 6 * self.risk,
        }
        guard = self.fill(forms, k=index, e=sequence.extent())
        if guard.startswith("0 < ") or self.chance(self.risk):
            index = self.near(index)
        with self.inside(self.scope.inner()):
            return [
                f"if {guard}:",
                *indent(self.mix_in(Value(f"{sequence}[{index}]", sequence.type))),
            ]

    def storable(self, sequence, value):
        """An array converts what it is given, and raises if an integer does not fit."""
        kinds = kind_of(value.type) + kind_of(sequence.type)
        is_left = kinds in ("if", "ff", "fc", "cc", "bi") or (
            kinds == "ii" and self.chance(self.risk)
        )
        return value if sequence.is_array and is_left else convert(value, sequence.type)

    def store(self, _):
        sequence = self.pick(*(s for s in self.scope.sequences if s.is_written))
        place = self.element_of(sequence, 1)
        if self.chance(0.4):
            return self.augment_by(place, self.of(sequence.type, 1))
        return [f"{place} = {self.storable(sequence, self.any_value())}"]

    def leave(self, _):
        exits = ["pass"]
        if self.scope.in_loop:
            exits = ["break", "continue"]
        if self.scope.may_return and (not self.scope.in_loop or self.chance(0.3)):
            exits = [f"return {self.of(self.scope.returns, 1)}" if self.scope.returns else "return"]
        return [f"if {self.test(1)}:", *indent([self.pick(*exits)])]

    def fail(self, _):
        forms = [
            "assert {rare}",
            "assert {rare}, f'at {{{name}}}'",
            "if not {rare}:\n    raise ValueError({name})",
            "if {rare}:\n    {fresh} = {name}\n{fresh} += 1",
        ]
        rare = lambda: f"({self.integer(1)} % 37 != {self.small()})"  # noqa: E731
        return self.fill(forms, rare=rare, fresh=lambda: self.choices.name("maybe")).split("\n")

    def hand_out(self, _):
        return [f"yield {self.of(self.scope.yields, 1)}"]

    def branch(self, depth):
        lines = [f"if {self.test(1)}:", *self.block(depth - 1)]
        if self.chance(0.15):
            lines += [f"elif {self.test(0)}:", *self.block(0)]
        if self.chance(0.4):
            lines += ["else:", *self.block(depth - 1)]
        return lines

    def loop(self, depth):
        views = self.theme.views
        heads = {
            "for {k} in range({b}):": 3,
            "for {k} in range({b}, {b2}):": 3,
            "for {k} in range({b}, {b2}, {step}):": 2,
            "for {k} in range(i % 4, {extent}):": 1,
            "for {k} in reversed(range({b})):": 1,
            "for {k} in range(2**31 - {small}, 2**31 + {small2} - 3):": 0.7,
            "for {k} in range(i - {small}, i + {small2}):": 1,
            "for {k} in (-1, {name}):": 0.5,
            "{k} = {b}\nwhile {k} < {extent}:\n    {k} += {small}": 1,
            "{k} = {b}\nwhile {k} > 0:\n    {k} {shrink}": 1,
            "for {k}, {e} in enumerate({view}):": 6 * views,
            "for {e}, {k} in zip({view}, range({b})):": 2 * views,
        }
        counter, array = self.choices.name("k"), self.array()
        item = Value(f"item{counter[1:]}", array.type)
        head = self.fill(
            heads,
            k=counter,
            e=item,
            b=self.bound,
            step=self.step,
            view=lambda: self.view(array),
            shrink=lambda: self.pick("-= 1", "//= 2", ">>= 1"),
        )
        items = [item] if item.text in head else []
        return head.split("\n") + self.loop_body(depth, [counter], items)

    def loop_body(self, depth, counters, items):
        scope = self.scope.inner(in_loop=True)
        scope.counters += counters
        scope.numbers += items
        with self.inside(scope):
            lines = [line for item in items for line in self.mix_in(item)]
            if counters and self.chance(0.5 * self.theme.indices):
                lines += self.sweep(counters[0])
            lines = indent(lines + self.statements(depth - 1, 0 if lines else 1) or ["pass"])
        return lines + (["else:", *self.block(0)] if self.chance(0.1) else [])

    def sweep(self, counter):
        """An access that follows a loop's counter, as in the loops whose checks are hoisted."""
        sequence = self.pick(*(s for s in self.scope.sequences if s.rank == 1))
        forms = {"{k}": 4, "{k} - 1": 1, "{k} // 2": 1, "{e} - 1 - {k}": 1, "{k} % {e}": 2}
        forms |= dict.fromkeys(["{k} + 1", "{k} + {name}", "2 * {k}", "a[{k}]"], 3 * self.risk)
        place = Value(
            f"{sequence}[{self.fill(forms, k=counter, e=sequence.extent())}]", sequence.type
        )
        if sequence.is_written and self.chance(0.6):
            return self.augment_by(place, self.element(0))
        return self.mix_in(place)

    def recur(self, _):
        """A plain loop that may read what it wrote, as in those whose loads are made early."""
        target = self.pick(*(s for s in self.scope.sequences if s.is_written))
        source = self.pick(target, *(s for s in self.scope.sequences if s.rank == 1))
        counter = self.choices.name("k")
        heads = ["1, len({t})", "1, len({t}), i % 2 + 1", "1 + i % 2, min(len({t}), len({s}))"]
        read = Value(f"{source}[{counter} - 1]", source.type)
        if kind_of(source.type) == "i" and self.chance(0.6):
            read = Value(f"{source}[int({read} & 3) - 2]", source.type)
        return [
            f"for {counter} in range({self.fill(heads, t=target, s=source)}):",
            *indent(self.augment_by(Value(f"{target}[{counter}]", target.type), read)),
        ]

    def name_view(self, _):
        array = self.array()
        text = self.view(array)
        view = replace(array, name=self.choices.name("view"), rank=1)
        lines = [f"{view} = {text}"]
        if not self.chance(self.risk):
            lines = [f"{view} = {text}", f"if len({view}) == 0:", *indent(self.refill(view, array))]
        self.scope.sequences.append(view)
        return lines

    def refill(self, view, array):
        return [f"{view} = {array}[{':' if array.rank == 1 else '0'}]"]

    def store_view(self, _):
        arrays = [s for s in self.scope.sequences if s.is_array]
        target = self.pick(*([s for s in arrays if s.is_written] or [None]))
        if target is None:
            return ["pass"]
        alike = [s for s in arrays if s.type is target.type]
        forms = {
            "{t}[{slice}] = {value}": 2,
            "{t}[{slice}] {add}= {value}": 1,
            "{t}[1:] = {t}[:-1]": 1,
            "{t}[:-1] {add}= {t}[1:]": 1,
            "{t}[:] = {t}[::-1]": 1,
            "{t}[:2] = {other}[-2:]": 1,
            "{t}[{t} != {value}] = {value2}": 1,
            "{t}[a[:3] % len({t})] {add}= {value}": 1,
            "{t}[{slice}] = {view}": 6 * self.risk,
            "{t}[a[{slice}]] = {value}": 3 * self.risk,
        }
        return [
            self.fill(
                forms,
                t=target,
                add="^" if kind_of(target.type) == "b" else "+",
                slice=self.slice,
                value=lambda: self.of(target.type, 1),
                other=lambda: self.pick(*(s for s in alike if s.rank == 1)),
                view=lambda: self.view(self.pick(*alike)),
            )
        ]

    def make_sequence(self, _):
        """A tuple, a list or a private array."""
        type_ = self.type()
        forms = ["({items})", "[{items}]", "[{first}] * 4"]
        if type_ not in WEAK:
            forms += ["np.array([{items}])", f"np.full(5, {{first}}, {name_of(type_)})"]
        text = self.fill(
            forms,
            first=lambda: self.of(type_, 1),
            items=lambda: ", ".join(str(self.of(type_, depth)) for depth in (1, 0, 0)),
        )
        name = self.choices.name("items")
        sequence = Sequence(name, type_, is_written=text[0] != "(", is_array=text[0] == "n")
        self.scope.sequences.append(sequence)
        return [f"{name} = {text}", *self.mix_in(self.element_of(sequence, 1))]
