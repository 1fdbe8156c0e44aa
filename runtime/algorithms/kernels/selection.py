"""Keeping the elements that a mask selects, in order.

One kernel packs the mask into words of 32 bits and counts them for each part of the array. The
host turns the counts into the places where the parts start, and a second kernel copies.
"""

import operator
from typing import Any

import numpy as np

import clyth
import clyth.runtime as clrt


def flat(operands: Any, i: int) -> Any:
    return operands[0].flat[i]


def position(operands: Any, i: int) -> int:
    return i


def coordinates(shape: Any, i: int) -> Any:
    if len(shape) == 1:
        return (i,)
    rest, last = divmod(i, shape[-1])
    return (*coordinates(shape[:-1], rest), last)


def bit(value: Any) -> Any:
    return np.uint32(np.not_equal(value, 0))


@clyth.kernel(fp="exact")
def mark_on_cpu(words: Any, counts: Any, mask: Any, size: int, length: int) -> None:
    load, operands = mask
    part = clrt.get_group_id(0)
    count = 0
    for w in range(part * length // 32, min((part + 1) * length, size) // 32):
        word = np.uint32(0)
        for k in range(32):
            word |= bit(load(operands, 32 * w + k)) << np.uint32(k)
        words[w] = word
        count += int(clrt.popcount(word))
    if part == len(counts) - 1 and size % 32:
        word = np.uint32(0)
        for i in range(size - size % 32, size):
            word |= bit(load(operands, i)) << np.uint32(i % 32)
        words[size // 32] = word
        count += int(clrt.popcount(word))
    counts[part] = count


@clyth.kernel(fp="exact")
def copy_on_cpu(out: Any, words: Any, starts: Any, values: Any, size: int, length: int) -> None:
    load, operands = values
    part = clrt.get_group_id(0)
    at = np.uint64(starts[part])
    for w in range(part * length // 32, (min((part + 1) * length, size) + 31) // 32):
        word = words[w]
        while word:
            lowest = int(clrt.popcount(~word & (word - 1)))
            out[at] = load(operands, 32 * w + lowest)
            at += 1
            word &= word - 1


@clyth.kernel(fp="exact")
@clyth.const("group")
def mark(words: Any, counts: Any, mask: Any, size: int, length: int, group: int) -> None:
    load, operands = mask
    part, me = clrt.get_group_id(0), clrt.get_local_id(0)
    # Neighbours read neighbouring elements, and each then packs one row. Rows are padded so that
    # they start in different banks.
    flags = clrt.local_array((group, 36), np.uint8)
    count = np.uint32(0)
    for start in range(part * length, min((part + 1) * length, size), 32 * group):
        for batch in range(4):
            places = [(8 * batch + k) * group + me for k in range(8)]
            bits = [bit(load(operands, min(start + j, size - 1))) for j in places]
            for j, flag in zip(places, bits):  # noqa: B905
                flags[j // 32, j % 32] = flag if start + j < size else 0
        clrt.barrier(clrt.CLK_LOCAL_MEM_FENCE)
        word = np.uint32(0)
        for k in range(32):
            word |= np.uint32(flags[me, k]) << np.uint32(k)
        words[start // 32 + me] = word
        count += clrt.popcount(word)
        clrt.barrier(clrt.CLK_LOCAL_MEM_FENCE)
    count = clrt.work_group_reduce(count, operator.add)
    if me == 0:
        counts[part] = count


@clyth.kernel(fp="exact")
@clyth.const("group")
def copy(
    out: Any, words: Any, starts: Any, values: Any, size: int, length: int, group: int
) -> None:
    load, operands = values
    part, me = clrt.get_group_id(0), clrt.get_local_id(0)
    tile = clrt.local_array(group, np.uint32)
    before = clrt.local_array(group, np.uint32)
    at = np.uint64(starts[part])
    for start in range(part * length, min((part + 1) * length, size), 32 * group):
        word = words[start // 32 + me]
        tile[me] = word
        before[me] = clrt.work_group_scan_exclusive(clrt.popcount(word), operator.add, np.uint32(0))
        clrt.barrier(clrt.CLK_LOCAL_MEM_FENCE)
        count = before[group - 1] + clrt.popcount(tile[group - 1])
        for batch in range(4 if count else 0):
            # Reading what is not selected too lets the reads overlap.
            places = [(8 * batch + k) * group + me for k in range(8)]
            items = [load(operands, min(start + j, size - 1)) for j in places]
            for j, item in zip(places, items):  # noqa: B905
                upto = tile[j // 32] << np.uint32(31 - j % 32)
                if upto >> 31:
                    out[at + (before[j // 32] + clrt.popcount(upto) - 1)] = item
        at += count
        clrt.barrier(clrt.CLK_LOCAL_MEM_FENCE)
