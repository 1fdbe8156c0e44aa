"""Products of stacks of matrices.

An operand is an array with the result's leading axes, which one index counts in C order. The tiled
kernels each take one part of the shared axis, and write that part's sums.
"""

from typing import Any

import numpy as np

import clyth
import clyth.runtime as clrt

CPU_ROWS = 8


def matrix(stack: Any, number: int) -> Any:
    if stack.ndim == 3:
        return stack[number]
    inner = 1
    for extent in stack.shape[1:-2]:
        inner *= extent
    return matrix(stack[number // inner], number % inner)


def widened(x: Any) -> Any:
    return np.float32(x) if isinstance(x, np.float16) else x


def term(a: Any, b: Any, output: int, k: int) -> Any:
    rest, j = divmod(output, b.shape[-1])
    number, i = divmod(rest, a.shape[-2])
    return widened(matrix(a, number)[i, k]) * widened(matrix(b, number)[k, j])


def term_of_sum(operands: Any, outer: int, k: int, inner: int) -> Any:
    a, b, width = operands
    return term(a, b, outer * width + inner, k)


def narrowed(operands: Any, i: int) -> Any:
    return np.float16(operands[0][i])


@clyth.kernel
def direct(out: Any, a: Any, b: Any) -> None:
    i = clrt.get_global_id(0)
    total = widened(out.dtype.type(0))
    for k in range(a.shape[-1]):
        total = term(a, b, i, k) + total  # The other order warns that small integers wrap.
    out[i] = total


def my_tile(out: Any, height: int, width: int) -> Any:
    """The part, the matrix, and the tile's first row and column."""
    _, count, m, n = out.shape
    rest, column = divmod(clrt.get_group_id(0), (n + width - 1) // width)
    rest, row = divmod(rest, (m + height - 1) // height)
    return *divmod(rest, count), row * height, column * width


@clyth.kernel(checked=False)
@clyth.const("height", "lanes", "each", "depth")
def tiles_on_cpu(
    out: Any, a: Any, b: Any, length: int, height: int, lanes: int, each: int, depth: int
) -> None:
    """A panel of `b` is packed, and the rows of `a` pass over it, eight at a time. A work-item has
    `each` columns to itself, so the group becomes the lanes of vectors of sums in registers.
    """
    part, number, top, left = my_tile(out, height, lanes * each)
    x, y, me = matrix(a, number), matrix(b, number), clrt.get_local_id(0)
    start, end = part * length, min((part + 1) * length, len(y))
    bottom = min(top + height, len(x))
    columns = [left + j * lanes + me for j in range(each)]
    panel = clrt.local_array((depth, each, lanes), out.dtype)
    for first in range(start, end, depth):
        steps = min(depth, end - first)
        for k in range(steps):
            for j, column in enumerate(columns):
                panel[k, j, me] = y[first + k, min(column, y.shape[1] - 1)]
        for row in range(top, bottom, CPU_ROWS):
            lines = [x[min(row + i, bottom - 1)] for i in range(CPU_ROWS)]
            sums = [[out.dtype.type(0)] * each for _ in lines]
            for k in range(steps):
                for i, line in enumerate(lines):
                    factor = widened(line[first + k])
                    for j in tuple(range(each)):
                        sums[i][j] += factor * panel[k, j, me]
            # A loop over the rows would have to keep the sums in memory.
            for i in tuple(range(CPU_ROWS)):
                for j, column in enumerate(columns):
                    if row + i < bottom and column < y.shape[1]:
                        at = part, number, row + i, column
                        out[at] = sums[i][j] if first == start else out[at] + sums[i][j]


def slots(is_along_k: bool, group: int, size: int, depth: int) -> Any:
    """This work-item's places `(k, i)` in a slab. Neighbours take what is adjacent in memory."""
    numbers = [clrt.get_local_id(0) + n * group for n in range(size * depth // group)]
    return [(n % depth, n // depth) if is_along_k else (n // size, n % size) for n in numbers]


def fetch(source: Any, places: Any, first: int, end: int, start: int, zero: Any) -> Any:
    last = source.shape[1] - 1
    return [
        widened(source[first + k, min(start + i, last)]) if first + k < end else zero
        for k, i in places
    ]


@clyth.kernel(checked=False)
@clyth.const("side", "each", "depth", "a_along_k", "b_along_k")
def tiles(
    out: Any,
    a: Any,
    b: Any,
    length: int,
    side: int,
    each: int,
    depth: int,
    a_along_k: bool,
    b_along_k: bool,
) -> None:
    """A square of `side` work-items, of which each has a square of `each` sums in registers. Slabs
    of both operands pass through local memory, and the next are fetched meanwhile.
    """
    size, zero = side * each, out.dtype.type(0)
    part, number, top, left = my_tile(out, size, size)
    x, y = matrix(a, number).T, matrix(b, number)
    start, end = part * length, min((part + 1) * length, len(y))
    xs = clrt.local_array((depth, size + 4), out.dtype)
    ys = clrt.local_array((depth, size + 4), out.dtype)
    x_slots = slots(a_along_k, side * side, size, depth)
    y_slots = slots(b_along_k, side * side, size, depth)

    # Runs of four, which local memory gives in one access.
    run = min(each, 4)
    row, column = divmod(clrt.get_local_id(0), side)
    rows = [(i // run * side + row) * run + i % run for i in range(each)]
    columns = [(j // run * side + column) * run + j % run for j in range(each)]

    sums = [[zero] * each for _ in rows]
    next_x = fetch(x, x_slots, start, end, top, zero)
    next_y = fetch(y, y_slots, start, end, left, zero)
    for first in range(start, end, depth):
        for n in tuple(range(len(x_slots))):
            xs[x_slots[n]], ys[y_slots[n]] = next_x[n], next_y[n]
        clrt.barrier(clrt.CLK_LOCAL_MEM_FENCE)
        next_x = fetch(x, x_slots, first + depth, end, top, zero)
        next_y = fetch(y, y_slots, first + depth, end, left, zero)
        for k in range(depth):
            us, vs = [xs[k, i] for i in rows], [ys[k, j] for j in columns]
            for i, u in enumerate(us):
                for j, v in enumerate(vs):
                    sums[i][j] += u * v
        clrt.barrier(clrt.CLK_LOCAL_MEM_FENCE)
    for i, down in enumerate(rows):
        for j, across in enumerate(columns):
            if top + down < out.shape[2] and left + across < out.shape[3]:
                out[part, number, top + down, left + across] = sums[i][j]
