"""Local memory, barriers and atomics. The expected values come from NumPy."""

import numpy as np
import pytest

import clyth
import clyth.runtime as clrt
from clyth import float32, int32
from device import assert_same
from operands import blank, noise


def test_group_queries_and_rounding_up(device):
    @clyth.kernel
    def program(out):
        i = clrt.get_global_id(0)
        out[i, 0], out[i, 1] = clrt.get_local_id(0), clrt.get_group_id(0)
        out[i, 2], out[i, 3] = clrt.get_local_size(0), clrt.get_num_groups(0)

    expected = blank((30, 4))
    expected[3:27] = [(k % 8, k // 8, 8, 3) for k in range(24)]
    assert_same(device.run(program, blank((30, 4)), size=17, local=8, offset=3).out, expected)


def test_a_transpose_through_a_tile(device):
    @clyth.kernel
    @clyth.local_work_size((8, 8))
    def program(out, a):
        tile = clrt.local_array((8, 9), float32)
        i, j = clrt.grid(2)
        li, lj = clrt.get_local_id(0), clrt.get_local_id(1)
        if i < a.shape[0] and j < a.shape[1]:
            tile[li][lj] = a[i, j]
        clrt.barrier(clrt.CLK_LOCAL_MEM_FENCE)
        i, j = i - li + lj, j - lj + li
        if i < a.shape[0] and j < a.shape[1]:
            out[j, i] = tile[lj, li]

    a = noise((19, 10))
    assert_same(device.run(program, blank((10, 19), float32), a, size=(19, 10)).out, a.T)


@pytest.mark.parametrize("memory", ["clyth.shared(int32)", "clyth.shared(int32, 32)"])
def test_a_scan_in_shared_memory(device, memory):
    @clyth.kernel
    def program(a, scratch):
        i, lid = clrt.get_global_id(0), clrt.get_local_id(0)
        scratch[lid] = a[i]
        step = 1
        while step < len(scratch):
            clrt.barrier()
            before = scratch[lid - step] if lid >= step else 0
            clrt.barrier(clrt.K_LOCAL_MEM_FENCE)
            scratch[lid] += before
            step *= 2
        a[i] = scratch[lid]

    a = noise(96, int32)
    expected = a.reshape(3, 32).cumsum(axis=1, dtype=int32).ravel()
    assert_same(device.run(program, a, memory, local=32).a, expected)


def test_each_call_has_its_own_local_array(device):
    def share(value):
        cells = clrt.local_array(16, int32)
        cells[clrt.get_local_id(0)] = value
        clrt.barrier()
        return cells

    def ends(values):
        return values[0] * 100 + values[-1]

    @clyth.kernel
    def program(out, a, b):
        i = clrt.get_global_id(0)
        first, second = share(a[i]), share(b[i])
        out[i] = first[-1 - i] - second[i] + ends(first) + ends(b)

    a, b = noise(16, int32), noise(16, int32, seed=1)
    expected = a[::-1] - b + (a[0] + b[0]) * 100 + a[-1] + b[-1]
    assert_same(device.run(program, blank(16, int32), a, b, local=16).out, expected)


@pytest.mark.parametrize("bad", [False, True])
def test_a_failed_check_hangs_no_barrier(device, bad):
    @clyth.kernel
    def program(out, picks):
        cells = clrt.local_array(16, int32)
        i, lid = clrt.get_global_id(0), clrt.get_local_id(0)
        for turn in range(len(picks)):
            cells[lid] = i + turn
            clrt.barrier()
            out[i] += cells[picks[turn, i]]  # here
            clrt.barrier()

    picks = noise((3, 32), int) % 16
    if bad:
        picks[1, 21] = 16
        for flags in [], ["--tuning", "style=gpu"]:
            assert "IndexError" in device.fails(program, blank(32), picks, local=16, flags=flags)
    else:
        expected = 77 + (picks + np.arange(32) // 16 * 16 + np.arange(3)[:, None]).sum(axis=0)
        assert_same(device.run(program, blank(32), picks, local=16).out, expected)


@pytest.mark.parametrize("flags", [["--no-optimize"], ["--tuning", "style=gpu"]])
def test_work_items_part_ways_after_the_last_barrier(device, flags):
    @clyth.kernel
    def program(out):
        i = clrt.get_global_id(0)
        tile = clrt.local_array(2, int32)
        tile[clrt.get_local_id(0)] = i
        clrt.barrier()
        total = i + tile[i]
        clrt.barrier()
        out[i] = total  # here

    assert "IndexError" in device.fails(program, blank(1), size=2, local=2, flags=flags)


def test_a_barrier_under_an_id_draws_a_warning(device):
    @clyth.kernel
    def program(out):
        if clrt.get_local_id(0) < 100:
            clrt.barrier()
        out[clrt.get_global_id(0)] = 1

    stderr = device.run(program, blank(8), local=8).stderr
    assert "warning" in stderr
    assert "barrier" in stderr.split("\n")[0]


@pytest.mark.parametrize("dtype", ["int32", "uint32", "int64", "uint64"])
def test_integer_atomics(device, dtype):
    @clyth.kernel
    def program(tickets, cells, a):
        i = clrt.get_global_id(0)
        tickets[i] = clrt.atomic_add(cells, 0, 1)
        clrt.atomic_sub(cells, 1, a[i])
        clrt.atomic_min(cells, 2, a[i])
        clrt.atomic_max(cells, 3, a[i])
        clrt.atomic_and(cells, 4, a[i] | 5)
        clrt.atomic_or(cells, 5, a[i] & 77)
        clrt.atomic_xor(cells, -3, a[i])
        if clrt.atomic_cmpxchg(cells, 7, 0, 9) == 0:
            clrt.atomic_add(cells, 8, 1)

    info = np.iinfo(dtype)
    a = np.random.default_rng(0).integers(info.min, info.max, 500, dtype)
    cells = np.array([0, 0, info.max, info.min, 127, 0, 0, 0, 0], dtype)
    bits = [np.bitwise_and.reduce(a | 5) & 127, np.bitwise_or.reduce(a & 77)]
    expected = [500, (-a).sum(dtype=dtype), a.min(), a.max(), *bits, np.bitwise_xor.reduce(a), 9, 1]
    result = device.run(program, blank(500), cells, a)
    assert_same(result.cells, np.array(expected, dtype))
    assert_same(np.sort(result.tickets), np.arange(500))


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_float_atomics_with_tuple_indices(device, dtype):
    @clyth.kernel
    def program(a, sums, olds, last):
        i = clrt.get_global_id(0)
        clrt.atomic_add(sums, (i % 2, i % 3), a[i])
        olds[i] = clrt.atomic_xchg(last, 0, a[i])

    # Quarters add exactly, in any order.
    a, ids = noise(300, int).astype(dtype) / 4, np.arange(300)
    sums = np.zeros((2, 3), dtype)
    result = device.run(program, a, sums, blank(300, dtype), blank(1, dtype))
    np.add.at(sums, (ids % 2, ids % 3), a)
    assert_same(result.sums, sums)
    assert sorted([*result.olds, *result.last]) == sorted([77, *a])


@pytest.mark.parametrize("bad", [False, True])
def test_a_histogram_in_local_memory(device, bad):
    @clyth.kernel
    @clyth.bind("local_work_size", 100)
    def program(counts, data):
        bins = clrt.local_array(100, int32)
        lid = clrt.get_local_id(0)
        bins[lid] = 0
        clrt.barrier()
        for i in range(clrt.get_global_id(0), data.size, clrt.get_global_size(0)):
            clrt.atomic_add(bins, data[i], 1)  # here
        clrt.barrier()
        clrt.atomic_add(counts, lid, bins[lid])

    counts, data = np.zeros(100, int32), noise(5000, np.uint8)
    if bad:
        data[4321] = 100
        assert "IndexError" in device.fails(program, counts, data, size=300)
    else:
        expected = np.bincount(data, minlength=100).astype(int32)
        assert_same(device.run(program, counts, data, size=300).counts, expected)


def weighted(tile, at):
    """Too long for the driver to inline of itself."""
    total = 0
    for k in tuple(range(16)):
        total = total * 3 % 1009 + tile[(at + k) % 3]
    return total


def test_a_long_function_reads_the_kernels_local_array(device):
    @clyth.kernel(checked=False)
    def program(out, x):
        tile = clrt.local_array(3, np.int64)
        for k in range(3):
            tile[k] = x[k]
        out[0] = weighted(tile, x[0]) + weighted(tile, x[1])

    x = np.array([4, 8, 15])
    expected = np.array([weighted(x, 4) + weighted(x, 8)])
    assert_same(device.run(program, expected * 0, x, size=1, local=1).out, expected)
