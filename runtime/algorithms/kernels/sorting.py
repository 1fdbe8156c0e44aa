"""Stable sorting of the rows of a matrix, and searching.

Elements move as they are, and are compared by `order`. Short rows are sorted by finding each
element's rank. Long ones take a radix sort, with a pass for each byte of the key from the least
significant: the digits in each part of a row are counted, a scan turns the counts into places, and
each part moves its elements there.

The sorting kernels are unchecked, since they run none of the user's code.
"""

from typing import Any

import numpy as np

import clyth
import clyth.runtime as clrt

DIGITS = 256
BLOCK = 16
BATCH = 128
u32: Any = np.uint32
u64: Any = np.uint64


def sync() -> None:
    clrt.barrier(clrt.CLK_LOCAL_MEM_FENCE)


# Keys


def bits_of(x: Any) -> Any:
    """In a word of 32 bits or 64."""
    if isinstance(x, np.bool_):
        return u32(x)
    if x.dtype.itemsize == 8:
        return x.view(u64)
    return u32(
        x.view(np.uint8 if x.dtype.itemsize == 1 else np.uint16 if x.dtype.itemsize == 2 else u32)
    )


def integer_order(x: Any, descending: bool) -> Any:
    bits = bits_of(x)
    word, sign = type(bits), 1 << (8 * x.dtype.itemsize - 1)
    flip = sign if isinstance(x, (np.int8, np.int16, np.int32, np.int64)) else 0
    return bits ^ (word(flip ^ (2 * sign - 1)) if descending else word(flip))


def float_order(x: Any, descending: bool) -> Any:
    """Both zeros get the middle value, and every NaN the greatest."""
    bits = bits_of(x)
    word = type(bits)
    sign = word(1 << (8 * x.dtype.itemsize - 1))
    size = bits & (sign - 1)
    is_below = (bits ^ (sign if descending else word(0))) >= sign
    key = sign - size if is_below else sign + size
    return ~word(0) if size > bits_of(type(x)(np.inf)) else key


def order(x: Any, descending: bool = False) -> Any:
    """A tuple of unsigned words that compares as NumPy sorts."""
    if isinstance(x, (np.complex64, np.complex128)):
        real, imag = float_order(x.real, descending), float_order(x.imag, descending)
        nan = ~type(real)(0)
        # With NaN in the imaginary part alone, it stands between the numbers and the other NaNs.
        return (nan - 1, real) if imag == nan and real != nan else (real, imag)
    if isinstance(x, (np.float16, np.float32, np.float64)):
        return (float_order(x, descending),)
    return (integer_order(x, descending),)


def digit_of(x: Any, descending: bool, shift: Any) -> Any:
    key = order(x, descending)
    width = 8 * key[0].dtype.itemsize
    word = key[0] if len(key) == 2 and shift >= width else key[-1]
    return u32(word >> (shift & (width - 1))) & (DIGITS - 1)


def difference(operands: Any, outer: int, i: int, inner: int) -> Any:
    return bits_of(operands[0][i]) ^ bits_of(operands[0][0])


# Short rows. `out` gets the elements, and may be `items`, or else their positions.


@clyth.kernel(checked=False)
@clyth.const("longest", "positions")
def rank_on_cpu(
    out: Any, items: Any, descending: bool, rows: int, longest: int, positions: bool
) -> None:
    n, first = items.shape[1], clrt.get_group_id(0) * rows
    sample = order(items.dtype.type(0))
    keys = [np.zeros(longest, type(word)) for word in sample]
    kept = clrt.private_array(longest, items.dtype)
    for row in range(first, min(first + rows, len(items))):
        for i in range(n):
            kept[i] = items[row, i]
            for words, word in zip(keys, order(kept[i], descending)):  # noqa: B905
                words[i] = word
        # A block of fixed width makes whole vectors. What it has past the row's end is not used.
        for block in range(0, n, BLOCK):
            ranks = np.zeros(BLOCK, u32)
            for j in range(n):
                other = tuple([words[j] for words in keys])
                for i in range(BLOCK):
                    key = tuple([words[block + i] for words in keys])
                    ranks[i] += u32(precedes(other, key, np.int32(j - block) < np.int32(i)))
            for i in range(block, min(block + BLOCK, n)):
                out[row, ranks[i - block]] = i if positions else kept[i]


