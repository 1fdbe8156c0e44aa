"""Work-items that run in the lanes of one give what each gives alone.

The sizes are odd, so that whole groups of lanes and a tail both run.
"""

import numpy as np
import pytest

from device import assert_same

CPU = "style=cpu,lanes=16"
ADJACENT = "style=gpu,lanes=4,spread=adjacent"
SPACED = "style=gpu,lanes=2,spread=spaced,group=48"
ROWS = "style=gpu,lanes=4,spread=rows,group=8x3"

rng = np.random.default_rng(5)


def tuned(tuning):
    return ["--tuning", tuning]


CONTROL = """
def collatz(n):
    steps = 0
    while n != 1:
        if n < 1:
            return -1, n
        n = n // 2 if n % 2 == 0 else 3 * n + 1
        steps += 1
    return steps, n

@clyth.kernel
def program(out, a, n):
    i = clrt.get_global_id(0)
    v = int(a[i])
    out[0, i], out[1, i] = collatz(v)
    total = 0
    for k in range(n):
        if k == i or a[k] % 7 == v % 7:
            continue
        for j in range(v % 5, k % 9, 2):
            if (j + v) % 11 == 0:
                break
            total += j * k
        else:
            total += 1
        if total > 900:
            break
    out[2, i] = total
    counts = np.zeros(4, int32)
    for k in range(i, max(i - 5, -1), -1):
        counts[a[k] & 3] += k
    out[3, i] = counts[0] - counts[v & 3]
    if v > 0 and 1000 // v > 20:
        out[4, i] = a[v]
        if v % 3 == 0:
            return
    elif i % 2:
        out[4, i] = a[min(max(i + n // 9, 0), len(a) - 1)]
    out[5, i] += 1
"""


@pytest.mark.parametrize("tuning", [CPU, SPACED])
def test_lanes_that_part_ways(device, tuning):
    a = rng.integers(-3, 120, 151, np.int32)
    out = np.zeros((6, 151), np.int64)
    device.agree(CONTROL, out, a, 37, size=149, offset=1, flags=tuned(tuning))


STENCIL = """
@clyth.kernel
def program(out, u, shift):
    i, j = clrt.grid(2)
    rows, cols = u.shape
    total = u[(i + 1) % rows, (j - 1) % cols] + u[i - 1, (j + 1) % cols]
    total += u[(i - shift) % rows, (j - shift) % cols]
    for d in range(-2, 3):
        total += u[min(max(i + d, 0), rows - 1), min(max(j - d, 0), cols - 1)]
        if 0 <= j + d < cols and i + d != 9:
            total += u[i, j + d]
    if j > 20 and i < rows - 6:
        total += u[i + 6, j - 21]
    if i != 13 and j != 40:
        out[i, j] = total
"""


@pytest.mark.parametrize(
    ("tuning", "dtype", "order"),
    [
        (CPU, np.uint8, "C"),
        (CPU, np.float64, "F"),
        (ROWS, np.int16, "C"),
        (ADJACENT, np.int32, "C"),
    ],
)
def test_neighbours_and_edges(device, tuning, dtype, order):
    u = rng.integers(0, 200, (23, 83)).astype(dtype, order)
    device.agree(STENCIL, np.zeros_like(u), u, 19, size=u.shape, flags=tuned(tuning))


@pytest.mark.parametrize(("tuning", "offset"), [("style=gpu", 0), ("style=gpu", 3), (CPU, 3)])
def test_every_index_runs_once(device, tuning, offset):
    text = """
    @clyth.kernel
    def program(y, flags, small, x):
        i = clrt.get_global_id(0)
        y[i] += x[i] * small[i]
        flags[i] = not flags[i] and x[i] > 0.5
        small[i] -= 7
    """
    n = 1203
    y, x = rng.random(n, np.float32), rng.random(n)
    arguments = y, rng.random(n) < 0.5, rng.integers(-128, 127, n, np.int8), x
    device.agree(text, *arguments, size=n - 5, offset=offset, flags=tuned(tuning))


