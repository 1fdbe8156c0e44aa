"""Sharing queues, memory and events with PyOpenCL, in both directions."""

import gc

import numpy as np
import pyopencl as cl
import pyopencl.array as cla
import pyopencl.cltypes
import pytest

import clyth
from samples import saxpy

X = np.arange(8, dtype=np.float32)


def new_context():
    return cl.Context([clyth.current_queue().to_pyopencl().device])


@pytest.fixture(scope="module")
def context():
    return new_context()


@pytest.fixture
def queue(context, own_queue):
    queue = cl.CommandQueue(context)
    clyth.use_queue(queue)
    return queue


def upload(context, values):
    return cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=values)


def test_their_arrays_are_arguments(queue):
    y, x = cla.to_device(queue, X), cla.to_device(queue, X)
    event = saxpy(y[2:6], x[::-2], 10.0)
    assert y.events[-1].int_ptr == event.int_ptr
    expected = X.copy()
    expected[2:6] += 10 * X[::-2]
    np.testing.assert_array_equal(y.get(), expected)
    saxpy(cla.empty(queue, 0, np.float32), x, 1.0).wait()


@pytest.mark.parametrize("name", ["float3", "float4", "float16"])
def test_their_arrays_of_vectors(queue, name):
    dtype, lanes = getattr(cl.cltypes, name), int(name.removeprefix("float"))
    host = np.arange(dtype.itemsize, dtype=np.float32).reshape(4, -1)
    array = cla.to_device(queue, host.view(dtype)[:, 0])
    saxpy(array[:2], array[2:], 2.0)
    saxpy.emulate(array[:2], array[2:], 1.0)
    host[:2, :lanes] += 3 * host[2:, :lanes]
    np.testing.assert_array_equal(array.get().view(np.float32), host.ravel())


@pytest.mark.parametrize("how", ["__call__", "emulate"])
def test_a_sub_buffer_overlaps_its_parent(queue, context, how):
    @clyth.task
    def count(later, earlier):
        for i in range(len(later)):
            later[i] = earlier[i] + 1

    start = queue.device.mem_base_addr_align // 8
    parent = upload(context, np.zeros(start + 8, np.uint8))
    whole = clyth.wrap(parent, start + 8, np.uint8)
    part = clyth.wrap(parent.get_sub_region(start, 4), 4, np.uint8)
    getattr(count, how)(part, whole[start - 1 :])
    assert whole[start:].get().tolist() == [1, 2, 3, 4, 0, 0, 0, 0]


def test_their_arrays_can_be_emulated_on(queue):
    y = cla.to_device(queue, X)
    saxpy.emulate(y[4:], y[:4], 2.0)
    assert y.get().tolist() == [0, 1, 2, 3, 4, 7, 10, 13]


def test_a_launch_waits_for_an_arrays_events(queue, context):
    other, gate = cl.CommandQueue(context), cl.UserEvent(context)
    y, x = cla.to_device(queue, X), cla.to_device(other, 0 * X).with_queue(None)
    x.add_event(cl.enqueue_copy(other, x.data, X, wait_for=[gate], is_blocking=False))
    event = saxpy(y, x, 1.0)
    assert not event.done()
    gate.set_status(cl.command_execution_status.COMPLETE)
    np.testing.assert_array_equal(y.get(), 2 * X)


@pytest.mark.parametrize("spell", [lambda value: value, lambda value: value.int_ptr])
def test_their_queues_buffers_and_events(queue, context, spell):
    clyth.use_queue(spell(queue))
    assert clyth.current_queue().int_ptr == queue.int_ptr
    memory, gate = upload(context, X), cl.UserEvent(context)
    y = clyth.wrap(spell(memory), 3, np.float32, strides=8, offset=4)
    assert y.int_ptr == memory.int_ptr
    event = saxpy(y, y, 1.0, wait_for=[spell(gate)])
    assert not event.done()
    gate.set_status(cl.command_execution_status.COMPLETE)

    back = np.empty_like(X)
    cl.enqueue_copy(cl.CommandQueue(context), back, memory, wait_for=[event.to_pyopencl()])
    assert back.tolist() == [0, 2, 2, 6, 4, 10, 6, 7]


def test_wrapped_memory_outlives_its_owner(queue, context):
    array = clyth.wrap(upload(context, X), (2, 4), np.float32)
    gc.collect()
    np.testing.assert_array_equal(array.get(), X.reshape(2, 4))


def test_our_arrays_are_theirs():
    ours = clyth.to_device(X)
    saxpy(ours, ours, 1.0)
    theirs = ours[4:].to_pyopencl()
    assert theirs.base_data.int_ptr == ours.int_ptr
    theirs.set(theirs.get() + 1)
    assert ours.get().tolist() == [0, 2, 4, 6, 9, 11, 13, 15]

    del ours
    clyth.buffer(8, np.float32)
    assert theirs.get().tolist() == [9, 11, 13, 15]
    assert clyth.wrap(theirs)[1].item() == 11


def test_their_kernel_on_our_buffer():
    queue, array = clyth.current_queue().to_pyopencl(), clyth.to_device(X)
    source = "kernel void negate(global float* a) { a[get_global_id(0)] *= -1; }"
    negate = cl.Program(queue.context, source).build(cache_dir=False).negate
    negate(queue, (8,), None, cl.Buffer.from_int_ptr(array.int_ptr))
    np.testing.assert_array_equal(array.get(), -X)


def test_an_out_of_order_queue(context, own_queue):
    unordered = cl.command_queue_properties.OUT_OF_ORDER_EXEC_MODE_ENABLE
    clyth.use_queue(cl.CommandQueue(context, properties=unordered))
    y = clyth.to_device(X)
    for _ in range(10):
        saxpy(y, y, 1.0)
    np.testing.assert_array_equal(y.get(), 1024 * X)


def test_memory_of_another_context_is_refused_by_name(queue):
    stranger, y = new_context(), clyth.to_device(X)
    wrapped = clyth.wrap(upload(stranger, X), 8, np.float32)
    for x in (wrapped, cla.to_device(cl.CommandQueue(stranger), X)):
        with pytest.raises(ValueError, match=r"argument 'x'.*another OpenCL context"):
            saxpy(y, x, 1.0)
    np.testing.assert_array_equal(y.get(), X)
    np.testing.assert_array_equal(wrapped.get(), X)


def test_misuse(queue, context):
    memory = upload(context, X)
    with pytest.raises(TypeError, match=r"(?s)argument 'y'.*clyth\.wrap"):
        saxpy(memory, X, 1.0)
    with pytest.raises(ValueError, match="does not fit in a buffer of 32 bytes"):
        clyth.wrap(memory, 9, np.float32)
    with pytest.raises(TypeError, match="shape and the dtype"):
        clyth.wrap(memory)
    with pytest.raises(TypeError, match="a command queue"):
        clyth.use_queue(context)
    with pytest.raises(ValueError, match="not the handle"):
        clyth.wrap(0, 1, np.float32)
    constant = clyth.wrap(cl.Buffer(context, cl.mem_flags.READ_ONLY, 32), 8, np.float32)
    with pytest.raises(ValueError, match="'y' is read-only"):
        saxpy(constant, X, 1.0)
