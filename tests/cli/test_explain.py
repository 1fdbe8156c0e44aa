"""`--explain`. Each comment says what must be reported for its line, and the others get nothing."""

import re

import pytest

SOURCE = """\
import clyth
import clyth.runtime as clrt


def pick(table, k):
    return table[k]  # checked IndexError in `table[k]`: it depends on a value read from 'where'


@clyth.kernel
def mixed(out, x, where, shift):
    i = clrt.get_global_id(0)
    out[i] = pick(x, where[i])  # proven IndexError in `where[i]`
    out[i] += x[i + shift]  # checked from this launch's sizes and arguments
    for k in range(where[0], where[1]):  # proven IndexError in `where[1]`
        out[i] += x[k]  # hoisted IndexError in `x[k]`: one test before the loop on line 14
    big = int(where[i]) * 10**10  # 64-bit 'big': it depends on a value read from 'where'
    out[i] += big / 3  # 64-bit float64 arithmetic
    j = i  # 64-bit 'j', which a loop changes
    while j != 1:
        j = 3 * j + 1 if j % 2 else j // 2  # 64-bit 'j': it depends on 'j', which a loop changes
    out[i] += x[int(0.5 * i)]  # checked IndexError in `x[int(0.5 * i)]`: it depends on a float
    if shift == 7:
        raise ValueError("seven")  # checked from this launch's sizes and arguments


@clyth.kernel
def fill(out):
    out[clrt.get_global_id(0), clrt.get_global_id(1)] = 1


@clyth.kernel
def turn(out):
    out[clrt.get_local_id(0), 0] = 1
    clrt.barrier()
"""
MIXED = ["-a", "out=zeros(64, float32)", "-a", "x=zeros(64, float32)"]
MIXED += ["-a", "where=zeros(64, int32)"]
GRID = ["-a", "out=zeros((100, 300), float32)"]


@pytest.fixture
def explain(clythc, tmp_path):
    (tmp_path / "k.py").write_text(SOURCE)
    return lambda name, *more: clythc("run", "k.py", "-k", name, "--explain", *more).stdout


def by_line(text):
    found = re.findall(r"^k\.py:(\d+):.*\n((?:  .*\n)+)", text, re.MULTILINE)
    return {int(number): rows for number, rows in found}


def test_each_line_gets_its_remarks(explain):
    lines = by_line(explain("mixed", *MIXED, "-a", "shift=1"))
    for number, line in enumerate(SOURCE.splitlines(), 1):
        if "#" in line:
            label, text = line.split("# ")[1].split(" ", 1)
            assert re.search(rf"^  {label} .*{re.escape(text)}$", lines.pop(number), re.MULTILINE)
    assert not lines


def test_the_inside_of_a_provided_function_is_shown_at_its_call(clythc, tmp_path):
    call = "x[0] = math.isqrt(int(x[0])) + np.gcd(x[1], x[2])"
    imports = "import math, clyth, numpy as np"
    (tmp_path / "k.py").write_text(f"{imports}\n@clyth.task\ndef k(x):\n    {call}\n")
    text = clythc("run", "k.py", "-a", "x=zeros(3, int64)", "--explain").stdout
    assert re.findall(r"^(.*:\d+): ", text, re.MULTILINE) == ["k.py:4"]
    assert "64-bit" in by_line(text)[4]


def test_it_is_about_this_launch(explain):
    lines = by_line(explain("mixed", *MIXED, "-a", "shift=0"))
    assert "64-bit" not in lines[15]
    assert "checked" not in lines[13]
    assert explain("fill", *GRID).startswith("Checks: 0 checked, 0 hoisted out of loops, 1 proven")
    assert explain("fill", *GRID, "--global", "101,300").startswith("Checks: 1 checked")
    assert explain("fill", *GRID, "--unchecked").startswith("Checks are off")
    assert "nothing runs" in explain("fill", *GRID, "--global", "0,0")
    general = explain("fill", *GRID, "--no-optimize")
    assert "assumes nothing about the launch" in general
    assert "addresses are computed in 64 bits" in general


def test_the_mapping(explain):
    text = explain("fill", *GRID, "--tuning", "style=gpu,lanes=2,group=64x4")
    assert "the global size is 100 x 300\n  320 x 52 work-items run in groups of 64 x 4\n" in text
    assert "id 1 runs along memory" in text
    assert "2 indices, in successive rows" in text
    assert "out =" not in text
    text = explain("turn", *GRID, "--global", "64", "--local", "16", "--tuning", "style=cpu")
    assert "groups of 16, as given\n  4 work-items each loop over a whole group" in text
