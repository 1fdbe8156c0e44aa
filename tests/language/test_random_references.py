"""A program that changes what it shares gives CPython's result, or is refused.

CLYTH_SEEDS=FIRST:END runs other programs.
"""

import os
import re

import numpy as np
import pytest

from program import FILE, Program
from random_references import HELPERS, random_function

BATCH = 12
FIRST, END = map(int, os.environ.get("CLYTH_SEEDS", f"0:{2 * BATCH}").split(":"))
INPUTS = np.random.default_rng(3).integers(0, 8, (6, 8))

# What the language leaves out: changing an object that only run time can tell from another.
REFUSALS = r"only run time knows|may also be another of its|some paths|may be one|may change"

KERNEL = """

def report(out, values):
    for k, value in enumerate(values):
        out[k] = value


@clyth.kernel
def program(out: int64[:, :, :], a: int64[:, :]):
    i = clrt.get_global_id(0)
"""


def source_for(seeds):
    calls = [f"    report(out[i, {k}], case_{seed}(a[i]))\n" for k, seed in enumerate(seeds)]
    return HELPERS + "".join(map(random_function, seeds)) + KERNEL + "".join(calls)


def is_accepted(clythc, seed):
    Program(source_for([seed]), clythc.folder)
    result = clythc(FILE, status=None)
    is_refused = re.search(f"error: .*({REFUSALS})", result.stderr)
    assert result.status == 0 or is_refused, f"{random_function(seed)}\n{result.stderr}"
    return result.status == 0


@pytest.mark.parametrize("first", range(FIRST, END, BATCH))
def test_random_references(device, first):
    seeds = [seed for seed in range(first, first + BATCH) if is_accepted(device.clythc, seed)]
    assert len(seeds) >= BATCH // 4
    source = source_for(seeds)
    arguments = np.zeros((len(INPUTS), len(seeds), 24), np.int64), INPUTS
    expected = Program(source, device.clythc.folder).run_in_python(arguments, (len(INPUTS),), None)
    actual = device.run(source, *arguments).out
    for k, seed in enumerate(seeds):
        assert actual[:, k].tolist() == expected["out"][:, k].tolist(), random_function(seed)
