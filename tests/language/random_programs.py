"""Random integer functions, aimed at the optimizer: indices at and just past their bounds, under
guards, in loops of every form, and values on both sides of 2**31."""

import ast
import random
import traceback

PARAMETERS = "a, m, t, i, n"
VARIABLES = ["x", "y", "z"]
LARGE = [2**31 - 1, 2**31, -(2**31), 2**31 - 5, 2**32, 2**16, 2**40]


class Generator:
    """Writes functions of a 1-D array `a`, a 2-D array `m`, a writable row `t`, the id `i` and an
    `int` argument `n`."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.counters = []
        self.helpers = []

    def pick(self, *choices):
        choice = self.random.choice(choices)
        return choice() if callable(choice) else choice

    def small(self):
        return self.random.randint(1, 5)

    def name(self):
        return self.pick(*VARIABLES, "i", "i", "n", *self.counters, *self.counters)

    def extent(self):
        return self.pick("len(a)", "len(a)", "m.shape[0]", "m.shape[1]", "len(t)", "n")

    def near(self, value):
        return self.pick(value, value, f"{value} - 1", f"{value} + 1", f"{value} - {self.small()}")

    def index(self, extent, depth):
        value = self.value(depth - 1)
        return self.pick(
            lambda: self.near(self.name()),
            lambda: self.name(),
            f"{value} % {extent}",
            f"{value} % {extent}",
            f"{value} % {extent} - {extent}",
            f"({self.near(self.name())}) % {extent}",
            f"min(max({value}, 0), {extent} - 1)",
            f"min(abs({value}), {self.pick(f'{extent} - 1', f'{extent} - 1', extent)})",
            f"{extent} - 1 - {self.name()}",
            f"{self.name()} // {self.small()}",
            f"({value} & {self.pick(1, 3, 7)})",
            self.random.randint(-3, 3),
        )

    def element(self, depth):
        return self.pick(
            lambda: f"a[{self.index('len(a)', depth)}]",
            lambda: f"t[{self.index('len(t)', depth)}]",
            lambda: f"m[{self.index('len(m)', depth)}, {self.index('m.shape[1]', depth)}]",
        )

    def value(self, depth=2):
        if depth <= 0:
            return str(self.pick(self.name, self.name, self.name, self.extent, self.small))

        def sub():
            return self.value(depth - 1)

        return self.pick(
            self.name,
            lambda: f"int({self.element(depth)})",
            lambda: f"int({self.element(depth)})",
            lambda: f"({sub()} {self.pick('+', '-', '+', '-', '*', '&', '|', '^')} {sub()})",
            lambda: f"({sub()} {self.pick('+', '-', '*')} {sub()})",
            lambda: f"(({sub()} + i) {self.pick('+', '-', '*')} {self.pick(*LARGE)})",
            lambda: f"({sub()} {self.pick('//', '%')} {self.pick(self.small, self.extent, -3, 8)})",
            lambda: f"({sub()} {self.pick('//', '%')} ({sub()} or 3))",
            lambda: f"(({sub()} - i) {self.pick('<<', '>>')} {self.pick(2, 29, 33, '(i & 3)')})",
            lambda: f"{self.pick('min', 'max')}({sub()}, {sub()})",
            lambda: f"{self.pick('abs', '-', '~')}({sub()})",
            lambda: f"({sub()} if {self.test(depth - 1)} else {sub()})",
            lambda: f"int({self.test(depth - 1)})",
            lambda: self.call(sub) if self.helpers else sub(),
        )

    def call(self, argument):
        return f"{self.pick(*self.helpers)}(a, m, t, {argument()}, {argument()})"

    def test(self, depth=2):
        def order():
            return self.pick("<", "<=", ">", ">=", "==", "!=")

        simple = [
            lambda: f"{self.near(self.name())} {order()} {self.near(self.extent())}",
            lambda: f"{self.value(depth)} {order()} {self.value(0)}",
            lambda: f"0 {self.pick('<', '<=')} {self.name()} < {self.near(self.extent())}",
        ]
        if depth <= 0:
            return self.pick(*simple)
        return self.pick(
            *simple,
            lambda: f"({self.test(depth - 1)} {self.pick('and', 'or')} {self.test(depth - 1)})",
            lambda: f"not ({self.test(depth - 1)})",
        )

    def bound(self):
        return self.pick(
            lambda: self.near(self.extent()),
            lambda: self.near("i"),
            lambda: f"{self.value(1)} % 9",
            lambda: f"int(a[{self.index('len(a)', 1)}])",
            lambda: self.random.randint(-2, 4),
        )

    def guarded_access(self):
        """An index under a guard that is right, or wrong by one."""
        index = self.pick(self.name, lambda: f"{self.name()} + {self.name()}")
        low, high = self.pick(0, 0, 1, "-len(a)"), self.pick("len(a)", "len(a)", "len(a) - 1", "n")
        return [
            f"if {low} <= {index} {self.pick('<', '<', '<', '<=')} {high}:",
            f"    s += int(a[{self.near(index)}])",
        ]

    def loop(self, depth):
        counter = f"k{len(self.counters)}"
        step = self.pick(2, 3, -1, -2, "n", "i % 3 + 1", "1 - 2 * (i & 1)")
        head = self.pick(
            lambda: [f"for {counter} in range({self.bound()}):"],
            lambda: [f"for {counter} in range({self.bound()}, {self.bound()}):"],
            lambda: [f"for {counter} in range({self.bound()}, {self.bound()}, {step}):"],
            lambda: [f"for {counter} in reversed(range({self.bound()})):"],
            lambda: [
                f"for {counter} in range(2**31 - {self.small()}, 2**31 + {self.small()} - 3):"
            ],
            lambda: [f"for {counter} in (-1, 0, {self.name()}):"],
            lambda: [
                f"{counter} = {self.bound()}",
                f"while {counter} < {self.near(self.extent())}:",
                f"    {counter} += {self.small()}",
            ],
            lambda: [
                f"{counter} = {self.bound()}",
                f"while {counter} > 0:",
                f"    {counter} {self.pick('-= 1', '//= 2', '>>= 1')}",
            ],
        )
        self.counters.append(counter)
        body = self.block(depth - 1)
        self.counters.pop()
        return head + body + (["else:", *self.block(0)] if self.random.random() < 0.2 else [])

    def statement(self, depth):
        exits = ["break", "continue"] if self.counters else []
        simple = [
            lambda: [f"{self.pick(*VARIABLES)} = {self.value()}"],
            lambda: [f"{self.pick(*VARIABLES)} {self.pick('+=', '+=', '-=')} {self.small()}"],
            lambda: [f"{self.pick(*VARIABLES)} {self.pick('+=', '-=')} {self.value(1)}"],
            lambda: [f"x, y = {self.value(1)}, {self.value(1)}"],
            lambda: [f"s = (s * 31 + {self.value()}) % 1000003"],
            lambda: [f"s += int({self.element(1)})"],
            lambda: [f"t[{self.index('len(t)', 1)}] {self.pick('=', '+=')} {self.value(1)}"],
            self.guarded_access,
            lambda: [
                f"if {self.test(1)}:",
                "    " + self.pick(*exits, f"return s + {self.name()}"),
            ],
        ]
        if depth <= 0:
            return self.pick(*simple)
        return self.pick(
            *simple,
            *[lambda: self.loop(depth)] * 4,
            lambda: [f"if {self.test()}:", *self.block(depth - 1)],
            lambda: [f"if {self.test()}:", *self.block(depth - 1), "else:", *self.block(depth - 1)],
        )

    def block(self, depth):
        count = self.random.randint(1, 3)
        return ["    " + line for _ in range(count) for line in self.statement(depth)]

    def function(self, name, depth):
        return [
            f"def {name}({PARAMETERS}):",
            f"    s, x, y, z = 0, {self.pick(0, 'i', 'n')}, {self.pick(1, 'i')}, {self.small()}",
            *self.block(depth),
            *self.block(depth - 1),
            "    return s + 3 * x + 5 * y + 7 * z",
            "",
        ]

    def module(self, count):
        """Two helpers, then `case0`, `case1` and so on."""
        lines = self.function("helper0", 0) + self.function("helper1", 1)
        self.helpers = ["helper0", "helper1"]
        for number in range(count):
            lines += self.function(f"case{number}", 2)
        return "\n".join(lines)


class Unsuitable(Exception):
    """An `int` passed 64 bits, where the language wraps, or the case ran too long."""


class _Watch(ast.NodeTransformer):
    def visit_BinOp(self, node):
        call = ast.Call(ast.Name("watch", ast.Load()), [self.generic_visit(node)], [])
        return ast.copy_location(call, node)

    def visit_Name(self, node):
        is_variable = isinstance(node.ctx, ast.Load) and node.id in ("s", *VARIABLES)
        return self.visit_BinOp(node) if is_variable else node


class Oracle:
    """Runs a module's cases in CPython."""

    def __init__(self, text):
        self.steps = 0
        self.scope = {"watch": self._watch}
        tree = ast.fix_missing_locations(_Watch().visit(ast.parse(text)))
        exec(compile(tree, "cases", "exec"), self.scope)

    def _watch(self, value):
        self.steps += 1
        if abs(value) >= 2**58 or self.steps > 20_000:
            raise Unsuitable
        return value

    def run(self, number, *arguments):
        """Gives the result, or the exception's name and line."""
        self.steps = 0
        try:
            return self.scope[f"case{number}"](*arguments)
        except (IndexError, ValueError, ZeroDivisionError) as error:
            return type(error).__name__, traceback.extract_tb(error.__traceback__)[-1].lineno
