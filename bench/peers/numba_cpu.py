"""Numba on the CPU: parallel loops, with fastmath and without checks."""

import math

import numba
import numpy as np
from numba import float32, prange

ABOUT = f"{numba.__version__}, {numba.get_num_threads()} threads"

inline = numba.njit(inline="always", fastmath=True, error_model="numpy")


def parallel(function):
    compiled = numba.njit(parallel=True, fastmath=True, error_model="numpy")(function)
    return lambda *arguments: [lambda: compiled(*arguments)]


@parallel
def saxpy(y, x, a):
    scale = float32(a)
    for i in prange(y.size):
        y[i] += scale * x[i]


@parallel
def jacobi(out, u):
    rows, cols = u.shape
    for i in prange(1, rows - 1):
        # Counting from 0 shows that no index is negative, which lets the loop be vectorized.
        for j in range(cols - 2):
            total = u[i - 1, j + 1] + u[i + 1, j + 1] + u[i, j] + u[i, j + 2]
            out[i, j + 1] = float32(0.25) * total


@parallel
def mandelbrot(image, iterations):
    size = len(image)
    # Rows differ in cost, so the threads take them in turns.
    threads = numba.get_num_threads()
    for thread in prange(threads):
        for i in range(np.int64(thread), size, threads):
            for j in range(size):
                cx, cy = -2.0 + j / size * 3, -1.5 + i / size * 3
                x = y = 0.0
                n = 0
                while n < iterations and x * x + y * y <= 100:
                    x, y = x * x - y * y + cx, 2 * x * y + cy
                    n += 1
                image[i, j] = n


@parallel
def matmul(c, a, b):
    n = len(c)
    for i in prange(n):
        for j in range(n):
            c[i, j] = 0
        for k in range(n):
            scale = a[i, k]
            for j in range(n):
                c[i, j] += scale * b[k, j]


@parallel
def nbody(force, bodies):
    # With a row for each component, the inner loop is vectorized.
    parts = np.ascontiguousarray(bodies.T)
    for i in prange(len(bodies)):
        x = y = z = float32(0)
        for j in range(len(bodies)):
            dx = parts[0, j] - parts[0, i]
            dy = parts[1, j] - parts[1, i]
            dz = parts[2, j] - parts[2, i]
            inverse = float32(1) / math.sqrt(dx * dx + dy * dy + dz * dz + float32(0.01))
            weight = parts[3, j] * inverse * inverse * inverse
            x += dx * weight
            y += dy * weight
            z += dz * weight
        force[i, 0], force[i, 1], force[i, 2], force[i, 3] = x, y, z, float32(0)


@parallel
def histogram(counts, data):
    threads = numba.get_num_threads()
    share = (data.size + threads - 1) // threads
    bins = np.zeros((threads, 256), np.int32)
    for thread in prange(threads):
        part = data[thread * share : (thread + 1) * share]
        for i in range(part.size):
            bins[thread, part[i]] += 1
    for thread in range(threads):
        for value in range(256):
            counts[value] += bins[thread, value]


@parallel
def spmv(y, starts, columns, values, x):
    for row in prange(y.size):
        total = float32(0)
        # Unsigned indices skip the test for a negative one.
        for k in range(np.uint32(starts[row]), np.uint32(starts[row + 1])):
            total += values[k] * x[np.uint32(columns[k])]
        y[row] = total


@inline
def next_cell(above, row, below, left, j, right):
    around = above[left] + above[j] + above[right] + row[left] + row[right]
    around = np.uint8(around + below[left] + below[j] + below[right])
    return (around == 3) | ((around == 2) & (row[j] == 1))


@parallel
def life(out, board):
    rows, cols = board.shape
    for i in prange(rows):
        above, row, below = board[(i + rows - 1) % rows], board[i], board[(i + 1) % rows]
        out[i, 0] = next_cell(above, row, below, cols - 1, 0, 1)
        for j in range(cols - 2):
            out[i, j + 1] = next_cell(above, row, below, j, j + 1, j + 2)
        out[i, cols - 1] = next_cell(above, row, below, cols - 2, cols - 1, 0)


@inline
def normal_cdf(x):
    return float32(0.5) * (float32(1) + math.erf(x * float32(0.70710678)))


@parallel
def black_scholes(price, spot, strike, years, rate, sigma):
    r, v = float32(rate), float32(sigma)
    for i in prange(price.size):
        s, k, t = spot[i], strike[i], years[i]
        spread = v * math.sqrt(t)
        d1 = (math.log(s / k) + (r + float32(0.5) * v * v) * t) / spread
        price[i] = s * normal_cdf(d1) - k * math.exp(-r * t) * normal_cdf(d1 - spread)
