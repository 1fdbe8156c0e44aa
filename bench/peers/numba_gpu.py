"""Numba CUDA, with fastmath and without checks, at the best of several launch shapes."""

import math
from functools import partial

import numpy as np

# numba-cuda needs this name, which NumPy 2.5 has dropped.
vars(np).setdefault("row_stack", np.vstack)

import numba  # noqa: E402
from numba import cuda, float32, int32, uint32  # noqa: E402
from numba.cuda import libdevice  # noqa: E402

ABOUT = numba.__version__

TILE = 16
GROUP = 256

kernel = cuda.jit(fastmath=True)


def launches(function, shapes, *arguments):
    """One for each grid and block. The arrays share CuPy's memory, and numbers are 32-bit."""

    def convert(argument):
        if isinstance(argument, float):
            return np.float32(argument)
        if isinstance(argument, int):
            return np.int32(argument)
        return cuda.as_cuda_array(argument, sync=False)

    converted = [convert(argument) for argument in arguments]
    return [partial(function[grid, block], *converted) for grid, block in shapes]


def line(n, each=(1,)):
    """`each` is how many elements a thread of a grid-stride loop may take."""
    blocks = (128, 256, 512, 1024)
    return [(math.ceil(n / (block * count)), block) for block in blocks for count in each]


def plane(rows, cols):
    blocks = ((16, 16), (32, 4), (32, 8), (64, 4), (128, 1), (256, 1), (512, 1))
    return [((math.ceil(cols / x), math.ceil(rows / y)), (x, y)) for x, y in blocks]


@kernel
def saxpy_kernel(y, x, a):
    for i in range(cuda.grid(1), y.size, cuda.gridsize(1)):
        y[i] += a * x[i]


def saxpy(y, x, a):
    return launches(saxpy_kernel, line(y.size, (1, 4, 16, 64)), y, x, a)


@kernel
def jacobi_kernel(out, u):
    j, i = cuda.grid(2)
    rows, cols = u.shape
    if 0 < i < rows - 1 and 0 < j < cols - 1:
        out[i, j] = float32(0.25) * (u[i - 1, j] + u[i + 1, j] + u[i, j - 1] + u[i, j + 1])


def jacobi(out, u):
    return launches(jacobi_kernel, plane(*u.shape), out, u)


@kernel
def mandelbrot_kernel(image, iterations):
    j, i = cuda.grid(2)
    size = image.shape[0]
    if i < size and j < size:
        cx, cy = -2.0 + j / size * 3, -1.5 + i / size * 3
        x = y = 0.0
        n = int32(0)
        while n < iterations and x * x + y * y <= 100:
            x, y = x * x - y * y + cx, 2 * x * y + cy
            n = int32(n + 1)
        image[i, j] = n


def mandelbrot(image, iterations):
    return launches(mandelbrot_kernel, plane(*image.shape), image, iterations)


@kernel
def matmul_kernel(c, a, b):
    ta = cuda.shared.array((TILE, TILE), float32)
    tb = cuda.shared.array((TILE, TILE), float32)
    lj, li = cuda.threadIdx.x, cuda.threadIdx.y
    j, i = cuda.grid(2)
    total = float32(0)
    for base in range(0, a.shape[1], TILE):
        ta[li, lj] = a[i, base + lj]
        tb[li, lj] = b[base + li, j]
        cuda.syncthreads()
        for k in range(TILE):
            total += ta[li, k] * tb[k, lj]
        cuda.syncthreads()
    c[i, j] = total


def matmul(c, a, b):
    tiles = len(c) // TILE
    return launches(matmul_kernel, [((tiles, tiles), (TILE, TILE))], c, a, b)


@kernel
def nbody_kernel(force, bodies):
    tile = cuda.shared.array((GROUP, 4), float32)
    i, lane, n = cuda.grid(1), cuda.threadIdx.x, bodies.shape[0]
    own = min(i, n - 1)
    px, py, pz = bodies[own, 0], bodies[own, 1], bodies[own, 2]
    x = y = z = float32(0)
    for base in range(0, n, GROUP):
        for part in range(4):
            # Past the end, a body has no mass.
            tile[lane, part] = bodies[base + lane, part] if base + lane < n else float32(0)
        cuda.syncthreads()
        for j in range(GROUP):
            dx, dy, dz = tile[j, 0] - px, tile[j, 1] - py, tile[j, 2] - pz
            inverse = libdevice.rsqrtf(dx * dx + dy * dy + dz * dz + float32(0.01))
            weight = tile[j, 3] * inverse * inverse * inverse
            x += dx * weight
            y += dy * weight
            z += dz * weight
        cuda.syncthreads()
    if i < n:
        force[i, 0], force[i, 1], force[i, 2], force[i, 3] = x, y, z, float32(0)


def nbody(force, bodies):
    return launches(nbody_kernel, [(math.ceil(len(bodies) / GROUP), GROUP)], force, bodies)


@kernel
def histogram_kernel(counts, data):
    bins = cuda.shared.array(256, int32)
    lane = cuda.threadIdx.x
    bins[lane] = 0
    cuda.syncthreads()
    for i in range(cuda.grid(1), data.size, cuda.gridsize(1)):
        cuda.atomic.add(bins, data[i], 1)
    cuda.syncthreads()
    cuda.atomic.add(counts, lane, bins[lane])


def histogram(counts, data):
    return launches(histogram_kernel, [(blocks, 256) for blocks in (1056, 4224)], counts, data)


@kernel
def spmv_kernel(y, starts, columns, values, x):
    row = cuda.grid(1)
    if row < y.size:
        total = float32(0)
        # Unsigned indices skip the test for a negative one.
        for k in range(uint32(starts[row]), uint32(starts[row + 1])):
            total += values[k] * x[uint32(columns[k])]
        y[row] = total


def spmv(y, *inputs):
    return launches(spmv_kernel, line(y.size), y, *inputs)


@kernel
def life_kernel(out, board):
    j, i = cuda.grid(2)
    rows, cols = board.shape
    if i < rows and j < cols:
        # An index of -1 wraps by itself.
        down = i + 1 if i + 1 < rows else 0
        right = j + 1 if j + 1 < cols else 0
        above = board[i - 1, j - 1] + board[i - 1, j] + board[i - 1, right]
        below = board[down, j - 1] + board[down, j] + board[down, right]
        around = int32(above + board[i, j - 1] + board[i, right] + below)
        out[i, j] = (around == 3) | ((around == 2) & (board[i, j] == 1))


def life(out, board):
    return launches(life_kernel, plane(*board.shape), out, board)


@cuda.jit(device=True, fastmath=True)
def normal_cdf(x):
    return float32(0.5) * (float32(1) + math.erf(x * float32(0.70710678)))


@kernel
def black_scholes_kernel(price, spot, strike, years, rate, sigma):
    for i in range(cuda.grid(1), price.size, cuda.gridsize(1)):
        s, k, t = spot[i], strike[i], years[i]
        spread = sigma * math.sqrt(t)
        d1 = (math.log(s / k) + (rate + float32(0.5) * sigma * sigma) * t) / spread
        price[i] = s * normal_cdf(d1) - k * math.exp(-rate * t) * normal_cdf(d1 - spread)


def black_scholes(price, *inputs):
    return launches(black_scholes_kernel, line(price.size, (1, 4, 16, 64)), price, *inputs)
