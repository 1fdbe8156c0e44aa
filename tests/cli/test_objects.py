"""Records, tuples and instances on the command line."""

import json

import numpy as np
import pytest

SOURCE = """\
from dataclasses import dataclass

import numpy as np

import clyth
import clyth.runtime as clrt

Body = np.dtype([("id", np.uint8), ("at", np.float32, (2,))], align=True)


@dataclass
class Params:
    dt: float
    bodies: object
    speeds: tuple

    def __post_init__(self):
        self.alias = self.bodies


@clyth.kernel
def move(p):
    i = clrt.get_global_id(0)
    p.bodies[i].id = i
    p.alias[i].at[1] += p.dt * p.speeds[0][i] + p.speeds[1]
"""


@pytest.fixture(autouse=True)
def _source(tmp_path):
    (tmp_path / "move.py").write_text(SOURCE)
    np.save(tmp_path / "speeds.npy", np.array([2, 4], np.float32))


def test_run_prints_and_saves_the_arrays_of_an_instance(clythc, tmp_path):
    run = "run", "move.py", "-a", "p=Params(1.5, zeros(2, Body), ('speeds.npy', 1))"
    assert "p.bodies = [(0, [0.0, 4.0]), (1, [0.0, 7.0])]\n" in clythc(*run).stdout
    clythc(*run, "--save", "p.bodies=out.npy")
    saved = np.load(tmp_path / "out.npy")
    assert saved.dtype == np.dtype([("id", "u1"), ("at", "f4", (2,))], align=True)
    assert saved["at"].tolist() == [[0, 4], [0, 7]]


def test_each_type_in_an_instance_is_a_parameter(clythc, tmp_path):
    types = "p=Params(float32, Body[:], (float32[:], 1))"
    clythc("check", "move.py", "-a", types)
    clythc("move.py", "-a", types, "--manifest", "move.json")
    [kernel] = json.loads((tmp_path / "move.json").read_text())["kernels"]
    declared = {p["name"]: p for p in kernel["parameters"] if "name" in p}
    assert list(declared) == ["p.dt", "p.bodies", "p.speeds[0]", "p.alias"]
    assert kernel["launch"] == {"global_work_size": "p.bodies.shape[0]"}
    bodies = declared["p.bodies"]
    assert (bodies["dtype"], bodies["itemsize"], bodies["access"]) == ("record", 12, "write")
    assert [(f["name"], f["dtype"], f["offset"], f["shape"]) for f in bodies["fields"]] == [
        ("id", "uint8", 0, []),
        ("at", "float32", 4, [2]),
    ]


def test_a_record_or_structure_as_a_type_passes_its_fields(clythc, tmp_path):
    (tmp_path / "fields.py").write_text(
        SOURCE.partition("@dataclass\n")[0]
        + """
import ctypes

class Cell(ctypes.Structure):
    _fields_ = [("pair", ctypes.c_int16 * 2), ("weight", ctypes.c_float)]

@clyth.task(real=np.float32)
def add(out: clyth.float32[:], body: Body, cell):
    out[0] = body.id + body.at[1] + cell.pair[1] * cell.weight
"""
    )
    clythc("fields.py", "-a", "cell=Cell", "--no-extents", "--manifest", "fields.json")
    [kernel] = json.loads((tmp_path / "fields.json").read_text())["kernels"]
    assert [(p["name"], p["c_type"]) for p in kernel["parameters"][1:]] == [
        ("body.id", "uchar"),
        ("body.at", "global const float*"),
        ("cell.pair[0]", "long"),
        ("cell.pair[1]", "long"),
        ("cell.weight", "float"),
    ]


INNER = [("a", ">i2"), (("a title", "it's"), "?")]
RECORDS = {
    "packed": np.dtype([("x", "u1"), ("inner", INNER, (2,)), ("é\\\x01", ">f8", (2, 3))]),
    "aligned": np.dtype([("x", "u1"), ("y", "f8"), ("z", "i2")], align=True),
    "UTF-8": np.dtype([("x", "u1"), ("質量", ">c8")]),
}


def numbers_in(array):
    if not array.dtype.names:
        return [array]
    return [part for name in array.dtype.names for part in numbers_in(array[name])]


@pytest.mark.filterwarnings("ignore:Stored array in format 3.0")
@pytest.mark.parametrize("name", RECORDS)
def test_records_survive_the_round_trip(clythc, tmp_path, name):
    expected = np.zeros((2, 3), RECORDS[name], order="F")
    for k, part in enumerate(numbers_in(expected)):
        part.flat = np.arange(part.size) + k
    np.save(tmp_path / "in.npy", expected)
    clythc("run", "keep.py", "-a", "a=in.npy", "--save", "a=out.npy")
    actual = np.load(tmp_path / "out.npy")
    assert (actual.dtype.names, actual.itemsize) == (expected.dtype.names, expected.itemsize)
    for got, wanted in zip(numbers_in(actual), numbers_in(expected), strict=True):
        np.testing.assert_array_equal(got, wanted)
