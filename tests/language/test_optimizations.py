"""Division by multiplying, batches of loads, early returns, and groups run as one work-item."""

import numpy as np
import pytest

GPU = ["--tuning", "style=gpu"]
STYLES = [GPU, ["--tuning", "style=cpu"]]

rng = np.random.default_rng(7)

DIVISIONS = """
def split(x, d):
    return x // d, x % d

@clyth.kernel
def program(signed, unsigned, a, b, c, d, p, q: int32, r: uint32, s: uint64):
    i = clrt.get_global_id(0)
    signed[0, i], signed[1, i] = split(a[i], p)
    signed[2, i], signed[3, i] = split(b[i], q)
    signed[4, i], signed[5, i] = divmod(i * 1000003, len(a) + 2)
    signed[6, i] = split(i, 1 + i % 3)[1] + split(i - 50, len(b))[0]
    unsigned[0, i], unsigned[1, i] = split(c[i], r)
    unsigned[2, i], unsigned[3, i] = split(d[i], s)
"""


def around_multiples(dtype, divisor):
    """Random values, the type's limits, and those beside the largest multiples of the divisor."""
    limits = np.iinfo(dtype)
    values = [limits.min + 1, limits.max, 0, 1]
    for end in limits.min + abs(divisor) + 1, limits.max - 1:
        values += [end // (divisor or 1) * divisor + step for step in (-1, 0, 1)]
    values = [min(max(value, limits.min), limits.max) for value in values]
    return np.append(np.array(values, dtype), rng.integers(limits.min, limits.max, 91, dtype))


@pytest.mark.parametrize("flags", STYLES)
def test_a_divisor_that_the_launch_fixes(device, flags):
    for divisors in [
        (1, 1, 1, 1),
        (7, 7, 7, 7),
        (64, 64, 2**31, 2**63),
        (2**30 + 1, 2**31 - 1, 2**32 - 1, 2**64 - 1),
        (2**63 - 1, 2**30 + 1, 2**31 + 1, 2**63 + 1),
        (-5, -5, 0, 0),
    ]:
        types = np.int64, np.int32, np.uint32, np.uint64
        arrays = map(around_multiples, types, divisors)
        scalars = [dtype(value) for dtype, value in zip(types, divisors, strict=True)]
        outputs = np.zeros((7, 101), np.int64), np.zeros((4, 101), np.uint64)
        device.agree(DIVISIONS, *outputs, *arrays, *scalars, size=101, flags=flags)


def test_batches_of_loads(device):
    text = """
    @clyth.kernel
    def program(y, sums, starts, columns, x):
        row = clrt.get_global_id(0)
        total = last = 0
        for k in range(starts[row], starts[row + 1]):
            total = total * 3 + last
            last = x[columns[k]]
        y[row] = total + last
        for k in range(row, len(sums) - len(y), clrt.get_global_size(0)):
            sums[k + len(y)] += sums[k] + columns[k]
    """
    starts = np.cumsum([0, *range(13)], dtype=np.int32)
    columns, x = rng.integers(0, 20, 300, np.int32), rng.integers(0, 9, 20)
    columns[[30, 77]] = -3
    arguments = np.zeros(13, np.int64), np.arange(290), starts, columns, x
    device.agree(text, *arguments, flags=GPU)
    columns[60] = 20
    assert "index 20 " in device.agree(text, *arguments, raises=IndexError, flags=GPU).stderr


def test_a_search_whose_test_returns_early(device):
    text = """
    def score(a, b, query):
        if a < 0:
            return None
        for k in range(2):
            if b == query + k:
                return None
        return a * query if a != 3 else None

    def fields(row, shift):
        return row[0], row[1], row[2] + shift, row[3]

    @clyth.kernel
    def program(out, rows):
        i = clrt.get_global_id(0)
        best, top, shift = (0, 0, 0, 0), -1, 0
        for row in rows:
            item = fields(row, shift)
            last, moved = row[3], row[shift % 4]
            shift += 1
            found = score(item[0], item[1], i)
            if found is not None and found > top:
                best, top = item, found + last * 3 + moved
        out[i] = *best, top

        for row in rows:
            item = fields(row, 0)
            found = score(item[0], item[1], i)
            if found is not None and found < top:
                best, top = item, found
        out[i, 0] += sum(best) + top
        out[i, 1] += 100 * any(score(row[0], row[1], i) is not None for row in rows[: i // 2])
    """
    rows = rng.integers(-3, 12, (40, 4))
    device.agree(text, np.zeros((9, 5), np.int64), rows, flags=GPU)


GROUPS = """
def scanned(value):
    slots = clrt.local_array(60, int64)
    at = clrt.get_local_id(1) * clrt.get_local_size(0) + clrt.get_local_id(0)
    slots[at] = value
    width = 1
    while True:
        clrt.barrier()
        if width >= clrt.get_local_size(0) * clrt.get_local_size(1):
            return slots[at]
        other = slots[at - width] if at >= width else 0
        clrt.barrier()
        slots[at] += other
        width *= 2

@clyth.kernel
def program(out, counts, a, rounds):
    j, i = clrt.grid(2)
    bins = clrt.local_array(3, int32)
    if clrt.get_local_id(0) < 3 and clrt.get_local_id(1) == 0:
        bins[clrt.get_local_id(0)] = 0
    kept = np.zeros(2, int64)
    is_odd = a[i, j] % 2 == 1
    for k in range(rounds):
        if k == 1:
            continue
        kept[k % 2] += scanned(a[i, j] * (k + 1))
        clrt.barrier()
    clrt.atomic_add(bins, a[i, j] % 2, 1)
    clrt.atomic_max(bins, 2, a[i, j])
    clrt.barrier()
    if clrt.get_local_id(0) < 3 and clrt.get_local_id(1) == 1:
        counts[clrt.get_group_id(1), clrt.get_group_id(0), clrt.get_local_id(0)] = bins[
            clrt.get_local_id(0)
        ]
    if is_odd:
        return
    out[i, j] = kept[0] - kept[1] * 7  # here
"""


@pytest.mark.parametrize("flags", STYLES)
@pytest.mark.parametrize("local", [(19, 3), (4, 2)])
def test_work_groups(device, local, flags):
    (width, height), (left, top) = local, (2, 1)
    a = rng.integers(0, 50, (top + 2 * height, left + 3 * width), np.int32)
    out, counts = np.zeros(a.shape, np.int64), np.zeros((2, 3, 3), np.int32)
    launch = {"size": (3 * width, 2 * height), "local": local, "offset": (left, top)}
    result = device.run(GROUPS, out, counts, a, 4, flags=flags, **launch)

    for y, x in np.ndindex(2, 3):
        at = np.s_[top + y * height :, left + x * width :]
        group = a[at][:height, :width]
        sums = group.cumsum().reshape(group.shape)
        out[at][:height, :width] = np.where(group % 2, 0, sums * (1 + 3 - 4 * 7))
        counts[y, x] = (group % 2 == 0).sum(), (group % 2).sum(), group.max()
    np.testing.assert_array_equal(result.out, out)
    np.testing.assert_array_equal(result.counts, counts)


def test_a_work_group_stops_at_a_fault(device):
    a = np.zeros((4, 32), np.int32)
    arguments = np.zeros((4, 31), np.int64), np.zeros((2, 2, 3), np.int32), a, 1
    assert "index 31 " in device.fails(GROUPS, *arguments, size=(32, 4), local=(16, 2))


@pytest.mark.parametrize("flags", [GPU, [*GPU, "--unchecked"]])
def test_a_column_beside_a_gather_from_the_same_array(device, flags):
    """NVIDIA's compiler would unroll these loops wrongly."""
    text = """
    def at(m, k, c):
        return m[k, c]

    @clyth.kernel
    def program(out, m, order, n):
        a = b = c = d = k = 0
        for j in range(n):
            a += m[j, 1] * m[order[j] & 15, 0]
        while k < n:
            b += m[k, 1] * m[order[k] & 15, 0]
            k += 1
        for j in range(n):
            c += at(m, j, 1) * at(m, order[j] & 15, 0)
        for j in range(n):
            for column in range(1, 3):
                d += m[j, column] * m[order[j] & 15, column - 1]
        out[0], out[1], out[2], out[3] = a, b, c, d
    """
    m, order = rng.integers(99, size=(40, 5)), rng.permutation(40)
    device.agree(text, np.zeros(4, int), m, order, 37, size=1, flags=flags)


@pytest.mark.parametrize("flags", [GPU, [*GPU, "--unchecked"]])
def test_loops_that_count_through_zero(device, flags):
    """NVIDIA's compiler can drop the last iteration of such a loop."""
    padding = "; ".join(["out[14] += t[0] * out[15]; out[15] ^= t[1]"] * 12)
    text = f"""
    def step(out, t, n, at, k):
        out[at] += t[k]
        if k != n:
            out[at] += 100
        else:
            t[0] = n

    @clyth.kernel
    def program(out, t, n):
        for k in range(-1, 1):
            step(out, t, n, clrt.get_global_offset(0), k)
        out[clrt.get_global_offset(0) + 1] = 7
        a = -3
        while True:
            {padding}
            if a >= 1:
                break
            step(out, t, n, 2, a)
            a += 1
        b = -3
        while True:
            {padding}
            if 0 >= b:
                step(out, t, n, 3, b)
            else:
                break
            b += 1
        c = -2
        while 2 > c:
            step(out, t, n, 4, c)
            c += 1
        d = -2
        while d <= 2:
            d += 1
            if d > 1:
                break
            step(out, t, n, 5, d)
        for k in range(-3, 99):
            step(out, t, n, 5, k)
            if k > 1:
                break

        # These pass their bounds, or start beyond them.
        e = -2
        while e < 1:
            step(out, t, n, 6, e)
            e += 2
        f = -2
        while f < 5:
            f += 1
            if f == n - 8:
                continue
            if f >= 1:
                break
            step(out, t, n, 7, f)
        g = -2
        while g < 1:
            if g == n - 9:
                g += 1
            g += 1
            step(out, t, n, 8, g)
        for k in range(-2, 6):
            if k == n - 8:
                continue
            if k >= 1:
                break
            step(out, t, n, 9, k)
        h = 3
        while h < 6:
            step(out, t, n, 9, h)
            if h >= 1 and n:
                break
            h += 1
        out[10], out[11], out[12], out[13] = a + 10 * b, c + 10 * d, e + 10 * f, g + 10 * h
    """
    device.agree(text, np.zeros(16, int), np.arange(1, 9), 9, size=1, flags=flags)
