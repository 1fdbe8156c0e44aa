"""Objects, generators and whole arrays raise what CPython raises, at the same line."""

import numpy as np
import pytest

CASES = [
    (TypeError, "out[0] = maybe(a[0]) + 1"),
    (TypeError, "out[0] = math.sqrt(maybe(a[0]))"),
    (TypeError, "x, y = pair(a[0])"),
    (TypeError, "out[0] = three(*a[:2])"),
    (TypeError, "out[0] = three(*a[2:5])"),
    (AttributeError, "out[0] = shape(a[0]).r"),
    (AttributeError, "out[0] = shape(a[1]).r"),
    (AttributeError, "shape(a[0]).r = 1"),
    (NotImplementedError, "shape(a[1]).area()"),
    (ValueError, "Colour(a[3])"),
    (ValueError, "out[0] = max(x for x in a if x > 9)"),
    (ValueError, "out[0] = a[4:].max()"),
    (ValueError, "out[0] = (a + out).sum()"),
    (ValueError, "out[:] = a"),
    (ValueError, "out[0] = a @ out"),
    (ValueError, "out[0] = len(a[:: a[0]])"),
    (ValueError, "x, y = a[3:]"),
    (ValueError, "a.reshape(3, -1)"),
    (ValueError, "sum(x for x, _ in zip(iter(a), out, strict=True))"),
    (IndexError, "out[0] = a[1:3][2]"),
    (IndexError, "out[0] = out[a].sum()"),
    (IndexError, "out[a] = 1"),
    (IndexError, "out[a > 0] = 1"),
    (IndexError, "items = [0, 0]; items[a[3]] = 1"),
    (IndexError, "out[0] = TABLE[a[3]]"),
    (IndexError, "out[0] = sum(beyond(a))"),
    (StopIteration, "next(x for x in a if x > 9)"),
    (RuntimeError, "out[0] = sum(next(rest) for rest in (iter(a), iter(a[4:])))"),
    (RuntimeError, "out[0] = next(halting(a))"),
    (StopIteration, "out[0] = sum([next(rest) for rest in (iter(a), iter(a[4:]))])"),
    (StopIteration, "for x in beyond(a): next(iter(a[4:]))"),
    (OverflowError, "np.zeros(2, np.uint8)[:] = 300 + int(a[0])"),
]

SOURCE = """
import enum

TABLE = np.array([1.0, 2.0])


class Colour(enum.Enum):
    RED = 1


class Shape:
    def area(self):
        raise NotImplementedError("no area")


class Circle(Shape):
    def __init__(self):
        self.r = 1

    def area(self):
        return 3


def maybe(x):
    return x if x else None


def pair(x):
    return (x, x) if x else None


def shape(kind):
    return None if kind == 0 else Shape() if kind == 1 else Circle()


def three(x, y, z):
    return x + y + z


def halting(a):
    if a[1]:
        raise StopIteration
    yield 1


def beyond(a):
    for k in range(len(a)):
        yield a[k + 1]


@clyth.task
def program(out, a, which):
""" + "".join(f"    if which == {k}:\n        {code}\n" for k, (_, code) in enumerate(CASES))


def test_exceptions(device):
    for which, (exception, _) in enumerate(CASES):
        device.agree(SOURCE, np.zeros(3), np.array([0, 1, 2, 7]), which, raises=exception)


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("kept = a[5:8] * 2", "ValueError: the array's end cuts this slice to 1 elements"),
        ("big[1:-1] = big[:-2] + big[2:]", "NotImplementedError: this stores into elements"),
    ],
)
def test_limits_raise_where_python_goes_on(device, code, message):
    source = f"@clyth.task\ndef program(a, big):\n    {code}  # here\n"
    assert message in device.fails(source, np.zeros(6), np.zeros(2000))


def test_long_rows(device):
    """Past the buffer for overlapping stores, and past the blocks of NumPy's sums."""
    source = """
    @clyth.task
    def program(a, sums):
        a[1:] = a[:-1]
        a[:-3] += a[3:]
        a[:] = a[::-1]
        for k in range(len(sums)):
            sums[k] = a[: k * k].sum()
    """
    values = np.random.default_rng(5).normal(size=3001).astype(np.float32)
    device.agree(source, values, np.zeros(56, np.float32))
