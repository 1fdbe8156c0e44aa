"""Diagnostics in colour and as JSON, and standard input."""

import io
import json
import os
import pty
import re
import subprocess

import numpy as np
import pytest

BAD = """\
import clyth


def helper():
    return "é" and lenn


@clyth.task
def f():
    helper()
"""


@pytest.fixture(autouse=True)
def _bad(tmp_path):
    (tmp_path / "bad.py").write_text(BAD)


def objects(result):
    return [json.loads(line) for line in result.stderr.splitlines()]


@pytest.mark.parametrize(
    ("options", "env", "is_coloured"),
    [
        ([], {}, True),
        ([], {"NO_COLOR": "1"}, False),
        ([], {"TERM": "dumb"}, False),
        (["--color", "never"], {}, False),
        (["--color", "always"], {"NO_COLOR": "1"}, True),
        (["--diagnostics", "json"], {}, False),
    ],
)
def test_on_a_terminal(clythc, options, env, is_coloured):
    ours, theirs = pty.openpty()
    environment = {**clythc.environment, "TERM": "xterm", "NO_COLOR": "", **env}
    command = [clythc.path, "bad.py", *options]
    subprocess.run(command, cwd=clythc.folder, env=environment, stderr=theirs, check=False)
    os.close(theirs)
    with open(ours, "rb", buffering=0) as terminal:
        shown = terminal.read(4096)
    assert b"bad.py" in shown
    assert (b"\033[" in shown) == is_coloured


@pytest.mark.parametrize("arguments", [["bad.py"], ["absent.py"], ["bad.py", "-k", "g"]])
def test_colour_changes_no_text(clythc, arguments):
    plain = clythc(*arguments, status=None).stderr
    coloured = clythc(*arguments, "--color", "always", status=None).stderr
    assert coloured != plain
    assert re.sub("\033\\[[0-9;]*m", "", coloured) == plain


def test_a_compile_error_as_json(clythc):
    (found,) = objects(clythc("bad.py", "--diagnostics", "json", status=1))
    assert (found["version"], found["severity"], found["file"]) == (1, "error", "bad.py")
    line = BAD.splitlines()[found["line"] - 1]
    assert line[found["column"] - 1 : found["end_column"] - 1] == "lenn"
    assert "'len'" in found["hint"]
    assert [note["line"] for note in found["notes"]] == [10]
    assert found["rendered"] == clythc("bad.py", status=1).stderr


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        (["--manifets"], {"file": None, "line": None}),
        (["bad.py", "--fp", "loose"], {"file": None}),
        (['a"\n.py'], {"file": 'a"\n.py', "line": None}),
        (["run", "kernels.py", "-k", "halve"], {"exception": "TypeError"}),
        (
            ["run", "kernels.py", "-k", "halve", "-a", "values=zeros(1, float32)", "--global", 2],
            {"exception": "IndexError", "line": 14},
        ),
    ],
)
def test_every_kind_of_error_as_json(clythc, arguments, expected):
    (found,) = objects(clythc(*arguments, "--diagnostics", "json", status=None))
    assert found["severity"] == "error"
    assert found.items() >= expected.items()


@pytest.mark.usefixtures("validator")
def test_clangs_errors_as_json(clythc):
    options = ["--stdin-name", "k.cl", "--diagnostics", "json"]
    source = b"kernel void f(void) {\n  missing = 1;\n}\n"
    (found,) = objects(clythc("check", "-", *options, input=source, status=1))
    assert (found["file"], found["line"], found["column"]) == ("k.cl", 2, 3)


def test_kernels_from_standard_input(clythc, tmp_path):
    assert clythc("-", input=BAD.encode(), status=1).stderr.startswith("<stdin>:5:")

    (tmp_path / "folder").mkdir()
    (tmp_path / "folder" / "sibling.py").write_text("VALUE = 1234\n")
    text = (
        b"import clyth, sibling\n@clyth.task\ndef f(a: clyth.int32[:]):\n  a[0] = sibling.VALUE\n"
    )
    assert "1234" in clythc("-", "--stdin-name", "folder/unsaved.py", input=text).stdout


def test_an_array_from_standard_input(clythc):
    stream = io.BytesIO()
    np.save(stream, np.array([1, 3], np.float32))
    halved = clythc("run", "kernels.py", "-k", "halve", "-a", "values=-", input=stream.getvalue())
    assert halved.stdout == "values = [0.5, 1.5]\n"
