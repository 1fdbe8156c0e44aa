"""The scenarios and cases of tests/language, from live objects, on the device and in emulation."""

import numpy as np
import pytest
from twins import load, run_both

import clyth
from places import ROOT

pytestmark = pytest.mark.filterwarnings("ignore::clyth.KernelWarning")

LANGUAGE = ROOT / "tests/language"
SEMANTICS = load(LANGUAGE / "cases/semantics.py")
PROGRAMS = load(LANGUAGE / "cases/programs.py")
ROWS = [[3, -1, 4, 0, 5, 9, 2, 6], [0, 2, 1, 3, -7, 1, 8, 2], [2, 2, 0, 1, 1, -3, 4, 7]]


def fill(out, values):
    for k, value in enumerate(values):
        out[k] = value


@clyth.kernel(fp="exact")
def run_checks(out, a, m, checks):
    i = clyth.runtime.get_global_id(0)
    for k, check in enumerate(checks):
        fill(out[i, k], check(a[i, k], m[i, k]))


@pytest.mark.parametrize(
    "path", sorted((LANGUAGE / "scenarios").glob("*.py")), ids=lambda path: path.stem
)
def test_scenarios(path):
    checks = {name: f for name, f in vars(load(path)).items() if name.startswith("check_")}
    shape = len(ROWS), len(checks)
    a = np.array(ROWS)[:, None].repeat(len(checks), 1)
    m = np.random.default_rng(1).normal(size=(*shape, 4, 5))
    given = np.zeros((*shape, 24)), a, m
    out, a, m = wanted = [array.copy() for array in given]
    with np.errstate(all="ignore"):
        for k, check in enumerate(checks.values()):
            for i in range(len(ROWS)):
                fill(out[i, k], check(a[i, k], m[i, k]))

    # The driver is slow to build the others, which tests/language runs on the device.
    runs = [run_checks.emulate, run_checks] if path.stem == "everyday" else [run_checks.emulate]
    for run in runs:
        results = [array.copy() for array in given]
        run(*results, tuple(checks.values()))
        for actual, right in zip(results, wanted, strict=True):
            for k, name in enumerate(checks):
                np.testing.assert_array_equal(actual[:, k], right[:, k], name)


def test_semantics():
    """All in one kernel. Each case has arrays of its own, which the kernel gets in a tuple."""

    @clyth.task(fp="exact")
    def program(cases):
        for case, out, a, b in cases:
            case(out, a, b)

    def fresh():
        return tuple((case, out.copy(), a, b) for case, out, a, b in SEMANTICS.CASES)

    expected = fresh()
    with np.errstate(all="ignore"):
        program.function(expected)
    for run in (program, program.emulate):
        cases = fresh()
        run(cases)
        for (case, out, *_), (_, wanted, *_) in zip(cases, expected, strict=True):
            np.testing.assert_array_equal(out, wanted, case.__name__)


@pytest.mark.parametrize(
    ("kernel", "arguments"),
    list(PROGRAMS.cases()),
    ids=lambda value: getattr(value, "__name__", ""),
)
def test_programs(kernel, arguments):
    """Without fused operations, only `math` and the order of atomics can differ."""
    for on_device, emulated in zip(*run_both(exact(kernel), *arguments), strict=True):
        np.testing.assert_allclose(emulated, on_device, rtol=2e-5, atol=1e-6)


def exact(kernel):
    return clyth.Kernel(kernel._declaration, task=False, checked=True, fp="exact", real=kernel.real)
