"""Help, wrong calls and exit statuses."""

import re
import shlex

import numpy as np
import pytest

RUN = ["run", "kernels.py", "-k", "halve", "-a", "values=zeros(4, float32)"]


def test_version(clythc, root):
    version = re.search(r"project\(clyth VERSION (\S+)", (root / "CMakeLists.txt").read_text())[1]
    assert clythc("--version").stdout == f"clythc {version}\n"


@pytest.mark.parametrize("command", [[], ["run"], ["check"], ["devices"]])
def test_the_examples_of_the_help_run(clythc, tmp_path, request, command):
    if command == ["check"]:
        request.getfixturevalue("validator")
    saxpy = (tmp_path / "kernels.py").read_text().rpartition("@clyth.kernel")[0]
    (tmp_path / "saxpy.py").write_text(saxpy)
    (tmp_path / "saxpy.cl").write_text("kernel void saxpy(void) {}\n")
    for name in "xy":
        np.save(tmp_path / name, np.ones(4, np.float32))
    examples = re.findall(r"(?m)^  clythc (.*)", clythc(*command, "--help").stdout)
    assert examples
    for example in examples:
        clythc(*shlex.split(example))


@pytest.mark.parametrize("command", [[], ["run"], ["check"]])
def test_the_manual_has_every_option(clythc, root, command):
    options = set(re.findall(r"--[a-z][a-z0-9-]+", clythc(*command, "--help").stdout))
    assert {"--kernel", "--arg", "--fp", "--real"} < options
    assert options <= set(re.findall(r"--[a-z][a-z0-9-]+", (root / "docs/cli.md").read_text()))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "no file was given"),
        (["run"], "no file was given"),
        (["rnu", "kernels.py"], "did you mean 'run'"),
        (["kernels.py", "run"], "has to come first"),
        (["kernels.py", "--manifets", "x"], "did you mean '--manifest'"),
        (["kernels.py", "-o"], "--output"),
        (["kernels.py", "-o", "a.cl", "-o", "b.cl"], "--output"),
        (["kernels.py", "--emit", "ptx"], "cl|cpp|ast|ir"),
        (["kernels.py", "--emit", "cpp", "--manifest", "m.json"], "not for --emit cpp"),
        (["kernels.py", "--emit", "cpp", "--namespace", "a::new"], "not a name in C++"),
        (["kernels.py", "--namespace", "a"], "is for --emit cpp"),
        (["kernels.py", "--depfile", "k.d"], "needs -o"),
        (["kernels.py", "--stdin-name", "k.py"], "give - as the file"),
        (["run", "-", "-a", "a=-"], "only once"),
        (["kernels.py", "--color", "red"], "auto|always|never"),
        (["kernels.py", "--fp", "loose"], "default|exact|fast"),
        (["kernels.py", "--real", "float16"], "float32|float64"),
        (["kernels.py", "--global", "4"], "--global"),
        (["kernels.py", "-a", "x"], "NAME=EXPR"),
        (["kernels.py", "-a", "x="], "NAME=EXPR"),
        (["kernels.py", "-a", "a=1", "-a", "a=2"], "twice"),
        (["kernels.py", "-k", "halve", "-k", "halve"], "twice"),
        (["kernels.py", "-k", "saxpi"], "did you mean 'saxpy'"),
        (["kernels.py", "-a", "valeus=int"], "did you mean 'values'"),
        (["kernels.py", "-k", "halve", "-a", "x=int"], "'halve' has no parameter 'x'"),
        (["kernels.py", "-a", "x=zeros(4, float32)"], "give its type"),
        (["kernels.py", "-a", "x=x.npy"], "give its type"),
        (["kernels.py", "--rename", "halv=h"], "did you mean 'halve'"),
        (["kernels.py", "--emit", "ast", "--manifest", "m.json"], "no manifest"),
        (["run", "kernels.py"], "saxpy, halve"),
        ([*RUN, "-k", "saxpy"], "one kernel"),
        ([*RUN, "--global", "4x4"], "whole numbers"),
        ([*RUN, "--global", "1,2,3,4"], "one to three"),
        ([*RUN, "--global", "4,"], "whole numbers"),
        ([*RUN, "--global", "9" * 20], "whole numbers"),
        ([*RUN, "--offset=-1"], "from 0"),
        ([*RUN, "--local", "0"], "from 1"),
        ([*RUN, "--checked", "--unchecked"], "excludes"),
        ([*RUN, "--save", "value=v.npy"], "did you mean 'values'"),
        ([*RUN, "--save", "values=v.txt"], ".npy or .png"),
        (["devices", "kernels.py"], "kernels.py"),
    ],
    ids=lambda value: " ".join(value) if isinstance(value, list) else "",
)
def test_a_wrong_call(clythc, arguments, message):
    result = clythc(*arguments, status=2)
    assert result.stderr.startswith("clythc: error: ")
    assert message in result.stderr
    assert result.stdout == ""


@pytest.mark.parametrize("command", [[], ["run"], ["check"]])
@pytest.mark.parametrize(
    ("text", "start"),
    [
        (None, "bad.py: error: "),
        ("x = 1\n", "bad.py: error: the file has no kernel"),
        ("import clyth\nx = (1 +\n", "bad.py:2:"),
        ("import clyth\n@clyth.task\ndef f():\n    x = missing\n", "bad.py:4:9: error: "),
    ],
    ids=["absent", "no kernel", "syntax", "name"],
)
def test_a_fault_in_the_program(clythc, tmp_path, command, text, start):
    if text is not None:
        (tmp_path / "bad.py").write_text(text)
    result = clythc(*command, "bad.py", status=1)
    assert result.stderr.startswith(start)
    assert result.stdout == ""


def test_a_fault_in_an_expression(clythc):
    stderr = clythc("kernels.py", "-k", "saxpy", "-a", "y=flaot32[:]", status=1).stderr
    assert stderr.startswith("<argument y>:1:1: error: ")
    assert "did you mean 'float32'" in stderr


def test_arguments_that_do_not_fit(clythc, tmp_path):
    np.save(tmp_path / "v.npy", np.zeros(3))
    wrong = clythc("run", "kernels.py", "-k", "halve", "-a", "values=v.npy", status=1)
    assert re.search(r"error: TypeError: .*values", wrong.stderr)
    missing = clythc("run", "kernels.py", "-k", "halve", status=1)
    assert re.search(r"error: TypeError: .*values", missing.stderr)


@pytest.mark.parametrize("shape", ["2**50", "(2**40, 2**40)", "-1"])
def test_an_array_that_cannot_exist(clythc, shape):
    assert "error: " in clythc("run", "keep.py", "-a", f"a=zeros({shape}, int32)", status=1).stderr
