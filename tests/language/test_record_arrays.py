"""Arrays of records in kernels, against NumPy's record arrays."""

import numpy as np
import pytest

FIELDS = [
    ("id", "u1"),
    ("mass", "f8"),
    ("at", "f4", (3,)),
    ("bond", [("to", "i2"), ("on", "?")], (2,)),
    ("count", "i4"),
]

PROGRAM = """
import ctypes

import numpy as np

import clyth
import clyth.runtime as clrt

Bond = np.dtype([("to", np.int16), ("on", bool)])


class Link(ctypes.Structure):
    _fields_ = [("to", ctypes.c_int16), ("on", ctypes.c_bool)]


def heavier(a, i, j):
    return a[i] if a[i].mass > a[j].mass else a[j]


def grow(p):
    p.mass *= 2


@clyth.task
def program(a, order, out):
    p = a[0]
    p.mass += 1
    a["mass"][1] -= p["mass"]
    a.at[2, 1] = a[-1].at[-1]
    p.at[:] = p.at[::-1] * 2 + a[1].at
    a[3].bond[1] = (-7, True)
    a[3].bond[0] = a[2].bond[1]
    a[4] = a[3]
    a[5] = (9, 0.25, (1, 2, 3), [(1, False), (2, True)], -1)
    a[4] = (1, 2, a[4].at[::-1], a[0].bond, 3)
    grow(heavier(a, 1, 2))
    a["count"][order] = 5
    a["count"][::2] += a["id"][1::2]
    a["bond"]["to"][:, 0] += 1
    for q in a[1:3]:
        q.id += 1
        for bond in q.bond:
            bond.on = not bond.on
    before = a[1].copy()
    a[1] = a[2]
    a[2] = before
    a[0], a[1] = a[1], a[0]
    a[3:5] = a[4:]
    bonds = np.zeros(2, Bond)
    bonds[1] = a[0].bond[1]
    links = np.zeros(2, Link)
    links[0]["to"] = 12
    id_, mass, at, _, _ = a[5]
    out[0] = a[order].mass.sum() + a["at"].sum() + np.dot(a[2].at, a[5].at)
    out[1] = bonds[0]["to"] + bonds[1]["to"] + links[0]["to"] + a["bond"]["on"].sum()
    out[2] = id_ + mass + at[1] + len(p) + a.dtype.itemsize + p[1]
    out[3] = max(q.mass for q in a) + a["at"].shape[1] + a[order[0]].bond[order[1] % 2].to
"""


def records(dtype):
    a = np.zeros(6, dtype)
    a["id"], a["mass"], a["at"] = np.arange(6), np.arange(6) * 1.5, np.arange(18).reshape(6, 3)
    a["bond"]["to"], a["bond"]["on"] = np.arange(12).reshape(6, 2), [True, False]
    return a


@pytest.mark.parametrize("align", [False, True], ids=["packed", "aligned"])
def test_fields_views_and_whole_records(device, align):
    a, order = records(np.dtype(FIELDS, align=align)), np.array([4, 1, 3])
    result = device.run(PROGRAM, a, order, np.zeros(4))
    names, out = {}, np.zeros(4)
    exec(PROGRAM.replace("@clyth.task", "").replace("import clyth", "#"), names)
    names["program"](a.view(np.recarray), order, out)
    for name in a.dtype.names:
        assert result.a[name].tolist() == a[name].tolist(), name
    assert result.out.tolist() == out.tolist()


ATOMICS = """
import clyth
import clyth.runtime as clrt


@clyth.kernel
def program(a):
    i = clrt.get_global_id(0)
    clrt.atomic_add(a["count"], i % 2, i)  # here
    clrt.atomic_max(a[0].at, 1, a[i].id * 10)
"""


def test_atomics_need_aligned_fields(device):
    a = device.run(ATOMICS, records(np.dtype(FIELDS, align=True))).a
    assert a["count"].tolist() == [6, 9, 0, 0, 0, 0]
    assert a["at"][0].tolist() == [0, 50, 2]
    assert "this record is packed" in device.fails(ATOMICS, records(np.dtype(FIELDS)))
