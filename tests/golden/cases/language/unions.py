# clythc: -k areas
import math

import clyth
import clyth.runtime as clrt
from clyth import float32


class Circle:
    def __init__(self, radius):
        self.radius = radius

    def area(self):
        return math.pi * self.radius**2


class Rectangle:
    def __init__(self, width, height):
        self.width, self.height = width, height

    def area(self):
        return self.width * self.height


def make_shape(a, b):
    if a <= 0:
        return None
    return Rectangle(a, b) if b > 0 else Circle(a)


def root(x):
    return math.sqrt(x) if x >= 0 else None


@clyth.kernel
def areas(out: float32[:], sizes: float32[:, 2]):
    i = clrt.get_global_id(0)
    shape = make_shape(sizes[i, 0], sizes[i, 1])
    if shape is not None:
        side = root(shape.area() - 1)
        out[i] = 0 if side is None else side
