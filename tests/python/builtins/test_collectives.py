"""Reductions, scans and copies by a whole work-group, against itertools and NumPy."""

import itertools
import operator

import numpy as np
import pytest

import clyth
import clyth.runtime as clrt
from clyth import float2, float32


def compose(f, g):
    """Of maps x -> a * x + b. It is associative and not commutative."""
    return f[0] * g[0] % 1009, (f[1] * g[0] + g[1]) % 1009


@clyth.kernel
def compose_all(out, maps):
    i, j = clrt.grid(2)
    mine = maps[i, j, 0], maps[i, j, 1]
    out[0, i, j] = clrt.work_group_reduce(mine, compose)
    out[1, i, j] = clrt.work_group_scan(mine, compose)
    out[2, i, j] = clrt.work_group_scan_exclusive(mine, compose, (3, 4))


@pytest.mark.parametrize("local", [(1, 1), (3, 5), (257, 2)])
def test_order_is_kept_in_groups_of_any_shape(run, local):
    maps = np.random.default_rng(1).integers(1, 1009, (2 * local[0], local[1], 2))
    out = np.zeros((3, *maps.shape), int)
    run(compose_all, out, maps, local_work_size=local)
    for group in (slice(local[0]), slice(local[0], None)):
        items = list(map(tuple, maps[group].transpose(1, 0, 2).reshape(-1, 2)))
        total, scan, before = out[:, group].transpose(0, 2, 1, 3).reshape(3, -1, 2)
        expected = list(itertools.accumulate(items, compose))
        np.testing.assert_array_equal(scan, expected)
        np.testing.assert_array_equal(total, expected[-1:] * len(items))
        np.testing.assert_array_equal(
            before, list(itertools.accumulate(items, compose, initial=(3, 4)))[:-1]
        )


def test_in_loops_and_helpers_with_any_function(run):
    def total(x):
        return clrt.work_group_reduce(x, operator.add)

    @clyth.kernel
    def program(out, x):
        i = clrt.get_global_id(0)
        value, halvings = x[i], 0
        while clrt.work_group_reduce(value, max) > 1:
            value /= 2
            halvings += 1
        out[i, 0], out[i, 1] = halvings, total(1)
        out[i, 2] = total(i % 3 == 0)
        out[i, 3] = total(float2(x[i], 1)).x
        out[i, 4] = clrt.work_group_reduce((x[i], i), lambda a, b: b if b[0] < a[0] else a)[1]

    x = np.float32([5, 3, 40, 2, 2, 9, 7, 8, 6, 4, 1, 1])
    out = np.zeros((12, 5))
    run(program, out, x, local_work_size=6)
    expected = [[6, 6, 2, x[:6].sum(), 3], [3, 6, 2, x[6:].sum(), 10]]
    np.testing.assert_array_equal(out, np.repeat(expected, 6, axis=0))


def test_floats_round_alike_in_emulation():
    @clyth.kernel(fp="exact")
    def program(out, x):
        i = clrt.get_global_id(0)
        out[i, 0] = clrt.work_group_reduce(x[i], operator.add)
        out[i, 1] = clrt.work_group_scan_exclusive(x[i], operator.add, 0)

    x = np.random.default_rng(2).random(300, np.float32)
    device, emulated = np.zeros((2, 300, 2), np.float32)
    program(device, x, local_work_size=300)
    program.emulate(emulated, x, local_work_size=300)
    np.testing.assert_array_equal(device, emulated)
    np.testing.assert_allclose(device[1:, 1], np.cumsum(x)[:-1], rtol=1e-5)


def test_a_function_that_raises_hangs_nothing(run):
    @clyth.kernel
    def program(x):
        i = clrt.get_global_id(0)
        x[i] = clrt.work_group_scan(int(x[i]), lambda a, b: a // b)

    with pytest.raises(ZeroDivisionError):
        run(program, np.array([8, 4, 2, 0, 1, 1, 1, 1]), local_work_size=8)


@clyth.kernel
@clyth.global_work_size(3)
def gather_and_scatter(out, x, count):
    tile = clrt.local_array(8, float32)
    event = clrt.async_work_group_strided_copy(tile, x, count, 2, 0)
    clrt.wait_group_events(1, event)
    clrt.wait_group_events(1, clrt.async_work_group_copy(out, tile, count))


def test_asynchronous_copies(run):
    out, x = np.zeros(8, np.float32), np.arange(26, dtype=np.float32)[::2]
    run(gather_and_scatter, out, x, 7)
    np.testing.assert_array_equal(out, [*x[::2], 0])
    for count in (8, -1):
        with pytest.raises(IndexError, match=f"{count} elements at a stride"):
            run(gather_and_scatter, out, x, count)
