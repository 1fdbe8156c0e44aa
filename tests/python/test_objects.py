"""Live classes, instances and tables: as arguments, and in globals and closures."""

import abc
import collections
import ctypes
import dataclasses
import enum
import functools
import logging
import types
from typing import NamedTuple

import numpy as np
import pytest

import clyth
import clyth.runtime as clrt
from samples import agrees, applied, apply, result


class Shape(abc.ABC):
    unit = 10

    def __init__(self, size):
        self.__size = size

    @property
    def size(self):
        return self.__size

    @abc.abstractmethod
    def sides(self): ...

    def measure(self, x):
        return self.sides() * self.__size * x + self.unit

    @staticmethod
    def twice(x):
        return 2 * x

    @classmethod
    def of(cls, x):
        return cls(x + cls.unit)


class Square(Shape):
    unit = 100

    def sides(self):
        return 4

    def measure(self, x):
        return super().measure(x) + self.twice(self.size)

    def __call__(self, x):
        return self.measure(x) + 1


class Slotted:
    __slots__ = ("a", "b", "never")

    def __init__(self, a, b):
        self.a, self.b = a, b


@dataclasses.dataclass(frozen=True, order=True)
class Vec:
    x: int
    y: int = 7
    history: tuple = dataclasses.field(default_factory=lambda: (1, 2), compare=False)

    def __add__(self, other):
        return Vec(self.x + other.x, y=self.y + other.y)


class Span(NamedTuple):
    low: int
    high: int = 9

    def width(self):
        return self.high - self.low


Pair = collections.namedtuple("Pair", "left right", defaults=[3])


class Cell(ctypes.Structure):
    _fields_ = (("small", ctypes.c_uint8), ("both", ctypes.c_int32 * 2))

    def total(self):
        return self.small + self.both[1]


class Colour(enum.Enum):
    RED = "r"
    BLUE = "b"
    CRIMSON = RED


class Level(enum.IntEnum):
    LOW = 3
    HIGH = 8

    def doubled(self):
        return 2 * self


class Mode(enum.Flag):
    READ = 1
    WRITE = 2
    BOTH = 3


def scale(factor, x, *, shift):
    return factor * x + shift


SQUARE, SLOTTED, ORIGIN, SPAN = Square(3), Slotted(4, 5), Vec(1, 2), Span(2)
CELL, RECORD = Cell(1, (2, 3)), np.array([(4, (5, 6))], "i2,(2,)i4")[0]
MEASURE, SCALE = SQUARE.measure, functools.partial(scale, 3, shift=1)
TABLE, FAVOURITE = np.arange(24, dtype=np.int16).reshape(4, 6).T, Colour.BLUE
SETTINGS, SAME = types.SimpleNamespace(steps=4, shape=SQUARE), SQUARE

FEATURES = {
    "made in the kernel": lambda x: Square(x).measure(2) + Square.of(x).size + Slotted(x, 2).a,
    "captured": lambda x: SQUARE(x) + SLOTTED.b + SETTINGS.shape.size + (SAME is SQUARE),
    "dataclass": lambda x: (Vec(x) + ORIGIN).y + (Vec(x) < Vec(3)) + (Vec(x, 2) == ORIGIN),
    "named tuples": lambda x: Span(x).width() + SPAN[1] + sum(Pair(x)) + SPAN.low,
    "structure": lambda x: Cell(x + 254).total() + CELL.total() + RECORD["f1"][x % 2],
    "enums": lambda x: (
        (Colour.CRIMSON is (Colour.RED if x > 2 else FAVOURITE))
        + Level.HIGH.doubled()
        + ((Mode.READ | Mode.WRITE) == Mode.BOTH)
    ),
    "callables": lambda x: MEASURE(x) + SCALE(x) + isinstance(SQUARE, Shape),
    "table": lambda x: TABLE[x, x % 4] + TABLE.shape[0],
}


def test_what_classes_do(run):
    functions = tuple(FEATURES.values())

    @clyth.kernel
    def program(out):
        i = clrt.get_global_id(0)
        for k, f in enumerate(functions):
            out[i, k] = f(i)

    out = np.zeros((5, len(functions)), np.int64)
    run(program)(out)
    for k, (name, f) in enumerate(FEATURES.items()):
        assert out[:, k].tolist() == [f(i) for i in range(5)], name


@dataclasses.dataclass
class Step:
    dt: float
    position: np.ndarray
    velocity: np.ndarray
    limits: Span
    cell: Cell
    level: Level = Level.LOW
    log: object = logging.getLogger()

    def move(self, i):
        self.position[i] += self.dt * self.velocity[i] + self.limits.width() + self.cell.total()
        self.position[i] += self.level


