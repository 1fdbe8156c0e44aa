"""The data and tolerances of workloads.cpp, with expected outputs from whole-array operations."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

Array = Any  # NumPy's or CuPy's.


@dataclass
class Problem:
    output: Array
    inputs: tuple[Any, ...]
    expected: Array
    absolute: float = 1e-5
    relative: float = 1e-5
    outliers: float = 0  # The share of elements that may be further off.

    def check(self, actual: Array) -> None:
        expected = self.expected
        if actual.shape != expected.shape:
            raise ValueError(f"the output has shape {actual.shape}, not {expected.shape}")
        if expected.dtype.kind == "f":
            # Negated, so that a NaN counts as a difference.
            wrong = ~(abs(actual - expected) <= self.absolute + self.relative * abs(expected))
        else:
            wrong = actual != expected
        # CuPy comes with this sum built, and takes seconds to compile one of booleans.
        differences = int(wrong.astype(np.float32).sum())
        if differences > self.outliers * expected.size:
            raise ValueError(f"the output is wrong in {differences} of {expected.size} elements")


class Problems:
    """A method for each workload, which takes its n. `xp` is NumPy or CuPy."""

    def __init__(self, xp: Any) -> None:
        self.xp = xp
        self.random = xp.random.default_rng(0)

    def floats(self, shape: int | tuple[int, ...], low: float = -1, high: float = 1) -> Array:
        return self.random.random(shape, dtype=np.float32) * float(high - low) + float(low)

    def integers(self, shape: int | tuple[int, ...], limit: Array) -> Array:
        """Uniform in [0, limit), for limits far below 2^24."""
        return self.floats(shape, 0, 1 << 24).astype(np.int32) % limit

    def saxpy(self, n: int) -> Problem:
        y, x = self.floats(n), self.floats(n)
        return Problem(y, (x, 1.5), y + x * 1.5)

    def jacobi(self, n: int) -> Problem:
        u = self.floats((n, n))
        expected = self.xp.zeros_like(u)
        expected[1:-1, 1:-1] = (u[:-2, 1:-1] + u[2:, 1:-1] + u[1:-1, :-2] + u[1:-1, 2:]) * 0.25
        return Problem(self.xp.zeros_like(u), (u,), expected)

    def mandelbrot(self, n: int) -> Problem:
        xp, iterations = self.xp, 200
        steps = xp.arange(n, dtype=np.float64) / n * 3
        cx, cy = steps[None, :] - 2.0, steps[:, None] - 1.5
        x, y = xp.zeros((n, n)), xp.zeros((n, n))
        counts = xp.zeros((n, n), np.int32)
        # A point that has escaped never returns: it grows to infinity or NaN.
        with np.errstate(over="ignore", invalid="ignore"):
            for _ in range(iterations):
                xx, yy = x * x, y * y
                counts += xx + yy <= 100
                x, y = xx - yy + cx, x * y * 2 + cy
        return Problem(xp.zeros_like(counts), (iterations,), counts, outliers=1e-4)

    def matmul(self, n: int) -> Problem:
        a, b = self.floats((n, n)), self.floats((n, n))
        expected = (a.astype(np.float64) @ b.astype(np.float64)).astype(np.float32)
        return Problem(self.xp.zeros_like(a), (a, b), expected, absolute=1e-6 * n)

    def nbody(self, n: int) -> Problem:
        xp = self.xp
        bodies = self.floats((n, 4), 0, 1)
        places, masses = bodies[:, :3].astype(np.float64), bodies[:, 3].astype(np.float64)
        expected = xp.zeros_like(bodies)
        step = 512
        for start in range(0, n, step):
            here = places[start : start + step]
            d = [places[None, :, axis] - here[:, axis, None] for axis in range(3)]
            squares = d[0] * d[0] + d[1] * d[1] + d[2] * d[2] + 0.01
            cubes = squares * xp.sqrt(squares)
            for axis in range(3):
                expected[start : start + step, axis] = (d[axis] / cubes) @ masses
        return Problem(xp.zeros_like(bodies), (bodies,), expected, 2e-5 * n, 1e-4)

    def histogram(self, n: int) -> Problem:
        data = self.integers(n, 256)
        expected = self.xp.zeros(256, np.int32)
        self.xp.add.at(expected, data, np.int32(1))
        return Problem(self.xp.zeros_like(expected), (data.astype(np.uint8),), expected)

    def spmv(self, n: int) -> Problem:
        xp, band = self.xp, 500
        starts = self._running_sums(self.integers(n, 9) + 4, np.int32)
        entries = int(starts[-1])
        rows = xp.searchsorted(starts, xp.arange(entries, dtype=np.int32), side="right") - 1
        first, last = xp.maximum(rows - band, 0), xp.minimum(rows + band, n - 1)
        columns = (first + self.integers(entries, last - first + 1)).astype(np.int32)
        values, x = self.floats(entries), self.floats(n)
        sums = self._running_sums(values * x[columns], np.float64)[starts]
        expected = (sums[1:] - sums[:-1]).astype(np.float32)
        return Problem(xp.zeros_like(x), (starts, columns, values, x), expected)

    def life(self, n: int) -> Problem:
        xp = self.xp
        board = self.integers((n, n), 2).astype(np.uint8)
        three = board + xp.roll(board, 1, 0) + xp.roll(board, -1, 0)
        around = three + xp.roll(three, 1, 1) + xp.roll(three, -1, 1) - board
        expected = (around == 3) | ((around == 2) & (board == 1))
        return Problem(xp.zeros_like(board), (board,), expected.astype(np.uint8))

    def black_scholes(self, n: int) -> Problem:
        xp, rate, sigma = self.xp, 0.02, 0.3
        inputs = self.floats(n, 5, 30), self.floats(n, 1, 100), self.floats(n, 0.25, 10)
        s, k, t = (array.astype(np.float64) for array in inputs)
        spread = xp.sqrt(t) * sigma
        d1 = (xp.log(s / k) + t * (rate + 0.5 * sigma**2)) / spread
        price = s * self._normal_cdf(d1) - k * xp.exp(t * -rate) * self._normal_cdf(d1 - spread)
        expected = price.astype(np.float32)
        return Problem(xp.zeros_like(expected), (*inputs, rate, sigma), expected, absolute=2e-4)

    def _running_sums(self, terms: Array, dtype: type) -> Array:
        """They start with 0, so there is one more than there are terms."""
        sums = self.xp.zeros(terms.size + 1, dtype)
        sums[1:] = self.xp.cumsum(terms.astype(dtype))
        return sums

    def _normal_cdf(self, x: Array) -> Array:
        if self.xp is np:
            erf = np.vectorize(math.erf, otypes=[np.float64])
        else:
            erf = self.xp.ElementwiseKernel("float64 x", "float64 y", "y = erf(x)", "exact_erf")
        return (erf(x * math.sqrt(0.5)) + 1) * 0.5
