"""Reductions and scans along the middle axis of a source of shape (outer, count, inner).

A value is a number, a record, or a tuple or instance of values. Its kind is the same with types in
place of the numbers and records. Its state is plain tuples of numbers, and many states are held as
the same tuples of arrays. A `fold` is a kind and an associative function. That needs no identity,
since it is called only on real values.
"""

from typing import Any

import _clyth
import numpy as np

import clyth
import clyth.runtime as clrt

BATCH = 8
# A scan adds up this many by themselves, so that a large carry does not round them away.
BLOCK = 512
# The totals that a work-item combines between two barriers of a scan.
RADIX = 4
# A CPU fetches ahead in each page by itself, so it reads fastest from a few places at once.
STREAMS = 4
# Those places are far apart, and this many of their batches are added up by themselves.
CHAIN = 16


def kind_of(value: Any) -> Any:
    parts = _clyth.parts(value)
    if parts is not None:
        return _clyth.with_parts(value, [kind_of(part) for part in parts])
    if _clyth.is_array(value) and value.ndim == 0 and value.dtype.names is not None:
        return value.dtype
    if not _clyth.is_number(value):
        _clyth.refuse(
            f"expected a number, a record, or a tuple of them, not {_clyth.describe(value)}", ""
        )
    return type(value)


def parts_like(kind: Any, value: Any) -> Any:
    """The pairs of a part's kind and the value's part, or None for a number or a record."""
    kinds, parts = _clyth.parts(kind), _clyth.parts(value)
    if kinds is None and (np.dtype(kind).names is not None or _clyth.is_number(value)):
        return None
    if kinds is None or parts is None or len(kinds) != len(parts):
        wanted = _clyth.describe(to_value(kind, blank(kind)))
        _clyth.refuse(f"cannot combine {_clyth.describe(value)} with {wanted}", "")
    return tuple(zip(kinds, parts, strict=True))


def fields_of(part: Any) -> Any:
    if not _clyth.is_array(part):
        return part
    if part.ndim > 0:
        return tuple([fields_of(part[j]) for j in range(len(part))])
    return tuple([fields_of(part[name]) for name in part.dtype.names])


def to_state(kind: Any, value: Any) -> Any:
    pairs = parts_like(kind, value)
    if pairs is not None:
        return tuple([to_state(*pair) for pair in pairs])
    if np.dtype(kind).names is None:
        return kind(value)
    return fields_of(to_value(kind, value))


def to_value(kind: Any, state: Any) -> Any:
    kinds = _clyth.parts(kind)
    if kinds is not None:
        return _clyth.with_parts(kind, [to_value(*pair) for pair in zip(kinds, state, strict=True)])
    if np.dtype(kind).names is None:
        return kind(state)
    record = np.zeros(1, kind)
    record[0] = state
    return record[0]


def blank(kind: Any, number: Any = 0) -> Any:
    """A state for variables to start with. No function of the user's is called on it."""
    kinds = _clyth.parts(kind)
    if kinds is not None:
        return tuple([blank(part, number) for part in kinds])
    if np.dtype(kind).names is None:
        return kind(number)
    return fields_of(np.zeros(1, kind)[0])


def combine(fold: Any, a: Any, b: Any) -> Any:
    kind, function = fold
    return to_state(kind, function(to_value(kind, a), to_value(kind, b)))


def within(index: Any, shape: Any) -> Any:
    """The kernels' own indices need no checks."""
    return tuple([_clyth.below(at, extent) for at, extent in zip(index, shape, strict=True)])


def fetch(source: Any, shape: Any, *index: int) -> Any:
    load, operands = source
    return load(operands, *within(index, shape))


def divide(number: int, divisor: int) -> tuple[int, int]:
    """The compiler would make a variant of `%` for launches whose numbers are small."""
    quotient = number // divisor
    return quotient, _clyth.below(number - quotient * divisor, divisor)


def bounded(start: int, stop: int, count: int) -> tuple[int, int]:
    return _clyth.below(start, count), _clyth.below(stop, count + 1)


def part_of(part: int, length: int, count: int) -> tuple[int, int]:
    """Where a part starts and stops, if the last one takes what is left."""
    return part * length, count if part + 1 == clrt.get_global_size(1) else (part + 1) * length


