"""Expressions are computed late, and nothing but their speed shows it."""

import gc
import threading
import weakref

import numpy as np
import pyopencl as cl
import pyopencl.array
import pytest

import clyth
import clyth.array as ca
import clyth.runtime as clrt
from clyth import _native
from clyth.array import _expression
from twin import agree, assert_same

HOST = np.arange(1000, dtype=np.float32)


@clyth.kernel
def add_to(y, x):
    i = clrt.get_global_id(0)
    y[i] += x[i]


def through_a_mapping(x):
    with x.map() as host:
        host[:] = -1


def through_pyopencl(x):
    x.to_pyopencl().fill(-1).finish()


@pytest.mark.parametrize(
    "change",
    [
        lambda x: x.fill(-1),
        lambda x: x[::-1].set(HOST),
        lambda x: x[5:].__iadd__(1),
        lambda x: x.__setitem__([3, 4], 0),
        lambda x: x.__setitem__(x > 5, 0),
        lambda x: ca.negative(x, out=x),
        lambda x: x[::-1].sort(),
        lambda x: add_to(x, HOST),
        lambda x: add_to.emulate(x[:9], HOST),
        through_a_mapping,
        through_pyopencl,
    ],
)
def test_a_later_write_does_not_change_a_result(change):
    x = ca.asarray(HOST)
    doubled = x * 2
    later = doubled + 1
    change(x)
    assert (x.get() != HOST).any()
    assert_same(later, HOST * 2 + 1)
    assert_same(doubled, HOST * 2)


def test_nor_does_a_write_to_a_result():
    def work(xp, x):
        a = x * 2
        b, c, d = a + 1, a + 2, a + 3
        b[0] = c[1]
        a += 1
        return a, b, c, d

    agree(work, HOST.copy())


def test_nor_does_the_owner_of_wrapped_memory():
    queue = clyth.current_queue().to_pyopencl()
    other = cl.CommandQueue(queue.context)
    theirs = cl.array.to_device(queue, HOST)
    ours = ca.asarray(HOST)
    exported = cl.Buffer.from_int_ptr(ours.int_ptr)
    results = []
    for x, memory in (clyth.wrap(theirs.data, 1000, "f4"), theirs.data), (ours, exported):
        results += [x * 2 + 1, x[::-1].copy(), ca.max(x)]
        cl.enqueue_copy(other, memory, -HOST)
    assert_same(results, [HOST * 2 + 1, HOST[::-1], HOST.max()] * 2)


def test_a_copy_for_another_shape_is_made_before_the_owner_can_write():
    queue = clyth.current_queue().to_pyopencl()
    x = clyth.wrap(cl.array.to_device(queue, HOST)).reshape(10, 100)
    gate = cl.UserEvent(queue.context)
    cl.enqueue_barrier(queue, [gate])
    opener = threading.Timer(0.2, gate.set_status, [0])
    opener.start()
    flat = x.T.ravel()
    assert gate.command_execution_status == 0
    assert_same(flat, HOST.reshape(10, 100).T.ravel())


def test_operators_take_a_pyopencl_array():
    theirs = cl.array.to_device(clyth.current_queue().to_pyopencl(), HOST)
    x = clyth.wrap(theirs) * 2
    assert_same([x + theirs, x == theirs], [HOST * 3, HOST * 2 == HOST])
    assert ca.add(x, x, out=theirs) is theirs
    np.testing.assert_array_equal(theirs.get(), HOST * 4)


def test_nor_does_the_owner_of_a_numpy_array():
    host = HOST.copy()
    result = ca.zeros(1000, "f4") + host
    host[:] = 0
    assert_same(result, HOST)


def test_a_kernel_takes_an_expression():
    x = ca.asarray(HOST)
    y = x * 2
    add_to(y, x + 1)
    assert_same(y, HOST * 3 + 1)


def test_a_reduction_of_an_expression_needs_no_temporary():
    x, y = ca.ones(1 << 20, "f4"), ca.full(1 << 20, 3, "f4")
    gc.collect()
    clyth.finish()
    clyth.release_pool()
    assert float(ca.sum((x - y) ** 2)) == 4 << 20
    difference = x - y
    assert float(ca.sum(difference * difference)) == 4 << 20
    y += 2 * x
    assert clyth.pooled_bytes() < x.nbytes // 8


def kernels_written():
    return _expression.compiled.cache_info().misses


def test_a_long_loop_neither_grows_nor_recompiles():
    def run(xp, x, steps, check=lambda step: None):
        v = xp.zeros_like(x)
        for step in range(steps):
            v = v - x * (0.001 * step)
            x = x + 0.125 * v
            if step % 7 == 0:
                xp.max(x)
            check(step)
        return x, v

    counts, first = {}, weakref.ref(start := ca.asarray(HOST))
    result = run(ca, start, 200, lambda step: counts.setdefault(step, kernels_written()))
    del start
    assert counts[199] == counts[20] <= counts[0] + 10
    assert first() is None
    assert len(_native.pending) <= 2
    assert_same(result, run(np, HOST, 200))


def test_a_long_expression_is_cut_into_kernels():
    terms = " + ".join(f"x[{k}:{k + 900}] * {k}" for k in range(60))
    agree(lambda xp, x: eval(terms), HOST)


def test_many_results_do_not_wait_without_limit():
    x = ca.asarray(HOST)
    results = [x + k for k in range(200)]
    assert len(_native.pending) <= 64
    clyth.finish()
    assert not _native.pending
    assert_same(results[::50], [HOST + k for k in range(0, 200, 50)])


def test_a_result_too_large_for_the_device_spoils_nothing():
    x = ca.ones(1 << 21, "f4")
    huge = x[:, None] * x
    for _ in range(2):
        with pytest.raises(MemoryError, match=str(4 << 42)):
            huge[0]
        x += 1
        add_to(x, x)
    assert_same(x, np.full(1 << 21, 10, "f4"))
    with pytest.raises(MemoryError, match=str(8 << 50)):
        ca.zeros(1 << 50)


def test_threads_share_expressions():
    x, results = ca.asarray(HOST), {}
    shared = x * 2

    def work(k):
        own = ca.zeros_like(x)
        for _ in range(20):
            own += shared + k
        results[k] = own

    threads = [threading.Thread(target=work, args=(k,)) for k in range(4)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert_same([results[k] for k in range(4)], [(HOST * 2 + k) * 20 for k in range(4)])


def test_an_array_still_finds_itself():
    x = ca.asarray([1.0, np.nan])
    assert x in weakref.WeakSet([x])
    assert (x == x).tolist() == [True, False]