@pytest.mark.parametrize("tuning", [CPU, ADJACENT])
def test_a_check_fails_in_one_lane(device, tuning):
    """The first check comes before any store, and the second after one that must not be redone."""
    text = """
    @clyth.kernel
    def program(counts, where, x):
        i = clrt.get_global_id(0)
        v = x[where[i]]  # here
        counts[i] += 1
        if v > 0:
            assert counts[i] < 5, f"{counts[i]} at {i}"
    """
    counts, where, x = np.full(53, 3, np.int32), np.arange(53) - 9, np.arange(53, dtype=np.int32)
    counts[9] = 4
    device.agree(text, counts, where, x, flags=tuned(tuning))
    counts[22] = 4
    failed = device.agree(text, counts, where, x, raises=AssertionError, flags=tuned(tuning))
    assert "5 at 22" in failed.stderr
    counts[22], where[39] = 3, 53
    assert "index 53 " in device.fails(text, counts, where, x, flags=tuned(tuning))


def test_a_lane_that_is_not_running_touches_no_memory(device):
    """Its index would be terabytes away."""
    text = """
    @clyth.kernel
    def program(out, a, far):
        i = clrt.get_global_id(0)
        k = i + far * (i % 3)
        if 0 <= k < len(a) and k < len(out):
            out[k] = a[k]
        if far < len(a) and a[i] > 0:
            out[i] = a[far]
        if a[i] < 0 and far < len(a):
            out[i] = a[far]
    """
    a = np.arange(67, dtype=np.int32)
    for tuning in CPU, ADJACENT:
        device.agree(text, np.zeros_like(a), a, 2**40, flags=tuned(tuning))


@pytest.mark.parametrize("tuning", [CPU, ADJACENT])
def test_vectors_and_atomics(device, tuning):
    text = """
    @clyth.kernel
    def program(out: float4[:], lengths, counts, p: float3[:], q: float4[:]):
        i = clrt.get_global_id(0)
        a, b = p[i], q[i]
        for k in range(3):
            if b.w > k:
                a = a.yzx + b.xyz
                b.xz = a.zy
        out[i] = float4(clrt.cross(a, b.xyz), clrt.dot(b, q[0]))
        if i % 3:
            out[i].y = -1
        lengths[i] = clrt.distance(p[i] * (1e30 if i == 5 else 1), float3(0))
        if i == 6:
            lengths[i] = clrt.length(float2(a.x + np.inf, a.y + np.nan))
        if clrt.atomic_add(counts, i % 4, 1) == 0:
            clrt.atomic_add(counts, 4, 1)
    """
    n = 37
    p, q = (rng.integers(-4, 5, (n, k)).astype(np.float32) for k in (3, 4))
    arguments = np.zeros_like(q), np.zeros(n, np.float32), np.zeros(5, np.int32), p, q
    result = device.run(text, *arguments, flags=tuned(tuning))

    a, b = p.copy(), q.copy()
    for k in range(3):
        moves = b[:, 3] > k
        a[moves] = (a[:, [1, 2, 0]] + b[:, :3])[moves]
        b[moves, 0], b[moves, 2] = a[moves, 2], a[moves, 1]
    expected = np.column_stack([np.cross(a, b[:, :3]), b @ q[0]])
    expected[np.arange(n) % 3 > 0, 1] = -1
    np.testing.assert_array_equal(result.out, expected)
    lengths = np.linalg.norm(p.astype(float), axis=1) * np.where(np.arange(n) == 5, 1e30, 1)
    # OpenCL leaves open whether the infinity wins, as it does in hypot, or the NaN.
    lengths[6] = np.inf if result.lengths[6] == np.inf else np.nan
    assert_same(result.lengths, lengths.astype(np.float32), rtol=1e-6)
    assert result.counts.tolist() == [10, 9, 9, 9, 4]


def test_a_lock_is_not_taken_in_lanes(device):
    text = """
    @clyth.kernel
    def program(state):
        while clrt.atomic_cmpxchg(state, 0, 0, 1) != 0:
            pass
        clrt.atomic_add(state, 1, clrt.get_global_id(0))
        clrt.atomic_xchg(state, 0, 0)
    """
    result = device.run(text, np.zeros(2, np.int32), size=40, flags=tuned(CPU))
    assert result.state.tolist() == [0, sum(range(40))]


