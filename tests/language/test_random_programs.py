"""Random programs give CPython's results, and raise its exceptions at the same lines.

CLYTH_SEEDS=FIRST:LAST runs more of them.
"""

import os
import random

import numpy as np
import pytest

from device import assert_same
from program import Program
from random_programs import Generator, Oracle, Unsuitable

SEEDS = range(*map(int, os.environ.get("CLYTH_SEEDS", "0:3").split(":")))
MOST_RAISING = 4


def kernel(cases, cooperative):
    """A cooperative one has barriers in a loop of one iteration, between cases and inside one."""
    lines = ["@clyth.kernel", "def program(out, rows, a, m, n, enabled):"]
    lines += ["    i = clrt.get_global_id(0)", "    row = i - clrt.get_global_offset(0)"]
    lines += [f"    for _ in {f'range(len(enabled) // {cases})' if cooperative else '[0]'}:"]
    for k in range(cases):
        lines.append(f"        if enabled[{k}]:")
        if cooperative and k == 3:
            lines.append("            clrt.barrier()")
        lines.append(f"            out[row, {k}] = case{k}(a, m, rows[row, {k}], i, n)")
        if cooperative and k % 4 == 1:
            lines.append("        clrt.barrier()")
    return "\n".join(lines) + "\n"


def compare(device, tmp_path, seed, cases, sizes, flags=()):
    choose = random.Random(seed)
    size, offset = choose.choice(sizes), choose.choice([0, 0, 0, 2])
    cooperative = seed % 4 == 3
    data = np.random.default_rng(seed)
    length = size + offset + choose.choice([0, 0, 1, 3])
    a = data.integers(-2, length + 1, length).astype(choose.choice([np.int32, np.int64, np.int8]))
    m = data.integers(0, 9, (length, choose.choice([length, 4])), np.uint8)
    m = np.asfortranarray(m) if seed % 5 == 4 else m
    n = choose.choice([length, length, size, 3, length + 1])
    rows = data.integers(0, 9, (size, cases, length))

    text = Generator(seed).module(cases) + "\n" + kernel(cases, cooperative)
    program = Program(text, tmp_path)
    oracle = Oracle(program.text)
    expected = {"out": np.zeros((size, cases), np.int64), "rows": rows.copy()}
    passing, raising = np.zeros(cases, bool), {}
    for k in range(cases):
        own = rows[:, k].copy()
        try:
            results = [oracle.run(k, a, m, own[row], row + offset, n) for row in range(size)]
        except Unsuitable:
            continue
        if errors := {result for result in results if isinstance(result, tuple)}:
            raising[k] = errors
        else:
            passing[k] = True
            expected["out"][:, k], expected["rows"][:, k] = results, own

    launch = {
        "size": size,
        "offset": offset,
        "local": size if cooperative else None,
        "flags": flags,
    }
    inputs = np.zeros_like(expected["out"]), rows, a, m, n
    try:
        actual = device.run(text, *inputs, passing, **launch)
    except AssertionError as error:
        if "is out of bounds for int64" in str(error):
            pytest.skip("a constant grew past int64, which the language refuses")
        raise
    for name, array in expected.items():
        assert_same(getattr(actual, name), array, name=name)
    for k in list(raising)[:MOST_RAISING]:
        stderr = device.fails(text, *inputs, np.arange(cases) == k, at="", **launch)
        line, message = program.first_error(stderr)
        assert (message.partition(":")[0], line) in raising[k], f"case{k}\n{stderr}"


@pytest.mark.parametrize("seed", SEEDS)
def test_random_programs(device, tmp_path, seed):
    flags = ["--tuning", "style=gpu"] if seed % 3 == 0 else []
    compare(device, tmp_path, seed, 12, [1, 4, 6, 9], flags)


@pytest.mark.parametrize("seed", SEEDS[::2])
def test_random_programs_in_lanes(device, tmp_path, seed):
    """Few cases, since a large kernel is not widened."""
    tuning = ["style=cpu,lanes=4", "style=gpu,lanes=2,spread=adjacent", "style=cpu,lanes=2"]
    compare(device, tmp_path, seed, 3, [7, 9, 13], ["--tuning", tuning[seed % 3]])


def test_a_negation_that_is_shifted(device):
    """Found by a random program, in NVIDIA's assembler."""
    text = """
    @clyth.kernel
    def program(out, a):
        i = clrt.get_global_id(0)
        out[i, 0] = a[((0 - i) >> 2) % len(a)]
        out[i, 1] = len(a) + -i // 4
        out[i, 2] = len(a) - -int(a[i]) // 8
        out[i, 3] = a[i] + (-a[i] >> 1)
        back = -i
        out[i, 4] = (back >> 1) + len(a)
        out[i, 5] = a[back // 2]
    """
    device.agree(text, np.zeros((9, 6), np.int32), np.arange(9, dtype=np.int32) * 3)