def get(arrays: Any, *index: int) -> Any:
    if isinstance(arrays, tuple):
        return tuple([get(part, *index) for part in arrays])
    return arrays[within(index, arrays.shape)]


def put(arrays: Any, state: Any, *index: int) -> None:
    if isinstance(arrays, tuple):
        for part, number in zip(arrays, state, strict=True):
            put(part, number, *index)
    else:
        arrays[within(index, arrays.shape)] = state


# Sources of states


def states(operands: Any, *index: int) -> Any:
    kind, (load, arrays) = operands
    return to_state(kind, load(arrays, *index))


def stored(operands: Any, *index: int) -> Any:
    return get(operands[0], *index)


def onto_initial(operands: Any, o: int, k: int, i: int) -> Any:
    fold, initial, (load, arrays) = operands
    state = load(arrays, o, k, i)
    return combine(fold, to_state(fold[0], initial), state) if k == 0 else state


def after_initial(operands: Any, o: int, k: int, i: int) -> Any:
    fold, initial, (load, arrays) = operands
    return load(arrays, o, k - 1, i) if k > 0 else to_state(fold[0], initial)


# What the host needs to know


def types_in(kind: Any) -> Any:
    kinds = _clyth.parts(kind)
    return np.dtype(kind) if kinds is None else tuple([types_in(part) for part in kinds])


def widened(kind: Any, value: Any) -> Any:
    """The kind, with number types that also hold the value's."""
    pairs = parts_like(kind, value)
    if pairs is not None:
        return _clyth.with_parts(kind, [widened(*pair) for pair in pairs])
    if np.dtype(kind).names is not None:
        return kind
    unknown = clrt.get_global_id(0)
    return type(kind(unknown) if unknown else value)


def sample(kind: Any) -> Any:
    return to_value(kind, blank(kind, clrt.get_global_id(0)))


def settled(kind: Any, function: Any) -> Any:
    """The kind that also holds all that the function makes of its values."""
    wider = widened(kind, function(sample(kind), sample(kind)))
    return wider if types_in(wider) == types_in(kind) else settled(wider, function)


@clyth.kernel
def types_of_fold(source: Any, function: Any, initial: Any, finish: Any) -> None:
    load, operands = source
    unknown = clrt.get_global_id(0)
    element = kind_of(load(operands, unknown, unknown, unknown))
    kind = settled(element if initial is None else widened(element, initial), function)
    result = kind if finish is None else kind_of(finish(sample(kind)))
    _clyth.answer((kind, types_in(kind_of(blank(kind))), types_in(result)))


@clyth.kernel
def type_of_element(source: Any) -> None:
    load, operands = source
    _clyth.answer(types_in(kind_of(load(operands, clrt.get_global_id(0)))))


# Reductions


def combine_all(fold: Any, items: Any) -> Any:
    """In pairs, which rounds less and leaves fewer steps that wait for one another."""
    if len(items) == 1:
        return items[0]
    half = len(items) // 2
    return combine(fold, combine_all(fold, items[:half]), combine_all(fold, items[half:]))


def fold_stretch(
    fold: Any, source: Any, shape: Any, o: int, i: int, stretch: Any, ahead: int
) -> Any:
    """Of the elements from `start + lane` up to `stop`, `step` apart. Those that make no whole
    batch are loaded `ahead` at a time.
    """
    start, stop = bounded(stretch[0], stretch[1], shape[1])
    step, lane = stretch[2:]
    total = blank(fold[0])
    rest = start
    for k in range(start, stop - BATCH * step + 1, BATCH * step):
        items = tuple([fetch(source, shape, o, k + lane + j * step, i) for j in range(BATCH)])
        batch = combine_all(fold, items)
        total = batch if k == start else combine(fold, total, batch)
        rest = k + BATCH * step
    return fold_rest(fold, source, shape, o, i, (start, stop, step, lane), rest, total, ahead)


