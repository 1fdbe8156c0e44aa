"""Methods, inheritance, operators and the kinds of class that the standard library makes."""

import abc
import collections
import ctypes
import dataclasses
import enum
import functools
from dataclasses import dataclass, field
from typing import ClassVar, NamedTuple

import numpy as np


class Base(abc.ABC):
    scale = 2
    __hidden = 7

    def __init__(self, x):
        self.x = x
        self.__own = x + 1

    @abc.abstractmethod
    def weight(self): ...

    def describe(self):
        return self.scale * self.weight() + self.__own + self.__hidden

    @classmethod
    def doubled(cls, x):
        return cls(2 * x)

    @staticmethod
    def helper(x, y=10):
        return x - y

    @property
    def half(self):
        return self.x / 2

    @half.setter
    def half(self, value):
        self.x = value * 2


class Left(Base):
    def __init__(self, x):
        super().__init__(x + 100)
        self.__own = -5

    def weight(self):
        return self.x + self.__own


class Right(Base):
    scale = 3

    def __init__(self, x):
        super().__init__(x * 3)

    def weight(self):
        return -self.x


class Diamond(Left, Right):
    def weight(self):
        return super().weight() + Right.weight(self) * 2 + super(Left, self).weight()


def check_inheritance(a, m):
    d = Diamond(a[0])
    left = Left.doubled(a[1])
    left.half = a[2]
    left.half += 1
    return (
        d.describe(),
        left.describe(),
        left.half,
        Base.helper(a[3]),
        d.helper(1, y=a[4]),
        isinstance(d, Right),
        isinstance(left, (Right, int)),
        issubclass(Diamond, Base),
        type(d) is Diamond,
        d.__class__(1).x,
        hasattr(d, "x"),
        getattr(d, "missing", 5),
    )


class Money:
    def __init__(self, cents):
        self.cents = cents

    def __add__(self, other):
        if not isinstance(other, Money):
            return NotImplemented
        return Money(self.cents + other.cents)

    def __radd__(self, other):
        return Money(self.cents + other * 100)

    def __iadd__(self, other):
        self.cents += other.cents
        return self

    def __neg__(self):
        return Money(-self.cents)

    def __abs__(self):
        return Money(abs(self.cents))

    def __eq__(self, other):
        return self.cents == other.cents

    def __lt__(self, other):
        return self.cents < other.cents

    def __bool__(self):
        return bool(self.cents)

    def __float__(self):
        return float(self.cents / 100)

    def __index__(self):
        return int(self.cents)

    def __call__(self, times=1):
        return self.cents * times


def check_operators(a, m):
    x, y = Money(a[0]), Money(a[1])
    alias = x
    x += y
    total = sum([x, y, -y])
    return (
        alias.cents,
        total.cents,
        (a[2] + y).cents,
        abs(y).cents,
        x == y,
        x != y,
        x > y,
        min(x, y).cents,
        1 if Money(a[3]) else 2,
        float(y),
        a[Money(a[3])],
        x(times=3),
        y in (x, Money(2)),
    )


class Grid:
    def __init__(self, cells, border):
        self.cells, self.border = cells, border

    def __len__(self):
        return len(self.cells)

    def __getitem__(self, index):
        i, j = index
        return self.cells[i, j] if (i, j) in self else self.border(i, j)

    def __setitem__(self, index, value):
        self.cells[index] = value

    def __contains__(self, index):
        return all(0 <= k < n for k, n in zip(index, self.cells.shape, strict=True))

    def __iter__(self):
        for row in self.cells:
            yield row[0]


def check_containers(a, m):
    grid = Grid(m, lambda i, j: float(i * j + a[0]))
    grid[1, 2] += grid[a[1], a[4]]
    return grid[9, 2], len(grid), sum(grid), (a[5], 0) not in grid


@dataclass(frozen=True, order=True)
class Key:
    major: int
    minor: int = 4
    note: int = field(default=0, compare=False)
    LIMIT: ClassVar[int] = 9


@dataclass
class Body:
    mass: float
    place: list = field(default_factory=lambda: [0.0, 0.0])
    twice: float = field(init=False)

    def __post_init__(self):
        self.twice = 2 * self.mass


@dataclass(kw_only=True)
class Planet(Body):
    rings: int = 0


