"""The departures from Python inside classes, generators, lists and array expressions."""

import ctypes
import math
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np
import pytest
from twins import agree, table

import clyth
import clyth.runtime as clrt
from clyth import float2, float4, float32, int32

pytestmark = pytest.mark.filterwarnings("ignore::clyth.KernelWarning")

REALS = ["fp='exact'", "fp='exact', real=float32"]

OPERANDS = {
    "x": np.float32([0.1, -2.5, 0, 7]),
    "n": np.int64([3, -7, 2**62 + 1, 0]),
    "k": np.int32([1, 0, -3, 2]),
    "b": np.uint8([0, 200, 1, 3]),
}

METHODS = """
import dataclasses, enum, functools, itertools, typing

def departs(n):
    # CPython would raise, and would not wrap.
    return int(n) * 4 // 8 + int(1.0 / (int(n) * 0) > 1)

class Everything:
    def __init__(self, n):
        self.n, self.__private = int(n), int(n) * 4
    def plain(self): return self.__private // 8
    @property
    def both(self): return self.n * 4 // 8
    @both.setter
    def both(self, n): self.n = int(n) * 4 // 8
    @classmethod
    def of_class(cls, n): return int(n) * 4 // 8
    @staticmethod
    def static(n): return int(n) * 4 // 8
    def __add__(self, other): return departs(self.n)
    def __rsub__(self, other): return departs(self.n)
    def __neg__(self): return departs(self.n)
    def __abs__(self): return departs(self.n)
    def __int__(self): return departs(self.n)
    def __float__(self): return float(departs(self.n))
    def __call__(self): return departs(self.n)
    def __getitem__(self, k): return departs(self.n)
    def __contains__(self, k): return departs(self.n) > 1
    def __lt__(self, other): return departs(self.n) > 1
    def __bool__(self): return departs(self.n) > 1
    def __iter__(self):
        yield self.n * 4 // 8
    def __imul__(self, other):
        self.n = departs(self.n)
        return self

class Derived(Everything):
    def __init__(self, n):
        super().__init__(int(n) * 4 // 8)
    @property
    def both(self): return super().both + 1

@dataclasses.dataclass
class Data:
    n: int
    def __post_init__(self): self.n = departs(self.n)

class Root(typing.NamedTuple):
    x: float
    @property
    def value(self): return math.sqrt(self.x)

class Kind(enum.Enum):
    ONE = 1
    def __mul__(self, n): return departs(n)

CONSTANT = Everything(1)

def assigned(n):
    one = Everything(0)
    one.both = n
    one *= 2
    return one.n

def roots(x):
    yield math.sqrt(x)
"""


def test_departures_hold_however_a_function_is_reached(tmp_path):
    uses = "_.plain() _.both _.of_class(n) _.static(n) _+1 1-_ -_ abs(_) int(_) _() _[0]".split()
    uses += ["1 in _", "_ < 1", "1 > _", "1 if _ else 2", "sum(_)", "[*_][0]"]
    uses += ["math.fabs(_)", "float32(_)"]
    expressions = [use.replace("_", "Everything(n)", 1) for use in uses]
    expressions += "assigned(n) Derived(n).n Derived(n).both Data(n).n Root(x).value".split()
    expressions += ["Kind.ONE * n", "CONSTANT.static(n)", "next(roots(x))", "sum(roots(x))"]
    expressions += ["sum(map(departs, (n, k)))", "sum(map(math.sqrt, (x, x)))"]
    expressions += ["max((n, 5), key=departs)", "sorted([n, n // 2], key=lambda v: int(v) * 4)[0]"]
    expressions += ["functools.partial(departs, n)()", "sum(itertools.accumulate([int(n)] * 4))"]
    expressions += ["functools.reduce(lambda p, q: p * q // 8, (int(n), 4))"]
    table(tmp_path, expressions, OPERANDS, helpers=METHODS)


