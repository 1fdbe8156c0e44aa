# clythc: -k move
import math
from dataclasses import dataclass

import clyth
import clyth.runtime as clrt
from clyth import float32, uint32


@dataclass
class Vec:
    x: float
    y: float

    def __add__(self, other):
        return Vec(self.x + other.x, self.y + other.y)

    def __mul__(self, factor):
        return Vec(self.x * factor, self.y * factor)

    @property
    def length(self):
        return math.sqrt(self.x**2 + self.y**2)


class Rng:
    def __init__(self, seed):
        self.state = seed

    def uniform(self):
        self.state = self.state * 1664525 + 1013904223
        return float32(self.state >> 8) / 2**24


class Walker:
    def __init__(self, position, velocity, rng):
        self.position, self.velocity, self.rng = position, velocity, rng

    def advance(self, dt):
        self.velocity += Vec(self.rng.uniform() - 0.5, self.rng.uniform() - 0.5)
        self.position += self.velocity * dt


@clyth.kernel
def move(distances: float32[:], starts: float32[:, 4], seeds: uint32[:], dt: float32, steps: int):
    i = clrt.get_global_id(0)
    x, y, vx, vy = starts[i]
    walker = Walker(Vec(x, y), Vec(vx, vy), Rng(seeds[i]))
    for _ in range(steps):
        walker.advance(dt)
    distances[i] = walker.position.length
