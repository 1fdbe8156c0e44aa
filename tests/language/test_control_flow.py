"""Branches, loops, the order of evaluation, and what statements raise."""

import numpy as np
import pytest

import clyth
import clyth.runtime as clrt
from operands import blank, ints, noise, reals


def note(log, value):
    """Records the order of calls."""
    log[0] += 1
    log[log[0]] = value
    return value


def test_branches(device):
    @clyth.kernel
    def program(out, a, x):
        i = clrt.get_global_id(0)
        n = a[i]
        if n < 0:
            kind = -1
        elif n == 0:
            kind = 0
        elif n % 2:
            if n > 4:
                return
            kind = 1
        else:
            kind = 2
        out[i, 0] = kind
        out[i, 1] = 1 if x[i] else 2 if n else 3
        if not x[i] >= 0:
            out[i, 2] = 1
        if (half := n // 2) > 0 and half != 2:
            out[i, 3] = half
        out[i, 4] = half

    x = reals(0, -0.0, np.nan, 0.5, -1, np.inf, 0, 1e-300)
    device.agree(program, blank((8, 5)), ints(-3, 0, 1, 2, 3, 4, 5, 6), x)


def test_ranges_with_run_time_bounds_and_steps(device):
    @clyth.kernel
    def program(out, bounds):
        i = clrt.get_global_id(0)
        start, stop, step = bounds[i, 0], bounds[i, 1], bounds[i, 2]
        count, last = 0, -99
        for last in range(start, stop, step):
            count += 1
        out[i, 0], out[i, 1] = count, last
        for k in reversed(range(start, stop, step)):
            out[i, 2] = out[i, 2] // 2 + k // 4
        out[i, 3] = len(range(start, stop, step))

    small = [(a, b, c) for a in (-4, 0, 5) for b in (-5, 0, 5, 6) for c in (-3, -1, 1, 2, 100)]
    top = 2**63 - 1
    large = [(2**31 - 3, 2**31 + 2, 2), (-(2**31) + 1, -(2**31) - 4, -1), (0, 2**40, 2**38)]
    large += [(top - 5, top, 3), (-top + 4, -top - 1, -3), (-top, top, top)]
    bounds = np.array(small + large)
    device.agree(program, blank((len(bounds), 4)), bounds)


def test_a_loop_is_unmoved_by_its_body(device):
    @clyth.task
    def program(out, a, small):
        n = int(a[0])
        for k in range(n):
            n -= 1
            out[0] += k
            k = 100
        out[1], out[2] = n, k
        for k in range(a[1]):
            a[1] = 0
            out[3] += 1
        step = 2
        for k in range(0, 9, step):
            step += 1
            out[4] += k
        for value in a:
            a[2] += 1
            out[5] += value
        for k in range(small[0], small[1]):
            out[6] += k * 2
        for k in range(3):
            for k in range(k + a[0]):
                out[7] += k
            out[8] += k

    device.agree(program, blank(9), ints(4, 3, 10), np.array([250, 255], np.uint8))


def test_break_continue_and_else(device):
    @clyth.kernel
    def program(out, a):
        i = clrt.get_global_id(0)
        for k in range(i):
            if a[k] < 0:
                continue
            if a[k] == 0:
                break
            out[i, 0] += a[k]
        else:
            out[i, 1] = 1

        n = i
        while n > 1:
            n = n // 2 if n % 2 == 0 else 3 * n + 1
            if n == 5:
                break
            if n % 4:
                continue
            out[i, 2] += 1
        else:
            out[i, 3] = n

        for row in range(4):
            for column in range(row):
                if row * column == i:
                    break
            else:
                if row == i:
                    break
                continue
            out[i, 4] = row * 10 + column
            break
        else:
            out[i, 5] = -1

        while True:
            n += 7
            if n > 20:
                if n % 2:
                    return
                break
        out[i, 6] = n

    device.agree(program, blank((10, 7)), ints(3, -1, 4, -1, 5, 0, 2, 6, 0, 1))


def test_jumps_in_unrolled_loops(device):
    @clyth.kernel
    def program(out):
        i = clrt.get_global_id(0)
        for width in (8, 4, 2, 1):
            if width == 4:
                continue
            if i & width:
                continue
            if i == width + 1:
                break
            out[i, 0] = out[i, 0] * 10 + width
        else:
            out[i, 1] = 0
        out[i, 2] = width

        for outer in range(3):
            for step in [1, 2, 3]:
                if step * outer == i:
                    break
                if step == 3:
                    break
                out[i, 3] += step
            else:
                out[i, 3] = -1
            out[i, 4] += step

        for _ in ():
            out[i, 5] = 0
        else:
            out[i, 5] += 1

        for scale, shift in ((2, 1), (3, -1), (5, 0)):
            if i * scale + shift == 14:
                return
            out[i, 6] += scale

    device.agree(program, blank((16, 7)))


def test_short_circuits(device):
    @clyth.kernel
    def program(logs, out):
        i = clrt.get_global_id(0)
        log = logs[i]
        a, b, c = i & 1, i & 2, i & 4
        out[i, 0] = note(log, a) and note(log, b) and note(log, c)
        out[i, 1] = note(log, a) or note(log, b) or note(log, c)
        out[i, 2] = (note(log, a) and note(log, b)) or not note(log, c)
        out[i, 3] = note(log, 5) if note(log, a) else note(log, 6)
        out[i, 4] = note(log, a) < note(log, b) <= note(log, c) != note(log, 4)
        out[i, 5] = b != 0 and 10 // b
        out[i, 6] = i in (1, 2, c) or i not in (0, 5, 6, 7)
        if a and note(log, 8):
            out[i, 7] = 1
        elif note(log, b) or note(log, c):
            out[i, 7] = 2
        while note(log, c) and c > 1:
            c //= 2
            if c == 2:
                continue
            note(log, 9)

    device.agree(program, np.zeros((8, 32), int), blank((8, 8)))


def test_order_of_evaluation(device):
    def combine(first, second, third=0):
        return first * 100 + second * 10 + third

    def bump(cells):
        cells[0] += 1
        return cells[0]

    @clyth.task
    def program(log, out, grid, cells):
        out[0] = note(log, 1) - note(log, 2) * note(log, 3)
        out[note(log, 1)] = note(log, 4)
        out[note(log, 2)] += note(log, 5)
        grid[note(log, 0), note(log, 1)] = note(log, 6)
        out[3] = combine(note(log, 1), third=note(log, 2), second=note(log, 3))
        out[note(log, 4)], out[note(log, 5)] = note(log, 7), note(log, 8)
        out[note(log, 6)] = out[note(log, 7)] = note(log, 9)
        out[8] = min(note(log, 3), note(log, 2)) + (note(log, 1), note(log, 0))[0]
        out[9] = cells[0] * 100 + bump(cells) * 10 + cells[0]
        out[10] = combine(cells[0], bump(cells), cells[0])
        cells[0] *= bump(cells)
        for k in range(note(log, 1), note(log, 4), note(log, 2)):
            note(log, k)
        k = 11
        k, out[k] = 12, 5
        out[11] = k + (k := 2) * k
        out[13] = note(log, 3) * 0

    device.agree(program, np.zeros(40, int), blank(14), blank((2, 2)), ints(1))


def test_iteration_helpers(device):
    @clyth.task
    def program(out, a, b, grid):
        for k, value in enumerate(a):
            out[0] += k * value
        for k, value in enumerate(b, 5):
            out[1] += k * value
        for x, y in zip(a, b):
            out[2] = out[2] * 3 + x - y
        for value in reversed(a):
            out[3] = out[3] * 3 + value
        for k, (x, y, z) in enumerate(zip(a, reversed(b), range(2, 100, 3)), start=1):
            out[4] += k * x * y + z
        for weight, value in zip((1, 10, 100), a):
            out[5] += weight * value
        for k, weight in enumerate(reversed((1, 10, 100))):
            out[6] += weight * a[k]
        for row in grid:
            for value in row:
                out[7] = out[7] * 2 + value
        for x, y in grid:
            out[8] += x * y

    device.agree(program, blank(9), noise(7, int), noise(5, int, seed=1), noise((3, 2), int))


@pytest.mark.parametrize(
    ("case", "n", "exception"),
    [
        (0, 1, None),
        (0, 0, UnboundLocalError),
        (1, 2, None),
        (1, 0, UnboundLocalError),
        (2, 1, UnboundLocalError),
        (3, 0, ValueError),
        (4, 4, AssertionError),
        (5, 4, AssertionError),
        (6, 4, ValueError),
        (6, 5, RuntimeError),
        (7, 9, OverflowError),
    ],
)
def test_statements_that_raise(device, case, n, exception):
    def halve(n):
        while n > 0:
            if n == 4:
                raise OverflowError("reached four")
            n //= 2
        return n

    @clyth.task
    def program(out, case, n):
        if case == 0:
            if n:
                chosen = 5
            out[0] = chosen
        elif case == 1:
            for k in range(n):
                pass
            out[0] = k
        elif case == 2:
            for j in range(3):
                if j >= n - 1:
                    out[0] = previous  # noqa: F821
                previous = j  # noqa: F841
        elif case == 3:
            for j in range(0, 3, n):
                out[0] += j
        elif case == 4:
            assert n < 4
        elif case == 5:
            assert n % 2, "n must be odd"
        elif case == 6:
            if n == 4:
                raise ValueError("four")
            raise RuntimeError
        else:
            out[0] = halve(n)

    device.agree(program, blank(1), case, n, raises=exception)


def test_a_message_stays_text(device):
    @clyth.kernel
    def program(a):
        assert a[clrt.get_global_id(0)] != 5, 'a "five" */ %s {0} é'

    result = device.agree(program, np.arange(100), raises=AssertionError)
    assert 'a "five" */ %s {0} é' in result.stderr.split("\n")[0]


def test_a_failed_check_ends_an_endless_loop(device):
    @clyth.kernel
    def program(out, a):
        k = clrt.get_global_id(0)
        while a[k] != 12345:
            k += 1
        out[0] = k

    device.agree(program, blank(1), np.zeros(16, int), size=16, raises=IndexError)


def test_a_dead_branch_is_not_checked(device):
    debug = 0

    @clyth.task
    @clyth.const("mode")
    def program(out, mode):
        if debug:
            out[0] = {"a": 1}["a"]
        if mode == "double":
            out[0] *= 2
        else:
            out[0] = out.missing
        out[1] = 1 if out.ndim == 1 else out[0, 0]

    device.agree(program, blank(2), "'double'")


def test_reversed_ranges(device):
    @clyth.kernel
    def program(out, stops):
        i = clrt.get_global_id(0)
        k = 99
        for k in reversed(range(-1, int(stops[i]))):
            out[i, 0] = out[i, 0] * 10 + k
        out[i, 1] = k

    device.agree(program, np.zeros((5, 2), int), np.array([-(2**63), -2, -1, 0, 4]))


def test_a_chain_of_elifs_longer_than_c_can_nest(device):
    lines = ["@clyth.kernel", "def program(out, a):", "    i = clrt.get_global_id(0)"]
    lines += ["    for k in range(3):", "        if i == k:", "            continue"]
    for n in range(270):
        lines += [f"        elif 5 // (i + {n + 1}) + {n} == a[i]:", f"            out[i] += {n}"]
    lines += ["        else:", "            break", "        out[i] += 1000"]
    device.agree("\n".join(lines), blank(5), np.array([7, 269, 300, 100, 0]))