JOINS = """
import dataclasses, typing

class Box:
    def __init__(self, value=0):
        self.value = value
    def add(self, x):
        self.value += x
    def __add__(self, other):
        return Box(self.value + other.value)
    @property
    def positive(self):
        return self.value if self.value > 0 else 0

class Other:
    value = 0.5

@dataclasses.dataclass
class Data:
    value: float = 0
    items: list = dataclasses.field(default_factory=lambda: [0, 0])

class Pair(typing.NamedTuple):
    first: float
    second: float = 0

def through_an_alias(x, count):
    box = Box()
    holder = (Box(box), 1)
    for _ in range(count):
        holder[0].value.add(x)
    return box.value

def replaced(x, count):
    old = box = Box()
    for _ in range(count):
        old, box = box, box + Box(x)
    return old.value

def narrowed(x, test):
    box = Box()
    if test:
        box.add(x)
    box.value = 1
    return box.value

def in_a_dataclass(x, test):
    data = Data()
    if test:
        data.value = data.items[0] = x
    return data

def stored(x, at):
    items = [0] * 3
    alias = items
    alias[at] = x
    return items

def chosen(x, at):
    boxes = [Box(), Box()]
    boxes[at].add(x)
    return boxes[0].value

def optional(x, count):
    best = None
    for k in range(count):
        best = 1 if best is None else x
    return -1 if best is None else best

def captured(x, count):
    total = 0
    def add():
        nonlocal total
        total += x
    for _ in range(count):
        add()
    return total

def mixed(x, count):
    yield 1
    for _ in range(count):
        yield x

def ending_in_one(x, count):
    yield from (x for _ in range(count))
    yield 1

def last_of(items):
    for last in items:
        pass
    return last

def summed(x, count):
    total = 0
    for _ in range(count):
        total += x
        yield total
    yield total

def first_then_rest(x):
    items = mixed(x, 2)
    return (5, 6)[next(items)] + next(items)

def over_a_view(x, count):
    values, total = np.full(4, x), 0
    for value in (values * 2)[:count]:
        total += value
    return total
"""


@pytest.mark.parametrize("options", REALS)
def test_paths_meet_in_the_promoted_type(tmp_path, options):
    counted = "through_an_alias replaced narrowed optional captured over_a_view".split()
    expressions = [f"{name}(x, b % 3)" for name in counted]
    expressions += [f"in_a_dataclass(x, b).{part}" for part in ("value", "items[0]", "items[1]")]
    expressions += [f"{use}(stored(x, b % 3))" for use in ("sum", "min", "last_of")]
    expressions += ["stored(x, b % 3)[1]", "stored(x, 0)[1]", "chosen(x, b % 2)", "Box(x).positive"]
    expressions += ["(Box(x) if b else Box()).value", "(Box(x) if b else Other()).value"]
    expressions += ["(Pair(x) if b else Pair(0.1, k))[0]", "(Pair(x) if b else Pair(1, k)).second"]
    expressions += [f"{f}({g}(x, b % 3))" for f in ("last_of", "sum") for g in ("mixed", "summed")]
    expressions += ["sum(x for _ in range(b % 3))", "max((x for _ in range(b % 3)), default=0)"]
    expressions += ["dataclasses.replace(Data(x) if b else Data(), items=0).value"]
    expressions += ["(Pair(1)._replace(second=x) if b else Pair(1)).second"]
    expressions += ["sum(ending_in_one(x, b % 3))", "last_of(map(abs, stored(x, b % 3)))"]
    expressions += ["through_an_alias(x, 0)", "sum(mixed(x, 0))", "sum(x for _ in range(0))"]
    expressions += ["first_then_rest(x)", "next((x for _ in range(b % 3)), 0)"]
    table(tmp_path, expressions, OPERANDS, helpers=JOINS, options=options)


@pytest.mark.parametrize("options", REALS)
def test_array_expressions(tmp_path, options):
    v, w = "np.array([x, x * 3, 0.7], float32)", "np.array([k, 5, -k], int32)"
    expressions = [f"({p} {op} {q})[1]" for op in "*/" for p in (v, w) for q in (w, "0.1", "x")]
    expressions += [f"{v} @ {v}", f"{v}.dot({w})", f"np.linalg.norm({v})", f"({v} ** 3)[1]"]
    expressions += [f"({w} // 0)[0]", f"np.sqrt({w})[1]", f"{w}.astype(float)[1] / 3"]
    expressions += [f"int32({v})[0]", f"float3({v}).y", f"divmod({w}, 2)[1][1]"]
    expressions += [f"{w}.mean()", "np.array([0.1, 2])[b % 2]", f"{v}.dtype.kind == 'f'"]
    table(tmp_path, expressions, OPERANDS, options=options)


