"""Device arrays, on a device and as emulation keeps them on the host."""

import ctypes
import pickle

import numpy as np
import pytest

import clyth
import clyth.runtime as clrt
from samples import saxpy, store

BLOCK = np.arange(24, dtype=np.int32).reshape(2, 3, 4)


@pytest.fixture(params=["device", "host"])
def anywhere(request, monkeypatch):
    if request.param == "host":
        monkeypatch.setenv("CLYTH_EMULATE", "1")


@pytest.mark.usefixtures("anywhere")
class TestArrays:
    @pytest.mark.parametrize(
        "host",
        [BLOCK, BLOCK.T, BLOCK[:, ::-2], BLOCK[:0], BLOCK.astype(">f8"), np.array(True), [1.5, 2]],
    )
    def test_there_and_back(self, host):
        array, host = clyth.to_device(host), np.asarray(host)
        assert (array.shape, array.ndim, array.size) == (host.shape, host.ndim, host.size)
        assert (array.dtype.name, array.nbytes) == (host.dtype.name, host.nbytes)
        assert array.get().shape == host.shape
        np.testing.assert_array_equal(array.get(), host)

    @pytest.mark.parametrize("name", [ctypes.c_float, np.float32, clyth.cl_float, "f4"])
    def test_a_new_buffer_has_zeros_of_the_type_named(self, name):
        clyth.to_device(np.ones(6, np.float32))  # leaves ones in the pool
        for array in (clyth.buffer([2, 3], ctype=name), clyth.buffer((2, 3), name)):
            assert array.ctype is ctypes.c_float
            np.testing.assert_array_equal(array.get(), np.zeros((2, 3), np.float32), strict=True)

    @pytest.mark.parametrize(
        "key",
        [1, -1, (1, 2, 3), np.s_[:, 1:], np.s_[::-1, ::2, 3:0:-2], np.s_[..., 1], np.s_[None, 5:]],
    )
    def test_views(self, key):
        array, expected = clyth.to_device(BLOCK), BLOCK.copy()
        view = array[key]
        np.testing.assert_array_equal(view.get(), expected[key], strict=True)
        view.set(-expected[key])
        expected[key] *= -1
        np.testing.assert_array_equal(array.get(), expected)
        view.fill(7)
        expected[key] = 7
        np.testing.assert_array_equal(array.get(), expected)

    def test_views_of_views(self):
        array = clyth.to_device(BLOCK)
        view = array.reshape(6, -1)[::-1].T[1:][:, 2]
        np.testing.assert_array_equal(view.get(), BLOCK.reshape(6, -1)[::-1].T[1:][:, 2])
        assert [row.get().tolist() for row in array] == BLOCK.tolist()
        with pytest.raises(ValueError, match="copy"):
            array.T.reshape(24, copy=False)

    def test_kernels_on_views(self):
        array = clyth.to_device(np.arange(8.0))
        event = saxpy(array[::2], array[:0:-2], 10.0)
        event.wait()
        assert event.done()
        assert array.get().tolist() == [70, 1, 52, 3, 34, 5, 16, 7]

    def test_assignment_broadcasts(self):
        array = clyth.buffer((2, 2), np.uint8)
        array[:] = [1, 2]
        array[1, 1] = 255
        assert array.get().tolist() == [[1, 2], [1, 255]]
        assert array[1, 1].item() == 255
        assert type(array[1, 1].item()) is int

    @pytest.mark.parametrize("values", [[1, 2**63], np.int64([3, 4]), np.int8(5), [[[6, 7]]]])
    def test_integers_that_fit_are_taken_from_any_type(self, values):
        array, expected = clyth.buffer(2, np.uint64), np.zeros(2, np.uint64)
        array[:] = values
        expected[:] = np.array(values, np.uint64)
        np.testing.assert_array_equal(array.get(), expected)

    def test_mapping(self):
        array = clyth.to_device(np.arange(6.0))
        saxpy(array, array, 1.0)
        with array[::-2].map() as host:
            assert host.tolist() == [10, 6, 2]
            host += 1
        assert array.get().tolist() == [0, 3, 4, 7, 8, 11]
        del array
        assert host.tolist() == [11, 7, 3]

    def test_vectors(self):
        @clyth.kernel
        def swap(a):
            i = clrt.get_global_id(0)
            a[i] = a[i].zyx

        array = clyth.buffer(3, ctype=clyth.float3)
        assert (array.shape, array.ctype) == ((3,), clyth.float3)
        array[1:].fill(clyth.float3(1, 2, 3))
        swap(array[2:])
        assert array.get().tolist() == [[0, 0, 0], [1, 2, 3], [3, 2, 1]]
        assert array[2].item().x == 3
        assert clyth.to_device(array.get(), clyth.float3).shape == (3,)

    @pytest.mark.parametrize(
        ("misuse", "error", "message"),
        [
            (lambda a: a[4], IndexError, "out of bounds"),
            (lambda a: a[[0.5]], IndexError, "integer"),
            (lambda a: a.set([1, 2]), ValueError, r"shape \(4,\) from one of \(2,\)"),
            (lambda a: a.fill(np.uint64(2**63)), OverflowError, "too large|out of bounds"),
            (lambda a: a.set([0, 0, -1, 2**63]), OverflowError, "too large|out of bounds"),
            (lambda a: clyth.buffer(1, float).fill(None), TypeError, "Cannot cast"),
            (lambda a: a.set(np.ma.array([1, 2, 3, 4])), TypeError, "mask"),
            (lambda a: clyth.to_device(np.ma.array([1])), TypeError, "mask"),
            (bool, ValueError, "ambiguous"),
            (lambda a: list(a[0]), TypeError, "unsized"),
            (lambda a: a.set(np.ones(4)), TypeError, "float64"),
            (lambda a: a.fill(0.5), TypeError, "float64"),
            (lambda a: a.fill(256), OverflowError, "256"),
            (lambda a: a.fill([1, 2, 3, 4]), ValueError, "one value"),
            (lambda a: a.item(), ValueError, "this has 4"),
            (np.asarray, TypeError, "get"),
            (pickle.dumps, TypeError, "get"),
            (lambda a: clyth.buffer(-1, int), ValueError, "negative"),
            (lambda a: clyth.buffer(1), TypeError, "one type"),
            (lambda a: clyth.to_device(["text"]), TypeError, "U4"),
            (lambda a: clyth.shared(int, -1), ValueError, "negative"),
        ],
    )
    def test_misuse(self, misuse, error, message):
        array = clyth.to_device(np.arange(4, dtype=np.uint8))
        with pytest.raises(error, match=message):
            misuse(array)
        assert array.get().tolist() == [0, 1, 2, 3]


