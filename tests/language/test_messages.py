"""What `print` and `raise` make of objects. The expected text is CPython's."""

import numpy as np

from program import FILE, Program

CLASSES = """
import enum
from dataclasses import dataclass, field
from typing import NamedTuple

class Colour(enum.Enum):
    RED = 1
    BLUE = 4

class Level(enum.IntEnum):
    LOW = 0
    HIGH = 1

class Pair(NamedTuple):
    left: float
    right: int

@dataclass
class Ball:
    radius: float
    colour: Colour
    secret: int = field(default=0, repr=False)

class Vec:
    def __init__(self, x):
        self.x = x
    def __repr__(self):
        double = 2 * self.x
        return f"Vec({double:.2f})"

class Named(Vec):
    def __str__(self):
        if self.x > 1:
            return "large"
        return "small"

class Diverged(ArithmeticError):
    pass
"""


def assert_prints_as_python(clythc, capsys, text, a):
    program = Program(text, clythc.folder)
    program.run_in_python([a], (1,), None)
    np.save(clythc.folder / "a.npy", a)
    printed = clythc("run", FILE, "-a", "a=a.npy").stdout
    assert printed.split("\n") == capsys.readouterr().out.split("\n")


def test_instances_and_unions(clythc, capsys):
    kernel = """
@clyth.task
def program(a):
    counts = [0, 0]
    for k in range(len(a)):
        colour = Colour.RED if k else Colour.BLUE
        level = Level(k % 2)
        maybe = None if k == 1 else a[k]
        word = ("zero", "one", "two")[k]
        counts[k % 2] += 1
        print(colour, f"{colour!r} {colour:>12} {colour.name}", level, f"{level:03} {level!r}")
        print(Pair(a[k], k), Ball(a[k], colour), Vec(a[k]), [Vec(k)], Named(a[k]), (Named(1),))
        print(maybe, (maybe, word), f"{word:^7}|", Vec(k) if k else Pair(0, 1), counts, end=word)
"""
    assert_prints_as_python(clythc, capsys, CLASSES + kernel, np.float32([0.1, 2, -3.5]))


def test_arrays(clythc, capsys):
    kernel = """
@clyth.task
def program(a: float64[:, 2, 12]):
    for block in a:
        single = block.astype(np.float32)
        print(block, (block[0],), single[1], [single], block[0, :3] > 1, sep="\\n")
    print(np.arange(-5, 7).reshape(2, 2, 3) * len(a), (np.array([len(a), 200], np.uint8),))
"""
    rng = np.random.default_rng(0)
    scales = np.array([1, 1, 1e7, 1e-5, 1e9, 1])[:, None, None]
    a = (rng.random((6, 2, 12)) + 0.1) * scales * rng.choice([-1, 1, 30], (6, 2, 12))
    a[1] = a[1].round(2)
    a[4, 0, :2] = 0, np.nan
    a[5] = a[5].round()
    a[5, 1, :3] = np.nan, -np.inf, -0.0
    assert_prints_as_python(clythc, capsys, kernel, a)


def test_an_exception_of_the_users(device):
    kernel = """
@clyth.task
def program(a):
    raise Diverged(f"at {Vec(a[0])}")
"""

    class Diverged(Exception):
        pass

    assert (
        "Diverged: at Vec(2.00)"
        in device.agree(CLASSES + kernel, np.ones(1), raises=Diverged).stderr
    )


def test_instances_and_views_in_built_ins(device):
    kernel = """
@dataclass
class Span:
    low: float
    high: float
    def __or__(self, other):
        return Span(min(self.low, other.low), max(self.high, other.high))

@clyth.kernel
def program(out, a):
    i = clrt.get_global_id(0)
    whole = clrt.work_group_reduce(Span(a[i], a[i]), lambda x, y: x | y)
    pair = clrt.work_group_scan(Pair(a[i], 1), lambda x, y: Pair(x.left, x.right + y.right))
    tile = clrt.local_array(2, float64)
    clrt.wait_group_events(1, clrt.async_work_group_copy(tile, a[::-2], 2))
    out[i, :4] = whole.low, whole.high, pair.left, pair.right
    clrt.vstore2(clrt.vload2(0, tile) + clrt.vload2(1, np.array([1.0, 2, 3, 4])), 0, out[i, 4:])
"""
    a = np.array([3.0, -1, 7, 2, 5])
    out = device.run(CLASSES + kernel, np.zeros((5, 6)), a, size=5, local=5).out
    np.testing.assert_array_equal(out, [[-1, 7, 3, k + 1, 8, 11] for k in range(5)])
