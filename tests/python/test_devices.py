"""`clyth.on`, and arrays that move between devices."""

import asyncio
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import clyth


def test_two_devices(python):
    python(
        """
        import numpy as np, pytest, clyth, clyth.array as xp

        @clyth.kernel
        def add(a, n):
            a[clyth.runtime.get_global_id(0)] += n

        names = clyth.device_names()
        first, second = 0, len(names) - 1
        assert names[first] != names[second]
        with clyth.on(first):
            x = clyth.to_device([1, 2, 3])
            add(x, 10)
            with clyth.on(second):
                y = clyth.to_device(x)
                add(y, 100)
                with pytest.raises(ValueError, match="another OpenCL context"):
                    add(x, 1)
                doubled = x[::-1] * 2
            assert clyth.current_queue() == x.device
        assert (x.device.device_name, y.device.device_name) == (names[first], names[second])
        assert (doubled.device, doubled.tolist()) == (x.device, [26, 24, 22])
        assert y.to_device(second) is y.to_device(names[second]) is y
        back = y[::-1].to_device(first)
        assert (back.device, back.tolist()) == (x.device, [113, 112, 111])
        assert {x.device, y.device} <= set(xp.__array_namespace_info__().devices())
        assert clyth.current_queue() in xp.__array_namespace_info__().devices()

        with clyth.on(y.device):
            add(y, 1, global_work_size=4)
        with pytest.raises(IndexError):
            clyth.finish()
        """,
        env={"POCL_DEVICES": "pthread basic"},
    )


def test_the_default_device_is_opened_once(python):
    python("""
        import clyth
        x = clyth.buffer(1, int)
        with clyth.on(x.device.device_name):
            assert clyth.current_queue() == x.device
    """)


def test_a_block_ends_with_an_exception():
    outside, inside = clyth.current_queue(), clyth.Queue()
    with pytest.raises(KeyError), clyth.on(inside):
        raise KeyError
    assert clyth.current_queue() == outside


def test_a_block_holds_for_its_own_thread_and_task():
    outside, inside = clyth.current_queue(), clyth.Queue()
    with ThreadPoolExecutor(1) as pool:
        pool.submit(int).result()
        with clyth.on(inside):
            assert pool.submit(clyth.current_queue).result() == outside

    async def after_a_pause(queue):
        with clyth.on(queue):
            await asyncio.sleep(0)
            return clyth.current_queue()

    async def both():
        return await asyncio.gather(after_a_pause(inside), after_a_pause(outside))

    assert asyncio.run(both()) == [inside, outside]


@pytest.mark.parametrize("dtype", [clyth.float4, np.dtype([("a", "i1"), ("b", "f8")])])
def test_a_move_keeps_the_type(dtype):
    other = clyth.Queue()
    x = clyth.to_device(np.ones(3, dtype), dtype)
    moved = x.to_device(other)
    assert (moved.device, moved.shape, moved.dtype) == (other, (3,), x.dtype)
    np.testing.assert_array_equal(moved.get(), np.ones(3, dtype))


@pytest.mark.parametrize(
    ("device", "error", "message"),
    [
        (99, clyth.DeviceError, "The devices are"),
        (1024, clyth.DeviceError, "The devices are"),
        ("none such", clyth.DeviceError, "The devices are"),
        (-1, ValueError, "negative"),
        (True, TypeError, "queue"),
        (1.0, TypeError, "queue"),
    ],
)
def test_no_such_device(device, error, message):
    with pytest.raises(error, match=message), clyth.on(device):
        pass


def test_emulation_opens_no_device(python, no_device):
    python(
        """
        import clyth
        with clyth.on("gpu"):
            assert clyth.to_device([1, 2]).to_device(1).tolist() == [1, 2]
        """,
        env={**no_device, "CLYTH_EMULATE": "1"},
    )
