"""Indices just in and just out of bounds, where an optimizer is tempted to drop the check."""

import numpy as np
import pytest

import clyth
import clyth.runtime as clrt
from clyth import int32, uint8
from operands import blank, ints, noise


def error_unless(fits):
    return None if fits else IndexError


@pytest.mark.parametrize("k", [9, 10, -10, -11, 2**32, -(2**63)])
def test_a_run_time_index(device, k):
    @clyth.task
    def program(out, a, k):
        out[0] = a[k]

    result = device.agree(program, blank(1), np.arange(10), k, raises=error_unless(-10 <= k < 10))
    assert -10 <= k < 10 or str(k) in result.stderr.split("\n")[0]


@pytest.mark.parametrize(("i", "j"), [(2, -4), (0, 4), (3, 0), (1, -5)])
def test_each_axis_is_checked_alone(device, i, j):
    @clyth.task
    def program(grid, i, j):
        row = grid[i]
        grid[i, j] = row[0] + 1

    device.agree(program, blank((3, 4)), i, j, raises=error_unless(i < 3 and -4 <= j < 4))


@pytest.mark.parametrize("length", [101, 100, 99])
def test_an_input_shorter_than_the_launch(device, length):
    @clyth.kernel
    def program(y, x):
        i = clrt.get_global_id(0)
        y[i] += x[i]

    device.agree(program, noise(100), noise(length), raises=error_unless(length >= 100))


@pytest.mark.parametrize("shift", [0, 1, -70, -71])
def test_a_shifted_id(device, shift):
    @clyth.kernel
    def program(y, x, shift):
        i = clrt.get_global_id(0)
        y[i] = x[i + shift]

    device.agree(program, blank(70), np.arange(70), shift, raises=error_unless(-70 <= shift <= 0))


GUARDS = {
    "if i < n - 1: out[i] = a[i + 1]": True,
    "if i <= n - 1: out[i] = a[i + 1]": False,
    "if i < n: out[i] = a[i - 1] + a[-i] + a[n - 1 - i] + a[~i]": True,
    "if i < n: out[i] = a[-i - 2]": False,
    "if 2 * i < n: out[i] = a[2 * i + 1]": False,
    "out[i] = a[i % n] + a[(i - 50) % n] + a[min(i, n - 1)] + a[i // 2] + a[i & 31]": True,
    "out[i] = a[i % (n + 1)]": False,
    "out[i] = a[i] if not (i >= n or i < 0) else -1": True,
    "if i < n or i == 40: out[i] = a[i]": False,
    "if i < n: i += 1; out[i] = a[i]": False,
    "for k in range(i, n): out[i] += a[k] * a[k - i]": True,
    "for k in range(n, i, -1): out[i] += a[k]": False,
    "if i * 2**30 < n: out[i] = a[i * 2**30]": True,
    "if i < 2: out[i] = a[i * 2**32]": False,
}


@pytest.mark.parametrize("statement", GUARDS)
def test_guards(device, statement):
    text = f"""
    @clyth.kernel
    def program(out, a):
        i, n = clrt.get_global_id(0), len(a)
        {statement}
    """
    device.agree(text, blank(64), np.arange(33), size=64, raises=error_unless(GUARDS[statement]))


@pytest.mark.parametrize("rows", [20, 19])
def test_a_stencil_guarded_by_another_arrays_shape(device, rows):
    @clyth.kernel
    def program(out, u):
        i, j = clrt.grid(2)
        if 0 < i < out.shape[0] - 1 and 0 < j < out.shape[1] - 1:
            out[i, j] = u[i - 1, j] + u[i + 1, j] + u[i, j - 1] + u[i, j + 1]

    out, u = blank((20, 13), np.float32), noise((rows, 13))
    device.agree(program, out, u, covers=(20, 13), raises=error_unless(rows == 20))