def precedes(a: Any, b: Any, wins_ties: Any) -> Any:
    """With no branch."""
    for x, y in zip(a[::-1], b[::-1]):  # noqa: B905
        wins_ties = (x < y) | ((x == y) & wins_ties)
    return wins_ties


@clyth.kernel(checked=False)
@clyth.const("group", "each", "positions")
def merge(
    out: Any, items: Any, descending: bool, rows: int, group: int, each: int, positions: bool
) -> None:
    """A group merges runs of doubling width in several rows. An element stays with its work-item,
    and finds its new rank by a binary search in the other run.
    """
    n, first = u32(items.shape[1]), clrt.get_group_id(0) * rows
    size = u32(min(rows, len(items) - first)) * n
    slots = [u32(k * group + clrt.get_local_id(0)) for k in range(each)]
    starts = [slot // n * n for slot in slots]
    ranks = [slots[k] - starts[k] for k in range(each)]
    flat, base = items.flat, first * items.shape[1]
    mine = [flat[base + int(min(slot, size - 1))] for slot in slots]
    keys = [order(item, descending) for item in mine]
    shared = clrt.local_array((len(keys[0]), group * each), type(keys[0][0]))

    width = u32(1)
    while width < n:
        for k in tuple(range(each)):
            if slots[k] < size:
                for w, word in enumerate(keys[k]):
                    shared[w, starts[k] + ranks[k]] = word
        sync()
        others = [(rank & ~(width - 1)) ^ width for rank in ranks]
        found = others.copy()
        step = width
        while step:
            for k in tuple(range(each)):
                probe = found[k] + step
                is_inside = probe <= min(others[k] + width, n)
                at = min(starts[k] + probe - 1, size - 1)
                other = tuple([shared[w, at] for w in range(len(keys[k]))])
                is_before = precedes(other, keys[k], others[k] < ranks[k])
                found[k] = probe if is_inside & is_before else found[k]
            step >>= 1
        ranks = [(ranks[k] & ~width) + (found[k] - others[k]) for k in range(each)]
        sync()
        width <<= 1

    clrt.barrier(clrt.CLK_GLOBAL_MEM_FENCE)
    for k in tuple(range(each)):
        if slots[k] < size:
            value = slots[k] - starts[k] if positions else mine[k]
            out.flat[base + int(starts[k] + ranks[k])] = value


# Long rows


def my_part(items: Any, length: int, parts: int) -> Any:
    """The row, the part's number in it, and where that starts and ends."""
    row, part = divmod(clrt.get_group_id(0), parts)
    return row, part, part * length, min((part + 1) * length, items.shape[1])


def prefetch_after(line: Any, at: int, size: int, count: int) -> None:
    """Asks for `count` elements from `size` bytes further on, if the line is that long."""
    start = at + size // line.dtype.itemsize
    if 0 <= start <= len(line) - count:
        clrt.prefetch(line[start:], count)


def put(out: Any, row: int, to: Any, value: Any) -> None:
    out[row, to] = value


def put_and_prefetch(out: Any, row: int, to: Any, value: Any) -> None:
    """A CPU cannot foresee the writes to so many places, and would wait at each new cache line."""
    out[row, to] = value
    prefetch_after(out[row], int(to), 64, 1)


def move(put: Any, out: Any, trail: Any, row: int, to: Any, item: Any, origin: int) -> None:
    """Where positions are wanted they follow the elements, and the last pass gives only them."""
    if trail is None:
        put(out, row, to, item)
    else:
        final, after, before, is_first, is_last = trail
        position = after.dtype.type(origin) if is_first else before[row, origin]
        if is_last:
            put(final, row, to, np.int64(position))
        else:
            put(out, row, to, item)
            put(after, row, to, position)


def each_digit(line: Any, start: int, end: int, descending: bool, shift: Any) -> Any:
    """Works out a batch of digits first, which a CPU does in vectors."""
    digits = clrt.private_array(BATCH, u32)
    for first in range(start, end, BATCH):
        prefetch_after(line, first, 2048, BATCH)
        some = min(BATCH, end - first)
        for i in range(some):
            digits[i] = digit_of(line[first + i], descending, shift)
        for i in range(some):
            yield first + i, digits[i]


def tally(line: Any, start: int, end: int, descending: bool, shift: Any) -> Any:
    counts = np.zeros(DIGITS, u32)
    for _, digit in each_digit(line, start, end, descending, shift):
        counts[digit] += 1
    return counts


@clyth.kernel(checked=False)
def count_on_cpu(
    counts: Any, items: Any, descending: bool, shift: Any, length: int, parts: int
) -> None:
    row, part, start, end = my_part(items, length, parts)
    for digit, count in enumerate(tally(items[row], start, end, descending, shift)):
        counts[row, part, digit] = count


@clyth.kernel(checked=False)
def scatter_on_cpu(
    out: Any,
    trail: Any,
    counts: Any,
    items: Any,
    descending: bool,
    shift: Any,
    length: int,
    parts: int,
) -> None:
    row, part, start, end = my_part(items, length, parts)
    if counts is None:  # The part is a whole row.
        totals, places = tally(items[row], start, end, descending, shift), np.zeros(DIGITS, u32)
    else:
        totals, places = np.zeros(DIGITS, counts.dtype), np.zeros(DIGITS, counts.dtype)
        for other in range(parts):
            if other == part:
                places[:] = totals
            totals += counts[row, other]
    below = places.dtype.type(0)
    for digit in range(DIGITS):
        places[digit] += below
        below += totals[digit]
    for i, digit in each_digit(items[row], start, end, descending, shift):
        to = places[digit]
        places[digit] = to + 1
        move(put if counts is None else put_and_prefetch, out, trail, row, to, items[row, i], i)


def place_of(ends: Any, row: int, digit: int, part: int, parts: int) -> Any:
    """`ends` has the running totals of a row's counts, by digit and then by part."""
    at = digit * parts + part
    return ends[row, at - 1] if at else ends.dtype.type(0)


def read_tile(line: Any, first: int, end: int, group: int, each: int) -> Any:
    """This work-item's slots in a tile, their elements, and the last slot that has one."""
    slots = [u32(k * group + clrt.get_local_id(0)) for k in range(each)]
    last = u32(min(end - first, group * each) - 1)
    return slots, [line[first + int(min(slot, last))] for slot in slots], last


@clyth.kernel(checked=False)
@clyth.const("group", "each")
def count(
    counts: Any,
    items: Any,
    descending: bool,
    shift: Any,
    length: int,
    parts: int,
    group: int,
    each: int,
) -> None:
    row, part, start, end = my_part(items, length, parts)
    me = u32(clrt.get_local_id(0))
    shared = clrt.local_array(DIGITS, u32)
    for digit in range(me, DIGITS, group):
        shared[digit] = 0
    sync()
    for first in range(start, end, group * each):
        slots, mine, last = read_tile(items[row], first, end, group, each)
        for slot, item in zip(slots, mine):  # noqa: B905
            if slot <= last:
                clrt.atomic_inc(shared, digit_of(item, descending, shift))
    sync()
    for digit in range(me, DIGITS, group):
        counts[row, digit * parts + part] = shared[digit]


def padded(i: Any) -> Any:
    """Keeps work-items that step by 8 or 16 words in different banks."""
    return i + (i >> 5)


def scan_group(value: Any, group: int) -> Any:
    """The sums of the earlier work-items' values and of all. It takes only two barriers."""
    me, width = u32(clrt.get_local_id(0)), min(group, 16)
    sums = clrt.local_array(padded(group), u32)
    totals = clrt.local_array(group // width, u32)
    sums[padded(me)] = value
    sync()
    if me < group // width:
        at, total = padded(me * width), u32(0)
        for k, term in enumerate([sums[at + k] for k in range(width)]):
            sums[at + k] = total
            total += term
        totals[me] = total
    sync()
    before, total = sums[padded(me)], u32(0)
    for k in tuple(range(group // width)):
        before += totals[k] if k < me // width else u32(0)
        total += totals[k]
    return before, total


def sort_tile(tags: Any, mine: Any, shift: int, group: int) -> None:
    """Puts the work-items' runs of up to 15 tags into `tags`, sorted by four bits. Each counts its
    own in the nibbles of one word. Meanwhile `tags` holds everyone's counts, two to a word, and
    then their running totals.
    """
    me, each = u32(clrt.get_local_id(0)), len(mine)
    nibbles = u64(0)
    ranks = [u32(0)] * each
    for k in tuple(range(each)):
        place = u64((mine[k] >> shift & 15) * 4)
        ranks[k] = u32(nibbles >> place) & 15
        nibbles += u64(1) << place
    low, high = u32(nibbles), u32(nibbles >> 32)
    for d in tuple(range(8)):
        tags[padded(d * group + me)] = (low >> 4 * d & 15) | (high >> 4 * d & 15) << 16
    sync()
    at = padded(8 * me)
    counts = [tags[at + k] for k in range(8)]
    before, total = scan_group(sum(counts), group)
    before += total << 16
    for k in tuple(range(8)):
        tags[at + k] = before
        before += counts[k]
    sync()
    for k in tuple(range(each)):
        digit = mine[k] >> shift
        ranks[k] += tags[padded((digit & 7) * group + me)] >> (digit & 8) * 2 & 0xFFFF
    sync()
    for k in tuple(range(each)):
        tags[ranks[k]] = mine[k]
    sync()


@clyth.kernel(checked=False)
@clyth.const("group", "each")
def scatter(
    out: Any,
    trail: Any,
    ends: Any,
    items: Any,
    descending: bool,
    shift: Any,
    length: int,
    parts: int,
    group: int,
    each: int,
) -> None:
    """Each tile is first sorted in local memory, so that it leaves in runs. What is sorted there
    is tags, which hold a digit above a position in the tile.
    """
    row, part, start, end = my_part(items, length, parts)
    me, tile = u32(clrt.get_local_id(0)), group * each
    kept = clrt.local_array(tile, items.dtype)
    tags = clrt.local_array(max(tile, padded(8 * group)), u32)
    firsts = clrt.local_array(DIGITS + 1, np.uint16)
    places = clrt.local_array(DIGITS, ends.dtype)  # Of the tile's first slot, for each digit.
    for digit in range(me, DIGITS, group):
        places[digit] = place_of(ends, row, digit, part, parts)
    if me == 0:
        firsts[DIGITS] = tile

    run = [me * each + k for k in range(each)]
    for first in range(start, end, tile):
        slots, mine, last = read_tile(items[row], first, end, group, each)
        for slot, item in zip(slots, mine):  # noqa: B905
            kept[slot] = item
        sync()
        digits = [digit_of(kept[slot], descending, shift) for slot in run]
        if last < tile - 1:  # Empty slots stay at the end.
            digits = [digits[k] if run[k] <= last else u32(DIGITS - 1) for k in range(each)]
        sort_tile(tags, [digits[k] << 16 | run[k] for k in range(each)], 16, group)
        halfway = [tags[slot] for slot in run]
        sync()
        sort_tile(tags, halfway, 20, group)

        for digit in range(me, DIGITS, group):
            low = u32(0)
            for step in tuple([1 << k for k in range(tile.bit_length())])[::-1]:
                if low + step <= tile and tags[low + step - 1] < u32(digit) << 16:
                    low += step
            firsts[digit] = low
            places[digit] -= low
        sync()
        for slot in slots:
            tag = tags[slot]
            origin = tag & 0xFFFF
            if slot <= last:
                to = places[tag >> 16] + slot
                move(put, out, trail, row, to, kept[origin], first + int(origin))
        sync()
        for digit in range(me, DIGITS, group):
            places[digit] += firsts[digit + 1]


@clyth.kernel(fp="exact")
def gather(out: Any, source: Any) -> None:
    load, operands = source
    i = clrt.get_global_id(0)
    out[i] = load(operands, i)


@clyth.kernel(fp="exact")
def search(out: Any, table: Any, size: int, wanted: Any, is_right: bool) -> None:
    i = clrt.get_global_id(0)
    key = order(wanted[0](wanted[1], i))
    low = 0
    while size:
        half = size >> 1
        is_after = precedes(order(table[0](table[1], low + half)), key, is_right)
        low += size - half if is_after else 0
        size = half
    out[i] = low
