"""Kernels written with classes and generators. flat.py has the same ones without."""

import math

import clyth
import clyth.runtime as clrt
from clyth import float32


class Vec:
    def __init__(self, x, y, z):
        self.x, self.y, self.z = x, y, z

    def __add__(self, other):
        return Vec(self.x + other.x, self.y + other.y, self.z + other.z)

    def __sub__(self, other):
        return Vec(self.x - other.x, self.y - other.y, self.z - other.z)

    def __mul__(self, factor):
        return Vec(self.x * factor, self.y * factor, self.z * factor)

    def __matmul__(self, other):
        return self.x * other.x + self.y * other.y + self.z * other.z

    def unit(self):
        return self * (1 / math.sqrt(self @ self))


class Ray:
    def __init__(self, origin, direction):
        self.origin, self.direction = origin, direction

    def at(self, t):
        return self.origin + self.direction * t

    def reflected(self, point, normal):
        return Ray(point, self.direction - normal * (2 * (self.direction @ normal)))


class Sphere:
    def __init__(self, row):
        self.centre, self.radius, self.colour = Vec(*row[:3]), row[3], Vec(*row[4:7])

    def intersect(self, ray):
        offset = ray.origin - self.centre
        b = offset @ ray.direction
        discriminant = b * b - offset @ offset + self.radius * self.radius
        if discriminant < 0:
            return None
        t = -b - math.sqrt(discriminant)
        return t if t > 0 else None

    def normal(self, point):
        return (point - self.centre) * (1 / self.radius)

    def colour_at(self, _point):
        return self.colour


class Floor:
    def __init__(self, height):
        self.height = height

    def intersect(self, ray):
        if ray.direction.y > -0.01:
            return None
        return (self.height - ray.origin.y) / ray.direction.y

    def normal(self, _point):
        return Vec(0.0, 1.0, 0.0)

    def colour_at(self, point):
        grey = 0.3 if (math.floor(point.x) + math.floor(point.z)) % 2 else 0.9
        return Vec(grey, grey, grey)


FLOOR = Floor(-1.0)
LIGHT = Vec(0.36, 0.8, -0.48)
SKY = Vec(0.5, 0.7, 1.0)


def closest(ray, spheres):
    best, best_t = None, math.inf
    for row in spheres:
        sphere = Sphere(row)
        t = sphere.intersect(ray)
        if t is not None and t < best_t:
            best, best_t = sphere, t
    t = FLOOR.intersect(ray)
    if t is not None and t < best_t:
        best, best_t = FLOOR, t
    return best, best_t


def is_blocked(ray, spheres):
    return any(Sphere(row).intersect(ray) is not None for row in spheres)


@clyth.kernel(real=float32)
def ray_tracer(image, spheres, bounces):
    i, j = clrt.grid(2)
    size = len(image)
    ray = Ray(Vec(0.0, 0.0, -3.0), Vec(j / size - 0.5, 0.5 - i / size, 1.0).unit())
    colour, weight = Vec(0.0, 0.0, 0.0), 1.0
    for _ in range(bounces):
        shape, t = closest(ray, spheres)
        if shape is None:
            colour += SKY * weight
            break
        point = ray.at(t)
        normal = shape.normal(point)
        above = point + normal * 0.001
        lit = 0.0 if is_blocked(Ray(above, LIGHT), spheres) else max(normal @ LIGHT, 0.0)
        colour += shape.colour_at(point) * (weight * (0.1 + 0.9 * lit))
        ray = ray.reflected(above, normal)
        weight *= 0.4
    image[i, j] = colour.x, colour.y, colour.z


def around(i, j, shape):
    """The cells of the 3 x 3 block around (i, j) that lie in the grid."""
    rows, columns = shape
    for a in range(i - 1, i + 2):
        for b in range(j - 1, j + 2):
            if 0 <= a < rows and 0 <= b < columns:
                yield a, b


def neighbour_values(grid, i, j):
    for a, b in around(i, j, grid.shape):
        if a != i or b != j:
            yield grid[a, b]


@clyth.kernel(real=float32)
def neighbours(out, grid):
    """Diffusion that keeps edges: each cell moves towards the neighbours that are like it."""
    i, j = clrt.grid(2)
    centre = grid[i, j]
    differences = (value - centre for value in neighbour_values(grid, i, j))
    out[i, j] = centre + 0.125 * sum(d / (1 + d * d) for d in differences)
