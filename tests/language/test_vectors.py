"""Vectors, against the same arithmetic on NumPy's last axis."""

from __future__ import annotations

import numpy as np
import pytest

import clyth
import clyth.runtime as clrt
from clyth import float2, float3, float4, float8, float32, int4, int32, uchar4, uint8
from device import assert_same
from operands import blank, edges, left, noise, right


def test_float_arithmetic(device):
    @clyth.kernel
    def program(out: float4[:, :], a: float4[:], b: float4[:], scale):
        i = clrt.get_global_id(0)
        x, y = a[i], b[i]
        out[i, 0] = x + y * x - y
        out[i, 1] = x / y
        out[i, 2] = 0.1 * x + scale
        out[i, 3] = -x * i
        out[i, 4] = 1 / y - x.w
        x *= y
        x += 2
        out[i, 5] = x
        out[i, 6] = abs(y)
        out[i, 7] = y % 0.25

    x, y, i = noise((9, 4)), noise((9, 4), seed=1), np.arange(9, dtype=float32)[:, None]
    rows = [x + y * x - y, x / y, 0.1 * x + 0.3, -x * i, 1 / y - x[:, 3:], x * y + 2, abs(y)]
    out = device.run(program, blank((9, 8, 4), float32), x, y, 0.3).out
    assert_same(out, np.stack([*rows, y % 0.25], axis=1))


@pytest.mark.parametrize(("vector", "dtype"), [("int4", "int32"), ("uchar4", "uint8")])
def test_integer_arithmetic(device, vector, dtype):
    forms = ["x + y", "x - y", "x * y", "x // y", "x % y", "x & y | 5", "x ^ ~y", "x << y"]
    forms += ["x >> y", "-x", "x * 3 + 100", "x // 4", "abs(x)"]
    stores = "; ".join(f"out[i, {k}] = {form}" for k, form in enumerate(forms))
    text = f"""
    @clyth.kernel
    def program(out: {vector}[:, :], a: {vector}[:], b: {vector}[:]):
        i = clrt.get_global_id(0)
        x, y = a[i], b[i]
        {stores}
    """
    x, y = left(edges(dtype)).reshape(-1, 4), right(edges(dtype)).reshape(-1, 4)
    with np.errstate(all="ignore"):
        expected = np.stack([eval(form, {"x": x, "y": y}) for form in forms], axis=1)
    assert_same(device.run(text, np.zeros_like(expected), x, y).out, expected)


def test_lanes_and_swizzles(device):
    def spoiled(v):
        v.x = 9
        return v

    @clyth.kernel
    def program(out: float4[:, :], a: float4[:]):
        i = clrt.get_global_id(0)
        v = a[i]
        out[i, 0] = v.wzyx
        out[i, 1] = float4(v.zw, v.x, 1)
        out[i, 2] = float4(v[1])
        out[i, 3] = float4(v[i % 4], v[-1], v[-1 - i % 4], len(v))
        x, y, z, w = v
        out[i, 4] = float4(y, z, w, x)
        copy = v
        copy.xy = copy.yx
        copy[2] += 1
        out[i, 5] = copy
        out[i, 6] = spoiled(v) + v
        out[i, 7] = float8(v, copy).hi + float4(float2(1, 2), v.xx)
        a[i].y = 5
        a[i].zw *= 2

    a = noise((6, 4))

    def rows(i, v):
        x, y, z, w = v
        copy = float32([y, x, z + 1, w])
        picked = [v[i % 4], w, v[-1 - i % 4], 4]
        sums = [float32([9, y, z, w]) + v, copy + float32([1, 2, x, x])]
        return [v[::-1], [z, w, x, 1], [y] * 4, picked, [y, z, w, x], copy, *sums]

    result = device.run(program, blank((6, 8, 4), float32), a)
    assert_same(result.out, float32([rows(i, v) for i, v in enumerate(a)]))
    assert_same(result.a, a * float32([1, 0, 2, 2]) + float32([0, 5, 0, 0]))


def test_packed_float3_and_geometry(device):
    @clyth.kernel
    def program(normals: float3[:], sizes, a: float3[:], b: float3[:]):
        i = clrt.get_global_id(0)
        normals[i] = clrt.normalize(clrt.cross(a[i], b[i]))
        sizes[i, 0] = clrt.dot(a[i], b[i])
        sizes[i, 1] = clrt.length(a[i])
        sizes[i, 2] = clrt.distance(a[i], b[i])
        a[i].z = 0

    a, b = noise((7, 3)), noise((7, 3), seed=1)
    result = device.run(program, blank((7, 3), float32), blank((7, 3), float32), a, b)
    cross, norm = np.cross(a, b), np.linalg.norm
    sizes = np.stack([(a * b).sum(axis=1), norm(a, axis=1), norm(a - b, axis=1)], axis=1)
    np.testing.assert_allclose(result.normals, cross / norm(cross, axis=1)[:, None], atol=1e-5)
    np.testing.assert_allclose(result.sizes, sizes, atol=1e-6)
    assert_same(result.a[:, :2], a[:, :2])
    assert not result.a[:, 2].any()


def test_conversions_and_vector_arguments(device):
    @clyth.kernel
    def program(whole: int4[:], pixels: uchar4[:], a: float4[:], shift):
        i = clrt.get_global_id(0)
        whole[i] = int4(a[i] * 1000) + int4(shift, shift)
        pixels[i] = uchar4(whole[i])
        a[i] = float4(pixels[i]) / 255

    a = noise((5, 4))

    result = device.run(program, blank((5, 4), int32), blank((5, 4), uint8), a, "int2(3, -4)")
    whole = (a * 1000).astype(int32) + int32([3, -4, 3, -4])
    assert_same(result.whole, whole)
    assert_same(result.pixels, whole.astype(uint8))
    assert_same(result.a, whole.astype(uint8).astype(float32) / 255)


def test_a_lane_out_of_range(device):
    @clyth.task
    def program(out, a: float4[:], k):
        out[0] = a[0][k]  # here

    assert "IndexError" in device.fails(program, blank(1, float32), noise((2, 4)), 4)
