"""The examples and the benchmark's workloads, on the device and emulated, against NumPy."""

import ctypes
import math

import numpy as np
import pytest

import clyth
import clyther

pytestmark = pytest.mark.filterwarnings("ignore::clyth.KernelWarning")


@pytest.fixture(autouse=True, params=["device", "emulated"])
def where(request, monkeypatch):
    if request.param == "emulated":
        monkeypatch.setenv("CLYTH_EMULATE", "1")


@pytest.fixture(scope="module")
def workloads(project_module):
    return project_module("bench/kernels.py")


def floats(shape, low=-1.0, high=1.0):
    return np.random.default_rng([np.prod(shape), int(high)]).uniform(low, high, shape).astype("f")


def escape(cx, cy, iterations, limit):
    x = y = 0.0
    n = 0
    while n < iterations and x * x + y * y <= limit:
        x, y, n = x * x - y * y + cx, 2 * x * y + cy, n + 1
    return n, x * x + y * y


def test_double_vectors(project_module):
    a = floats((5, 4))
    project_module("examples/double_vectors.py").double_vectors(a)
    np.testing.assert_array_equal(a, 2 * floats((5, 4)))


def test_offset(project_module):
    set_ones = project_module("examples/offset.py").set_ones
    memory = np.zeros(8, np.uint8)
    set_ones(memory[:4], global_work_offset=2)
    assert memory[:4].tolist() == [0, 0, 1, 1]
    with pytest.raises(IndexError, match=r"index [45]"):
        set_ones(memory[:4], global_work_size=4, global_work_offset=2)
    assert not memory[4:].any()


def test_reduce_in_clythers_idiom(project_module):
    example = project_module("examples/reduce.py")
    reduce, add, values = example.reduce, example.add, np.arange(300, dtype=np.float32)
    clarray = clyther.to_device(values)

    output = clyther.buffer([1], ctype=clarray.ctype)
    reduce(output, clarray, clyther.shared(ctype=ctypes.c_float), add, group_size=128)
    assert output.item() == values.sum()

    reduce(output, clarray, clyther.shared(ctype=ctypes.c_float), lambda a, b: max(a, b), 128)
    assert output.item() == values.max()


def test_mandelbrot_picture(project_module):
    example = project_module("examples/mandelbrot.py")
    image, expected = np.zeros((12, 18, 3), np.uint8), np.zeros((12, 18, 3), int)
    example.mandelbrot(image, 40)
    for i, j in np.ndindex(12, 18):
        n, norm = escape(-0.7 + 2.5 * (j + 0.5 - 9) / 12, 2.5 * (i + 0.5 - 6) / 12, 40, 256)
        depth = math.sqrt(max(n + 4 - math.log2(math.log2(norm)), 0)) if n < 40 else 0
        waves = 0.5 + 0.5 * np.cos(0.75 * depth + np.array([1.6, 2.2, 3.0]))
        expected[i, j] = 255 * min(depth / 5, 1) ** 2 * waves
    np.testing.assert_array_equal(image, expected)


def test_map_sum_over_the_callers_allocations(project_module):
    import pyopencl as cl  # here, so that the other tests run without it

    example = project_module("examples/map_sum/map_sum.py")
    x, y = floats(500), floats(500, 0, 2)
    context = clyth.current_queue().to_pyopencl().context
    owned = [cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=host) for host in (x, y)]
    sums = clyth.buffer(2, np.float32)
    arrays = [clyth.wrap(memory.int_ptr, 500, np.float32) for memory in owned]
    example.map_sum(sums, *arrays, example.squared_difference)
    assert sums.get().sum() == pytest.approx(((x - y).astype(float) ** 2).sum(), rel=1e-5)


def test_saxpy(workloads):
    y, x = floats(101), floats(101, 0, 2)
    expected = y + 1.5 * x
    workloads.saxpy(y, x, 1.5)
    np.testing.assert_allclose(y, expected, atol=1e-6)


def test_jacobi(workloads):
    u, out, expected = floats((9, 13)), np.zeros((9, 13), "f"), np.zeros((9, 13), "f")
    workloads.jacobi(out, u)
    expected[1:-1, 1:-1] = 0.25 * (u[:-2, 1:-1] + u[2:, 1:-1] + u[1:-1, :-2] + u[1:-1, 2:])
    np.testing.assert_array_equal(out, expected)


def test_mandelbrot(workloads):
    image = np.zeros((13, 13), np.int32)
    workloads.mandelbrot(image, 30)
    for i, j in np.ndindex(13, 13):
        assert image[i, j] == escape(-2.0 + j / 13 * 3, -1.5 + i / 13 * 3, 30, 100)[0]


def test_matmul(workloads):
    a, b, c = floats((32, 32)), floats((32, 32), 0, 2), np.zeros((32, 32), "f")
    workloads.matmul(c, a, b)
    np.testing.assert_allclose(c, a.astype(float) @ b, atol=1e-5)


def test_nbody(workloads):
    bodies, force = floats((17, 4), 0, 1), np.ones((17, 4), "f")
    workloads.nbody(force, bodies)
    d = bodies[None, :, :3].astype(float) - bodies[:, None, :3]
    pull = (d * (bodies[:, 3] * ((d * d).sum(axis=2) + 0.01) ** -1.5)[..., None]).sum(axis=1)
    np.testing.assert_allclose(force, np.pad(pull, [(0, 0), (0, 1)]), atol=1e-4, rtol=1e-4)


def test_histogram(workloads):
    data, counts = floats(2000, 0, 256).astype(np.uint8), np.zeros(256, np.int32)
    workloads.histogram(counts, data, global_work_size=512)
    np.testing.assert_array_equal(counts, np.bincount(data, minlength=256))


def test_spmv(workloads):
    matrix, x, y = floats((20, 30)), floats(30), np.ones(20, "f")
    matrix[matrix < 0.5] = 0
    rows, columns = np.nonzero(matrix)
    starts = np.searchsorted(rows, np.arange(21)).astype(np.int32)
    workloads.spmv(y, starts, columns.astype(np.int32), matrix[rows, columns], x)
    np.testing.assert_allclose(y, matrix.astype(float) @ x, atol=1e-5)


def test_life(workloads):
    board, out = (floats((9, 11)) > 0.2).astype(np.uint8), np.ones((9, 11), np.uint8)
    workloads.life(out, board)
    around = sum(np.roll(board, (i - 1, j - 1), (0, 1)) for i, j in np.ndindex(3, 3)) - board
    np.testing.assert_array_equal(out, (around == 3) | (around == 2) & (board == 1))


def test_black_scholes(workloads):
    spot, strike, years = floats(50, 5, 30), floats(50, 1, 100), floats(50, 0.25, 10)
    price = np.zeros(50, "f")
    workloads.black_scholes(price, spot, strike, years, 0.02, 0.3)
    s, k, t = (array.astype(float) for array in (spot, strike, years))
    cdf = np.vectorize(lambda x: 0.5 * (1 + math.erf(x / math.sqrt(2))))
    d1 = (np.log(s / k) + (0.02 + 0.5 * 0.3**2) * t) / (0.3 * np.sqrt(t))
    expected = s * cdf(d1) - k * np.exp(-0.02 * t) * cdf(d1 - 0.3 * np.sqrt(t))
    np.testing.assert_allclose(price, expected, atol=1e-4)
