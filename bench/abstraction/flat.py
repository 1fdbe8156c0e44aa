"""The kernels of abstract.py, flattened by hand: one function each, with numbers and loops only."""

import math

import clyth
import clyth.runtime as clrt
from clyth import float32

FLOOR_HEIGHT = -1.0
LIGHT_X, LIGHT_Y, LIGHT_Z = 0.36, 0.8, -0.48
NOTHING, SPHERE, FLOOR = 0, 1, 2


@clyth.kernel(real=float32)
def ray_tracer(image, spheres, bounces):
    i, j = clrt.grid(2)
    size = len(image)
    ox, oy, oz = 0.0, 0.0, -3.0
    dx, dy = j / size - 0.5, 0.5 - i / size
    dz = 1 / math.sqrt(dx * dx + dy * dy + 1)
    dx, dy = dx * dz, dy * dz
    red = green = blue = 0.0
    weight = 1.0
    for _ in range(bounces):
        best, best_t = NOTHING, math.inf
        cx = cy = cz = radius = cr = cg = cb = 0.0
        for k in range(len(spheres)):
            x, y, z = ox - spheres[k, 0], oy - spheres[k, 1], oz - spheres[k, 2]
            b = x * dx + y * dy + z * dz
            discriminant = b * b - (x * x + y * y + z * z) + spheres[k, 3] * spheres[k, 3]
            if discriminant >= 0:
                t = -b - math.sqrt(discriminant)
                if 0 < t < best_t:
                    best, best_t = SPHERE, t
                    cx, cy, cz, radius = spheres[k, 0], spheres[k, 1], spheres[k, 2], spheres[k, 3]
                    cr, cg, cb = spheres[k, 4], spheres[k, 5], spheres[k, 6]
        if dy <= -0.01:
            floor_t = (FLOOR_HEIGHT - oy) / dy
            if floor_t < best_t:
                best, best_t = FLOOR, floor_t
        if best == NOTHING:
            red += 0.5 * weight
            green += 0.7 * weight
            blue += weight
            break

        px, py, pz = ox + dx * best_t, oy + dy * best_t, oz + dz * best_t
        if best == FLOOR:
            nx, ny, nz = 0.0, 1.0, 0.0
            cr = cg = cb = 0.3 if (math.floor(px) + math.floor(pz)) % 2 else 0.9
        else:
            scale = 1 / radius
            nx, ny, nz = (px - cx) * scale, (py - cy) * scale, (pz - cz) * scale
        ox, oy, oz = px + nx * 0.001, py + ny * 0.001, pz + nz * 0.001

        lit = max(nx * LIGHT_X + ny * LIGHT_Y + nz * LIGHT_Z, 0.0)
        for k in range(len(spheres)):
            u, v, w = ox - spheres[k, 0], oy - spheres[k, 1], oz - spheres[k, 2]
            c = u * LIGHT_X + v * LIGHT_Y + w * LIGHT_Z
            square = c * c - (u * u + v * v + w * w) + spheres[k, 3] * spheres[k, 3]
            if square >= 0 and -c - math.sqrt(square) > 0:
                lit = 0.0
                break
        shade = weight * (0.1 + 0.9 * lit)
        red += cr * shade
        green += cg * shade
        blue += cb * shade
        along = 2 * (dx * nx + dy * ny + dz * nz)
        dx, dy, dz = dx - nx * along, dy - ny * along, dz - nz * along
        weight *= 0.4
    image[i, j, 0] = red
    image[i, j, 1] = green
    image[i, j, 2] = blue


@clyth.kernel(real=float32)
def neighbours(out, grid):
    i, j = clrt.grid(2)
    rows, columns = grid.shape
    centre = grid[i, j]
    total = 0.0
    for a in range(i - 1, i + 2):
        for b in range(j - 1, j + 2):
            if 0 <= a < rows and 0 <= b < columns and (a != i or b != j):
                d = grid[a, b] - centre
                total += d / (1 + d * d)
    out[i, j] = centre + 0.125 * total
