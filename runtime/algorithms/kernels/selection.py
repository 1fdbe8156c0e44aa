"""Keeping the elements that a mask selects, in order.

One kernel packs the mask into words of 32 bits, the running total of their counts gives each
element its place, and a second kernel copies. A CPU counts whole parts, and a GPU each word.
"""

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
def copy_on_cpu(out: Any, words: Any, counts: Any, values: Any, size: int, length: int) -> None:
    load, operands = values
    part = clrt.get_group_id(0)
    at = int(sum(counts[:part]))
    for w in range(part * length // 32, (min((part + 1) * length, size) + 31) // 32):
        word = words[w]
        while word:
            lowest = int(clrt.popcount(~word & (word - 1)))
            out[at] = load(operands, 32 * w + lowest)
            at += 1
            word &= word - 1


def bits_in(operands: Any, outer: int, w: int, inner: int) -> Any:
    return clrt.popcount(operands[0][w])


def read_spaced(source: Any, start: int, size: int, group: int) -> Any:
    """Eight elements, `group` apart, with all the reads under way at once. The last element stands
    in for those past the end.
    """
    load, operands = source
    if start + 7 * group < size:
        return [load(operands, start + k * group) for k in range(8)]
    return [load(operands, min(start + k * group, size - 1)) for k in range(8)]


@clyth.kernel(fp="exact")
@clyth.const("group")
def mark(words: Any, mask: Any, size: int, group: int) -> None:
    start, me = clrt.get_group_id(0) * 32 * group, clrt.get_local_id(0) % group
    # Neighbours read neighbouring elements, and each then packs one row. Rows are padded so that
    # they start in different banks.
    flags = clrt.local_array((group, 36), np.uint8)
    for first in tuple(range(0, 32 * group, 8 * group)):
        for k, value in enumerate(read_spaced(mask, start + first + me, size, group)):
            row, column = divmod(first + k * group, 32)
            flags[row + me // 32, column + me % 32] = bit(value)
    clrt.barrier(clrt.CLK_LOCAL_MEM_FENCE)
    word = np.uint32(0)
    for k in tuple(range(32)):
        word |= np.uint32(flags[me, k]) << k
    if (left := size - start - 32 * me) > 0:
        words[start // 32 + me] = word & (np.uint32(0xFFFFFFFF) >> np.uint32(32 - min(left, 32)))


@clyth.kernel(fp="exact")
@clyth.const("group")
def copy(out: Any, words: Any, ends: Any, values: Any, size: int, group: int) -> None:
    start = clrt.get_group_id(0) * 8 * group + clrt.get_local_id(0)
    items = read_spaced(values, start, size, group)
    rests = read_spaced((bits_from, words), start, size, group)
    afters = read_spaced((end_of, ends), start, size, group)
    for k, item in enumerate(items):
        if rests[k] & 1 and start + k * group < size:
            out[afters[k] - clrt.popcount(rests[k])] = item


def bits_from(words: Any, i: int) -> Any:
    return words[i // 32] >> np.uint32(i % 32)


def end_of(ends: Any, i: int) -> Any:
    return ends[i // 32]
