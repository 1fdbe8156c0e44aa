"""Small programs, many to a kernel, against CPython.

Each `check_*` function in scenarios/ takes an int64 array `a` of 8 and a float64 array `m` of 4 by
5, whose shapes only run time knows. It may change them, and returns a tuple of numbers.
"""

import re
from pathlib import Path

import numpy as np
import pytest

from device import differences
from program import Program, Raised

FILES = sorted((Path(__file__).parent / "scenarios").glob("*.py"))
ROWS = [[3, -1, 4, 0, 5, 9, 2, 6], [0, 2, 1, 3, -7, 1, 8, 2], [2, 2, 0, 1, 1, -3, 4, 7]]

KERNEL = """
def report(out, values):
    for k, value in enumerate(values):
        out[k] = value


@clyth.kernel
def program(out, a, m):
    i = clrt.get_global_id(0)
"""


@pytest.mark.parametrize("path", FILES, ids=lambda path: path.stem)
def test_scenarios(device, path):
    text = path.read_text()
    names = re.findall(r"^def (check_\w+)", text, re.MULTILINE)
    calls = [f"    report(out[i, {k}], {n}(a[i, {k}], m[i, {k}]))\n" for k, n in enumerate(names)]
    source = text + KERNEL + "".join(calls)
    shape = len(ROWS), len(names)
    a = np.array(ROWS)[:, None].repeat(len(names), 1)
    m = np.random.default_rng(1).normal(size=(*shape, 4, 5))
    arguments = np.zeros((*shape, 24)), a, m

    program = Program(source, device.clythc.folder)
    expected = program.run_in_python(arguments, shape[:1], None)
    assert not isinstance(expected, Raised), program.line(expected.line)
    actual = device.run(source, *arguments)
    wrong = [
        f"{names[k]}, row {i}: {name} is\n{getattr(actual, name)[i, k]}, not\n{values[i, k]}"
        for name, values in expected.items()
        for i, k in np.ndindex(shape)
        if differences(getattr(actual, name)[i, k], values[i, k]).any()
    ]
    assert not wrong, "\n".join(wrong)
