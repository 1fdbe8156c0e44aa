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
BLOCK = 128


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


def get(arrays: Any, *index: int) -> Any:
    if isinstance(arrays, tuple):
        return tuple([get(part, *index) for part in arrays])
    return arrays[index]


def put(arrays: Any, state: Any, *index: int) -> None:
    if isinstance(arrays, tuple):
        for part, number in zip(arrays, state, strict=True):
            put(part, number, *index)
    else:
        arrays[index] = state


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


def fold_stretch(fold: Any, source: Any, o: int, i: int, stretch: Any, ahead: int) -> Any:
    """Of the elements from `start + lane` up to `stop`, `step` apart. Those that make no whole
    batch are loaded `ahead` at a time.
    """
    load, operands = source
    start, stop, step, lane = stretch
    total = blank(fold[0])
    rest = start
    for k in range(start, stop - BATCH * step + 1, BATCH * step):
        items = tuple([load(operands, o, k + lane + j * step, i) for j in range(BATCH)])
        batch = combine_all(fold, items)
        total = batch if k == start else combine(fold, total, batch)
        rest = k + BATCH * step
    for k in range(max(rest, start), stop, ahead * step):
        if k + lane < stop:
            places = [min(k + lane + j * step, stop - 1) for j in range(ahead)]
            items = tuple([load(operands, o, place, i) for place in places])
            total = items[0] if k == start else combine(fold, total, items[0])
            for j, item in enumerate(items[1:], 1):
                if k + lane + j * step < stop:
                    total = combine(fold, total, item)
    return total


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
def reduce_alone(sink: Any, source: Any, fold: Any, count: int, length: int, lanes: int) -> None:
    """Each index takes a part by itself, and the last part may be up to twice as long. With several
    `lanes` there is one column, and the last id picks the elements that one lane of a vector gets.
    """
    o, part, i = clrt.grid(3)
    start = part * length
    stop = min(count, start + (2 * length if part + 1 == clrt.get_global_size(1) else length))
    column, lane = (0, i) if lanes > 1 else (i, 0)
    total = fold_stretch(fold, source, o, column, (start, stop, lanes, lane), 1)
    deliver(sink, fold, total, o, part, i)


@clyth.kernel(fp="exact")
@clyth.const("size")
def reduce_in_teams(
    sink: Any, source: Any, fold: Any, shape: Any, parts: Any, teams: Any, size: int
) -> None:
    """A group has a team for each of `rows` by `columns` results. Each `step` members interleave
    over a run of the part's elements, and then the team's totals are combined in order.
    """
    outer, count, inner = shape
    number, length = parts
    rows, team, columns, blocks, step, run = teams
    me = clrt.get_local_id(0)
    rest, block = divmod(clrt.get_group_id(0), blocks)
    row_block, part = divmod(rest, number)
    rest, column = divmod(me, columns)
    row, member = divmod(rest, team)
    o, i = row_block * rows + row, block * columns + column
    has_column = row < rows and o < outer and i < inner

    end = min(count, (part + 1) * length)
    start, lane = part * length + member // step * run, member % step
    total = blank(fold[0])
    if row < rows and o < outer and i < inner:
        total = fold_stretch(fold, source, o, i, (start, min(end, start + run), step, lane), 4)

    scratch = local_arrays(total, size)
    spacing = run if step == 1 else 1
    distance = 1
    while distance < team:
        place = member & (2 * distance - 1)
        if place == distance:
            put(scratch, total, me)
        clrt.barrier(clrt.CLK_LOCAL_MEM_FENCE)
        if has_column and place == 0 and start + lane + distance * spacing < end:
            total = combine(fold, total, get(scratch, (me + distance * columns) & (size - 1)))
        distance *= 2
    if member == 0 and row < rows and o < outer and i < inner:
        deliver(sink, fold, total, o, part, i)


def local_arrays(state: Any, size: int) -> Any:
    if isinstance(state, tuple):
        return tuple([local_arrays(part, size) for part in state])
    return clrt.local_array(size, type(state))


# Scans. `carries` is None, or holds the total up to the end of each part.


def carried(fold: Any, carries: Any, o: int, part: int, i: int) -> Any:
    if carries is not None and part > 0:
        return get(carries, o, part - 1, i)
    return blank(fold[0])


@clyth.kernel(fp="exact")
def scan_alone(result: Any, source: Any, fold: Any, carries: Any, count: int, length: int) -> None:
    load, operands = source
    o, part, i = clrt.grid(3)
    stop = min(count, (part + 1) * length)
    carry = last = running = carried(fold, carries, o, part, i)
    for block in range(part * length, stop, BLOCK):
        for k in range(block, min(stop, block + BLOCK)):
            item = load(operands, o, k, i)
            running = item if k == block else combine(fold, running, item)
            last = combine(fold, carry, running) if block > 0 else running
            store_result(result, fold[0], last, o, k, i)
        carry = last


@clyth.kernel(fp="exact")
@clyth.const("size", "each")
def scan_in_groups(
    result: Any, source: Any, fold: Any, carries: Any, shape: Any, parts: Any, size: int, each: int
) -> None:
    """A group takes a part of one row, a tile at a time. The tile goes through local memory, so
    that neighbours load and store side by side, and yet `each` elements in a row meet in one place.
    """
    load, operands = source
    outer, count, _ = shape
    number, length = parts
    me = clrt.get_local_id(0)
    o, part = divmod(clrt.get_group_id(0), number)
    o = min(o, outer - 1)
    carry = carried(fold, carries, o, part, 0)
    tile, sums = local_arrays(carry, size * each), local_arrays(carry, 2 * size)
    stop = min(count, (part + 1) * length)
    for first in range(part * length, stop, size * each):
        left = stop - first
        places = [me + j * size for j in range(each)]
        items = [load(operands, o, min(first + place, stop - 1), 0) for place in places]
        for place, item in zip(places, items, strict=True):
            put(tile, item, place)
        clrt.barrier(clrt.CLK_LOCAL_MEM_FENCE)

        mine = me * each
        own = [get(tile, mine + j) for j in range(each)]
        for j in tuple(range(1, each)):
            if mine + j < left:
                own[j] = combine(fold, own[j - 1], own[j])
        total = own[each - 1]
        half = 0
        for distance in powers_below(size):
            put(sums, total, half + me)
            clrt.barrier(clrt.CLK_LOCAL_MEM_FENCE)
            if me >= distance and mine + each <= left:
                total = combine(fold, get(sums, half + me - distance), total)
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
            if first + place < stop:
                store_result(result, fold[0], get(tile, place), o, first + place, 0)


def powers_below(size: int) -> Any:
    return () if size == 1 else (*powers_below(size // 2), size // 2)
