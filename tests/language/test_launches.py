"""The launch rules, and the decorators that take part in them."""

import numpy as np
import pytest

import clyth
import clyth.runtime as clrt
from device import assert_same
from operands import blank, noise


@pytest.mark.parametrize(
    "launch",
    [
        {"covers": (13, 7)},
        {"size": (5, 3), "offset": (8, 1)},
        {"covers": (9, 5), "offset": (4, 2)},
        {"size": (13, 7), "local": (4, 4)},
        {"size": (0, 7)},
    ],
    ids=str,
)
def test_a_free_kernel_runs_once_for_each_index(device, launch):
    @clyth.kernel
    def program(out):
        i, j = clrt.grid(2)
        out[i, j, 0] += 1
        out[i, j, 1] = i * 100 + j + clrt.get_global_offset(2)
        out[i, j, 2] = clrt.get_global_size(0) * 100 + clrt.get_global_size(1)
        out[i, j, 3] = clrt.get_global_offset(0) * 100 + clrt.get_global_offset(1)
        out[i, j, 4] = clrt.get_work_dim()

    device.agree(program, blank((13, 7, 5)), **launch)


@pytest.mark.parametrize("n", [0, 1, 257, 4099])
def test_sizes_that_fill_no_work_group(device, n):
    @clyth.kernel
    def program(y, x, a):
        i = clrt.get_global_id(0)
        y[i] += a * x[i]

    device.agree(program, noise(n), noise(n, seed=1), 0.3)


def test_each_id_takes_the_axis_that_it_indexes(device):
    @clyth.kernel
    def program(weights, out):
        i, j = clrt.grid(2)
        out[j, i] += weights[(i + j) % 2]

    device.agree(program, noise(2, int), blank((3, 8)), covers=(8, 3))


def test_a_kernel_that_asks_for_no_id_runs_once(device):
    @clyth.kernel
    def program(out):
        out[0] += 1

    device.agree(program, blank(5), covers=1)


def test_a_size_that_cannot_be_inferred(device):
    @clyth.kernel
    def program(out):
        out[2 * clrt.get_global_id(0)] = 1

    assert "size" in device.fails(program, blank(8), at="").split("\n")[0]


def test_ids_past_32_bits(device):
    @clyth.kernel
    def program(out):
        i = clrt.get_global_id(0)
        out[i - clrt.get_global_offset(0)] = i * 3

    device.agree(program, blank(8), size=8, offset=2**31 - 4)


@pytest.mark.parametrize("offset", [2**32 - 14, 2**40])
def test_a_work_group_with_an_offset_past_32_bits(device, offset):
    @clyth.kernel
    def program(out):
        i = clrt.get_global_id(0)
        clrt.barrier()
        out[i - clrt.get_global_offset(0)] = i + clrt.get_global_offset(0)

    flags = ["--tuning", "style=gpu"]
    out = device.run(program, blank(8), size=8, local=4, offset=offset, flags=flags).out
    assert out.tolist() == [2 * offset + k for k in range(8)]


@pytest.mark.parametrize(
    "decorator",
    [
        "bind('global_work_size', 5)",
        "bind('global_work_size', 'out.size // 2')",
        "global_work_size(lambda out, step: len(out) // step)",
    ],
)
def test_bound_sizes(device, decorator):
    text = f"""
    @clyth.{decorator}
    @clyth.kernel
    def program(out, step):
        out[step * clrt.get_global_id(0)] = clrt.get_global_size(0)
    """
    device.agree(text, blank(11), 2, covers=5)


def test_bound_parameters_and_what_overrides_them(device):
    @clyth.kernel
    @clyth.bind("count", "out.size * 10")
    @clyth.bind("base", 1000)
    @clyth.global_work_offset(1)
    @clyth.global_work_size(2)
    def program(out, base, count):
        i = clrt.get_global_id(0)
        out[i] = base + count + i

    out = np.zeros(5, int)
    assert_same(device.run(program, out).out, [0, 1051, 1052, 0, 0])
    assert_same(device.run(program, out, 7, size=4, offset=0).out, [57, 58, 59, 60, 0])


@pytest.mark.parametrize("taps", [1, 3])
def test_const_parameters(device, taps):
    @clyth.const("taps")
    @clyth.kernel
    def program(out, taps):
        i = clrt.get_global_id(0)
        scratch = np.zeros(taps, np.int64)
        scratch[i % taps] = i
        out[i] = scratch[-1] + len(scratch)

    device.agree(program, blank(6), taps)


def test_clyther_names(device):
    text = """
    import ctypes
    import clyther as cly
    import clyther.runtime as rt

    @cly.global_work_size(lambda a: a.size)
    @cly.kernel
    def program(a):
        gid = rt.get_global_id(0)
        a[gid] = cly.cl_float(gid) / 3 + ctypes.c_ubyte(gid + 254)
    """
    ids = np.arange(4)
    expected = ids.astype(np.float32) / 3 + (ids + 254).astype(np.uint8)
    assert_same(device.run(text, blank(4, float)).a, expected.astype(float))