def in_lanes(expressions):
    lines = ["@clyth.kernel", "def program(out, xs, ys):", "    i = clrt.get_global_id(0)"]
    lines += ["    x, y = xs[i], ys[i]"]
    return "\n".join(lines + [f"    out[{k}, i] = {e}" for k, e in enumerate(expressions)])


@pytest.mark.parametrize("dtype", [np.int8, np.uint16, np.int32, np.uint64])
def test_integer_operators(device, dtype):
    expressions = [f"x {op} y" for op in "+ - * // % & | ^ < == >=".split()]
    expressions += ["-x", "~x", "abs(x)", "min(x, y)", "x << (y & 7)", "x >> (y & 7)", "x // 7"]
    expressions += ["x % ys[1]", "x // ys[2]", "(x > 3) + (y > 3)", "x if y else y", "x ** (y & 3)"]
    expressions += ["(x > 0) ^ (y > 0)", "(x > 0) < (y > 0)", "int8(x) + int8(i)", "bool_(x)"]
    limits = np.iinfo(dtype)
    xs, ys = rng.integers(limits.min, limits.max, (2, 49), dtype, endpoint=True)
    xs[:5], ys[:5] = [limits.min, limits.max, 0, 5, limits.min], [0, 9, limits.max, 1, ~dtype(0)]
    out = np.zeros((len(expressions), 49), dtype)
    device.agree(in_lanes(expressions), out, xs, ys, size=49, flags=tuned(CPU))


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_math_functions(device, dtype):
    names = "sin cos tan arcsin arctan sinh tanh arccosh exp expm1 log log1p log2 cbrt sqrt floor"
    expressions = [f"np.{name}(x)" for name in f"{names} rint isnan isinf".split()]
    expressions += [f"np.{name}(x, y)" for name in "arctan2 hypot copysign maximum".split()]
    expressions += ["x ** y", "x % y", "x // y", "x / y", "max(x, y)", "x < y", "x ** (i % 4)"]
    special = [0.0, -0.0, 1, -1, np.inf, -np.inf, np.nan, 1e-30, 3e20, -77.5]
    xs = np.concatenate([np.repeat(special, 10), rng.normal(0, 2, 47)]).astype(dtype)
    ys = np.concatenate([np.tile(special, 10), rng.normal(0, 2, 47)]).astype(dtype)
    out = np.zeros((len(expressions), len(xs)), dtype)
    launch = {"size": len(xs), "flags": tuned(CPU)}
    device.agree(in_lanes(expressions), out, xs, ys, rtol=20 * np.finfo(dtype).eps, **launch)


@pytest.mark.parametrize("tuning", [CPU, ADJACENT])
def test_complex_numbers(device, tuning):
    text = """
    @clyth.kernel
    def program(out, counts, c):
        i = clrt.get_global_id(0)
        z, n = c[0], 0
        while n < 9 and z.real * z.real + z.imag * z.imag < 4:
            z = -z.conjugate() * 0.5 + c[i] if n % 2 else z + z - c[i]
            n += 1
        out[i], counts[i] = z, n
    """
    c = (rng.integers(-9, 9, 51) / 8 + 1j * rng.integers(1, 9, 51) / 8).astype(np.complex64)
    c[0] = 0.25 + 0.5j
    device.agree(text, np.zeros(51, np.complex128), np.zeros(51, np.int8), c, flags=tuned(tuning))


@pytest.mark.parametrize("tuning", [CPU, ADJACENT])
def test_records(device, tuning):
    text = """
    @clyth.kernel
    def program(out, bodies):
        i = clrt.get_global_id(0)
        for k in range(3):
            if bodies[i]["kind"] > k:
                out[i]["at"][k] = bodies[i]["at"][k] * bodies[k]["mass"] + bodies[i]["mass"]
        out[i]["kind"] = bodies[i]["kind"] + 1
    """
    bodies = np.zeros(37, [("kind", np.uint8), ("mass", np.float64), ("at", np.float32, 3)])
    for name in bodies.dtype.names:
        bodies[name] = rng.integers(0, 5, bodies[name].shape)
    device.agree(text, np.zeros_like(bodies), bodies, flags=tuned(tuning))
