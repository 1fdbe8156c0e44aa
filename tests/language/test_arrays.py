"""Subscripts, layouts and private arrays."""

from __future__ import annotations

import numpy as np
import pytest

import clyth
import clyth.runtime as clrt
from clyth import float32, int32
from operands import blank, ints, noise


@pytest.mark.parametrize("order", ["C", "F"])
def test_three_dimensions(device, order):
    @clyth.kernel
    def program(out, a, facts):
        i, j, k = clrt.grid(3)
        out[i, j, k] = a[i, j, k] + a[-1 - i, j - 1, -k] * 100 + a[i][j][k] * 10000
        out[i, j, k] += a[i][j, k] - a[i, j][-1] + a.flat[(i * 7 + j + k) % a.size]
        if i == j == k == 0:
            facts[0], facts[1], facts[2] = a.shape
            facts[3], facts[4], facts[5] = a.size, a.ndim, len(a)
            facts[6], facts[7], facts[8] = len(a[0]), a.shape[-1], a[1].size
            where = (1, 2, 3)
            facts[9] = a[where]

    out = np.asarray(blank((3, 4, 5)), order=order)
    a = np.asarray(noise((3, 4, 5), int32), order=order)
    device.agree(program, out, a, blank(10), covers=(3, 4, 5))


def test_mixed_layouts(device):
    @clyth.kernel
    def program(out, a, b):
        i, j = clrt.grid(2)
        out[i, j] = a[j, i] - b[i, j]

    out, b = np.asfortranarray(blank((37, 19), float32)), noise((37, 19), seed=1)
    device.agree(program, out, np.asfortranarray(noise((19, 37))), b, covers=(37, 19))


def test_rows_and_aliases_are_views(device):
    def swap(row, j, k):
        row[j], row[k] = row[k], row[j]

    @clyth.task
    def program(grid, other, picks):
        row = grid[picks[0]]
        row[0] = -1
        other[0, 0] = grid[picks[0], 0]
        grid[picks[0], 1] = -2
        other[0, 1] = row[1]
        swap(grid[-1], 0, picks[1])
        same = other
        same[1][2] += 5
        for row in grid:
            row[-1] += row[0]

    device.agree(program, noise((3, 4), int), blank((3, 4)), ints(1, 3))


def test_an_array_chosen_at_run_time(device):
    @clyth.task
    def program(grid, other, picks):
        source, target = grid, other
        for _ in range(picks[1]):
            target[2, 0] += source[2, 1]
            source, target = target, source
        chosen = grid if picks[0] > 5 else other
        chosen[1, 1] = 1234

    device.agree(program, noise((3, 4), int), blank((3, 4)), ints(1, 3))


def test_indices_of_every_integer_type(device):
    @clyth.task
    def program(out, a, i8, u8, i32, u64):
        out[0] = a[i8[0]]
        out[1] = a[u8[0]]
        out[2] = a[u8[0] + u8[0]]  # wraps before it indexes
        out[3] = a[i32[0]]
        out[4] = a[u64[0]]
        out[5] = a[i8[0] - i8[1]]

    i8, u8 = np.array([-128, 1], np.int8), np.array([200], np.uint8)
    device.agree(program, blank(6), np.arange(500), i8, u8, int32([-500]), np.uint64([499]))


def test_bool_arrays(device):
    @clyth.kernel
    def program(flags, counts, a):
        i = clrt.get_global_id(0)
        counts[i] = flags[i] + 1
        flags[i] = a[i]
        counts[i] += flags[i] * 10

    result = device.agree(program, np.arange(4) % 2 == 0, blank(4), ints(0, 256, -1, 0))
    assert result.flags.view(np.uint8).max() == 1


def test_empty_and_zero_dimensional_arrays(device):
    @clyth.task
    def program(out, empty, cell):
        out[0], out[1], out[2] = len(empty), empty.size, empty.shape[1]
        for row in empty:
            out[3] += len(row) + 1
        cell[()] += cell.size + cell.ndim

    device.agree(program, blank(4), np.zeros((3, 0)), np.array(5))


def test_private_arrays(device):
    def sort(values):
        for end in range(len(values) - 1, 0, -1):
            for k in range(end):
                if values[k] > values[k + 1]:
                    values[k], values[k + 1] = values[k + 1], values[k]

    @clyth.kernel
    def program(out, a):
        i = clrt.get_global_id(0)
        window = clrt.private_array(5, a.dtype)
        for k in range(5):
            window[k] = a[i - k]
        sort(window)
        out[i, 0] = window[2] + window[-1]
        for turn in range(2):
            counts = np.zeros((2, 3), dtype=int32)
            for value in a:
                counts[(value + i) % 2][value % 3 - turn] += 1
            out[i, 1 + turn] = counts[0, 1] * 100 + counts[-1, -1] + counts.size
        thirds = np.zeros(2)
        thirds[i % 2] = i / 3
        out[i, 3] = thirds[0] * 3000

    device.agree(program, blank((12, 4)), noise(12, int32))


def test_a_list_of_fixed_length(device):
    @clyth.kernel
    def program(out):
        i = clrt.get_global_id(0)
        weights = [i] * 3 + [0]
        out[i] = weights[i % 4] - weights[-2] * 2

    device.agree(program, blank(12))


@pytest.mark.parametrize("array", [np.zeros((2, 3)), np.zeros(3, float32), noise((2, 4))])
def test_an_array_that_contradicts_its_annotation(device, array):
    @clyth.task
    def program(points: float32[:, 3]):
        points[0, 0] = 1

    stderr = device.fails(program, array, at="")
    assert "TypeError" in stderr
    assert "points" in stderr.split("\n")[0]
