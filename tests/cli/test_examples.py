"""The examples, run from the command line."""

import __future__

import io
import re

import numpy as np
import pytest

import clyth.runtime as clrt
from pictures import read_png


@pytest.fixture
def examples(root):
    return root / "examples"


def test_double_vectors(clythc, examples, tmp_path):
    a = np.random.default_rng(0).random((37, 4), np.float32)
    np.save(tmp_path / "a.npy", a)
    clythc("run", examples / "double_vectors.py", "-a", "a=a.npy", "--save", "a=doubled.npy")
    np.testing.assert_array_equal(np.load(tmp_path / "doubled.npy"), a * 2, strict=True)


def test_offset(clythc, examples):
    run = ["run", examples / "offset.py", "-a", "a=zeros(4, uint8)", "--offset", 2]
    assert clythc(*run).stdout == "a = [0, 0, 1, 1]\n"
    assert clythc(*run, "--unchecked").stdout == "a = [0, 0, 1, 1]\n"

    result = clythc(*run, "--global", 4, status=1)
    line = re.match(r".*offset\.py:(\d+):\d+: error: IndexError: index [45] ", result.stderr)[1]
    assert "] = 1" in (examples / "offset.py").read_text().splitlines()[int(line) - 1]
    assert result.stdout == ""


@pytest.mark.parametrize(("oper", "expected"), [("add", sum), ("lambda a, b: max(a, b)", max)])
@pytest.mark.parametrize("n", [5, 1000])
def test_reduce(clythc, examples, tmp_path, oper, expected, n):
    values = np.random.default_rng(0).integers(-99, 99, n).astype(np.float32)
    np.save(tmp_path / "values.npy", values)
    arrays = ["-a", "output=zeros(1, float32)", "-a", "input=values.npy"]
    rest = ["-a", "shared=shared(float32)", "-a", f"oper={oper}", "-a", "group_size=128"]
    result = clythc("run", examples / "reduce.py", *arrays, *rest)
    assert result.stdout == f"output = {[expected(values.tolist())]}\n"
    assert re.search(r"(?s)warning: .*//", result.stderr)


def test_reduce_is_unrolled(clythc, examples):
    arrays = ["-a", "output=float32[:]", "-a", "input=float32[:]", "-a", "shared=shared(float32)"]
    source = clythc(
        examples / "reduce.py", *arrays, "-a", "oper=add", "-a", "group_size=128"
    ).stdout
    code = re.sub(r"//.*|(?s:/\*.*?\*/)", "", source)
    assert code.count("barrier(") == 1 + 7
    assert not re.search(r"\b(256|512)\b", code)


def test_mandelbrot(clythc, examples, tmp_path):
    height, width, iterations = 40, 60, 100
    arguments = ["-a", f"image=zeros(({height}, {width}, 3), uint8)", "-a", f"{iterations=}"]
    saves = ["--save", "image=set.png", "--save", "image=-"]
    result = clythc("run", examples / "mandelbrot.py", *arguments, "--fp", "exact", *saves)
    picture = read_png(tmp_path / "set.png")
    np.testing.assert_array_equal(picture, np.load(io.BytesIO(result.output)), strict=True)

    text, scope = (examples / "mandelbrot.py").read_text(), {}
    exec(compile(text, "mandelbrot.py", "exec", __future__.annotations.compiler_flag), scope)
    expected = np.zeros_like(picture)
    for clrt.ids in np.ndindex(height, width):
        scope["mandelbrot"](expected, iterations)
    assert len(np.unique(expected)) > 100
    np.testing.assert_allclose(picture.astype(int), expected, atol=1)


def test_map_sum(clythc, examples, tmp_path):
    x, y = np.random.default_rng(0).integers(-9, 9, (2, 1001)).astype(np.float32)
    np.save(tmp_path / "x.npy", x)
    np.save(tmp_path / "y.npy", y)
    arrays = ["-a", "sums=zeros(3, float32)", "-a", "x=x.npy", "-a", "y=y.npy"]
    rest = ["-a", "f=squared_difference", "--save", "sums=sums.npy"]
    clythc("run", examples / "map_sum/map_sum.py", *arrays, *rest)
    assert np.load(tmp_path / "sums.npy").sum() == ((x - y) ** 2).sum()
