"""A ray tracer of ordinary classes: operators, optional values, and two kinds of shape."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from matplotlib.image import imsave

import clyth
import clyth.runtime as clrt


@dataclass
class Vec:
    x: float
    y: float
    z: float

    def __add__(self, other: "Vec") -> "Vec":
        return Vec(self.x + other.x, self.y + other.y, self.z + other.z)

    def __sub__(self, other: "Vec") -> "Vec":
        return self + other * -1

    def __mul__(self, factor: float) -> "Vec":
        return Vec(self.x * factor, self.y * factor, self.z * factor)

    def __matmul__(self, other: "Vec") -> float:
        return self.x * other.x + self.y * other.y + self.z * other.z

    def unit(self) -> "Vec":
        return self * (1 / math.sqrt(self @ self))


@dataclass
class Sphere:
    centre: Vec
    radius: float
    colour: Vec

    def distance(self, origin: Vec, direction: Vec) -> float | None:
        offset = self.centre - origin
        along = offset @ direction
        inside = self.radius**2 - offset @ offset + along**2
        return along - math.sqrt(inside) if along > 0 and inside > 0 else None

    def surface(self, point: Vec) -> tuple[Vec, Vec]:
        return (point - self.centre).unit(), self.colour


class Floor:
    def distance(self, origin: Vec, direction: Vec) -> float | None:
        return -origin.y / direction.y if direction.y < 0 else None

    def surface(self, point: Vec) -> tuple[Vec, Vec]:
        grey = 0.15 if (math.floor(point.x) + math.floor(point.z)) % 2 else 0.7
        return Vec(0.0, 1.0, 0.0), Vec(grey, grey, grey)


SUN, SKY = Vec(-0.48, 0.8, -0.36), Vec(0.45, 0.65, 0.95)
SHAPES = (
    Floor(),
    Sphere(Vec(0.0, 1.0, 1.0), 1.0, Vec(0.9, 0.08, 0.05)),
    Sphere(Vec(-1.7, 0.6, 0.2), 0.6, Vec(0.95, 0.6, 0.05)),
    Sphere(Vec(1.4, 0.45, -0.3), 0.45, Vec(0.05, 0.25, 0.9)),
)


def hits(origin: Vec, direction: Vec) -> Iterator[tuple[float, Floor | Sphere]]:
    for shape in SHAPES:
        if (distance := shape.distance(origin, direction)) is not None:
            yield distance, shape


def trace(origin: Vec, direction: Vec) -> Vec:
    light, weight = Vec(0.0, 0.0, 0.0), 1.0
    for _ in range(4):
        hit = min(hits(origin, direction), key=lambda hit: hit[0], default=None)
        if hit is None:
            return light + SKY * weight
        distance, shape = hit
        point = origin + direction * distance
        normal, colour = shape.surface(point)
        origin = point + normal * 0.001
        sunny = 0.0 if any(True for _ in hits(origin, SUN)) else max(normal @ SUN, 0.0)
        light += colour * (weight * (0.1 + 0.75 * sunny))
        direction -= normal * (2 * (direction @ normal))
        weight *= 0.2
    return light


@clyth.kernel(real=clyth.float32)
def render(image):
    i, j = clrt.grid(2)
    height, width, _ = image.shape
    light = Vec(0.0, 0.0, 0.0)
    for sample in range(16):
        x, y = j + sample % 4 / 4 - width / 2, 0.3 * height - i - sample // 4 / 4
        light += trace(Vec(0.0, 1.7, -4.0), Vec(x, y, 1.2 * height).unit()) * (1 / 16)
    image[i, j] = [min(math.sqrt(c), 1.0) for c in (light.x, light.y, light.z)]


def main(height: int = 400, width: int = 600) -> None:
    picture = np.empty((height, width, 3), np.float32)
    render(picture)
    imsave("ray_tracer.png", picture)


if __name__ == "__main__":
    main()
