"""Random programs that share and change instances, lists, small arrays and generators."""

import random

HELPERS = """
class Box:
    def __init__(self, v):
        self.v = v

    def bump(self, k):
        self.v = (self.v * 3 + k) % 97
        return self.v

    def same(self):
        return self


class Twice(Box):
    def bump(self, k):
        return super().bump(2 * k)


class Nest:
    def __init__(self, box, items):
        self.box, self.items = box, items

    def put(self, box):
        self.box = box
        return box.v

    def spin(self, k):
        self.items[k % 3] = self.box.bump(k)
        return self.items[0]


def pick(x, y, test):
    return x if test else y


def mix(x, y, k):
    if x is None:
        return k
    x.bump(k)
    return y.bump(x.v)


def roll(items, k):
    items[k % 3] = (items[(k + 1) % 3] + k) % 97
    return items[0]


def scaled(row, k):
    if k % 2:
        return row * 2 % 97
    return np.array([k, row[0], row[2]])


def ticks(box, count):
    for k in range(count % 4):
        if box.bump(k) % 3 == 0:
            continue
        yield box.v
    yield 1


def counting(k):
    while True:
        for j in (1, 2):
            yield k + j
        k = (k * 5 + 1) % 97
        if k % 2:
            yield from range(k % 3)
"""

NAMES = {
    "int": ["x", "y"],
    "box": ["b", "c", "d"],
    "list": ["p", "q"],
    "array": ["u", "v"],
    "nest": ["n"],
    "maybe": ["o"],
}

EXPRESSIONS = {
    "int": [
        "a[{k}]",
        "{k}",
        "({int} + {int}) % 97",
        "{box}.v",
        "{box}.v",
        "{box}.bump({int})",
        "{list}[{int} % 3]",
        "{list}[1]",
        "{array}[{int} % 3]",
        "({array} + {array}).sum() % 97",
        "({int} if {test} else {int})",
        "mix({maybe}, {box}, {int})",
        "roll({list}, {int})",
        "roll({array}, {int})",
        "n.put({box})",
        "n.spin({int})",
        "(o.v if o is not None else 5)",
        "sum(ticks({box}, {int})) % 97",
        "max(t + {box}.v for t in {list}) % 97",
        "next(g)",
        "add({int})",
    ],
    "test": ["{int} % 2", "{int} < {int}", "a[{k}] > 1", "o is None", "a[{k}] % 2 and {int} > 9"],
    "box": ["Box({int})", "Box({int})", "Twice({int})", "n.box", "{box}.same()"],
    "list": ["[{int}, {int}, 1]", "([{int}] * 3)", "{list}[::-1]", "n.items"],
    "array": ["np.array([{int}, 2, {int}])", "(({array} + {int}) % 97)", "scaled({array}, {int})"],
    "maybe": ["None", "{box}", "(Box({int}) if {test} else None)"],
    "nest": ["Nest({box}, {list})"],
}

STATEMENTS = [
    "{int=} = {int}",
    "{box=} = {box}",
    "{box=} = {box}",
    "{box=} = pick(Box({int}), Box({int}), {test})",
    "{list=} = {list}",
    "{array=} = {array}",
    "o = {maybe}",
    "n = {nest}",
    "{box}.v = {int}",
    "{box}.v += 1",
    "{box}.bump({int})",
    "n.box = {box}",
    "n.items = {list}",
    "{list=}[{int} % 3] = {int}",
    "{list=}[2] = {int}",
    "{array=}[{int} % 3] = {int}",
    "{array=}[:] = {array=}[::-1]",
    "{array=} += 1",
    "b, c = c, b",
    "p, q = q, p",
    "u, v = v, u",
    "total = (total * 7 + {int}) % 1009",
    "total = (total * 7 + {int}) % 1009",
]

BLOCKS = [
    "if {test}:",
    "if {test}:",
    "if o is not None:\n{indent}    o.bump(2)",
    "for _ in range(a[{k}] % 3):",
    "for _ in (0, 1):",
    "for {int=} in ticks({box=}, {int}):",
    "for {int=} in {list=}:",
]

START = """\
    total, shared, x, y = 0, 1, a[0], 2
    b, c, d = Box(a[1]), Box(a[2]), Box(3)
    p, q = [a[3], 1, 2], [0] * 3
    u, v = np.array([a[4], 1, 2]), np.zeros(3, np.int64)
    n, o, g = Nest(Box(a[5]), [4, 5, 6]), None, counting(a[6])

    def add(k):
        nonlocal shared
        shared = (shared + k) % 97
        return shared

"""

RESULTS = ["x", "y", "b.v", "c.v", "d.v", "*p", "*q", "*u", "*v", "n.box.v", "*n.items", "next(g)"]


class Writer:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.depth = 0

    def __getitem__(self, kind):
        if kind == "k":
            return self.random.randrange(8)
        if kind.endswith("="):
            return self.random.choice(NAMES[kind[:-1]])
        if kind in NAMES and self.random.random() < 0.45 + 0.25 * self.depth:
            return self.random.choice(NAMES[kind])
        self.depth += 1
        text = self.random.choice(EXPRESSIONS[kind]).format_map(self)
        self.depth -= 1
        return text

    def body(self, level, in_loop):
        indent = "    " * level
        for _ in range(self.random.randint(1, 4) + 2 * (level == 1)):
            if level > 2 or self.random.random() < 0.7:
                yield indent + self.random.choice(STATEMENTS).format_map(self)
                continue
            head = self.random.choice(BLOCKS).replace("{indent}", indent)
            yield indent + head.format_map(self)
            yield from self.body(level + 1, in_loop or head.startswith("for"))
            if head.startswith("if") and in_loop and self.random.random() < 0.4:
                yield f"{indent}    {self.random.choice(['break', 'continue'])}"
            if self.random.random() < 0.3:
                yield f"{indent}else:"
                yield from self.body(level + 1, in_loop)


def random_function(seed):
    """The source of `case_SEED(a)`, which returns at most 24 integers."""
    writer = Writer(seed)
    results = ["total", "shared", *writer.random.sample(RESULTS, 5)]
    body = "\n".join(writer.body(1, False))
    return f"\n\ndef case_{seed}(a):\n{START}{body}\n    return {', '.join(results)}\n"
