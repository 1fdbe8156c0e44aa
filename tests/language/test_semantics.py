"""The programs in cases/: faults that users have reported against other compilers, and whole
programs as a NumPy user writes them."""

import __future__

from pathlib import Path

import numpy as np
import pytest

from device import differences
from program import Program

FOLDER = Path(__file__).parent / "cases"
SEMANTICS = FOLDER / "semantics.py"
PROGRAMS = FOLDER / "programs.py"


def load(path):
    scope = {}
    exec(compile(path.read_text(), path, "exec", __future__.annotations.compiler_flag), scope)
    return scope


CASES = {function.__name__: inputs for function, *inputs in load(SEMANTICS)["CASES"]}
RUNS = {kernel.__name__: inputs for kernel, inputs in load(PROGRAMS)["cases"]()}
# How many of the first argument's axes each program's ids cover, where that is not one.
GRIDS = {"median_filter": 2, "bilateral_filter": 2}


@pytest.mark.parametrize("name", CASES)
def test_case(device, name):
    source = SEMANTICS.read_text().replace(f"def {name}(", f'@clyth.task(fp="exact")\ndef {name}(')
    device.agree(source, *CASES[name], name=name)


@pytest.mark.parametrize("name", [name for name in RUNS if name != "render"])
def test_program(device, name):
    arguments = [value.__name__ if callable(value) else value for value in RUNS[name]]
    covers = np.shape(arguments[0])[: GRIDS.get(name, 1)]
    flags = ["--fp", "default"]
    device.agree(PROGRAMS.read_text(), *arguments, name=name, covers=covers, rtol=2e-4, flags=flags)


def test_ray_tracer(device):
    """A distance that may be a float32 is one on every path, so a ray that meets the floor exactly
    on the edge of a square may get the other square's colour."""
    source = PROGRAMS.read_text()
    height, width, _ = RUNS["render"][0].shape
    program = Program(source, device.clythc.folder, "render")
    expected = program.run_in_python(RUNS["render"], (height, width), None)["image"]
    kernel = source.replace("def render(", "def program(")
    actual = device.run(kernel, *RUNS["render"], flags=["--fp", "default"]).image

    i, j = np.mgrid[:height, :width]
    below = 2 * i + 1 - height
    on_edge = (below > 0) & (((2 * j + 1 - width) % below == 0) | (2 * height % below == 0))
    wrong = differences(actual, expected, 2e-4).any(axis=2)
    assert not (wrong & ~on_edge).any()
    ratio = actual[wrong] / expected[wrong]
    assert np.allclose(np.minimum(ratio, 1 / ratio), 0.3)
