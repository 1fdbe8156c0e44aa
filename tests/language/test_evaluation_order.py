"""Assignments, calls and loops that change what an earlier value was computed from."""

import numpy as np

TEXT = """
def swap(p, q):
    return q, p


def bump(a, k):
    a[k] += 1
    return a[k]


def early(n):
    for j in range(n):
        for k in (1, 2, 3):
            if j * k == 4:
                return j, k * 0.5
            if k == j:
                break
        else:
            continue
        if j > 5:
            return -1, 0
    return n, n


def mk(n):
    z = np.zeros(3, np.int64)
    z[n % 3] = n
    return z


def rot(t):
    return t[1:] + t[:1]


def acc(*xs, start=0):
    for x in xs:
        start = start * 3 + x
    return start


@clyth.kernel
def program(out, m):
    i = clrt.get_global_id(0)
    o = out[i]
    t = (i, 1, 2.5)
    for _ in range(i):
        t = rot(t)
    o[0] = t[0] + 10 * t[1] + 100 * t[2]
    p, q = mk(i), mk(i + 1)
    for _ in range(i):
        p, q = swap(p, q)
        p[0] += q[1]
    o[1] = p[0] * 100 + q[0]
    o[2] = m[i, 0] + bump(m[i], 0) * 10 + m[i, 0] * 100
    m[i, bump(m[i], 1) % 3] += bump(m[i], 1)
    o[3], o[4] = early(i)
    r = range(i)
    n = i
    for j in r:
        n += 1
        r = range(n)
        j += 10
        o[5] += j
    o[6] = len(r)
    row = m[i]
    k = 0
    k = row[k] = 2
    k, row[k] = 1, 50
    o[7] = acc(*t, i, start=k) + acc()
    x = 0
    while (x := x + 1) < i and (y := x * x) < 9:
        o[8] += y
    else:
        o[8] += 1000 * x
    o[9] = (i and 7) or (i > 2 < 1) or 0.5
    f = lambda: j2
    for j2 in range(i + 1):
        o[10] += f()
    a, (b, *c), d = i, (1, 2, i), 4
    a, b, d = d, a, c[-1] + b
    o[11] = a * 100 + b * 10 + d
    o[12] = [x := x + k2 for k2 in range(3)][-1] + x
    o[13] = sum(u * w for u, w in zip(t, reversed(t))) + max(t) + min(i, 2.5, 3)
    for e, (u, w) in enumerate(zip(row, (1, 2.5)), start=i):
        row[1] += 1
        o[14] += e * u * w
    s = 1
    for j in range(3):
        for j in range(j, i):
            s += j
        s *= j + 1
    o[15] = s
    prev = cur = 0
    for j in range(i):
        prev, cur = cur, prev + cur * 0.5 + 1
    o[16] = prev + cur
    o[17] = (i, 2) < (2, i) or i in (0, 5) or i not in range(1, 7, 3)
    o[18] = (
        round(i / 2)
        + (-i) // 3
        + (-i) % 3
        + (i - 3.5) // 2
        + 2**-1 * i
        + (True + (i > 1))
        + ~(i > 1)
    )

    def outer(a):
        def inner(b):
            return a + b + s

        a += 1
        return inner

    g = outer(i)
    s = 7
    o[19] = g(1)
    for j in range(3):
        if j:
            o[20] += last
        last = j + i
    z = np.zeros((2, 2))
    rows = z[0], z[1]
    rows[i % 2][1] = 5
    for zr in z:
        zr[0] += zr[1]
    o[21] = z[0, 0] + 2 * z.flat[2]
"""


def test_values_do_not_go_stale(device):
    device.agree(TEXT, np.zeros((8, 22)), np.arange(24).reshape(8, 3))
