"""Slices, index arrays and stores through them."""

import numpy as np


def digest(items):
    total = len(items)
    for x in items:
        total = total * 3 + x
    return total


def check_slices(a, m):
    total = 0
    for start in range(-10, 11, 3):
        for stop in range(-9, 12, 4):
            for step in (-3, -1, 1, 2):
                total += digest(a[start:stop:step])
            total += digest(a[start :: a[7] - 3]) + digest(a[: stop : 3 - a[7]])
    return total, digest(a[::-1][1::2][::-1]), digest(a[-3:]), digest(a[:-20]), a[2:][-1]


def check_axes(a, m):
    corner = m[1:, ::-2]
    corner[a[3] % 3, -1] = 5
    column = m[:, a[0]]
    column[1] = 6
    cube = a.reshape(2, 2, -1)
    cube[1, 0, 1] = 50
    return (
        *corner.shape,
        digest(column),
        digest(m.T[2]),
        digest(corner.flat),
        corner.flat[4],
        digest(m[..., 1]),
        m[None, :, None, 2].shape[1],
        digest(cube.transpose(2, 0, 1)[1, :, 0]),
        m.reshape(5, 4)[a[0], 1],
    )


def check_shrinking(a, m):
    rest, total = a, 0
    while len(rest) > 0:
        total = total * 2 + rest[-1]
        rest = rest[1:-1] if rest[0] > 2 else rest[:0:-1]
    return (total,)


def add_to(target, source):
    target += source


def check_stores(a, m):
    m[0] = 1.5
    m[1, 1:4] = a[2:5]
    m[2:, 0] = [7, a[0]]
    m[2:, 1:3] *= m[1, 3:]
    m[3, 3:] = m[0, :1]
    add_to(m[:, 4], m[:, 0] * 2)
    a[::3] = m[3, :3]
    a[a > 4] -= 10
    m[m < 0] = 0
    a[5:5] = 1
    return ()


def shift(target, source):
    target[1:] = source[:-1]


def check_overlap(a, m):
    a[1:] = a[:-1]
    a[:-2] += a[2:]
    a[a[7] % 3 :][:4] = a[1:5]
    shift(a, a)
    m[1:, :-1] = m[:-1, 1:]
    m[a[0] % 4] -= 2 * m[1]
    m[2, 1:-1] = m[0, :-2] + m[0, 2:]
    small = np.array([a[0], a[1], a[2]])
    small[:] = small[::-1]
    return (*small,)


def check_overlap_in_no_order(a, m):
    a[:] = a[::-1]
    a[1:6] += a[5:0:-1]
    m[0, 1:-1] = m[0, :-2] + m[0, 2:]
    m -= m[1]
    m[:, :4] = m[:, :4].T
    m[2] = m[2, a[:5] % 5]
    m[3] /= m[3, 1:2]
    a[:3] = a[-1:]
    return ()


def longer(x, y):
    return x if len(x) > len(y) else y


def difference(x, y):
    return x - y


def norm(v):
    return np.sum(v * v) + v[0]


def check_views_through_calls(a, m):
    longer(a[: a[0]], a[6:])[0] = 50
    longer(m[0], m[1, 1:])[1] = 7
    return norm(difference(m[0], m[1])), difference(a, 1).max()


def check_index_arrays(a, m):
    order = a[:4]
    total = a[order].sum() + m[order % 4, order].sum()
    m[order[2:] % 4, 1] = m[0, :1].sum()
    m[:, [0, 2]] = m[:, 3:].sum()
    picked = m[[3, 0], 1:3].copy()
    m[1, order] += 1
    m[2, [1, 1, 4]] *= 2
    m[3, order] = a[4:]
    cube = a.reshape(2, 2, 2)
    split = cube[[1, 0, 1], :, 0].copy()
    return total, *picked[0], *picked[1], *split.shape, split[2, 1], *a[[[1], [7]]][:, 0]


def point(x, y, z):
    return x * 100 + y * 10 + z


def check_unpacking(a, m):
    x, y = a[3:5]
    k = a[0]
    first, *rest = a[k : k + 3]
    return (
        x,
        y,
        first,
        *rest,
        point(*a[5:]),
        point(1, *m[0, 3:]),
        *m[2 * (k // 2) : 2 * (k // 2 + 1), 0],
    )
