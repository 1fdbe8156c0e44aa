"""The examples and the benchmark's workloads, on the device and in emulation."""

import ctypes

import numpy as np
import pytest
from twins import agree, load

import clyth
import clyther
from places import ROOT

pytestmark = pytest.mark.filterwarnings("ignore::clyth.KernelWarning")


def example(name):
    return load(ROOT / "examples" / name)


@pytest.fixture(scope="module")
def bench():
    return load(ROOT / "bench/kernels.py")


def noise(*shape, low=0.5, high=2.0):
    seed = [*shape, int(low * 10), int(high * 10)]
    return np.random.default_rng(seed).uniform(low, high, shape).astype(np.float32)


def test_double_vectors():
    a = noise(5, 4)
    np.testing.assert_array_equal(agree(example("double_vectors.py").double_vectors, a), a * 2)


def test_offset():
    result = agree(example("offset.py").set_ones, np.zeros(4, np.uint8), global_work_offset=2)
    assert result.tolist() == [0, 0, 1, 1]


def test_mandelbrot_picture():
    image = agree(example("mandelbrot.py").mandelbrot, np.zeros((10, 14, 3), np.uint8), 40)
    assert len(np.unique(image)) > 20


@pytest.mark.parametrize("size", [1, 37, 300])
def test_reduce(size):
    module, x = example("reduce.py"), noise(size)
    arguments = np.zeros(1, np.float32), x, clyth.shared(clyth.float32), module.add
    total = agree(module.reduce, *arguments, group_size=64)
    assert total[0] == pytest.approx(x.sum(), rel=1e-5)


def test_clyther_host_idiom():
    module, x = example("reduce.py"), np.arange(1000, dtype=np.float32)
    clarray = clyther.to_device(x)
    for reduce in (module.reduce, module.reduce.emulate):
        output = clyther.buffer([1], ctype=clarray.ctype)
        reduce(output, clarray, clyther.shared(ctype=ctypes.c_float), module.add, group_size=128)
        assert output.item() == x.sum()


def test_map_sum():
    module, x, y = example("map_sum/map_sum.py"), noise(700), noise(700, high=3)
    arguments = np.zeros(2, np.float32), x, y, module.squared_difference
    sums = agree(module.map_sum, *arguments, rtol=1e-5)
    assert sums.sum() == pytest.approx(((x - y) ** 2).sum(), rel=1e-5)


def test_saxpy(bench):
    y, x = noise(33), noise(33, high=5)
    np.testing.assert_array_equal(agree(bench.saxpy, y, x, 2.5, rtol=1e-6), y + 2.5 * x)


def test_jacobi(bench):
    u = noise(7, 9)
    out = agree(bench.jacobi, np.zeros_like(u), u)
    expected = 0.25 * (u[:-2, 1:-1] + u[2:, 1:-1] + u[1:-1, :-2] + u[1:-1, 2:])
    np.testing.assert_array_equal(out[1:-1, 1:-1], expected)


def test_mandelbrot_counts(bench):
    image = agree(bench.mandelbrot, np.zeros((12, 12), np.int32), 30)
    assert image[6, 8] == 30  # the origin


def test_matmul(bench):
    a, b = noise(32, 32), noise(32, 32, high=3)
    c = agree(bench.matmul, np.zeros_like(a), a, b, rtol=1e-5)
    np.testing.assert_allclose(c, a @ b, rtol=1e-5)


def test_nbody(bench):
    bodies = noise(12, 4)
    force = agree(bench.nbody, np.zeros_like(bodies), bodies, rtol=1e-4, atol=1e-5)
    d = bodies[None, :, :3] - bodies[:, None, :3]
    weights = bodies[:, 3] * ((d * d).sum(2) + 0.01) ** -1.5
    np.testing.assert_allclose(force[:, :3], (d * weights[..., None]).sum(1), rtol=1e-4, atol=1e-5)


def test_histogram(bench):
    data = noise(3000, low=0, high=256).astype(np.uint8)
    counts = agree(bench.histogram, np.zeros(256, np.int32), data, global_work_size=512)
    np.testing.assert_array_equal(counts, np.bincount(data, minlength=256))


def test_spmv(bench):
    dense, x = noise(9, 9) * (noise(9, 9, high=3) > 2), noise(9)
    dense[4] = 0
    rows, columns = np.nonzero(dense)
    starts = np.searchsorted(rows, np.arange(10)).astype(np.int32)
    matrix = starts, columns.astype(np.int32), dense[rows, columns]
    y = agree(bench.spmv, np.zeros(9, np.float32), *matrix, x, rtol=1e-6)
    np.testing.assert_allclose(y, dense @ x, rtol=1e-6)


def test_life(bench):
    board = (noise(8, 11) > 1.4).astype(np.uint8)
    around = sum(np.roll(board, (i, j), (0, 1)) for i in (-1, 0, 1) for j in (-1, 0, 1)) - board
    out = agree(bench.life, np.zeros_like(board), board)
    np.testing.assert_array_equal(out, (around == 3) | (around == 2) & (board == 1))


def test_black_scholes(bench):
    spot, strike, years = noise(20, low=20, high=30), noise(20, low=15, high=25), noise(20)
    arguments = np.zeros_like(spot), spot, strike, years, 0.02, 0.3
    price = agree(bench.black_scholes, *arguments, rtol=1e-4, atol=1e-5)
    assert (price >= np.maximum(spot - strike, 0)).all()
    assert (price < spot).all()
