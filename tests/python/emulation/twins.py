"""Runs one call on the device and in emulation, and compares what the two leave."""

import importlib.util
import inspect
import itertools
import sys
import warnings

import numpy as np

import clyth

IMPORTS = """\
import math, operator
import numpy as np
import clyth
import clyth.runtime as clrt
from clyth import *
"""

_serial = itertools.count()


def load(path):
    spec = importlib.util.spec_from_file_location(f"kernels_{next(_serial)}", path)
    module = importlib.util.module_from_spec(spec)
    sys.modules[spec.name] = module
    spec.loader.exec_module(module)
    return module


def module_of(folder, text):
    path = folder / f"kernels_{next(_serial)}.py"
    path.write_text(IMPORTS + text)
    return load(path)


def line_of(function, marker):
    """The number of the function's one line that ends in the comment `marker`."""
    lines, first = inspect.getsourcelines(getattr(function, "function", function))
    [number] = [first + k for k, line in enumerate(lines) if line.endswith(f"# {marker}\n")]
    return number


def run_both(kernel, *arguments, **launch):
    """Gives the arrays that the device leaves, and those that emulation does."""
    results = []
    for run in (kernel, kernel.emulate):
        copies = [a.copy() if isinstance(a, np.ndarray) else a for a in arguments]
        with warnings.catch_warnings(action="error"):
            warnings.simplefilter("ignore", clyth.KernelWarning)
            run(*copies, **launch)
        results.append([a for a in copies if isinstance(a, np.ndarray)])
    return results


def agree(kernel, *arguments, rtol=0, atol=0, **launch):
    """Gives the emulated first array."""
    on_device, emulated = run_both(kernel, *arguments, **launch)
    for expected, actual in zip(on_device, emulated, strict=True):
        if actual.dtype.kind == "f":
            np.testing.assert_allclose(actual, expected, rtol=rtol, atol=atol)
        else:
            np.testing.assert_array_equal(actual, expected)
    return emulated[0]


RECORD = """
def record(reals, integers, k, i, value):
    # What a fraction that is added turns into tells apart the float types and Python's own.
    reals[k, i] = value
    if isinstance(value, float16):
        integers[k, i] = 16
    elif isinstance(value, (float, np.floating)):
        integers[k, i] = int((type(value)(1) + 2.0**-30 - 1) * 2**30) + 100
        integers[k, i] += 10 * isinstance(value, np.floating)
    else:
        integers[k, i] = int64(value)
        reals[k, i] = -1 if isinstance(value, int) else value.dtype.itemsize
"""


def table(folder, expressions, operands, *, helpers="", options="fp='exact'", rtol=0, atol=0):
    """Compares the value and the type of many expressions, at each position of the operands."""
    [count] = {len(values) for values in operands.values()}
    lines = [
        f"@clyth.kernel({options})",
        f"def program(reals, integers, {', '.join(f'all_{name}' for name in operands)}):",
        "    at = clrt.get_global_id(0)",
        *(f"    {name} = all_{name}[at]" for name in operands),
        *(f"    record(reals, integers, {k}, at, {e})" for k, e in enumerate(expressions)),
    ]
    program = module_of(folder, "\n".join([RECORD, helpers, *lines, ""])).program
    shape = len(expressions), count
    outputs = np.zeros(shape), np.zeros(shape, np.int64)
    device, emulated = run_both(program, *outputs, *operands.values(), global_work_size=count)

    is_close = np.isclose(emulated[0], device[0], rtol=rtol, atol=atol, equal_nan=True)
    wrong = ~is_close | (emulated[1] != device[1])
    report = []
    for k in np.flatnonzero(wrong.any(axis=1)):
        i = wrong[k].argmax()
        names = compile(expressions[k], "", "eval").co_names
        given = ", ".join(f"{n} = {operands[n][i]!r}" for n in names if n in operands)
        report.append(
            f"{expressions[k]} is {emulated[0][k, i], emulated[1][k, i]} in emulation and "
            f"{device[0][k, i], device[1][k, i]} on the device, for {given}"
        )
    assert not report, "\n".join(report)
