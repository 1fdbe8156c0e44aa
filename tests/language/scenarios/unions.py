"""Values that are None on some paths, and instances of several classes in one variable."""

import math
from dataclasses import dataclass


def find(a, wanted):
    for k, x in enumerate(a):
        if x == wanted:
            return k
    return None


def positive(x):
    if x > 0:
        return x


def check_optional_numbers(a, m):
    k = find(a, 1)
    best = None
    for x in a:
        if x % 2 and (best is None or x < best):
            best = x
    first = positive(a[0]) or -1
    p = positive(a[1])
    assert best is not None
    return (
        -1 if k is None else a[k] + k,
        best,
        first,
        p is not None and p > 1,
        not p,
        p == 2,
        len(a[: positive(a[0])]),
        (q if (q := positive(a[4])) is not None else 0.5),
    )


@dataclass
class Circle:
    r: float
    sides = 0

    def area(self):
        return 3 * self.r**2

    def grown(self):
        return Square(self.r) if self.r > 1 else Circle(self.r + 1)


@dataclass
class Square:
    side: float
    sides = 4

    def area(self):
        return self.side**2

    def grown(self):
        return Nothing() if self.side > 2 else Square(self.side + 1)

    def __mul__(self, k):
        return Square(self.side * k)


class Nothing:
    sides = -1

    def area(self):
        return 0

    def grown(self):
        return Circle(0.25)


def make(kind, size):
    if kind == 0:
        return Circle(size)
    return Square(size) if kind == 1 else Nothing()


def size_of(shape):
    if isinstance(shape, Circle):
        return shape.r
    if isinstance(shape, Square) and shape.side > 0:
        return (shape * 2).side
    return -1


def check_classes_that_meet(a, m):
    shape = make(a[0] % 3, m[0, 0])
    total = 0
    for _ in range(a[7]):
        total += shape.area() + shape.sides + size_of(shape)
        shape = shape.grown()
    shapes = Circle(2.0), Square(m[0, 1]), Nothing()
    return total, shape == Circle(0.25), type(shape) is Square, shapes[a[2] % 3].area()


class Ring(Circle):
    def area(self):
        return super().area() - 1


class Washer(Ring):
    pass


def check_super_of_a_union(a, m):
    return (Ring.area(Washer(m[0, 0]) if a[0] else Ring(2.0)),)


def check_a_changed_union(a, m):
    shape = Circle(m[0, 0]) if a[0] else Square(m[0, 1])
    for x in a:
        if isinstance(shape, Circle):
            shape.r += x
        else:
            shape.side -= x
    return (shape.area(),)


class Tracker:
    def __init__(self):
        self.low = None
        self.pair = None

    def see(self, k, x):
        if self.low is None or x < self.low:
            self.pair = (k, x) if self.low is not None else None
            self.low = x


def check_optional_fields(a, m):
    tracker = Tracker()
    for k, x in enumerate(a):
        tracker.see(k, x)
    k, x = tracker.pair or (-1, -1)
    return tracker.low, k, x


class Dual:
    def __init__(self, x, d):
        self.x, self.d = x, d

    def __rmul__(self, k):
        return Dual(k * self.x, k * self.d)

    def __mul__(self, other):
        return Dual(self.x * other.x, self.x * other.d + self.d * other.x)

    def __add__(self, k):
        return Dual(self.x + k, self.d)


def check_a_number_that_becomes_an_instance(a, m):
    result = 0
    for k in a:
        result = result * Dual(m[0, 0], 1) + k
    return result.x, result.d


def twice(x):
    return 2 * x


def check_functions_and_strings(a, m):
    f = math.sqrt if a[0] > 2 else twice if a[0] else lambda x: x + a[2]
    mode = "up" if a[1] > 0 else "down"
    return f(9), mode == "up", (abs, twice)[a[3] % 2](a[1])


def row_or_none(m, k):
    return m[k] if 0 <= k < len(m) else None


def check_optional_arrays(a, m):
    row = row_or_none(m, a[1])
    if row is not None:
        row[0] = 5
    total = 0
    for k in range(a[0]):
        total = total + m[k, :2].copy()
    m[3, :2] = total
    return (row is None,)
