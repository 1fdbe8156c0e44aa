"""Tuples and lists as arguments, whose numbers and arrays are passed one by one."""

import numpy as np
import pytest

import clyth
import clyth.runtime as clrt
from clyth import float4, float32


@clyth.kernel
def blend(outputs, terms):
    i = clrt.get_global_id(0)
    total, count = outputs
    total[i] = 0
    for weight, x in terms:
        total[i] += weight * x[i]
    count[i] += len(terms)


def test_nested_numbers_and_arrays(run):
    x, y = np.arange(5.0), np.arange(10.0)[::-2]
    x.flags.writeable = False
    total, count = np.ones(5), np.ones(5, np.int32)
    run(blend)((total, count), terms=[(2.0, x), (0.5, y)])
    assert total.tolist() == (2.0 * x + 0.5 * y).tolist()
    assert count.tolist() == [3] * 5


def test_device_arrays_give_an_event_and_new_numbers_compile_nothing(run):
    total, count = clyth.buffer(5, float), clyth.buffer(5, np.int32)
    x = clyth.to_device(np.arange(5.0))
    sources = set()
    for weight in (1.0, 2.5):
        run(blend)((total, count), [(weight, x), (1.0, x)]).wait()
        assert total.get().tolist() == [(weight + 1) * k for k in range(5)]
        sources.add(blend.source((total, count), [(weight, x), (1.0, x)]))
    assert len(sources) == 1


@clyth.task
def swap(pair):
    a, b = pair
    a[1] = 5
    b[1] = b[0]


def test_items_may_overlap(run):
    memory = np.zeros(3, np.int32)
    run(swap)((memory[:2], memory[1:]))
    assert memory.tolist() == [0, 5, 5]


def test_errors_name_the_item():
    frozen = np.zeros(2, np.int32)
    frozen.flags.writeable = False
    with pytest.raises(ValueError, match=r"argument 'pair\[1\]' is read-only"):
        swap((np.zeros(2, np.int32), frozen))
    with pytest.raises(clyth.CompileError, match="a dict"):
        swap((np.zeros(2, np.int32), {}))


@clyth.task
def first(out, items):
    out[0] = items[0]


def test_what_the_kernel_leaves_alone_may_be_anything(run):
    out = np.zeros(1)
    items = [1.5, {}, np.array(["text"]), 2**70, 2**64 - 1, None]
    items.append(items)
    run(first)(out, items)
    assert out[0] == 1.5


def test_const_and_long_sequences_are_compile_time():
    out = np.zeros(1)
    assert "1.25" not in first.source(out, (1.25, 2))
    assert "1.25" in clyth.const("items")(first).source(out, (1.25, out))
    assert "1.25" in first.source(out, [1.25] * 65)
    assert "1.25" in first.source(out, [1.25, [(1, 2)] * 40])


@clyth.task
def scratch(out, settings):
    shape, value = settings
    room = np.zeros(shape)
    room[-1, -1] = value
    out[0] = room.size + room[-1, -1]


def test_integers_are_compile_time_if_the_kernel_needs_that(run):
    out = np.zeros(1)
    run(scratch)(out, ((2, 3), 0.25))
    assert out[0] == 6.25
    assert scratch.source(out, ((2, 3), 0.25)) == scratch.source(out, ((2, 3), 0.5))
    assert scratch.source(out, ((2, 3), 0.25)) != scratch.source(out, ((2, 4), 0.25))


@clyth.global_work_size("job[0].size - job[1]")
@clyth.local_work_size(lambda job: job[2])
@clyth.kernel
def tiles(job, room, offset: float4):
    i, lane = clrt.get_global_id(0), clrt.get_local_id(0)
    room[0][lane] = i
    clrt.barrier()
    job[0][i] = room[0][job[2] - 1 - lane] + offset.y + room[1].z


def test_bind_shared_memory_and_vectors(run):
    out = np.zeros(6, np.float32)
    run(tiles)((out, 2, 2), (clyth.shared(float32), float4(0, 0, 100, 0)), (0, 10, 0, 0))
    assert out.tolist() == [111, 110, 113, 112, 0, 0]


def test_emulation_names_items_in_a_race():
    @clyth.kernel
    def clash(pair):
        pair[0][0] = pair[1][clrt.get_global_id(0)]

    with pytest.raises(clyth.RaceError, match=r"writes pair\[0\]\[0\]"):
        clash.emulate((np.zeros(2), np.zeros(2)))
