"""Expressions over arrays, reductions, small arrays as values, and constant tables."""

import math

import numpy as np

KERNEL = np.array([[1, 2, 1], [2, 4, 2], [1, 2, 1]], np.float32) / 16
EDGES = np.array([-np.inf, -0.5, 0.5, np.inf])
STEPS = np.linspace(0, 1, 7) ** 2
FLAGS = np.arange(8) % 3 == 0
ROOTS = np.array([1, 1j, -1, -1j], np.complex64)


def squares(count):
    table = np.zeros(count, np.uint8)
    for k in range(count):
        table[k] = k * k % 251
    table[1:] += table[:-1]
    return table


SQUARES = squares(20)


def check_tables(a, m):
    return (
        np.sum(KERNEL * m[:3, a[0] % 2 :][:, :3]),
        KERNEL[a[3] % 3, 1],
        np.searchsorted(EDGES, m[0, 0]),
        EDGES[a[0]],
        STEPS[a[2]],
        FLAGS[a[0]],
        SQUARES[a[4]],
        SQUARES[a[:4]].max(),
        ROOTS[a[0]].imag,
        len([0] * len(STEPS)),
        KERNEL.sum(),
    )


def check_reductions(a, m):
    return (
        np.sum((m[0] - m[1]) ** 2),
        (m * a[:5]).sum(),
        a.prod(),
        a.mean(),
        m[0].var(),
        a.std(ddof=1),
        m.min(),
        np.max(abs(m[:, 1])),
        m.argmin(),
        np.argmax(a),
        (a > 8).any(),
        np.all(m < 2),
        np.count_nonzero(a),
        a @ a[::-1],
        np.linalg.norm(a),
        np.where(a > 2, a, 0).sum(),
        np.clip(a, 0, 4).sum(),
        np.sum(a.astype(np.uint8) * 100),
        np.sum([a[0], m[0, 0]]),
        np.arange(a[0], 9, 2).sum(),
        np.trace(m),
    )


def check_named_expressions(a, m):
    pull = np.zeros(5)
    for other in m[1:]:
        d = other - m[0]
        pull += d / (np.sum(d * d) + 0.1)
    shifted = m[3] - m[3].max()
    weights = 1 / (1 - shifted)
    m[3] = weights / weights.sum()
    return (*pull,)


def check_axes(a, m):
    a[:4] = m.argmax(axis=1)
    kept = np.zeros((2, 5))
    kept[0] = m.sum(axis=0)
    kept[1, :4] = np.mean(m * 2, -1)
    return *kept[0], *kept[1], m.max(0).min()


def unit(v):
    return v / math.sqrt(np.sum(v * v))


def reflect(v, n):
    if v[0] > 0:
        return v
    if v[1] > 0:
        return np.array([1.0, 0, 0])
    return v - 2 * np.sum(v * n) * n


def check_small_arrays(a, m):
    v, n = m[0, :3].copy(), unit(m[1, :3].copy())
    same = v
    v *= 2
    rotation = np.array([[0, -1, 0], [1, 0, 0], [0, 0, 1]])
    whole = np.array([a[0], a[1], a[2]])
    whole[:] = rotation @ whole
    return (
        *same,
        *np.cross(v, n),
        *reflect(v, n),
        *whole,
        *(np.eye(2) + np.outer(a[:2], a[2:4]))[1],
        *np.sort(whole),
        *np.argsort(n),
        *np.cumsum(whole),
    )


def check_carried_arrays(a, m):
    y = np.zeros(3)
    start = previous = y
    best = None
    for k in range(a[7]):
        previous, y = y, y * 0.5 + m[k % 4, :3]
        if best is None or y[0] > best[0]:
            best = y + 1
    x, z = np.ones(2), np.zeros(2)
    for k in a:
        z[k % 2] = x.sum() + k
        x, z = z, x
    grown = np.ones(2, np.float32)
    for k in range(a[0]):
        grown = grown + m[k, :2]
    grown[0] += 1
    return *y, *previous, *start, *best, *x, *z, *grown


def check_other_functions(a, m):
    square = m[:3, :3].copy()
    x = np.linalg.solve(square, m[3, :3])
    rounded = np.round([np.linalg.det(square), *x, *np.linalg.inv(square)[1]], 6)
    m[1:] = np.roll(m[1:], a[0], axis=1)
    return (
        *rounded,
        np.ptp(a),
        *np.roll(a[:3], -1),
        np.diag(m).sum(),
        np.diag(a[:2])[0].sum(),
        np.polyval(a, m[0, 0]),
        np.polyval([1, 2], m[0]).max(),
        *[np.interp(x, STEPS, a[:7]) for x in (m[0, 1], 0.3, 1)],
    )


def check_windows(a, m):
    i, j = a[0], a[3] % 3 + 2
    window = m[i : i + 2, j : j + 3] * 2
    ordered = np.sort(window.ravel())
    m[0, :2], m[1, :2] = m[1, :2] * 1, m[0, :2] * 1
    best = window[0].copy()
    for k in range(3):
        best = best + window[-1] * k
    return (
        *window.shape,
        np.median(m[i : i + 2, j : j + 3]),
        ordered[-1],
        np.argsort(window.flatten())[0],
        best.sum(),
        m[:2, :2].flatten()[2],
    )


class Particle:
    def __init__(self, position):
        self.position = position
        self.velocity = np.zeros_like(position)

    def step(self, force):
        self.velocity += force
        self.position = self.position + self.velocity


def check_arrays_in_instances(a, m):
    particle = Particle(m[0, :2].copy())
    for k in range(a[0] + 1):
        particle.step(-particle.position * m[k, 4])
    return *particle.position, *particle.velocity, np.median(m[1, :4] * 1)