@clyth.kernel
def step(s):
    s.move(clrt.get_global_id(0))


def test_an_instance_as_an_argument(run):
    sources = set()
    for k in (1, 2):
        given, expected = (
            Step(k / 2, np.ones(4), np.arange(4.0), Span(k), Cell(k, (0, k))) for _ in "ab"
        )
        given.owner = given
        given.velocity = clyth.to_device(given.velocity)
        run(step)(given)
        for i in range(4):
            expected.move(i)
        assert given.position.tolist() == expected.position.tolist()
        sources.add(step.source(given))
    assert len(sources) == 1


@pytest.mark.parametrize(
    "make",
    [Square, lambda n: Square(n).measure, lambda n: functools.partial(scale, n, shift=n)],
    ids=["callable", "method", "partial"],
)
def test_callable_objects_are_compiled_once(run, make):
    x, out = np.arange(5), np.zeros(5, int)
    for n in (2, 3):
        run(apply)(out, x, make(n))
        assert out.tolist() == list(map(make(n), range(5)))
    assert apply.source(out, x, make(2)) == apply.source(out, x, make(3))


@clyth.global_work_size("job.out.size - job.spare")
@clyth.kernel
def count(job):
    job.out[clrt.get_global_id(0) + 0 * job.spare] = 1


def test_bind_reads_fields():
    job = types.SimpleNamespace(out=np.zeros(4, int), spare=1)
    count(job)
    assert job.out.tolist() == [1, 1, 1, 0]


def test_an_argument_is_read_only():
    @clyth.task
    def change(p):
        p.a = 1

    with pytest.raises(clyth.CompileError, match=r"cannot be changed|read-only"):
        change(Slotted(1, 2))


def test_nothing_stale_runs():
    class Base:
        bias = 1

        def get(self):
            return self.bias

    class Other:
        bias = 50

        def get(self):
            return -self.bias

    class Model(Base):
        pass

    model, slotted, cell, table = Model(), Slotted(1, [2]), Cell(1), np.arange(6)
    model.weight = 2

    def f(x):
        return model.get() + model.weight * x + slotted.b[0] + cell.small + table[x]

    changes = [
        lambda: None,
        lambda: setattr(Base, "bias", 5),
        lambda: setattr(Model, "get", lambda self: 100 * self.bias),
        lambda: setattr(Model, "__bases__", (Other,)),
        lambda: setattr(model, "bias", 9),
        lambda: setattr(model, "weight", 3),
        lambda: slotted.b.__setitem__(0, 8),
        lambda: setattr(cell, "small", 20),
        lambda: table.__setitem__(3, -7),
    ]
    for change in changes:
        change()
        assert agrees(f)
    before = apply._compilations
    assert agrees(f)
    assert apply._compilations == before


def test_a_table_that_becomes_small_enough():
    table = np.zeros(1 << 18)

    def f(x):
        return table[x]

    with pytest.raises(clyth.CompileError, match="over a megabyte: pass it as an argument"):
        applied(f)
    table = np.arange(6)
    assert agrees(f)


class Meta(type):
    pass


class Cached:
    @functools.cached_property
    def value(self):
        return 1


class Bits(ctypes.Structure):
    _fields_ = (("value", ctypes.c_int, 3),)


@pytest.mark.parametrize(
    ("value", "message"),
    [
        (Meta("Odd", (), {"value": 1})(), "an Odd, whose metaclass is Meta"),
        (type("Bag", (dict,), {"value": 1})(), "a Bag, which derives from dict"),
        (Cached(), "'Cached.value', which is a cached_property"),
        (Bits(), "whose field 'value' is a bit field"),
    ],
)
def test_refusals(value, message):
    @clyth.task
    def read(out, holder):
        out[0] = holder.value

    with pytest.raises(clyth.CompileError, match=message):
        result(read, value)


def test_classes_in_main_and_in_notebook_cells(python):
    script = """
        from IPython.core.interactiveshell import InteractiveShell
        import numpy as np, clyth

        class Gain:
            def __call__(self, x):
                return 3 * x

        @clyth.task
        def use(out, f):
            out[0] = f(2)

        out = np.zeros(1, int)
        use(out, Gain())
        print(out[0])
        shell = InteractiveShell.instance(user_ns={"use": use, "out": out})
        for k in (4, 5):
            shell.run_cell(f"class Gain:\\n    def __call__(self, x):\\n        return {k} * x")
            shell.run_cell("use(out, Gain()); print(out[0])").raise_error()
    """
    assert python(script).stdout.split() == ["6", "8", "10"]
