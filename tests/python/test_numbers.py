"""Complex numbers and float16 on their way between Python and a kernel."""

from cmath import exp

import numpy as np
import pytest
from numpy import clip, finfo

import clyth
import clyth.runtime as clrt
from clyth import complex64, float16

TURN, TENTH = 0.6 + 0.8j, np.float16(0.1)


@clyth.kernel(fp="exact")
def scale(out, x, factor):
    i = clrt.get_global_id(0)
    out[i] = x[i] * factor


@pytest.mark.parametrize(
    ("dtype", "factor"),
    [
        ("complex64", 0.1 - 0.3j),
        ("complex64", np.complex128(0.1 - 0.3j)),
        (">c16", np.complex64(0.1j)),
        ("float16", np.float16(0.3)),
    ],
)
def test_arrays_of_any_strides(dtype, factor):
    values = np.random.default_rng(0).normal(size=(2, 24))
    x = (values[0] + 1j * values[1] if "c" in dtype else values[0]).astype(dtype)[::-3]
    expected = np.array([item * factor for item in x])
    for run in (scale, scale.emulate):
        out = np.zeros(16, expected.dtype)
        run(out[1::2], x, factor)
        np.testing.assert_array_equal(out[1::2], expected)
    on_device = clyth.to_device(np.zeros_like(expected))
    scale(on_device, clyth.to_device(x), factor)
    assert on_device.dtype == expected.dtype
    np.testing.assert_array_equal(on_device.get(), expected)


def test_complex_numbers_that_are_aligned_only_to_their_parts():
    x = np.arange(9.0)[1:].view(complex)
    fields = np.zeros(4, [("z", complex), ("gap", float)])
    scale(fields["z"], x, 2j)
    np.testing.assert_array_equal(fields["z"], x * 2j)


def test_annotations_and_captures():
    @clyth.task
    def program(z: complex64[:], h: float16[:], w: complex64, weak: complex, g: float16 = 0.3):
        z[0] = w * TURN + weak * exp(0j)
        h[0] = clip(g * TENTH, finfo(np.float16).eps, 1)

    for run in (program, program.emulate):
        z, h = np.zeros(1, complex64), np.zeros(1, float16)
        run(z, h, 2, np.float32(0.5))
        assert (z[0], h[0]) == (np.complex64(2) * TURN + 0.5, np.float16(0.3) * TENTH)


def test_a_complex_argument_is_no_float():
    @clyth.task
    def program(a, x: float):
        a[0] = x

    with pytest.raises(TypeError, match="'x' must be float, and it is complex"):
        program(np.zeros(1), 1j)


def test_the_host_works_out_complex_arguments():
    @clyth.kernel
    def program(z, w, t):
        i = clrt.get_global_id(0)
        z[i] = z[i] * exp(1j * t) + 1 / (1 - w)

    z = np.ones(3, np.complex64)
    assert "double" not in program.source(z, 0.5j, 2.0)
    program(z, 0.5j, 2.0)
    np.testing.assert_allclose(z, exp(2j) + 1 / (1 - 0.5j), rtol=1e-6)
