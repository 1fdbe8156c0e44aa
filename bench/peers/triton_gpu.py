"""Triton, for the workloads whose loops are the same for a whole block."""

from functools import partial

import torch
import triton
import triton.language as tl

ABOUT = triton.__version__


def launch(kernel, grid, *arguments, **constants):
    """The tensors share CuPy's memory."""
    converted = [
        argument if isinstance(argument, int | float) else torch.from_dlpack(argument)
        for argument in arguments
    ]
    return partial(kernel[grid], *converted, **constants)


@triton.jit
def saxpy_kernel(y, x, a, n, BLOCK: tl.constexpr):
    i = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    inside = i < n
    tl.store(y + i, tl.load(y + i, inside) + a * tl.load(x + i, inside), inside)


def saxpy(y, x, a):
    yield launch(saxpy_kernel, (triton.cdiv(y.size, 1024),), y, x, a, y.size, BLOCK=1024)


@triton.jit
def jacobi_kernel(out, u, cols, BLOCK: tl.constexpr):
    j = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    at = (tl.program_id(1) + 1) * cols + j
    # This mask is uniform over a vector, so the rows above and below are loaded as vectors.
    in_row = j < cols
    inside = (j > 0) & (j < cols - 1)
    total = tl.load(u + at - cols, in_row) + tl.load(u + at + cols, in_row)
    total = total + tl.load(u + at - 1, in_row) + tl.load(u + at + 1, in_row)
    tl.store(out + at, 0.25 * total, inside)


def jacobi(out, u):
    rows, cols = u.shape
    for block in (512, 1024):
        yield launch(jacobi_kernel, (triton.cdiv(cols, block), rows - 2), out, u, cols, BLOCK=block)


@triton.jit
def matmul_kernel(c, a, b, n, ROWS: tl.constexpr, COLS: tl.constexpr, DEPTH: tl.constexpr):
    i = tl.program_id(1) * ROWS + tl.arange(0, ROWS)[:, None]
    j = tl.program_id(0) * COLS + tl.arange(0, COLS)[None, :]
    total = tl.zeros((ROWS, COLS), tl.float32)
    for base in range(0, n, DEPTH):
        k = base + tl.arange(0, DEPTH)
        ta = tl.load(a + i * n + k[None, :], (i < n) & (k[None, :] < n), 0.0)
        tb = tl.load(b + k[:, None] * n + j, (k[:, None] < n) & (j < n), 0.0)
        # The default rounds the factors to 10 bits, which is not a product in float32.
        total = tl.dot(ta, tb, total, input_precision="ieee")
    tl.store(c + i * n + j, total, (i < n) & (j < n))


def matmul(c, a, b):
    n = len(c)
    for rows, cols, depth, warps in ((128, 128, 16, 8), (64, 128, 32, 4)):
        grid = triton.cdiv(n, cols), triton.cdiv(n, rows)
        sizes = {"ROWS": rows, "COLS": cols, "DEPTH": depth}
        yield launch(matmul_kernel, grid, c, a, b, n, **sizes, num_warps=warps)


@triton.jit
def nbody_kernel(force, bodies, n, BLOCK: tl.constexpr, OTHERS: tl.constexpr):
    i = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    px = tl.load(bodies + 4 * i, i < n, 0.0)[:, None]
    py = tl.load(bodies + 4 * i + 1, i < n, 0.0)[:, None]
    pz = tl.load(bodies + 4 * i + 2, i < n, 0.0)[:, None]
    x = tl.zeros((BLOCK, OTHERS), tl.float32)
    y = tl.zeros((BLOCK, OTHERS), tl.float32)
    z = tl.zeros((BLOCK, OTHERS), tl.float32)
    for base in range(0, n, OTHERS):
        j = base + tl.arange(0, OTHERS)[None, :]
        dx = tl.load(bodies + 4 * j, j < n, 0.0) - px
        dy = tl.load(bodies + 4 * j + 1, j < n, 0.0) - py
        dz = tl.load(bodies + 4 * j + 2, j < n, 0.0) - pz
        inverse = tl.rsqrt(dx * dx + dy * dy + dz * dz + 0.01)
        weight = tl.load(bodies + 4 * j + 3, j < n, 0.0) * inverse * inverse * inverse
        x += dx * weight
        y += dy * weight
        z += dz * weight
    tl.store(force + 4 * i, tl.sum(x, 1), i < n)
    tl.store(force + 4 * i + 1, tl.sum(y, 1), i < n)
    tl.store(force + 4 * i + 2, tl.sum(z, 1), i < n)
    tl.store(force + 4 * i + 3, 0.0, i < n)


def nbody(force, bodies):
    n = len(bodies)
    for block, others in ((16, 128), (64, 32)):
        grid = (triton.cdiv(n, block),)
        yield launch(nbody_kernel, grid, force, bodies, n, BLOCK=block, OTHERS=others)


@triton.jit
def histogram_kernel(counts, data, n, BLOCK: tl.constexpr):
    bins = tl.zeros((256,), tl.int32)
    for base in range(tl.program_id(0) * BLOCK, n, tl.num_programs(0) * BLOCK):
        i = base + tl.arange(0, BLOCK)
        bins += tl.histogram(tl.load(data + i, i < n, 0).to(tl.int32), 256, mask=i < n)
    tl.atomic_add(counts + tl.arange(0, 256), bins, sem="relaxed")


def histogram(counts, data):
    for blocks in (1056, 4224):
        yield launch(histogram_kernel, (blocks,), counts, data, data.size, BLOCK=2048)


@triton.jit
def three_cells(row, j, cols):
    """The sum of each cell and the two beside it."""
    left = tl.load(row + tl.where(j == 0, cols, j) - 1, j < cols)
    right = tl.load(row + tl.where(j + 1 == cols, 0, j + 1), j < cols)
    return left + tl.load(row + j, j < cols) + right


@triton.jit
def life_kernel(out, board, rows, cols, BLOCK: tl.constexpr):
    i = tl.program_id(1)
    j = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    cell = tl.load(board + i * cols + j, j < cols)
    around = three_cells(board + i * cols, j, cols) - cell
    around += three_cells(board + (i + rows - 1) % rows * cols, j, cols)
    around += three_cells(board + (i + 1) % rows * cols, j, cols)
    alive = (around == 3) | ((around == 2) & (cell == 1))
    tl.store(out + i * cols + j, alive.to(tl.uint8), j < cols)


def life(out, board):
    rows, cols = board.shape
    for block in (512, 1024):
        grid = triton.cdiv(cols, block), rows
        yield launch(life_kernel, grid, out, board, rows, cols, BLOCK=block)


@triton.jit
def normal_cdf(x):
    return 0.5 * (1 + tl.erf(x * 0.70710678))


@triton.jit
def black_scholes_kernel(price, spot, strike, years, rate, sigma, n, BLOCK: tl.constexpr):
    i = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    s = tl.load(spot + i, i < n, 1.0)
    k = tl.load(strike + i, i < n, 1.0)
    t = tl.load(years + i, i < n, 1.0)
    spread = sigma * tl.sqrt(t)
    d1 = (tl.log(s / k) + (rate + 0.5 * sigma * sigma) * t) / spread
    tl.store(price + i, s * normal_cdf(d1) - k * tl.exp(-rate * t) * normal_cdf(d1 - spread), i < n)


def black_scholes(price, *inputs):
    grid = (triton.cdiv(price.size, 1024),)
    yield launch(black_scholes_kernel, grid, price, *inputs, price.size, BLOCK=1024)
