"""What emulation finds and a device hides, and the correct programs that it must let pass."""

import itertools
import traceback

import numpy as np
import pytest
from twins import agree, line_of

import clyth
import clyth.runtime as clrt
from clyth import float4, float32, int32

pytestmark = pytest.mark.filterwarnings("ignore::clyth.KernelWarning")

LOCAL, GLOBAL = clrt.CLK_LOCAL_MEM_FENCE, clrt.CLK_GLOBAL_MEM_FENCE


def finding(kernel, *arguments, at=(), **launch):
    """The message, which must name the marked lines. The traceback must end at one of them."""
    with pytest.raises(clyth.RaceError) as caught:
        kernel.emulate(*arguments, **launch)
    message = str(caught.value)
    lines = [line_of(kernel, marker) for marker in at]
    for line in lines:
        assert f"{__file__}:{line}: " in message
    last = traceback.extract_tb(caught.tb)[-1]
    assert last.filename == __file__
    assert not lines or last.lineno in lines
    return message


def test_a_write_races_with_a_neighbours_read():
    @clyth.kernel
    def program(a):
        i = clrt.get_global_id(0)
        right = a[(i + 1) % a.size]  # read
        a[i] = right  # write

    message = finding(program, np.arange(4), at=("read", "write"))
    assert message.startswith("race in global memory")
    assert "work-item 0 reads a[1]" in message
    assert "work-item 1 writes a[1]" in message


