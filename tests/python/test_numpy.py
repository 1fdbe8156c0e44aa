"""NumPy arrays as arguments, both in place and as a device with memory of its own gets them."""

import array

import numpy as np
import pytest

import clyth
import clyth.runtime as clrt
from clyth import _native, float3, float4
from samples import saxpy


@pytest.fixture(autouse=True, params=["in place", "copied"])
def transfer(request):
    _native.always_copy(request.param == "copied")
    yield request.param
    _native.always_copy(False)


@clyth.kernel
def blend(out, x):
    i, j = clrt.grid(2)
    out[i, j] = 2 * out[i, j] + x[i, j]


@clyth.task
def running(out, x):
    for i in range(len(out)):
        out[i] = x[i] + 1


def misaligned(values):
    moved = np.zeros(values.nbytes + 1, np.uint8)[1:].view(values.dtype).reshape(values.shape)
    moved[...] = values
    return moved


VIEWS = {
    "whole": lambda a: a,
    "strided": lambda a: a[::2, 1::3],
    "reversed": lambda a: a[::-1, ::-1],
    "fortran": lambda a: a.T,
    "block": lambda a: a[1:4, 2:5],
    "column": lambda a: a[:, 3:4],
    "empty": lambda a: a[:0],
    "no columns": lambda a: a[::-1, 3:3],
}


@pytest.mark.parametrize("view", VIEWS.values(), ids=VIEWS)
def test_any_layout(view):
    out, x = np.arange(42, dtype=np.int32).reshape(6, 7), np.arange(42, dtype=np.int32) ** 2
    x = x.reshape(6, 7)
    expected = out.copy()
    view(expected)[...] = 2 * view(out) + view(x)
    assert blend(view(out), view(x)) is None
    np.testing.assert_array_equal(out, expected)


@pytest.mark.parametrize("code", "?bBhHiIlLqQfd")
def test_every_dtype(code):
    @clyth.task
    def put(out, x, value):
        out[0], out[1] = x[1], value

    x = np.array([0, 1 if code in "?fd" else np.iinfo(code).max], code)
    out = np.zeros(2, code)
    put(out, x, x[1])
    assert out.tolist() == [x[1], x[1]]


@pytest.mark.parametrize("odd", [misaligned, lambda a: a.astype(a.dtype.newbyteorder())])
def test_arrays_that_a_device_cannot_address(odd):
    y, x = odd(np.arange(5.0)), odd(np.arange(5.0) ** 2)
    saxpy(y[::-1], x, 2.0)
    np.testing.assert_array_equal(y, np.arange(5.0) + 2 * (np.arange(5.0) ** 2)[::-1])

    expected = x + x
    saxpy(x, x, 1.0)
    np.testing.assert_array_equal(x, expected)
    with pytest.raises(ValueError, match=r"argument 'y'.*shares memory with argument 'x'"):
        saxpy(x[1:], x[:-1], 1.0)
    np.testing.assert_array_equal(x, expected)


@pytest.mark.parametrize("names", ["ab", "ba"])
def test_fields_of_packed_records(names):
    records = np.zeros(4, [("a", "i2"), ("b", "f8"), ("c", "u2")])
    records["a"], records["b"], records["c"] = [1, 2, 3, 4], [10, 20, 30, 40], 9
    expected = records.copy()
    expected[names[0]] = records[names[1]] + 1
    running(records[names[0]], records[names[1]])
    np.testing.assert_array_equal(records, expected)


OVERLAPS = {
    "same": lambda a: (a, a),
    "behind": lambda a: (a[1:], a[:-1]),
    "ahead": lambda a: (a[:-1], a[1:]),
    "mirrored": lambda a: (a, a[::-1]),
    "interleaved": lambda a: (a[2::2], a[1::2]),
    "bytes": lambda a: (a[1:], a.view(np.uint8)[3:]),
    "broadcast": lambda a: (a, np.broadcast_to(a[2], 8)),
    "repeated": lambda a: (a, np.broadcast_to(a[2:3], 8)),
}


@pytest.mark.parametrize("views", OVERLAPS.values(), ids=OVERLAPS)
def test_overlapping_arguments(views):
    got, expected = np.arange(8, dtype=np.int32) * 10, np.arange(8, dtype=np.int32) * 10
    running.function(*views(expected))
    running(*views(got))
    np.testing.assert_array_equal(got, expected)


def test_read_only_memory_may_be_read(tmp_path):
    np.save(tmp_path / "x.npy", np.arange(4.0))
    y = np.ones(4)
    saxpy(y, np.load(tmp_path / "x.npy", mmap_mode="r"), 3.0)
    assert y.tolist() == [1, 4, 7, 10]


def test_a_read_only_view_is_not_written_through():
    a = np.arange(4.0)
    frozen = a.view()
    frozen.flags.writeable = False
    with pytest.raises(ValueError, match="argument 'y' is read-only"):
        saxpy(frozen, a, 1.0)
    assert a.tolist() == [0, 1, 2, 3]


def test_elements_that_the_kernel_skips_keep_their_values():
    y = np.arange(4.0)
    saxpy(y, np.ones(4), 10.0, global_work_size=2, global_work_offset=1)
    assert y.tolist() == [0, 11, 12, 3]


@pytest.mark.parametrize("vector", [float3, float4])
def test_rows_as_vectors(vector):
    @clyth.kernel
    def double(a: vector[:]):
        a[clrt.get_global_id(0)] *= 2

    for view in (lambda a: a[1:].reshape(-1, vector.lanes), lambda a: a[1:].reshape(-1, 6)[::-1]):
        a = np.arange(25, dtype=np.float32)
        expected = a.copy()
        view(expected)[:, : vector.lanes] *= 2
        double(view(a)[:, : vector.lanes])
        np.testing.assert_array_equal(a, expected)


def test_no_axes():
    @clyth.task
    def increment(out, a):
        out[0] = a[()] + 1

    out = np.zeros(1, int)
    increment(out, np.array(41))
    assert out[0] == 42


def test_other_buffers():
    out = array.array("i", [0, 0, 0])
    running(out, b"abc")
    assert out.tolist() == [98, 99, 100]


def test_host_and_device_arrays_together():
    y, x = clyth.to_device(np.ones(3)), np.arange(3.0)
    assert saxpy(y, x, 2.0) is None
    saxpy(x, y, 1.0)
    assert x.tolist() == [1, 4, 7]


def test_a_device_that_shares_memory_gets_no_copy(python, transfer):
    # Pages that nothing touches are never made resident, and a copy would touch them all.
    grown = python(f"""
        import numpy as np, clyth
        def peak():  # getrusage's peak starts from the parent's
            return int(open("/proc/self/status").read().split("VmHWM:")[1].split()[0])
        clyth.current_queue()
        clyth._native.always_copy({transfer == "copied"})
        @clyth.task
        def last(a):
            a[-1] = 1
        last(np.zeros(2, np.uint8))
        before = peak()
        a = np.zeros(1 << 28, np.uint8)
        last(a)
        assert a[-1] == 1
        print((peak() - before) >> 10)
    """).stdout
    in_place = transfer == "in place" and clyth.current_queue()._is_cpu
    assert (int(grown) < 64) == in_place
