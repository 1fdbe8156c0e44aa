"""The scripts in bench/. The real peers are optional, so small packages stand in their place."""

import json
import os
import subprocess
import sys

import pytest

# Runs Numba's kernels as plain Python, except for one that is wrong and one that crashes.
NUMBA = """\
import os

from numpy import float32

__version__ = "0.0"
prange = range
BROKEN = {"spmv": lambda *arguments: None, "histogram": lambda *arguments: os._exit(3)}


def get_num_threads():
    return 2


def njit(**options):
    return lambda function: BROKEN.get(function.__name__, function)
"""


@pytest.fixture
def compare(root, tmp_path):
    (tmp_path / "numba.py").write_text(NUMBA)
    (tmp_path / "sitecustomize.py").write_text("import sys\nsys.modules['warp'] = None\n")

    def run(*arguments):
        return subprocess.run(
            [sys.executable, root / "bench/compare.py", *arguments],
            cwd=tmp_path,
            env={**os.environ, "PYTHONPATH": str(tmp_path)},
            capture_output=True,
            text=True,
            timeout=600,
        )

    return run


def row(table, name):
    return next(line for line in table.splitlines() if line.startswith(name)).split()


def test_a_peer_that_is_missing_wrong_or_crashes_stops_nothing(compare, bin_folder, tmp_path):
    options = ["--bench", bin_folder / "clyth-bench", "--device", "cpu", "--sizes", "tiny"]
    result = compare(*options, "-r", "1", "histogram", "spmv", "life")
    assert result.returncode == 1, result.stderr
    assert "Warp is left out. Not installed: warp" in result.stdout
    assert "Numba FAILED in histogram" in result.stderr
    assert "the output is wrong in 1531 of 1531 elements" in result.stderr
    assert row(result.stdout, "spmv")[-1] == "FAILED"

    figures = json.loads((tmp_path / "benchmark.json").read_text())
    assert figures["device"] in result.stdout
    life = figures["workloads"]["life"]
    assert life["n"] == 131
    assert all(life["ms"][tool] > 0 for tool in ("clyth", "OpenCL", "Numba"))
    assert (tmp_path / "benchmark.png").read_bytes().startswith(b"\x89PNG")


def test_saved_figures_share_a_chart(compare, tmp_path):
    workloads = {
        "saxpy": {"n": 8, "ms": {"clyth": 2, "OpenCL": 4, "Triton": 1}},
        "spmv": {"n": 8, "ms": {"clyth": 1, "OpenCL": 8}},
    }
    for device in ("first", "second"):
        figures = {"device": device, "gpu": True, "repetitions": 3, "workloads": workloads}
        (tmp_path / device).write_text(json.dumps({**figures, "peers": {"Triton": "3"}}))
    result = compare("--load", "first", "second", "--chart", "both.svg")
    assert result.returncode == 0, result.stderr
    assert row(result.stdout, "saxpy")[2:] == ["2.000", "4.000", "(2.00)", "1.000", "(0.50)"]
    assert row(result.stdout, "spmv")[-1] == "-"
    assert row(result.stdout, "geometric mean")[2:] == ["(4.00)", "(0.50)"]
    chart = (tmp_path / "both.svg").read_text()
    assert "GPU: first" in chart
    assert "GPU: second" in chart


def test_a_file_of_something_else_is_refused(compare, tmp_path):
    (tmp_path / "other.json").write_text("[]")
    result = compare("--load", "other.json")
    assert result.returncode == 1
    assert result.stderr.startswith("other.json does not hold the benchmark's figures")


def test_the_scaling_benchmark_translates_every_program(root, bin_folder):
    command = [sys.executable, root / "bench/scaling.py", "--clythc", bin_folder / "clythc"]
    result = subprocess.run([*command, "--size=2", "-r1"], capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    assert "loops, variables" in result.stdout


def test_runaway_programs_are_refused_under_a_memory_cap(root, bin_folder):
    """Those that take little time even in a build with no optimization."""
    names = ["brackets", "power", "long list", "table", "many tables", "axes", "endless recursion"]
    command = [sys.executable, root / "bench/runaways.py", "--clythc", bin_folder / "clythc"]
    result = subprocess.run([*command, *names], capture_output=True, text=True, timeout=600)
    assert result.returncode == 0, result.stdout + result.stderr
    assert len(result.stdout.splitlines()) == len(names)
