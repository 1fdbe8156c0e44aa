"""Images, against NumPy's indexing and padding."""

import numpy as np
import pyopencl as cl
import pytest

import clyth
import clyth.runtime as clrt
from clyth import float4

EDGE, CLAMP = clrt.CLK_ADDRESS_CLAMP_TO_EDGE, clrt.CLK_ADDRESS_CLAMP
REPEAT = clrt.CLK_ADDRESS_REPEAT | clrt.CLK_NORMALIZED_COORDS_TRUE
MIRROR = clrt.CLK_ADDRESS_MIRRORED_REPEAT | clrt.CLK_NORMALIZED_COORDS_TRUE


def noise(*shape):
    return np.random.default_rng(0).random(shape, np.float32)


def test_samplers(run):
    @clyth.kernel
    def program(out: float4[:, :, :], picture):
        y, x = clrt.grid(2)
        at = x - 2, y - 2
        scaled = (x - 1.5) / clrt.get_image_width(picture), (y - 1.5) / picture.shape[0]
        out[y, x, 0] = clrt.read_imagef(picture, EDGE, at)
        out[y, x, 1] = clrt.read_imagef(picture, CLAMP | clrt.CLK_FILTER_NEAREST, clyth.int2(at))
        out[y, x, 2] = clrt.read_imagef(picture, REPEAT, scaled)
        out[y, x, 3] = clrt.read_imagef(picture, MIRROR, scaled)
        out[y, x, 4] = clrt.read_imagef(picture, EDGE | clrt.CLK_FILTER_LINEAR, (x - 1.25, y - 1.5))

    pixels, out = noise(3, 4, 4), np.zeros((7, 8, 5, 4), np.float32)
    run(program, out, clyth.to_image(pixels))
    for k, mode in enumerate(["edge", "constant", "wrap", "symmetric"]):
        np.testing.assert_array_equal(out[:, :, k], np.pad(pixels, [(2, 2), (2, 2), (0, 0)], mode))
    edge = np.pad(pixels, [(2, 2), (2, 3), (0, 0)], "edge")
    np.testing.assert_allclose(out[:, :, 4], 0.75 * edge[:, :-1] + 0.25 * edge[:, 1:], atol=1e-5)


def width_of(image):
    return clrt.get_image_width(image)


@clyth.kernel
def mirror(out: clyth.image2d, picture: clyth.image2d):
    y, x = clrt.grid(2)
    source = picture
    out[y, x] = source[y, width_of(picture) + width_of(out) - out.shape[1] - 1 - x] * 2


@pytest.mark.parametrize(
    ("dtype", "channels"), [("f4", ()), ("f2", (4,)), ("u1", (4,)), ("i2", (4,))]
)
def test_indexing_and_formats(run, dtype, channels):
    pixels = (noise(5, 6, *channels) * 250).astype(dtype)
    out = clyth.to_image(np.zeros_like(pixels))
    run(mirror, out, clyth.to_image(pixels))
    doubled = 2.0 * pixels[:, ::-1]
    np.testing.assert_array_equal(out.get(), doubled.clip(0, 255) if dtype == "u1" else doubled)


def test_every_kind_of_image(run):
    @clyth.task
    def program(facts: float4[:], line, lines, layers, solid, out):
        facts[0] = clrt.read_imagei(line, 2)
        facts[1] = clrt.read_imageui(lines, EDGE, (9, 1))
        facts[2] = clrt.read_imagef(layers, EDGE, float4(1.5, 0.5, 7, 0))
        facts[3] = clrt.get_image_dim(solid)
        facts[4] = (
            clrt.get_image_array_size(layers),
            clrt.get_image_height(layers),
            clrt.get_image_channel_order(out),
            clrt.get_image_channel_data_type(line),
        )
        clrt.write_imagef(
            out, (3, 2, 1), clrt.read_imagef(solid, (0, 1, clrt.get_image_depth(solid) - 1))
        )

    values = np.arange(96).reshape(2, 3, 4, 4)
    reals = values.astype(np.float32)
    facts, out = np.zeros((5, 4), np.float32), clyth.to_image(0 * reals, clyth.image3d)
    line = clyth.to_image(-values[0, 0].astype(np.int8), clyth.iimage1d)
    lines = clyth.to_image(values[0].astype(np.uint16), clyth.uimage1d_array)
    layers, solid = (clyth.to_image(reals, t) for t in (clyth.image2d_array, clyth.image3d))
    run(program, facts, line, lines, layers, solid, out)
    formats = cl.channel_order.RGBA, cl.channel_type.SIGNED_INT8
    expected = -values[0, 0, 2], values[0, 1, 3], values[1, 0, 1], (4, 3, 2, 0), (2, 3, *formats)
    np.testing.assert_array_equal(facts, expected)
    np.testing.assert_array_equal(out.get()[1, 2, 3], values[1, 1, 0])
    assert out.get().sum() == values[1, 1, 0].sum()


@clyth.task
@clyth.const("sampler")
def pick(out: float4[:], picture, sampler, x):
    out[0] = clrt.read_imagef(picture, sampler, (x, 0))
    out[1] = clrt.read_imagef(picture, (x, 0))