def test_the_pool_reuses_memory_until_it_is_released():
    clyth.release_pool()
    clyth.buffer(1 << 20, np.uint8)
    assert clyth.pooled_bytes() == 1 << 20
    similar = clyth.buffer((1 << 20) - 100, np.uint8)
    assert clyth.pooled_bytes() == 0
    del similar
    assert clyth.release_pool() == 1 << 20
    assert clyth.pooled_bytes() == 0


def test_the_pool_never_reuses_memory_whose_handle_was_given_out():
    clyth.release_pool()
    assert clyth.buffer(100, np.uint8).int_ptr != 0
    assert clyth.pooled_bytes() == 0


def test_too_much_memory_is_an_error_that_gives_the_size():
    kept = clyth.to_device([1, 2])
    with pytest.raises(MemoryError, match=str(2**50 + 1)) as caught:
        clyth.buffer(2**50 + 1, np.uint8)
    assert isinstance(caught.value, clyth.DeviceError)
    assert kept.get().tolist() == [1, 2]


def test_dropping_an_array_that_a_kernel_is_using():
    total = clyth.buffer(1 << 16, np.float64)
    for value in range(50):
        saxpy(total, clyth.to_device(np.full(1 << 16, value, np.float64)), 1.0)
        clyth.buffer(1 << 16, np.float64).fill(-1)
    assert (total.get() == sum(range(50))).all()


def test_a_read_raises_what_a_kernel_did():
    array = clyth.buffer(2, np.int64)
    store(array, 5, 1)
    with pytest.raises(IndexError):
        array.get()
    store(array, 1, 1)
    assert array[1].item() == 1
