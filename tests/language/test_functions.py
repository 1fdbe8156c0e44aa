"""Tuples, helper functions, functions as values, and what a module defines."""

import numpy as np
import pytest

import clyth
import clyth.runtime as clrt
from operands import blank, ints, noise


def test_tuples(device):
    @clyth.task
    def program(out, a, x):
        p, q, r = a[0], a[1], a[2]
        p, q, r = q, r, p
        out[0] = p * 100 + q * 10 + r
        first, *middle, last = p, q, x[0], r
        out[1] = first + middle[1] * len(middle) - last
        (u, v), [w] = (p, x[1]), (q,)
        out[2] = u * v + w
        joined = (p, q) + (r,) * 2
        out[3] = len(joined) * joined[-1] + joined[1:3][0]
        spread = (*joined, 5, *middle)
        out[4] = len(spread) + spread[4]
        pair = (0, 1)
        for _ in range(a[3]):
            pair = pair[1], pair[0] + pair[1]
        out[5] = pair[0]
        low, high = (p, q) if p < q else (q, p)
        out[6] = low - high
        out[7] = (p, q) == (a[1], a[2])
        out[8] = joined[a[0]]
        out[9] = (10, 20, 30)[-a[0]]
        a[0], a[1] = a[1], a[0]
        *_, columns = out.shape
        out[10] = columns

    device.agree(program, blank(11, float), ints(1, 2, 3, 10), noise(2))


def test_parameters(device):
    def affine(x, scale=2, shift=0.5):
        return x * scale + shift

    def strict(x, /, y, *, z=3):
        return x * 100 + y * 10 + z

    def total(first, *rest):
        for value in rest:
            first += value
        return first + len(rest)

    @clyth.device
    def spoil(x):
        x += 1
        return x

    @clyth.task
    def program(out, a, x, unused=4):
        n = a[0]
        out[0] = affine(n)
        out[1] = affine(x[0], 3)
        out[2] = affine(shift=n, x=x[1])
        out[3] = strict(n, z=a[1], y=2)
        out[4] = strict(n, 1)
        out[5] = total(n)
        out[6] = total(x[0], x[1], 0.1)
        pair = n, a[1]
        out[7] = total(1, *pair, *pair) + affine(*pair)
        out[8] = spoil(n) * n + unused

    device.agree(program, blank(9, float), ints(5, 7), noise(2))


def test_returns(device):
    def find(a, wanted):
        for k in range(len(a)):
            for bit in (0, 1):
                if a[k] == wanted + bit:
                    return k, bit == 0
        return -1, False

    def sign(x):
        if x < 0:
            return -1
        elif x > 0:
            return 1
        return 0

    def fill(row, limit):
        for k in range(3, len(row)):
            if k > limit:
                return
            row[k] = k

    def factorial(n):
        return 1 if n <= 1 else n * factorial(n - 1)

    @clyth.kernel
    def program(out, a):
        i = clrt.get_global_id(0)
        out[i, 0], out[i, 1] = find(a, i)
        out[i, 2] = sign(i - 3) * factorial(5)
        fill(out[i], i)

    device.agree(program, blank((9, 7)), ints(4, 1, 7, 1))


def test_functions_as_values(device):
    def fold(f, a, initial):
        for value in a:
            initial = f(initial, value)
        return initial

    def adder(n):
        return lambda x: x + n

    def compose(f, g):
        def composed(x):
            return f(g(x))

        return composed

    @clyth.kernel
    def program(out, a, given, other):
        i = clrt.get_global_id(0)
        out[i, 0] = fold(given, a, i)
        out[i, 1] = fold(max, a, i * 40)
        out[i, 2] = fold(lambda x, y: x + y * i, a, 0)
        out[i, 3] = compose(adder(i), other)(a[i])
        scale = i

        def scaled(x, by=scale):
            return x * scale + by

        scale += 10  # a closure sees this, and a default does not
        out[i, 4] = scaled(2)
        for f in (abs, adder(3), lambda x: -x):
            out[i, 5] += f(i - 2)

        def store(column):
            out[i, column] = a[i]

        store(6)

    device.agree(program, blank((5, 7)), noise(5, int), "lambda x, y: 2 * x - y", "adder(100)")


