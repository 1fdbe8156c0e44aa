"""Everyday programs, as people write them without a compiler in mind."""

import copy
import enum
import functools
import math
import operator
from dataclasses import dataclass, field
from typing import Generic, NamedTuple, TypeVar

import numpy as np


@dataclass
class Point:
    x: float
    y: float


class Dual:
    def __init__(self, value, slope=0.0):
        self.value, self.slope = value, slope

    @staticmethod
    def lift(x):
        return x if isinstance(x, Dual) else Dual(x)

    def __add__(self, other):
        other = self.lift(other)
        return type(self)(self.value + other.value, self.slope + other.slope)

    def __mul__(self, other):
        other = Dual.lift(other)
        return self.__class__(
            self.value * other.value, self.value * other.slope + self.slope * other.value
        )

    def __pow__(self, n):
        return functools.reduce(operator.mul, [self] * n)

    __radd__, __rmul__ = __add__, __mul__


def check_newton(a, m):
    x = m[0, 0] + 3
    for _ in range(5):
        y = (lambda t: t**3 + 2 * t + -5)(Dual(x, 1.0))
        x -= y.value / y.slope
    return (x,)


def check_rows_meet_columns(a, m):
    line = m[1] if a[0] else m[:, 2]
    line[1] = 7
    line *= 2
    line[:2] += 1
    return (
        len(line),
        line[-1],
        np.max(line),
        sum(line),
        line @ line > 9,
        line[1:][0],
        line.shape[0],
        (line * 2).min(),
    )


def check_stores_from_a_chosen_view(a, m):
    line = m[1, :4] if a[0] else m[:, 2]
    m[:, 2] = line[::-1] * 2
    m[1, 1:] = line
    return sum(line.flat), np.max(line - m[:, 0])


def side(m, k):
    if k == 0:
        return m[0]
    if k == 1:
        return m[:, -1]
    return m[-1, ::-1] if k == 2 else m[::-1, 0]


def check_sides(a, m):
    total = 0.0
    for k in range(a[3] + 1):
        edge = side(m, k)
        for i, x in enumerate(edge):
            total += i * x
        edge[0] = total
    return (total,)


def check_transposed_or_not(a, m):
    view = m.T if a[0] else m
    for _ in range(a[3]):
        view = view.T
    view[1, 2] = 3
    return view[2, 1], view.shape[0], view[0].max(), round(np.dot(view[0], view[1]), 9)


def check_lines_in_a_tuple(a, m):
    best = max((m[0], m[:, 0], m[1]), key=lambda line: line[1])
    lines = m[2], m[:, 3]
    lines[a[3] % 2][0] = 4
    return best[2], sum(x * y for x, y in zip(best, lines[a[0] % 2], strict=False))


def check_compile_time_index(a, m):
    total = 0.0
    p = Point(m[0, 0], a[0])
    names = "x", "y"
    for k in range(2):
        total += getattr(p, names[k])
    grown = ()
    for k in range(4):
        grown += (a[k] * k,)
    for axis in range(m.ndim):
        total += m.max(axis=axis)[1]
    for n in range(1, 4):
        if a[n] == 1:
            continue
        total += np.ones(n).sum() + power(m[0, 1], n)
    return total, *grown


def power(x, n):
    return 1 if n == 0 else x * power(x, n - 1)


def ragged():
    for k in range(3):
        yield 2 - k


def check_ragged(a, m):
    rows = (a[0],), (a[1], a[2]), (1, 2, a[3])
    total = 0
    for k in range(len(rows)):
        for j in range(len(rows[k])):
            total += rows[k][j] * j
    for k in ragged():
        total += len(rows[k])
    return (total,)


def check_copies(a, m):
    p = Point(a[0], [a[1], 2])
    shallow, deep = copy.copy(p), copy.deepcopy([p, p])
    p.x = 10
    p.y[0] = 20
    deep[0].x += 1
    row = copy.copy(m[0, :3])
    m[0] = 0
    return (
        shallow.x,
        shallow.y[0],
        deep[1].x,
        deep[1].y[0],
        row[1],
        copy.copy(a[2]),
        copy.deepcopy((1, p))[1].x,
    )


