"""Functions of NumPy and of Python's library that the compiler provides."""

import bisect
import cmath
import itertools
import math

import numpy as np


def check_bisect(a, m):
    edges = (0, 2, 2, 5)
    return (
        bisect.bisect(edges, a[0]),
        bisect.bisect_left(edges, a[0]),
        bisect.bisect_right(np.sort(a[:8]), 2, 1, hi=7),
    )


def check_ndindex(a, m):
    total = 0.0
    for i, j in np.ndindex(m.shape):
        total += m[i, j] * (i - j)
    for (i, j), x in np.ndenumerate(m[:2]):
        total += x * (j - i)
    return (total,)


def check_itertools(a, m):
    return (
        sum(x * y for x, y in itertools.zip_longest(a, a[:3], fillvalue=2)),
        sum(itertools.dropwhile(lambda x: x > 0, a)),
        sum(itertools.compress(a, a > 1)),
        sum(itertools.filterfalse(lambda x: x % 2, a)),
        sum(x * s for x, s in zip(a, itertools.cycle((1, -1)))),
    )


def check_permutations(a, m):
    return (min(sum(m[i, j] for i, j in enumerate(p)) for p in itertools.permutations(range(3))),)


def check_chain_from(a, m):
    return (sum(itertools.chain.from_iterable(m)),)


def check_dft(a, m):
    n = len(a)
    z = sum(x * cmath.exp(-2j * math.pi * k / n) for k, x in enumerate(a))
    return round(abs(z), 6), round(z.real, 6)


def check_tridiagonal(a, m):
    c, d = np.zeros(5), np.empty(5)
    c[0], d[0] = m[0, 0] / 4, m[1, 0] / 4
    for i in range(1, 5):
        w = 4 - m[2, i] * c[i - 1]
        c[i], d[i] = m[0, i] / w, (m[1, i] - m[2, i] * d[i - 1]) / w
    for i in reversed(range(4)):
        d[i] -= c[i] * d[i + 1]
    return tuple(d)


def check_gauss(a, m):
    for k in range(len(m)):
        pivot = k + np.argmax(np.abs(m[k:, k]))
        m[[k, pivot]] = m[[pivot, k]]
        m[k] /= m[k, k]
        for i in range(len(m)):
            if i != k:
                m[i] -= m[i, k] * m[k]
    return (m[0, -1],)


def check_keepdims(a, m):
    return ((m - m.max(axis=1, keepdims=True))[1, 2], (m / m.sum(0, keepdims=True))[2, 1])


def check_stacks(a, m):
    u, v = m[0, :2], m[1, :2]
    return np.hstack((u, v))[3], np.vstack((u, v))[1, 0], np.column_stack((u, v))[1, 0]


def check_take(a, m):
    return np.take(a, 2), np.take(a, [1, 3]).sum(), m.diagonal()[1], np.diagonal(m).sum()


def check_shape_functions(a, m):
    return (
        np.shape(m)[1],
        np.size(m),
        np.ndim(m),
        np.transpose(m)[4, 1],
        np.reshape(a, (2, 4))[1, 1],
        np.ravel(m)[7],
        np.amax(a),
    )


def check_unravel(a, m):
    i, j = np.unravel_index(np.argmax(m), m.shape)
    return i, j


def check_nan_reductions(a, m):
    m[0, a[3]] = np.nan
    return np.nansum(m[0]), np.nanmax(m[0]), np.nanmin(m[0]), np.nanmean(m[0])


def check_norms(a, m):
    return np.linalg.norm(m[0], 1), np.linalg.norm(m[0], ord=np.inf), np.vdot(a, a)