def test_two_writes_race_through_a_row():
    @clyth.kernel
    def program(a):
        i, j = clrt.grid(2)
        row = a[i]
        row[j // 2] = 1  # write

    message = finding(program, np.zeros((2, 2)), at=["write"], global_work_size=(2, 2))
    assert "work-item (0, 0) writes a[0, 0]" in message
    assert "work-item (0, 1) writes a[0, 0]" in message


def test_atomics_race_only_with_plain_accesses():
    @clyth.kernel
    def program(total, seen, peek):
        i = clrt.get_global_id(0)
        clrt.atomic_add(total, 0, i)  # atomic
        if peek:
            seen[i] = total[0]  # read

    arrays = np.zeros(1, int32), np.zeros(5, int32)
    assert agree(program, *arrays, False)[0] == 10
    assert "atomically updates total[0]" in finding(program, *arrays, True, at=("atomic", "read"))


@clyth.kernel
def copy(out, a):
    i = clrt.get_global_id(0)
    out[i] = a[i]  # copy


def test_overlapping_arguments_alias():
    x = np.arange(8, dtype=int32)
    assert "'out' and 'a' overlap" in finding(copy, x[1:], x[:-1], at=["copy"])
    assert "writes out[" in finding(copy, x, x[::-1], at=["copy"])
    assert "reads a[1]" in finding(copy, x, x.view(np.uint8), at=["copy"])

    x = np.arange(8, dtype=int32)
    copy.emulate(x, x)
    copy.emulate(x[::2], x[1::2])
    copy.emulate(x, x.view(np.uint8)[::4])
    assert x.tolist() == [1, 1, 3, 3, 5, 5, 7, 7]


def test_views_of_a_device_array_alias():
    d = clyth.to_device(np.arange(8, dtype=int32))
    copy.emulate(d[:4], d[4:])
    assert d.get().tolist() == [4, 5, 6, 7] * 2
    assert "overlap" in finding(copy, d[1:], d[:-1], at=["copy"])


def test_lanes_are_separate_elements():
    @clyth.kernel
    def program(p: float4[:], whole):
        i = clrt.get_global_id(0)
        p[i].w = p[i - 1].x + p[i - 1][1]  # lanes
        if whole:
            p[i].z = clrt.length(p[i - 1])  # whole

    p = np.arange(12, dtype=float32).reshape(3, 4)
    assert agree(program, p, False)[:, 3].tolist() == [17, 1, 9]
    assert "p[0]" in finding(program, p, True, at=["whole"])


@clyth.kernel
@clyth.const("flags")
def rotate(a, tile, flags):
    i, size = clrt.get_local_id(0), clrt.get_local_size(0)
    tile[i] = a[clrt.get_global_id(0)]  # fill
    if flags >= 0:
        clrt.barrier(flags)
    a[clrt.get_global_id(0)] = tile[(i + 1) % size]  # take


def test_a_barrier_orders_local_memory():
    result = agree(rotate, np.arange(8), clyth.shared(clyth.int64), LOCAL, local_work_size=4)
    assert result.tolist() == [1, 2, 3, 0, 5, 6, 7, 4]


@pytest.mark.parametrize("flags", [-1, 0, GLOBAL])
def test_local_memory_needs_its_fence(flags):
    arguments = np.arange(4), clyth.shared(clyth.int64), flags
    message = finding(rotate, *arguments, at=("fill", "take"), local_work_size=4)
    assert message.startswith("race in local memory")
    assert "work-item 0 reads tile[1]" in message
    assert "work-item 1 writes tile[1]" in message


@clyth.kernel
@clyth.const("flags")
def reverse(a, flags):
    i = clrt.get_global_id(0)
    value = a[-1 - i]  # read
    clrt.barrier(flags)
    a[i] = value  # write


def test_a_barrier_orders_global_memory_within_its_group():
    assert agree(reverse, np.arange(4), GLOBAL, local_work_size=4).tolist() == [3, 2, 1, 0]
    marks = "read", "write"
    message = finding(reverse, np.arange(4), LOCAL, at=marks, local_work_size=4)
    assert "No barrier with CLK_GLOBAL_MEM_FENCE" in message
    message = finding(reverse, np.arange(4), GLOBAL, at=marks, local_work_size=2)
    assert "different work-groups" in message


def test_the_first_reader_still_races_with_the_second():
    @clyth.kernel
    def program(a):
        value = a[0]  # read
        clrt.barrier(LOCAL)
        if clrt.get_local_id(0) == 0:
            a[0] = value + 1  # write

    sizes = {"global_work_size": 3, "local_work_size": 3}
    assert "work-item 1 reads" in finding(program, np.zeros(1), at=("read", "write"), **sizes)


def test_a_loop_needs_its_second_barrier():
    @clyth.kernel
    def program(a):
        tile = clrt.local_array(4, int32)
        i = clrt.get_global_id(0)
        for step in range(2):
            tile[i] = step  # write
            clrt.barrier()
            a[i] += tile[3 - i]  # read

    assert "work-item 2 reads tile[1]" in finding(
        program, np.zeros(4), at=("read", "write"), local_work_size=4
    )


def test_a_barrier_that_part_of_a_group_reaches():
    @clyth.kernel
    def program(a):
        i = clrt.get_global_id(0)
        if i >= a.size:
            return
        clrt.barrier()  # barrier
        a[i] = 1

    message = finding(program, np.zeros(6), at=["barrier"], local_work_size=4)
    assert "only 2 of the 4 work-items of work-group 1 reach a barrier" in message
    assert "work-item 6 finishes" in message


def test_different_barriers():
    def wait():
        clrt.barrier()

    @clyth.kernel
    def program(a):
        i = clrt.get_global_id(0)
        if i % 2:
            wait()  # odd
        else:
            a[i] = 1
            wait()  # even

    with pytest.raises(clyth.RaceError, match="wait at different barriers") as caught:
        program.emulate(np.zeros(4), local_work_size=4)
    for marker in ("odd", "even"):
        assert f"{__file__}:{line_of(program, marker)}: " in str(caught.value)


def test_local_memory_that_nothing_wrote():
    @clyth.kernel
    def program(a, writers):
        tile = clrt.local_array(4, int32)
        i = clrt.get_global_id(0)
        if i < writers:
            tile[i % 4] = 1
        clrt.barrier()
        a[i] = 1 // int(tile[i % 4])  # read

    # The first group has written all of its own tile, which is nothing to the second.
    message = finding(program, np.zeros(8), 6, at=["read"], local_work_size=4)
    assert message.startswith("read of local memory that nothing wrote")
    assert "work-item 6 reads tile[2]" in message


def test_an_atomic_on_unwritten_local_memory():
    @clyth.kernel
    def program(count):
        clrt.atomic_inc(count, 0)  # atomic

    sizes = {"global_work_size": 2, "local_work_size": 2}
    assert "nothing wrote" in finding(program, clyth.shared(int32, 1), at=["atomic"], **sizes)


def test_each_call_path_has_its_own_local_array():
    def swap(value):
        tile = clrt.local_array(2, int32)
        tile[clrt.get_local_id(0)] = value
        clrt.barrier()
        return tile[1 - clrt.get_local_id(0)]

    @clyth.kernel
    def program(a):
        i = clrt.get_global_id(0)
        a[i] = swap(i) * 10 + swap(i + 1)
        tiles = [clrt.local_array(2, int32) for _ in range(2)]
        tiles[0][i], tiles[1][i] = 100, 200
        a[i] += tiles[0][i] + tiles[1][i]

    assert agree(program, np.zeros(2, int32), local_work_size=2).tolist() == [312, 301]


FENCES = (LOCAL, GLOBAL, LOCAL)
SIZES = {"global_work_size": 6, "local_work_size": 3}
NOTHING, READ, WRITE, ATOMIC = range(4)


@clyth.kernel
def scripted(seen, a, kinds):
    i = clrt.get_global_id(0)
    for phase, flags in enumerate((*FENCES, LOCAL)):
        if kinds[phase, i] == READ:
            seen[i] = a[0]
        elif kinds[phase, i] == WRITE:
            a[0] = 1
        elif kinds[phase, i] == ATOMIC:
            clrt.atomic_inc(a, 0)
        clrt.barrier(flags)


def has_race(kinds, group_size):
    """The definition, on every pair of accesses."""
    for (p, i), (q, j) in itertools.combinations(np.argwhere(kinds), 2):
        is_harmless = kinds[p, i] == kinds[q, j] != WRITE
        is_fenced = i // group_size == j // group_size and GLOBAL in FENCES[p:q]
        if i != j and not is_harmless and not is_fenced:
            return True
    return False


def test_exactly_the_races_are_found():
    random, verdicts = np.random.default_rng(1), []
    for _ in range(200):
        kinds = random.choice(4, (4, 6), p=[0.82, 0.1, 0.04, 0.04])
        kinds[:, 3:] *= random.random() < 0.3
        try:
            scripted.emulate(np.zeros(6), np.zeros(1, int32), kinds, **SIZES)
            verdicts.append(False)
        except clyth.RaceError:
            verdicts.append(True)
        assert verdicts[-1] == has_race(kinds, 3), kinds
    assert 40 < sum(verdicts) < 160


class Window:
    def __init__(self, cells):
        self.cells = cells

    @property
    def total(self):
        return self.cells.sum()  # total

    def __iter__(self):
        yield from self.cells[::-1]  # item


READERS = {
    "a view": lambda a, order: a[::-1][1:].T[0],
    "a reshaped view": lambda a, order: a.reshape(2, 2)[:, 0][1],
    "an index array": lambda a, order: a[order].sum(),
    "an index": lambda a, order: order[a[2:3]].sum(),
    "an expression": lambda a, order: np.sum(order * a[1:3]),
    "a product": lambda a, order: order @ a[2:],
    "a property": lambda a, order: Window(a[2:]).total,
    "a generator": lambda a, order: sum(Window(a[1:3])),
}


@clyth.kernel
@clyth.global_work_size(2)
def write_and_read(out, a, order, at, read):
    if clrt.get_global_id(0) == 0:
        a[at : at + 1] += 1
    else:
        out[0] = read(a, order)


@pytest.mark.parametrize("way", READERS)
def test_a_race_is_found_through(way):
    arrays = np.zeros(1), np.zeros(4, int), np.array([1, 2])
    message = finding(write_and_read, *arrays, 2, READERS[way])
    assert "work-item 0 writes a[2]" in message
    assert "work-item 1 reads a[2]" in message
    write_and_read.emulate(*arrays, 0, READERS[way])


def test_stores_touch_only_the_elements_that_they_choose():
    @clyth.kernel
    def program(a, order, keep):
        i = clrt.get_global_id(0)
        a[0, order[i]] = np.zeros_like(a[0]).sum()  # scatter
        a[1][keep[i] > 0] = 1  # mask
        a[2:, i::2] *= 2

    a, order, keep = np.ones((4, 4)), np.array([[0, 3], [1, 2]]), np.eye(2, 4)
    program.emulate(a, order, keep)
    assert "writes a[0, 3]" in finding(program, a, order | 2, keep, at=["scatter"])
    assert "writes a[1, 0]" in finding(program, a, order, keep[[0, 0]], at=["mask"])


def test_an_instance_that_is_an_argument_has_its_arrays_watched():
    @clyth.kernel
    def program(out, window):
        i = clrt.get_global_id(0)
        out[i] = window.total
        window.cells[i] = 0

    assert "reads window.cells[0]" in finding(program, np.zeros(2), Window(np.ones(2)))


def test_a_reduction_reads_local_memory_that_nothing_wrote():
    @clyth.kernel
    def program(out, rows):
        tile = clrt.local_array((3, 2), float32)
        tile[:2, clrt.get_local_id(0)] = 1
        clrt.barrier()
        out[clrt.get_global_id(0)] = Window(tile[:rows, 1]).total

    program.emulate(np.zeros(2), 2, local_work_size=2)
    assert "reads tile[2, 1]" in finding(program, np.zeros(2), 3, local_work_size=2)


def test_a_generator_that_part_of_a_group_leaves():
    def steps(count):
        for step in range(count):
            clrt.barrier()
            yield step

    @clyth.kernel
    def program(out):
        i = clrt.get_global_id(0)
        out[i] = sum(steps(i + 1))

    assert "only 1 of the 2 work-items" in finding(program, np.zeros(2), local_work_size=2)
