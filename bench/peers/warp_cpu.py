"""Warp on the CPU, with fast_math and without gradients or checks."""

# In Warp, float(0) and int(0) declare variables that a loop may change.
# ruff: noqa: RUF046, UP018

import numpy as np
import warp as wp

wp.config.log_level = wp.LOG_WARNING
wp.init()
wp.set_module_options({"enable_backward": False, "fast_math": True, "optimization_level": 3})

ABOUT = wp.__version__


def launches(kernel, dim, *arguments):
    """A recorded launch, which packs its arguments once. The arrays share NumPy's memory."""
    inputs = [
        wp.array(argument, dtype=parameter.type.dtype, device="cpu", copy=False)
        if isinstance(argument, np.ndarray)
        else argument
        for argument, parameter in zip(arguments, kernel.adj.args, strict=True)
    ]
    return [wp.launch(kernel, dim, inputs, device="cpu", record_cmd=True).launch]


@wp.kernel
def saxpy_kernel(y: wp.array(dtype=float), x: wp.array(dtype=float), a: float):
    i = wp.tid()
    y[i] = y[i] + a * x[i]  # `+=` would be atomic.


def saxpy(y, x, a):
    return launches(saxpy_kernel, y.size, y, x, a)


@wp.kernel
def jacobi_kernel(out: wp.array2d(dtype=float), u: wp.array2d(dtype=float)):
    i, j = wp.tid()
    out[i + 1, j + 1] = 0.25 * (u[i, j + 1] + u[i + 2, j + 1] + u[i + 1, j] + u[i + 1, j + 2])


def jacobi(out, u):
    return launches(jacobi_kernel, (u.shape[0] - 2, u.shape[1] - 2), out, u)


@wp.kernel
def mandelbrot_kernel(image: wp.array2d(dtype=int), iterations: int):
    i, j = wp.tid()
    size = wp.float64(image.shape[0])
    cx = wp.float64(j) / size * wp.float64(3) - wp.float64(2)
    cy = wp.float64(i) / size * wp.float64(3) - wp.float64(1.5)
    x = wp.float64(0)
    y = wp.float64(0)
    n = int(0)
    while n < iterations and x * x + y * y <= wp.float64(100):
        following = x * x - y * y + cx
        y = wp.float64(2) * x * y + cy
        x = following
        n += 1
    image[i, j] = n


def mandelbrot(image, iterations):
    return launches(mandelbrot_kernel, image.shape, image, iterations)


TILE = 16


@wp.kernel
def matmul_kernel(
    c: wp.array2d(dtype=float), a: wp.array2d(dtype=float), b: wp.array2d(dtype=float)
):
    i, j = wp.tid()
    total = wp.tile_zeros(shape=(TILE, TILE), dtype=float)
    for base in range(0, a.shape[1], TILE):
        ta = wp.tile_load(a, shape=(TILE, TILE), offset=(i * TILE, base))
        tb = wp.tile_load(b, shape=(TILE, TILE), offset=(base, j * TILE))
        wp.tile_matmul(ta, tb, total)
    wp.tile_store(c, total, offset=(i * TILE, j * TILE))


def matmul(c, a, b):
    return launches(matmul_kernel, (len(c) // TILE, len(c) // TILE), c, a, b)


@wp.kernel
def nbody_kernel(force: wp.array(dtype=wp.vec4), bodies: wp.array(dtype=wp.vec4)):
    i = wp.tid()
    here = bodies[i]
    pull = wp.vec3()
    for j in range(bodies.shape[0]):
        other = bodies[j]
        d = wp.vec3(other[0] - here[0], other[1] - here[1], other[2] - here[2])
        inverse = 1.0 / wp.sqrt(wp.dot(d, d) + 0.01)
        pull += d * (other[3] * inverse * inverse * inverse)
    force[i] = wp.vec4(pull[0], pull[1], pull[2], 0.0)


def nbody(force, bodies):
    return launches(nbody_kernel, len(bodies), force, bodies)


@wp.kernel
def histogram_kernel(counts: wp.array(dtype=int), data: wp.array(dtype=wp.uint8)):
    wp.atomic_add(counts, int(data[wp.tid()]), 1)


def histogram(counts, data):
    return launches(histogram_kernel, data.size, counts, data)


@wp.kernel
def spmv_kernel(
    y: wp.array(dtype=float),
    starts: wp.array(dtype=int),
    columns: wp.array(dtype=int),
    values: wp.array(dtype=float),
    x: wp.array(dtype=float),
):
    row = wp.tid()
    total = float(0)
    for k in range(starts[row], starts[row + 1]):
        total += values[k] * x[columns[k]]
    y[row] = total


def spmv(y, *inputs):
    return launches(spmv_kernel, y.size, y, *inputs)


@wp.kernel
def life_kernel(out: wp.array2d(dtype=wp.uint8), board: wp.array2d(dtype=wp.uint8)):
    i, j = wp.tid()
    up = wp.where(i == 0, board.shape[0], i) - 1
    down = wp.where(i + 1 == board.shape[0], 0, i + 1)
    left = wp.where(j == 0, board.shape[1], j) - 1
    right = wp.where(j + 1 == board.shape[1], 0, j + 1)
    above = board[up, left] + board[up, j] + board[up, right]
    below = board[down, left] + board[down, j] + board[down, right]
    around = above + board[i, left] + board[i, right] + below
    # Three neighbours, or two and a live cell, without a branch.
    out[i, j] = wp.uint8(wp.where(int(around | board[i, j]) == 3, 1, 0))


def life(out, board):
    return launches(life_kernel, board.shape, out, board)


@wp.func
def normal_cdf(x: float):
    return 0.5 * (1.0 + wp.erf(x * 0.70710678))


@wp.kernel
def black_scholes_kernel(
    price: wp.array(dtype=float),
    spot: wp.array(dtype=float),
    strike: wp.array(dtype=float),
    years: wp.array(dtype=float),
    rate: float,
    sigma: float,
):
    i = wp.tid()
    s, k, t = spot[i], strike[i], years[i]
    spread = sigma * wp.sqrt(t)
    d1 = (wp.log(s / k) + (rate + 0.5 * sigma * sigma) * t) / spread
    price[i] = s * normal_cdf(d1) - k * wp.exp(-rate * t) * normal_cdf(d1 - spread)


def black_scholes(price, *inputs):
    return launches(black_scholes_kernel, price.size, price, *inputs)
