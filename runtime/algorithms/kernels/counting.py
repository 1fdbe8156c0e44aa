"""Counting the integers in an array, and adding up their weights.

No float is added atomically, so that results repeat.
"""

import bisect
from typing import Any

import numpy as np

import clyth
import clyth.runtime as clrt


def add_count(halves: Any, at: Any, count: Any) -> None:
    """To a 64-bit counter, as not every device has atomics that wide."""
    if clrt.atomic_add(halves, (at, 0), count) > ~count:
        clrt.atomic_inc(halves, (at, 1))


@clyth.kernel(fp="exact")
def count_directly(halves: Any, source: Any) -> None:
    load, operands = source
    add_count(halves, np.uint64(load(operands, clrt.get_global_id(0))), np.uint32(1))


@clyth.kernel(fp="exact")
def count_in_groups(halves: Any, source: Any, size: int, length: int, own: Any) -> None:
    load, operands = source
    part, me, group = clrt.get_group_id(0), clrt.get_local_id(0), clrt.get_local_size(0)
    for at in range(me, len(own), group):
        own[at] = 0
    clrt.barrier(clrt.CLK_LOCAL_MEM_FENCE)
    for i in range(part * length + me, min((part + 1) * length, size), group):
        clrt.atomic_inc(own, np.uint64(load(operands, i)))
    clrt.barrier(clrt.CLK_LOCAL_MEM_FENCE)
    for at in range(me, len(own), group):
        if own[at]:
            add_count(halves, at, own[at])


@clyth.task(fp="exact")
def count_on_cpu(out: Any, source: Any, weights: Any, size: int) -> None:
    for i in range(size):
        at = np.uint64(source[0](source[1], i))
        out[at] += 1 if weights is None else np.float64(weights[0](weights[1], i))


def bin_of(source: Any, i: int) -> Any:
    return np.uint64(source[0](source[1], i))


def bin_to_reduce(operands: Any, outer: int, i: int, inner: int) -> Any:
    return bin_of(operands[0], i)


def weight_of(operands: Any, i: int) -> Any:
    order, (load, inner) = operands
    return np.float64(load(inner, int(order[i])))


@clyth.kernel(fp="exact")
@clyth.const("width")
def add_blocks(sums: Any, terms: Any, width: int) -> None:
    block = clrt.get_global_id(0)
    sums[block] = np.sum(terms[block * width : (block + 1) * width])


@clyth.kernel(fp="exact")
@clyth.const("width")
def add_runs(out: Any, source: Any, order: Any, levels: Any, width: int) -> None:
    """Each bin's weights are a run of `levels[0]`. The next level has the sums of its blocks of
    `width`, and so on, so that a long run takes few additions.
    """
    at = clrt.get_global_id(0)
    low = bisect.bisect_left(order, at, key=lambda i: bin_of(source, int(i)))
    high = bisect.bisect_right(order, at, low, key=lambda i: bin_of(source, int(i)))
    total = np.float64(0)
    for level in levels[:-1]:
        while low < high and low % width:
            total += level[low]
            low += 1
        while low < high and high % width:
            high -= 1
            total += level[high]
        low, high = low // width, high // width
    for i in range(low, high):
        total += levels[-1][i]
    out[at] = total