T = TypeVar("T")


class Stack(Generic[T]):
    def __init__(self, size):
        self.items, self.count = [0] * size, 0

    def push(self, item):
        self.items[self.count] = item
        self.count += 1

    def pop(self):
        self.count -= 1
        return self.items[self.count]

    def __bool__(self):
        return self.count > 0


def check_quicksort(a, m):
    stack = Stack(32)
    stack.push(0), stack.push(len(a) - 1)
    while stack:
        high, low = stack.pop(), stack.pop()
        if low >= high:
            continue
        i = low
        for j in range(low, high):
            if a[j] < a[high]:
                a[i], a[j] = a[j], a[i]
                i += 1
        a[[i, high]] = a[[high, i]]
        for bound in low, i - 1, i + 1, high:
            stack.push(bound)
    return (0,)


def check_generic_subscript(a, m):
    stack = Stack[int](4)
    stack.push(a[0])
    return (stack.pop(),)


class Kind(enum.IntEnum):
    WALL = 0
    SAND = 1
    WATER = 2

    @property
    def heavy(self):
        return self in (Kind.WALL, Kind.SAND)


DENSITY = (9.0, 2.0, 1.0)


def check_enum(a, m):
    kind = Kind(a[0] % 3)
    a[1] = kind
    return kind.heavy, DENSITY[kind], len(Kind), kind is Kind.SAND, Kind["SAND"], max(Kind)


class Hit(NamedTuple):
    t: float = math.inf
    index: int = -1

    def closer(self, other):
        return min(self, other)


def check_hits(a, m):
    hit = Hit()
    for k, row in enumerate(m):
        hit = hit.closer(Hit(row[0], k))
    return (*hit, *sorted([Hit(x, k) for k, x in enumerate(m[0, :3])], reverse=True)[0])


@dataclass
class Welford:
    n: int = 0
    mean: float = 0.0
    squares: float = 0.0
    last: np.ndarray = field(default_factory=lambda: np.zeros(3))

    def add(self, x):
        self.n += 1
        delta = x - self.mean
        self.mean += delta / self.n
        self.squares += delta * (x - self.mean)
        self.last[self.n % 3] = x


def check_welford(a, m):
    groups = [Welford() for _ in range(2)]
    for x in m.flat:
        groups[int(x > 0)].add(x)
    return groups[0].mean, groups[1].squares, groups[1].last.sum()


def bresenham(x0, y0, x1, y1):
    dx, dy = abs(x1 - x0), -abs(y1 - y0)
    error = dx + dy
    while True:
        yield x0, y0
        if (x0, y0) == (x1, y1):
            return
        twice = 2 * error
        if twice >= dy:
            error, x0 = error + dy, x0 + (1 if x0 < x1 else -1)
        if twice <= dx:
            error, y0 = error + dx, y0 + (1 if y0 < y1 else -1)


def check_bresenham(a, m):
    for at in bresenham(0, 0, a[3], a[2]):
        m[at] += 1
    return (sum(1 for _ in bresenham(a[0], a[1], a[4], a[5])),)


def check_edit_distance(a, m):
    previous = list(range(5))
    for i, x in enumerate(a[:4], 1):
        current = [i] + [0] * 4
        for j, y in enumerate(a[4:], 1):
            current[j] = min(previous[j] + 1, current[j - 1] + 1, previous[j - 1] + (x != y))
        previous = current
    return (previous[-1],)


def check_union_find(a, m):
    parent = np.arange(8)

    def find(x):
        while parent[x] != x:
            parent[x] = x = parent[parent[x]]
        return x

    for i, x in enumerate(a):
        parent[find(i)] = find(x % 8)
    return (np.count_nonzero(parent == np.arange(8)),)


def check_array_misc(a, m):
    return np.expand_dims(a, 0)[0, 1], np.flipud(m)[0, 0], np.fliplr(m)[0, 0]
