"""Printing, images and OpenCL C, through the command."""

import io
import json

import numpy as np
import pytest

PROGRAM = """
import clyth
import clyth.runtime as clrt

WIDTH = "int"
negate = clrt.extern(f"{WIDTH} negate({WIDTH} x) {{ return -x; }}", "negate", [clyth.int32], int)
broken = clrt.extern("void broken(void) { nonsense; }", "broken", [])

@clyth.kernel
def flip(out, picture):
    y, x = clrt.grid(2)
    out[y, x] = picture[-1 - y, x]

@clyth.task
def talk(a: clyth.float32[:]):
    a[0] = negate(len(a))
    print(a[0], len(a) > 1)

@clyth.task
def wrong():
    broken()
"""


@pytest.fixture(autouse=True)
def program(tmp_path):
    (tmp_path / "p.py").write_text(PROGRAM)


def test_text_stays_out_of_a_saved_array(clythc):
    run = "run", "p.py", "-k", "talk", "-a", "a=zeros(2, float32)"
    assert clythc(*run).stdout == "-2.0 True\na = [-2.0, 0.0]\n"
    result = clythc(*run, "--save", "a=/dev/stdout")
    assert result.stderr == "-2.0 True\n"
    assert np.load(io.BytesIO(result.output)).tolist() == [-2, 0]


def test_errors_in_c_are_the_users(clythc, validator):
    stderr = clythc("run", "p.py", "-k", "wrong", status=1).stderr
    assert "p.py:21:5: error: the OpenCL C of 'broken' does not build" in stderr
    assert "nonsense" in stderr
    assert "its extern functions" in clythc("check", "p.py", "-k", "wrong", status=1).stderr


def test_images_from_files(clythc, tmp_path):
    pixels = np.asfortranarray(np.arange(24, dtype=np.uint8).reshape(2, 3, 4))
    np.save(tmp_path / "picture.npy", pixels)
    run = "run", "p.py", "-k", "flip", "-a", "picture=uimage2d(picture.npy)", "-a"
    clythc(*run, "out=uimage2d(zeros((2, 3), uchar4))", "--save", "out=out.npy")
    np.testing.assert_array_equal(np.load(tmp_path / "out.npy"), pixels[::-1])
    assert "cannot be made into" in clythc(*run, "out=image2d(zeros(3))", status=2).stderr
    assert "a .npy file" in clythc(*run, "out=image2d(3)", status=2).stderr


def test_images_in_the_manifest(clythc, tmp_path):
    clythc(
        "p.py", "-k", "flip", "-a", "out=image2d", "-a", "picture=image2d", "--manifest", "m.json"
    )
    [kernel] = json.loads((tmp_path / "m.json").read_text())["kernels"]
    assert [(p["kind"], p["c_type"], p["access"]) for p in kernel["parameters"]] == [
        ("image", "write_only image2d_t", "write"),
        ("image", "read_only image2d_t", "read"),
    ]
