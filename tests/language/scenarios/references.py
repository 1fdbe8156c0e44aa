"""Instances, lists and `nonlocal` variables are shared by all who refer to them."""

import math


class Counter:
    def __init__(self, count=0):
        self.count = count

    def bump(self, by=1):
        self.count += by
        return self.count

    def chained(self):
        self.count *= 2
        return self


class Holder:
    def __init__(self, inner):
        self.inner = inner


def both(x, y):
    x.bump()
    y.bump(10)
    return x.count


def check_aliases(a, m):
    c = Counter(a[0])
    alias, holder, pair = c, Holder(c), (c, Counter())
    alias.bump()
    holder.inner.count += 5
    pair[0].bump(a[1])
    return c.count, both(c, alias), both(c, pair[1]), holder.inner.count, pair[1].count, c is alias


def first_count(counter, _):
    return counter.count


def check_order_of_evaluation(a, m):
    c = Counter(a[0])
    return (
        c.count + c.bump() + c.count,
        first_count(c, c.bump(3)),
        (c, c.bump())[0].count,
        c.bump() if a[1] > 0 else c.bump(7),
        a[3] > 0 and c.bump(2) > 0,
        Counter(a[2]).chained().chained().bump(),
        *[c.bump() for _ in range(3)],
        c.count,
    )


def check_changes_in_loops(a, m):
    c, d = Counter(), Counter(0.5)
    holder = Holder(c)
    for x in a:
        if x > 2:
            c.bump(x)
            continue
        d.bump(holder.inner.count)
        if d.count > 30:
            break
    while c.bump() < 5:
        d.chained()
    return c.count, d.count, holder.inner.count


def check_swapped_in_a_loop(a, m):
    old, new = Counter(1), Counter(2)
    for x in a:
        new.bump(old.count + x)
        old, new = new, old
    total = Counter()
    for x in a:
        total = Counter(total.count + x)
    total.bump(100)
    return old.count, new.count, total.count


def replace_inner(holder, count):
    holder.inner = Counter(count)
    holder = Holder(None)
    holder.inner = 3


def maybe_bump(counter):
    if counter is not None:
        counter.bump(4)


def check_through_calls(a, m):
    holder = Holder(Counter(1))
    old = holder.inner
    replace_inner(holder, a[0])
    holder.inner.bump()
    if a[1] > 0:
        chosen = old
    else:
        chosen = None
    maybe_bump(chosen)
    return old.count, holder.inner.count


def check_lists_of_instances(a, m):
    counters = [Counter(k) for k in range(3)]
    for counter in counters:
        counter.bump(a[0])
    for x in a:
        counters[x % 3].bump(x)
        counters[x % 2].count += 1
    picked = counters[a[2] % 3]
    picked.chained()
    return tuple(c.count for c in counters)


def fill(items, value):
    for k in range(len(items)):
        items[k] = value + k


def check_lists(a, m):
    counts = [0] * 4
    same = counts
    for x in a:
        counts[x % 4] += 1
    counts[0], counts[-1] = counts[-1], counts[0]
    copy = counts[:]
    same[a[3]] = m[0, 0]
    other = [None] * 3
    other[0] = other[1] = other[2] = 0
    fill(other, a[1])
    other.reverse()
    copy[1:3] = 7, a[5]
    return *counts, *copy, *other, max(counts), 3 in copy, copy.index(7), copy.count(7)


def check_slices_of_run_time_length(a, m):
    stack, count = [0] * 8, 0
    for x in a:
        if x > 1:
            stack[1 : count + 1] = stack[:count]
            stack[0], count = x, count + 1
    top = stack[: count - 1]
    stack[0] = 50
    total = 0
    for x in reversed(top):
        total = 2 * total + x
    return total, len(top), top[-1], max(top), sum((1, 2.5, 4)[a[3] :: 2]), 1 if top else 0


def check_rows_that_swap(a, m):
    previous = [0] * 5
    for x in a:
        current = [x] * 5
        for k in range(1, 5):
            current[k] = max(previous[k], current[k - 1] + previous[k - 1])
        previous = current
    left, right = [1, 2, 3], [0, 0, 0]
    for x in a:
        right[x % 3] = left[(x + 1) % 3] + x
        left, right = right, left
    return *previous, *left, *right


def check_nested_lists(a, m):
    table = [[0.0] * 2 for _ in range(3)]
    for i in range(3):
        row = table[i]
        for j in range(2):
            table[i][j] = m[i, j]
            row[j] *= 2
    shared = [[0] * 2] * 2
    shared[0][a[3] % 2] = 5
    stack = [(0, 0.0)] * 3
    for k in range(3):
        stack[(k + a[0]) % 3] = k, m[3, k]
    ordered = sorted(stack, key=lambda entry: entry[1], reverse=True)
    return *table[0], *table[1], *table[2], *shared[1], *stack[1], *[k for k, _ in ordered]


def make_account(balance):
    def deposit(amount):
        nonlocal balance
        balance += amount

    def read():
        return balance

    return deposit, read


def repeat(function, times):
    for k in range(times):
        function(k)


def check_nonlocal(a, m):
    total = 0

    def add(x):
        def inner():
            nonlocal total
            total += x

        inner()

    repeat(add, a[0])
    total *= 2
    add(m[0, 0])
    deposit, read = make_account(a[1])
    other, _ = make_account(0)
    for x in a:
        deposit(x)
        other(1)
    return total, read()


class Random:
    def __init__(self, seed):
        self.state = seed
        self.history = [0.0, 0.0]

    def next(self):
        self.state = (self.state * 1103515245 + 12345) % 2**31
        self.history[self.state % 2] = math.sqrt(self.state)
        return self.state


def check_state_in_fields(a, m):
    random = Random(int(a[0]))
    total = sum(random.next() % 10 for _ in range(a[4] + 8))
    return total, random.state, *random.history