@pytest.mark.parametrize(
    ("starts", "last_column", "fits"),
    [
        ([0, 2, 2, 6], 3, True),
        ([-2, 2, 1, 6], -4, True),
        ([0, 6, 900, 800], 3, False),
        ([900, 800, 0, 0], 3, True),
        ([0, 2, 2, 7], 3, False),
        ([0, 2, 2, 6], 4, False),
        ([0, 2, 2, 5], 4, True),
    ],
)
def test_loops_with_bounds_from_data(device, starts, last_column, fits):
    @clyth.kernel
    def program(y, starts, columns, x):
        row = clrt.get_global_id(0)
        total = 0.0
        for k in range(starts[row], starts[row + 1]):
            total += x[columns[k]]
        y[row] = total

    columns = int32([0, 1, 2, 3, 1, last_column])
    device.agree(program, noise(3), int32(starts), columns, noise(4), raises=error_unless(fits))


@pytest.mark.parametrize("wanted", [7, 8])
def test_a_loop_that_leaves_before_its_bad_index(device, wanted):
    @clyth.task
    def program(out, a, wanted):
        for k in range(1000):
            if a[k] == wanted:
                break
        out[0] = k

    device.agree(program, blank(1), np.arange(8), wanted, raises=error_unless(wanted < 8))


@pytest.mark.parametrize("bins", [256, 255])
def test_an_index_bounded_by_its_type(device, bins):
    @clyth.task
    def program(counts, data):
        for value in data:
            counts[value] += 1

    device.agree(program, blank(bins), uint8([0, 255, 3]), raises=error_unless(bins == 256))


@pytest.mark.parametrize("k", [-4, 4])
def test_private_arrays_are_checked(device, k):
    @clyth.task
    def program(out, k):
        scratch = np.zeros(4, int32)
        scratch[k] = 5
        out[0] = scratch[0]

    device.agree(program, blank(1), k, raises=error_unless(k < 4))


def test_a_read_whose_value_is_unused_is_checked(device):
    def peek(a, k):
        return a[k]

    @clyth.task
    def program(out, empty):
        peek(empty, 0)
        out[0] = 1

    device.agree(program, blank(1), ints(), raises=IndexError)


def test_unchecked_keeps_the_semantics(device):
    @clyth.kernel(checked=False)
    def program(out, a, b):
        i = clrt.get_global_id(0)
        out[i, 0] = a[b[i]]
        out[i, 1] = a[i - 1]
        out[i, 2] = int(a[i]) // int(b[i])
        out[i, 3] = int(a[i]) % int(b[i])
        out[i, 4] = a[i] // (b[i] + 1)

    device.agree(program, blank((4, 5)), ints(-7, 7, -8, 9), ints(2, -2, -1, -4))


def test_a_value_assigned_in_both_branches_has_the_range_of_both(device):
    @clyth.task
    def program(out, n, c):
        if n < 5:
            x = n
            out[1] = 1
        else:
            x = n
        if c > 0:
            x = 0
        out[0] = 1 if x < 5 else 2

    device.agree(program, np.zeros(2, np.int64), 7, 0)


@pytest.mark.parametrize(("first", "exception"), [(2, None), (4, IndexError)])
def test_a_loop_whose_bounds_come_from_an_earlier_loop(device, first, exception):
    @clyth.task
    def program(out, x, flags):
        for j in range(len(flags)):
            if flags[j] > 0:
                break
        else:
            return
        for k in range(len(out)):
            out[k] = x[j + k]

    flags = (np.arange(5) == first).astype(np.int32)
    device.agree(program, np.zeros(4, np.int64), np.arange(6), flags, raises=exception)


def test_a_table_that_holds_nan_and_infinity(device):
    text = """
    TABLE = (1.5, math.nan, -math.inf)

    @clyth.kernel
    def program(out):
        i = clrt.get_global_id(0)
        out[i] = TABLE[i]
    """
    device.agree(text, np.zeros(3))