def fold_streams(fold: Any, source: Any, shape: Any, o: int, stretch: Any) -> Any:
    """As `fold_stretch`, for a function that commutes. A batch comes from several places."""
    start, stop = bounded(stretch[0], stretch[1], shape[1])
    step, lane = stretch[2:]
    width = BATCH // STREAMS * step
    spacing = (stop - start) // (BATCH * step) * width
    places = tuple([s * spacing + j for s in range(STREAMS) for j in range(0, width, step)])
    end = _clyth.below(start + spacing, shape[1])
    total = chain = blank(fold[0])
    for k in range(start, end, width):
        items = tuple([fetch(source, shape, o, k + place + lane, 0) for place in places])
        batch = combine_all(fold, items)
        turn = (k - start) & (CHAIN * width - 1)
        chain = batch if turn == 0 else combine(fold, chain, batch)
        if turn == (CHAIN - 1) * width or k + width == end:
            total = chain if k - turn == start else combine(fold, total, chain)
    rest = start + STREAMS * spacing
    return fold_rest(fold, source, shape, o, 0, (start, stop, step, lane), rest, total, 1)


def fold_rest(
    fold: Any,
    source: Any,
    shape: Any,
    o: int,
    i: int,
    stretch: Any,
    rest: int,
    total: Any,
    ahead: int,
) -> Any:
    """Adds the stretch from `rest` on to `total`, which is that of what comes before."""
    start, stop, step, lane = stretch
    for k in range(_clyth.below(rest, shape[1] + 1), stop, ahead * step):
        if k + lane < stop:
            places = [min(k + lane + j * step, stop - 1) for j in range(ahead)]
            items = tuple([fetch(source, shape, o, place, i) for place in places])
            total = items[0] if k == start else combine(fold, total, items[0])
            for j, item in enumerate(items[1:], 1):
                if k + lane + j * step < stop:
                    total = combine(fold, total, item)
    return total