def test_a_closure_that_comes_back_still_sees_its_variables(device):
    def same(f):
        return f

    def twice(f):
        return lambda x: f(f(x))

    def deepest(n, f):
        return deepest(n - 1, lambda: n + f()) if n else f

    @clyth.kernel
    def program(out):
        i = clrt.get_global_id(0)
        k = 1

        def make(j):
            return lambda: 100 * j + k

        f, g, h = same(lambda: k), twice(lambda x: x * k), make(i)
        chain = deepest(2, lambda: k)
        k = i + 5
        out[i, 0], out[i, 1], out[i, 2], out[i, 3] = f(), g(3), h(), chain()
        for _ in range(i):
            k += 1
            out[i, 4] += same(h)() + g(1)

    device.agree(program, blank((3, 5)))


def test_module_constants(device):
    text = """
    import os
    from math import pi as PI, sqrt

    SIZE = 2**3
    HALF: int = SIZE // 2
    LOW, HIGH = -1, SIZE - 1
    HALF += 1
    GAIN = float32(0.1)
    WEIGHTS = (0.25, 0.5, 0.25)
    SQUARES = [k * k for k in range(SIZE) if k != 2]
    TABLE = [[np.uint8(k) for k in row] for row in ((1, 2, 3), (250, 251, 252))]
    Real = np.float32
    FOLDER = os.getcwd()  # host code, which no kernel reaches

    def cube(x):
        return x**3

    VOLUME = cube(SIZE) * sqrt(PI)

    @clyth.kernel
    def program(out):
        i = clrt.get_global_id(0)
        out[i, 0] = i * HALF + LOW * HIGH
        out[i, 1] = GAIN * i
        out[i, 2] = WEIGHTS[i % 3]
        out[i, 3] = SQUARES[-i] + len(SQUARES)
        out[i, 4] = TABLE[i % 2][i % 3] * 2
        out[i, 5] = Real(i) / 3
        out[i, 6] = VOLUME + i

    if __name__ == "__main__":
        print({"never": "run"})
    """
    device.agree(text, blank((7, 7), float))


def test_sibling_modules(device, tmp_path):
    (tmp_path / "units.py").write_text("SCALE = 1000\n")
    (tmp_path / "shapes.py").write_text(
        "from units import SCALE\nSIDES = 4\n\ndef area(x):\n    return x * x * SCALE + SIDES\n"
    )
    text = """
    import shapes
    import units as u
    from shapes import area as square

    SIDES = SCALE = 3

    def area(x):
        return x * SIDES

    @clyth.kernel
    def program(out):
        i = clrt.get_global_id(0)
        out[i] = shapes.area(i) + square(i + 1) + area(i) + u.SCALE * shapes.SIDES + SCALE
    """
    device.agree(text, blank(5))


def test_names_that_opencl_reserves(device):
    def dot(half, main):
        return half * main

    @clyth.task
    def program(local, constant, kernel):
        double, long, M_PI, vec_step, größe, out_0 = constant[0], 2, 3, 4, 5, 6
        get_global_id, barrier, NULL, _, __global = 7, 8, 9, 10, kernel
        for char in range(constant[1]):
            local[char] = dot(double, long) + M_PI * vec_step + größe * char + out_0
            local[char] += get_global_id * barrier + NULL * _ + __global

    device.agree(program, blank(3), ints(11, 3), 13)


@pytest.mark.parametrize(
    "statement",
    [
        "x, y = a[0], a[1], a[2]",
        "out[0] = helper(1, 2)",
        "out[0] = helper(m=1)",
        "out[0] = a[0, 0]",
        "out[0] = a[0.5]",
        "out[0] = a[0](1)",
        "out[0] = undefined",
        "out[0] = {1: 2}[a[0]]",
    ],
)
def test_mistakes_are_refused_at_their_line(device, statement):
    text = f"""
    def helper(n):
        return n

    @clyth.task
    def program(out, a):
        if a[0] == 0:  # never, so the error is the compiler's
            {statement}  # here
    """
    device.fails(text, blank(1), ints(1, 2, 3))


def test_run_time_recursion_is_refused(device):
    def count(n):
        return 0 if n == 0 else 1 + count(n - 1)  # here

    @clyth.task
    def program(out):
        out[0] = count(out[0])

    assert "recurs" in device.fails(program, np.ones(1, int))