class Particle:
    def __init__(self, place):
        self.place = place

    def lift(self, height):
        self.place.y += height


def test_vectors_are_values_in_fields_and_lists():
    @clyth.kernel
    def program(out: float2[:, :], a: float2[:]):
        i = clrt.get_global_id(0)
        v = a[i]
        particle, items = Particle(v), [v] * 2
        before = particle.place
        particle.lift(10)
        particle.place.yx = particle.place
        items[i].x = 7
        items[0][1] *= 2
        out[i] = [v, before, particle.place, *items]

    out = agree(program, np.zeros((2, 5, 2), float32), np.float32([[1, 2], [3, 4]]))
    assert out[1].tolist() == [[3, 4], [3, 4], [14, 3], [3, 8], [7, 4]]


def test_views_and_expressions_of_vectors():
    @clyth.task(fp="exact")
    def program(a: float4[:, :], order):
        a[0, 1:] = a[1, :-1] * 2 + a[1, 0]
        a.T[0][::-1][0].y = 50
        a[2, order] = float4(1, 2, 3, 4)
        a[3] = a[1, order[0]]
        a[3, :2] += np.maximum(a[0, order], 20)
        a[1, 0], a[1, 1] = a.max(), a[2].mean()

    a = np.arange(48, dtype=float32).reshape(4, 3, 4)
    assert agree(program, a, np.array([2, 0]))[0, 2].tolist() == (2 * a[1, 1] + a[1, 0]).tolist()


class Body(ctypes.Structure):
    _fields_ = (("mass", ctypes.c_float), ("count", ctypes.c_int))


def test_views_of_records():
    @clyth.task
    def program(a, order):
        a.mass = 4
        a[0] = Body(1.5, 2)
        a[1:3] = (2.5, 3)
        kept = a[1].copy()
        a["count"][1:] += a[order].count.sum()
        a[::-1][0].mass = a[order]["mass"].max()
        a[3], a[4:6] = kept, a[:2]

    assert agree(program, np.zeros(7, Body), np.array([1, 0]))[6].tolist() == (2.5, 5)


@dataclass
class Inverse:
    scale: float

    def __call__(self, x):
        return self.scale / x

    @property
    def root(self):
        return math.sqrt(self.scale)


def test_classes_are_left_alone_also_while_another_thread_emulates():
    @clyth.kernel
    def program(a, f):
        i = clrt.get_global_id(0)
        a[i] = f(float(i)) if i < 2 else f.root

    def work(k):
        with pytest.raises(ZeroDivisionError):
            Inverse(1.0)(0.0)
        a = np.zeros(500)
        (program.emulate if k % 4 else program)(a, Inverse(-2.0))
        return a[:3]

    members = dict(vars(Inverse))
    with ThreadPoolExecutor(4) as pool:
        np.testing.assert_array_equal(list(pool.map(work, range(16))), [[-np.inf, -2, np.nan]] * 16)
    assert vars(Inverse) == members


class Tile:
    def __init__(self, cells):
        self.cells = cells

    def __setitem__(self, at, value):
        self.cells[at] = value
        clrt.barrier()

    def rotations(self, at):
        for _ in range(3):
            value = self.cells[at - 1]
            clrt.barrier()
            self[at] = value
            yield value


def test_barriers_in_methods_and_generators():
    @clyth.kernel
    def program(a):
        i, at = clrt.get_global_id(0), clrt.get_local_id(0)
        tile = Tile(clrt.local_array(4, int32))
        tile[at] = a[i]
        a[i] = sum(tile.rotations(at))

    a = np.arange(8, dtype=int32)
    assert agree(program, a, local_work_size=4).tolist() == [6, 5, 4, 3, 18, 17, 16, 15]