def fold_staged(
    fold: Any, source: Any, shape: Any, o: int, stretch: Any, size: int, each: int
) -> Any:
    """Of this work-item's run in its group's stretch. Neighbours fetch its next `each` elements
    for it, since a GPU is slow unless they load side by side.
    """
    start, stop = bounded(stretch[0], stretch[1], shape[1])
    run, me = stretch[2], _clyth.below(clrt.get_local_id(0), size)
    total = blank(fold[0])
    tile = local_arrays(total, size * (each + 1))  # The gaps spread the runs over the banks.
    owners, offset = tuple([me // each + j for j in range(0, size, size // each)]), me % each
    places = tuple([owner * run + offset for owner in owners])
    for k in range(0, _clyth.below(run, shape[1] + each), each):
        items = load_tile(source, shape, o, start + k, stop, places)
        clrt.barrier(clrt.CLK_LOCAL_MEM_FENCE)
        for owner, item in zip(owners, items, strict=True):
            put(tile, item, owner * (each + 1) + offset)
        clrt.barrier(clrt.CLK_LOCAL_MEM_FENCE)
        left = _clyth.below(min(max(stop - start - me * run - k, 0), each), each + 1)
        batch = get(tile, me * (each + 1))
        for j in tuple(range(1, each)):
            if j < left:
                batch = combine(fold, batch, get(tile, me * (each + 1) + j))
        if left > 0:
            total = batch if k == 0 else combine(fold, total, batch)
    return total


def load_tile(source: Any, shape: Any, o: int, first: int, stop: int, places: Any) -> Any:
    return tuple([fetch(source, shape, o, min(first + place, stop - 1), 0) for place in places])


def store_result(result: Any, kind: Any, state: Any, *index: int) -> None:
    arrays, finish = result
    if finish is None:
        put(arrays, state, *index)
    else:
        value = finish(to_value(kind, state))
        put(arrays, to_state(kind_of(value), value), *index)


def deliver(sink: Any, fold: Any, total: Any, o: int, part: int, i: int) -> None:
    """Either `totals` or `result` may be None. With both, one kernel serves every later pass."""
    totals, result, initial, is_last = sink
    if totals is not None:
        put(totals, total, o, part, i)
    if result is not None and (totals is None or is_last):
        whole = total if initial is None else combine(fold, to_state(fold[0], initial), total)
        store_result(result, fold[0], whole, o, 0, i)


@clyth.kernel(fp="exact")
@clyth.const("lanes")
def reduce_alone(sink: Any, source: Any, fold: Any, shape: Any, length: int, lanes: int) -> None:
    """Each index takes a part by itself. With several `lanes` there is one column, and the last id
    picks the elements that one lane of a vector gets.
    """
    o, part, i = clrt.grid(3)
    start, stop = part_of(part, length, shape[1])
    if lanes > 1:
        total = fold_streams(fold, source, shape, o, (start, stop, lanes, _clyth.below(i, lanes)))
    else:
        total = fold_stretch(fold, source, shape, o, i, (start, stop, 1, 0), 1)
    deliver(sink, fold, total, o, part, i)


@clyth.kernel(fp="exact")
@clyth.const("lanes")
def add_rows(totals: Any, source: Any, fold: Any, shape: Any, length: int, lanes: int) -> None:
    """A CPU goes along a few long rows at a time, and adds them to a row of `totals` that stays in
    its cache. The last id picks the columns that one lane of a vector gets.
    """
    o, part, lane = clrt.grid(3)
    start, stop = bounded(*part_of(part, length, shape[1]), shape[1])
    whole = _clyth.below(stop - ((stop - start) & (STREAMS - 1)), shape[1] + 1)
    lane, last = _clyth.below(lane, lanes), _clyth.below(shape[2] & -lanes, shape[2] + 1)

    def add(k: int, rows: int, i: int) -> None:
        total = combine_all(fold, tuple([fetch(source, shape, o, k + j, i) for j in range(rows)]))
        if k > start:
            total = combine(fold, get(totals, o, part, i), total)
        put(totals, total, o, part, i)

    def sweep(k: int, rows: int) -> None:
        for i in range(0, last, lanes):
            add(k, rows, i + lane)
        for i in range(last, shape[2], lanes):  # A branch by itself would keep the lanes apart.
            if i + lane < shape[2]:
                add(k, rows, i + lane)

    for k in range(start, whole, STREAMS):
        sweep(k, STREAMS)
    for k in range(whole, stop):
        sweep(k, 1)


@clyth.kernel(fp="exact")
@clyth.const("size", "each")
def reduce_in_teams(
    sink: Any, source: Any, fold: Any, shape: Any, parts: Any, teams: Any, size: int, each: int
) -> None:
    """A group has a team for each of `rows` by `columns` results. Each `step` members interleave
    over a run of the part's elements, and then the team's totals are combined in order. If `each`
    is not zero, the group is one team whose members have a run each.
    """
    outer, count, inner = shape
    number, length = parts
    rows, team, columns, blocks, step, run = teams
    step = _clyth.below(step - 1, size) + 1
    me = _clyth.below(clrt.get_local_id(0), size)
    rest, block = divide(clrt.get_group_id(0), blocks)
    row_block, part = divide(rest, number)
    rest, column = divide(me, columns)
    row, member = divide(rest, team)
    o, i = row_block * rows + row, block * columns + column
    turn, lane = divide(member, step)
    start, end = part * length + turn * run, min(count, (part + 1) * length)
    # How many more of the part's elements there are, from this member's first on.
    left = end - start - lane if row < rows and o < outer and i < inner else 0
    total = blank(fold[0])
    if each > 0:
        total = fold_staged(fold, source, shape, o, (part * length, end, run), size, each)
    elif left > 0:
        stretch = start, min(end, start + run), step, lane
        total = fold_stretch(fold, source, shape, o, i, stretch, 4)

    scratch = local_arrays(total, size)
    spacing = run if step == 1 else 1
    distance = 1
    while distance < team:
        distance = _clyth.below(distance, size)
        place = member & (2 * distance - 1)
        if place == distance:
            put(scratch, total, me)
        clrt.barrier(clrt.CLK_LOCAL_MEM_FENCE)
        if place == 0 and distance * spacing < left:
            total = combine(fold, total, get(scratch, me + distance * columns))
        distance *= 2
    if member == 0 and left > 0:
        deliver(sink, fold, total, o, part, i)


def local_arrays(state: Any, size: int) -> Any:
    if isinstance(state, tuple):
        return tuple([local_arrays(part, size) for part in state])
    return clrt.local_array(size, type(state))


# Scans. `carries` is None, or holds the running totals of the parts, with `lanes` for each part.


def carried(fold: Any, carries: Any, o: int, place: int, i: int) -> Any:
    if carries is not None and place > 0:
        return get(carries, o, place - 1, i)
    return blank(fold[0])


@clyth.kernel(fp="exact")
@clyth.const("lanes")
def scan_alone(
    result: Any, source: Any, fold: Any, carries: Any, shape: Any, length: int, lanes: int
) -> None:
    """Each index takes a part, as in `reduce_alone`. A batch is scanned apart from what came
    before it, so that a processor can work on several at once.
    """
    o, part, i = clrt.grid(3)
    start, stop = bounded(*part_of(part, length, shape[1]), shape[1])
    whole = _clyth.below(stop - ((stop - start) & (BATCH - 1)), shape[1] + 1)
    carry = before = running = carried(fold, carries, o, part * lanes, i)
    for block in range(start, whole, BLOCK):
        for k in range(block, min(whole, block + BLOCK), BATCH):
            own = [fetch(source, shape, o, k + j, i) for j in range(BATCH)]
            for j in tuple(range(1, BATCH)):
                own[j] = combine(fold, own[j - 1], own[j])
            for j, item in enumerate(own):
                total = combine(fold, before, item) if k > 0 else item
                store_result(result, fold[0], total, o, k + j, i)
            running = own[-1] if k == block else combine(fold, running, own[-1])
            before = combine(fold, carry, running) if block > 0 else running
        carry = before
    for k in range(whole, stop):
        item = fetch(source, shape, o, k, i)
        before = combine(fold, before, item) if k > 0 else item
        store_result(result, fold[0], before, o, k, i)


@clyth.kernel(fp="exact")
@clyth.const("size", "each")
def scan_in_groups(
    result: Any, source: Any, fold: Any, carries: Any, shape: Any, parts: Any, size: int, each: int
) -> None:
    """A group takes a part of one row, a tile at a time. The tile goes through local memory, so
    that neighbours load and store side by side, and yet `each` elements in a row meet in one place.
    """
    number, length = parts
    me = _clyth.below(clrt.get_local_id(0), size)
    o, part = divide(clrt.get_group_id(0), number)
    carry = carried(fold, carries, o, part, 0)
    tile, sums = local_arrays(carry, size * each), local_arrays(carry, 2 * size)
    start, stop = bounded(part * length, min(shape[1], (part + 1) * length), shape[1])
    places = tuple([me + j * size for j in range(each)])
    items = load_tile(source, shape, o, start, stop, places)
    for first in range(start, stop, size * each):
        left = stop - first
        for place, item in zip(places, items, strict=True):
            put(tile, item, place)
        if left > size * each:  # The next tile is on its way while this one is scanned.
            items = load_tile(source, shape, o, first + size * each, stop, places)
        clrt.barrier(clrt.CLK_LOCAL_MEM_FENCE)

        mine = me * each
        own = [get(tile, mine + j) for j in range(each)]
        for j in tuple(range(1, each)):
            if mine + j < left:
                own[j] = combine(fold, own[j - 1], own[j])
        total = own[each - 1]
        half = 0
        for distance in powers_below(size, RADIX):
            put(sums, total, half + me)
            clrt.barrier(clrt.CLK_LOCAL_MEM_FENCE)
            for back in tuple(range(distance, min(RADIX * distance, size), distance)):
                if me >= back and mine + each <= left:
                    total = combine(fold, get(sums, half + me - back), total)
            half = size - half
        if first > 0 and mine + each <= left:
            total = combine(fold, carry, total)
        put(sums, total, half + me)
        clrt.barrier(clrt.CLK_LOCAL_MEM_FENCE)

        before = get(sums, half + me - 1) if me > 0 else carry
        carry = get(sums, half + size - 1)
        for j, item in enumerate(own):
            is_later = first + mine > 0 and mine + j < left
            put(tile, combine(fold, before, item) if is_later else item, mine + j)
        clrt.barrier(clrt.CLK_LOCAL_MEM_FENCE)
        for place in places:
            if place < left:
                store_result(result, fold[0], get(tile, place), o, first + place, 0)


def powers_below(size: int, base: int, power: int = 1) -> Any:
    return () if power >= size else (power, *powers_below(size, base, power * base))


# Functions that are not associative


@clyth.kernel(fp="exact")
@clyth.const("is_scan")
def fold_in_turn(result: Any, source: Any, fold: Any, shape: Any, is_scan: bool) -> None:
    o, i = clrt.grid(2)
    total = fetch(source, shape, o, 0, i)
    for k in range(1, shape[1]):
        if is_scan:
            store_result(result, fold[0], total, o, k - 1, i)
        total = combine(fold, total, fetch(source, shape, o, k, i))
    store_result(result, fold[0], total, o, shape[1] - 1 if is_scan else 0, i)
