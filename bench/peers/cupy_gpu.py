"""CuPy: a library's routine where there is one, and otherwise one fused elementwise kernel."""

import cupy
import cupyx.scipy.sparse

ABOUT = cupy.__version__

saxpy_kernel = cupy.ElementwiseKernel("float32 x, float32 a", "float32 y", "y += a * x", "saxpy")


def saxpy(y, x, a):
    yield lambda: saxpy_kernel(x, a, y)


jacobi_kernel = cupy.ElementwiseKernel(
    "raw float32 u, int32 rows, int32 cols",
    "float32 out",
    """
    const int at = i, row = at / cols, col = at - row * cols;
    if (row > 0 && row < rows - 1 && col > 0 && col < cols - 1)
      out = 0.25f * (u[at - cols] + u[at + cols] + u[at - 1] + u[at + 1]);
    """,
    "jacobi",
)


def jacobi(out, u):
    flat = u.ravel()
    yield lambda: jacobi_kernel(flat, *u.shape, out)


mandelbrot_kernel = cupy.ElementwiseKernel(
    "int32 side, int32 iterations",
    "int32 count",
    """
    const int at = i, row = at / side, col = at - row * side;
    const double cx = -2.0 + (double)col / side * 3, cy = -1.5 + (double)row / side * 3;
    double x = 0, y = 0;
    int steps = 0;
    for (; steps < iterations && x * x + y * y <= 100; steps++) {
      const double next = x * x - y * y + cx;
      y = 2 * x * y + cy;
      x = next;
    }
    count = steps;
    """,
    "mandelbrot",
)


def mandelbrot(image, iterations):
    yield lambda: mandelbrot_kernel(len(image), iterations, image)


def matmul(c, a, b):
    yield lambda: cupy.matmul(a, b, out=c)


def histogram(counts, data):
    # Given the range, it needs no pass for the least and greatest values.
    yield lambda: cupy.histogram(data, bins=counts.size, range=(0, counts.size))[0]


def spmv(y, starts, columns, values, x):
    matrix = cupyx.scipy.sparse.csr_matrix((values, columns, starts), shape=(y.size, x.size))
    matrix.sum_duplicates()
    yield lambda: matrix @ x


life_kernel = cupy.ElementwiseKernel(
    "raw uint8 board, int32 rows, int32 cols",
    "uint8 out",
    """
    const int at = i, row = at / cols, here = row * cols, col = at - here;
    const int up = (row == 0 ? rows - 1 : row - 1) * cols, down = row + 1 == rows ? 0 : here + cols;
    const int left = col == 0 ? cols - 1 : col - 1, right = col + 1 == cols ? 0 : col + 1;
    const int around = board[up + left] + board[up + col] + board[up + right] +
                       board[here + left] + board[here + right] +
                       board[down + left] + board[down + col] + board[down + right];
    out = around == 3 || (around == 2 && board[at] == 1);
    """,
    "life",
)


def life(out, board):
    flat = board.ravel()
    yield lambda: life_kernel(flat, *board.shape, out)


black_scholes_kernel = cupy.ElementwiseKernel(
    "float32 s, float32 k, float32 t, float32 rate, float32 sigma",
    "float32 price",
    """
    const float spread = sigma * sqrtf(t);
    const float d1 = (logf(s / k) + (rate + 0.5f * sigma * sigma) * t) / spread;
    price = s * normal_cdf(d1) - k * expf(-rate * t) * normal_cdf(d1 - spread);
    """,
    "black_scholes",
    preamble="__device__ float normal_cdf(float x) { return 0.5f * (1 + erff(x * 0.70710678f)); }",
    options=("--use_fast_math",),
)


def black_scholes(price, *inputs):
    yield lambda: black_scholes_kernel(*inputs, price)