def test_bounds(run):
    picture = clyth.to_image(noise(2, 3, 4))
    for x in (-1, 3):
        with pytest.raises(IndexError, match=f"coordinate {x} is out of bounds"):
            run(pick, np.zeros((2, 4), np.float32), picture, clrt.CLK_ADDRESS_NONE, x)


def test_images_and_samplers_of_pyopencl(run):
    context = clyth.current_queue().to_pyopencl().context
    pixels, out = (noise(2, 3, 4) * 255).astype(np.uint8), np.zeros((2, 4), np.float32)
    form = cl.ImageFormat(cl.channel_order.BGRA, cl.channel_type.UNORM_INT8)
    flags = cl.mem_flags.READ_ONLY | cl.mem_flags.COPY_HOST_PTR
    theirs = cl.create_image(context, flags, form, (3, 2), hostbuf=pixels)
    sampler = cl.Sampler(context, False, cl.addressing_mode.CLAMP, cl.filter_mode.NEAREST)
    run(pick, out, theirs, sampler, 1)
    np.testing.assert_allclose(out, [pixels[0, 1, [2, 1, 0, 3]] / 255] * 2, rtol=1e-6)
    with pytest.raises(ValueError, match="read-only"):
        run(mirror, theirs, clyth.to_image(pixels))
    assert clyth.to_image(pixels).to_pyopencl().shape == (3, 2)


@clyth.kernel
def backwards(out: clyth.image1d_buffer, line):
    i = clrt.get_global_id(0)
    assert clrt.get_image_channel_order(out) == clrt.get_image_channel_order(line) == clrt.CLK_RGBA
    out[i] = clrt.read_imagef(line, clrt.get_image_width(line) - 1 - i)


def test_images_over_buffers(run):
    pixels = (noise(40, 4) * 255).astype(np.uint8)
    source, target = clyth.to_device(0 * pixels), clyth.buffer(len(pixels), float4)
    line, out = (clyth.to_image(a, clyth.image1d_buffer) for a in (source, target))
    source.set(pixels)
    run(backwards, out, line)
    np.testing.assert_allclose(target.get(), pixels[::-1] / 255, rtol=1e-6)
    copy = clyth.to_image(0 * pixels, clyth.image1d_buffer)
    run(backwards, copy, out.to_pyopencl())
    np.testing.assert_array_equal(copy.get(), pixels)


def test_wrong_images_over_buffers():
    @clyth.task
    def program(out: float4[:], line):
        out[0] = line[1]

    array = clyth.to_device(noise(8, 4))
    line = clyth.to_image(array, clyth.image1d_buffer)
    for same in (line, line.to_pyopencl()):
        with pytest.raises(ValueError, match="'out' and 'line' are the same memory"):
            program(array, same)
    with pytest.raises(clyth.CompileError, match="image1d_buffer takes no sampler"):
        pick(array, line, EDGE, 0)
    with pytest.raises(TypeError, match="must be image1d_buffer, and it is image1d"):
        backwards(clyth.to_image(noise(8, 4), clyth.image1d), line)
    with pytest.raises(TypeError, match="cannot share"):
        clyth.to_image(array, clyth.image1d)
    for view in (array[1:], array[::2], array.reshape(2, 16), array[:0]):
        with pytest.raises(ValueError, match="image"):
            clyth.to_image(view, clyth.image1d_buffer)


def test_wrong_calls():
    picture = clyth.to_image(noise(2, 2, 4))
    with pytest.raises(ValueError, match="same image"):
        mirror(picture, picture)
    with pytest.raises(TypeError, match="must be image2d"):
        mirror(picture, noise(2, 2, 4))
    with pytest.raises(TypeError, match="must be image2d, and it is image3d"):
        mirror(picture, clyth.to_image(noise(2, 2, 4), clyth.image3d))
    with pytest.raises(TypeError, match="cannot hold float64"):
        clyth.to_image(np.zeros((2, 2)))
    with pytest.raises(ValueError, match="1, 2 or 4 channels"):
        clyth.to_image(noise(2, 2, 3))
    with pytest.raises(ValueError, match="allows 1 to"):
        clyth.to_image(noise(1, 2**20))


def test_emulation_needs_no_device(python, no_device):
    script = """
        import numpy as np, clyth

        @clyth.task
        def copy(out, picture):
            out[0] = picture[1] + 1

        out, picture = (clyth.to_image(np.int8(v), clyth.iimage1d) for v in ([0, 0], [3, 4]))
        copy(out, picture)
        array = clyth.to_device(np.int8([0, 0]))
        copy(clyth.to_image(array, clyth.iimage1d_buffer), picture)
        print(out.get(), array.get())
    """
    assert python(script, env={"CLYTH_EMULATE": "1", **no_device}).stdout == "[5 0] [5 0]\n"


def test_images_in_a_tuple_and_their_rows(run):
    @clyth.task
    def program(out: float4[:], pictures):
        for picture in pictures:
            for k, pixel in enumerate(picture[1]):
                out[k] += pixel

    a, out = noise(2, 2, 3, 4), np.zeros((3, 4), np.float32)
    run(program, out, tuple(map(clyth.to_image, a)))
    np.testing.assert_array_equal(out, a[:, 1].sum(axis=0))