def check_dataclasses(a, m):
    key = Key(a[0], note=a[1])
    other = dataclasses.replace(key, minor=a[2])
    p, q = Planet(m[0, 0], rings=a[3]), Body(1.5)
    p.place[1] = m[0, 1]
    return (
        key == Key(a[0]),
        key < other,
        key >= other,
        *dataclasses.astuple(other)[:3],
        Key.LIMIT,
        p.twice,
        *p.place,
        *q.place,
        p.rings,
    )


class Point(NamedTuple):
    x: float
    y: float = 1.0

    def __add__(self, other):
        return Point(self.x + other.x, self.y + other.y)

    @property
    def norm1(self):
        return abs(self.x) + abs(self.y)


Pair = collections.namedtuple("Pair", "first, second", defaults=[5])


def check_named_tuples(a, m):
    p = Point(m[0, 0]) + Point(y=m[0, 1], x=2)
    x, y = p
    pair = Pair(a[0])._replace(second=a[1])
    made = Point._make(m[1, :2])
    return x, y, p[a[3] % 2], p.norm1, len(p), *pair, pair == (a[0], a[1]), *p[:1], made.y


class Cell(ctypes.Structure):
    _fields_ = (("level", ctypes.c_uint8), ("heat", ctypes.c_float), ("at", ctypes.c_int * 2))

    def warm(self, amount):
        self.heat += amount


class Pipe(ctypes.Structure):
    _fields_ = (("inlet", Cell), ("outlet", Cell))


def check_nested_structures(a, m):
    pipe = Pipe(Cell(1), Cell(2, m[0, 0]))
    inlet = pipe.inlet
    pipe.inlet, pipe.outlet = pipe.outlet, pipe.inlet
    return inlet.level, inlet.heat, pipe.outlet.level


def check_structures(a, m):
    cell = Cell(int(a[1]), at=(4, int(a[2])))
    cell.warm(m[0, 0])
    cell.level += 255
    cell.at[a[0] % 2] += 2**32 + 1
    return cell.level, cell.heat, cell.heat * 0.1, *cell.at


class Colour(enum.Enum):
    RED = enum.auto()
    GREEN = enum.auto()
    BLUE = 10
    AZURE = BLUE

    def next(self):
        return Colour.GREEN if self is Colour.RED else Colour.BLUE


class Step(enum.Enum):
    UP = (0, 1)
    LEFT = (-1, 0)

    def __init__(self, x, y):
        self.code = 10 * x + y


class Level(enum.IntEnum):
    LOW = 1
    HIGH = 3


class Access(enum.Flag):
    READ = enum.auto()
    WRITE = enum.auto()
    RUN = enum.auto()


def check_enums(a, m):
    colour = Colour(a[3] % 2 + 1)
    for _ in range(a[2] % 3):
        colour = colour.next()
    step = Step.UP if a[0] else Step.LEFT
    level = Level.HIGH if a[1] > 0 else Level.LOW
    access = Access.READ | (Access.RUN if a[0] else Access.WRITE)
    return (
        colour.value,
        colour == Colour.AZURE,
        colour is not Colour["RED"],
        colour.name == "GREEN",
        sum(c.value for c in Colour),
        len(Colour),
        *step.value,
        step.code,
        a[level] + level * 2,
        level > 2,
        np.uint8(255) + level,
        Access.RUN in access,
        (~access).value,
        bool(access & Access.WRITE),
    )


class Scaled:
    def __init__(self, x):
        self.x = x

    def __rmul__(self, factor):
        return factor * self.x


def affine(scale, x, shift=0):
    return scale * x + shift


def tripled(function):
    @functools.wraps(function)
    def wrapper(*arguments, **keywords):
        return 3 * function(*arguments, **keywords)

    return wrapper


def make_class(power):
    class Power:
        def __init__(self, x):
            self.x = x**power

        def again(self):
            return Power(self.x)

    return Power


Cube = make_class(3)
ORIGIN = Money(12)
WALLET = (Money(1), Money(20), ORIGIN)


def check_constants_and_callables(a, m):
    method = Money(a[0]).__call__
    double = functools.partial(affine, 2, shift=a[1])
    return (
        np.float32(m[0, 0]) * Scaled(0.1),  # NumPy passes Python's float
        method(4),
        double(a[2]),
        tripled(affine)(2, a[0], shift=a[1]),
        Cube(a[0]).again().x,
        WALLET[a[3] % 3].cents,
        WALLET[2] is ORIGIN,
        sum(x.cents for x in WALLET if x is not ORIGIN),
    )
