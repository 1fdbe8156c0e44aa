"""The gallery's programs, at small sizes, against CPython and NumPy."""

import cmath
import importlib
import math
import subprocess

import nbclient
import nbformat
import numpy as np
import pytest
from matplotlib.image import imread
from numpy.lib.stride_tricks import sliding_window_view

import clyth.runtime as clrt
from places import BUILD, ROOT


@pytest.fixture
def example(monkeypatch, tmp_path):
    monkeypatch.syspath_prepend(ROOT / "examples")
    monkeypatch.chdir(tmp_path)
    return importlib.import_module


def assert_needs_no_doubles(source, folder):
    (folder / "kernel.cl").write_text(source)
    subprocess.run([BUILD / "bin/clythc", "check", "--no-fp64", folder / "kernel.cl"], check=True)


def test_ray_tracer(example, tmp_path):
    scene = example("ray_tracer")
    height, width = 12, 18
    scene.main(height, width)
    expected = np.zeros((height, width, 3))
    for i, j, down, right in np.ndindex(height, width, 4, 4):
        direction = scene.Vec(j + right / 4 - width / 2, 0.3 * height - i - down / 4, 1.2 * height)
        light = scene.trace(scene.Vec(0.0, 1.7, -4.0), direction.unit())
        expected[i, j] += np.array([light.x, light.y, light.z]) / 16
    error = abs(imread("ray_tracer.png")[..., :3] - np.sqrt(expected).clip(0, 1))
    assert np.quantile(error, 0.9) < 0.01  # in float32 a few rays fall on the next square
    assert_needs_no_doubles(scene.render.source(expected.astype(np.float32)), tmp_path)


def test_median_filter(example, tmp_path):
    program = example("median_filter")
    program.main(12, 18)
    noisy = np.random.default_rng(0).random((12, 9, 3), np.float32)
    clean = np.zeros((12, 18, 3), np.float32)[:, 9:]
    program.median(clean, noisy)
    windows = sliding_window_view(np.pad(noisy, [(1, 1), (1, 1), (0, 0)], "edge"), (3, 3), (0, 1))
    np.testing.assert_array_equal(clean, np.median(windows, axis=(-2, -1)))
    assert_needs_no_doubles(program.median.source(clean, noisy), tmp_path)


def test_laplace(example, tmp_path):
    program = example("laplace")
    program.main(1)
    y, x = np.indices((20, 30), np.float32)
    harmonic = x * x - y * y
    plate = harmonic.copy()
    plate[1:-1, 1:-1] = 0
    np.testing.assert_allclose(program.solve(plate), harmonic, atol=0.01)
    assert_needs_no_doubles(program.relax.source(plate, 0, 1.5), tmp_path)


def test_nbody(example, tmp_path):
    program = example("nbody")
    program.main(stars=20, steps=3)
    position, velocity, mass = program.disc(40, seed=0)
    offsets = position - position[:, None]
    pulls = mass * offsets * (abs(offsets) ** 2 + program.SOFTENING) ** -1.5
    arrays = velocity.astype(np.complex64), position.astype(np.complex64), mass.astype(np.float32)
    program.kick(*arrays, 0.5)
    np.testing.assert_allclose(arrays[0], velocity + 0.5 * pulls.sum(axis=1), atol=1e-4)
    assert_needs_no_doubles(program.kick.source(*arrays, 0.5), tmp_path)


def test_monte_carlo(example, tmp_path, capsys):
    program = example("monte_carlo")
    program.main(photons=50)
    passed = 0
    for photon in range(50):
        z, angle, step = 0j, 0.0, 0
        while 0 <= z.real < program.DEPTH:
            chance = clrt.random_uniform(2024, photon, step, 0, dtype=np.float32)
            z += cmath.rect(-math.log1p(-chance), angle)
            angle += program.SPREAD * clrt.random_normal(2024, photon, step, 1, dtype=np.float32)
            step += 1
        passed += z.real > 0
    assert capsys.readouterr().out.startswith(f"{passed / 50:.1%} ")
    counters = np.zeros((400, 600), np.int32), np.zeros(1, np.int32)
    assert_needs_no_doubles(program.shine.source(*counters, 1, global_work_size=50), tmp_path)


def test_the_notebook(tmp_path):
    notebook = nbformat.read(ROOT / "examples/tour.ipynb", as_version=4)
    nbclient.execute(notebook, cwd=tmp_path, kernel_name="python3", timeout=300)
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    array, picture, source, explanation = (output.data for output in outputs if "data" in output)
    assert array["text/plain"].startswith("DeviceArray([[")
    assert "shape=(300, 400), dtype=float32" in array["text/plain"]
    assert "image/png" in picture
    assert '<span style="color: ' in source["text/html"]
    assert "&gt;" in source["text/html"] or "&lt;" in source["text/html"]
    assert "\nkernel void ripples(" in source["text/plain"]
    assert explanation["text/plain"].startswith("Checks: ")
