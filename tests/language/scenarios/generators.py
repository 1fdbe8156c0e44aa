"""Generators, generator expressions and stored iterators."""

import functools
import itertools
import math
import operator


def neighbours(i, j, rows, columns):
    for di in (-1, 0, 1):
        for dj in range(-1, 2):
            if (di or dj) and 0 <= i + di < rows and 0 <= j + dj < columns:
                yield i + di, j + dj


def collatz(n):
    yield n
    while n > 1:
        n = n // 2 if n % 2 == 0 else 3 * n + 1
        yield n


def bracketed(items):
    yield -1
    for item in items:
        if item == 5:
            return
        yield from (item, item * 0.5)
    yield -2


def first_above(items, limit):
    for item in items:
        if item > limit:
            return item
    return -1


def check_loops(a, m):
    total = 0
    for i, j in neighbours(a[0], a[2], *m.shape):
        total += m[i, j]
    trail = last = 0
    for last in bracketed(a):
        if last == 0:
            continue
        if last == 8:
            break
        trail = trail * 1.5 + last
    else:
        trail += 1000
    pairs = 0
    for x in collatz(a[7]):
        for k, y in enumerate(collatz(x), 1):
            pairs += k * y
    return total, trail, last, pairs, first_above(collatz(a[7]), 10)


def check_expressions(a, m):
    limit = a[0]
    late = (x + limit for x in a)
    limit = 100
    x, y, z = (k * a[1] for k in range(3))
    return (
        sum(x * x for x in a if x % 2),
        max((x for x in a if x > 8), default=-5),
        min(range(len(a)), key=lambda k: abs(a[k] - 4)),
        max(m[0, 0], m[0, 1], m[0, 2], key=abs),
        any(a[x] == 1 for x in a if abs(x) < 8),
        all(x < 5 for x in collatz(a[0] + 1)),
        math.prod(x + 1 for x in a[:4]),
        sum([m[i, j] for i in range(len(m)) for j in range(i)]),
        sum(late),
        x + y + z,
        *[sum(m[i, k] * m[k, i] for k in range(4)) for i in range(2)],
        4 in (x * 2 for x in a),
        max(a),
    )


def halves(size):
    while size > 1:
        size //= 2
        yield size


def leaves(depth, x):
    if depth == 0:
        yield x
    else:
        yield from leaves(depth - 1, 2 * x)
        yield from leaves(depth - 1, 2 * x + 1)


def check_collected(a, m):
    return *halves(20), *list(leaves(2, a[0])), *tuple(2 * x for x in m[0, 1:4])


def stream(state):
    while True:
        state = (state * 5 + 3) % 64
        if state % 7 == 0:
            yield -state
        for k in range(state % 3):
            yield state + k
        else:
            state += 1


def draw_two(source):
    return next(source) * 100 + next(source)


def check_next(a, m):
    source = stream(a[0])
    first = next(source)
    total = 0
    for x in a:
        if x > 1:
            total += next(source) * x
    both = draw_two(source)
    rest = 0
    for x in source:
        rest += x
        if rest > 90:
            break
    short = bracketed(a[:1])
    items = iter(a)
    next(items)
    return (
        first,
        total,
        both,
        rest,
        next(source),
        *[next(short, 99) for _ in range(6)],
        sum(items),
        next((k for k, x in enumerate(a) if x == 1), -1),
    )


def check_zip(a, m):
    total = 0
    for x, y, z in zip(collatz(a[7]), stream(a[0]), a, strict=False):
        total = total * 2 + x * y + z
    for x, y in zip(a, collatz(a[7]), strict=False):
        total += x - y
    stored = enumerate(zip(a, reversed(a), strict=True))
    return total, sum(k * x * y for k, (x, y) in stored)


def writer(a):
    for k in range(3):
        a[k] += 1
        yield a[k + 1]


def check_interleaving(a, m):
    scale, total = 1, 0

    def scaled():
        for x in writer(a):
            yield x * scale

    for x in scaled():
        scale += 1
        a[2] += x
        total += x
    return (total,)


def check_itertools(a, m):
    return (
        sum(m[i, j] for i, j in itertools.product(range(a[0]), (1, 3))),
        sum(i * j for i, j in itertools.product((-1, 2), repeat=2)),
        sum(x * y for x, y in itertools.combinations(a, 2)),
        sum(abs(x - y) for x, y in itertools.pairwise(a)),
        max(itertools.accumulate(itertools.chain(a, (1, 2)))),
        sum(itertools.islice(itertools.count(a[0], 3), 1, 6, 2)),
        sum(itertools.takewhile(lambda x: x < 5, a)),
        sum(map(operator.mul, a, itertools.repeat(2))),
        sum(filter(None, map(abs, a))),
        functools.reduce(lambda x, y: 2 * x + y, a),
        max(enumerate(a), key=operator.itemgetter(1))[0],
    )


def check_names_bound_in_expressions(a, m):
    def half(x):
        return None if x % 2 else x // 2

    return (
        sum(d * d for x in a if (d := x - a[0]) > 0),
        min((h for x in a if (h := half(x)) is not None), default=-1),
        sum(max(e + y for y in row if (e := y * first) < 9) for row in m if (first := row[0]) > 0),
        sum((q := x + 1) * q for x in (1, 2.5)),
    )
