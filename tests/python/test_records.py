"""Arrays of records: structured NumPy arrays, and `ctypes.Structure`."""

import ctypes

import numpy as np
import pyopencl.array
import pytest

import clyth
import clyth.runtime as clrt

FIELDS = [
    ("alive", "?"),
    ("mass", "f8"),
    ("position", "f4", (3,)),
    ("int", [("step", "i2"), ("x y", "u1", (2, 2))], (2,)),
    ("wave", "c8"),
    ("tiny", "f2"),
]
PACKED, ALIGNED = np.dtype(FIELDS), np.dtype(FIELDS, align=True)


def filled(dtype, n=6):
    a = np.zeros(n, dtype)
    a["alive"], a["mass"] = np.arange(n) % 2, np.arange(n) + 0.5
    a["position"] = np.arange(3 * n).reshape(n, 3)
    a["int"]["step"] = -np.arange(2 * n).reshape(n, 2)
    a["wave"], a["tiny"] = np.arange(n) * (1 + 2j), np.arange(n) / 4
    return a


def advance_one(a, i):
    p = a[i]
    if p["alive"]:
        p["mass"] += p["position"][i % 3]
    p["alive"] = not p["alive"]
    p["int"][i % 2]["x y"][1, i % 2] = -p["int"][1]["step"]
    p["wave"] += p["wave"].imag
    a["tiny"][i] *= 2


@clyth.kernel
def advance(a):
    advance_one(a, clrt.get_global_id(0))


def advanced(a):
    a = a.copy()
    for i in range(len(a)):
        advance_one(a, i)
    return a


@pytest.mark.parametrize(
    "dtype", [PACKED, ALIGNED, ALIGNED.newbyteorder()], ids=["packed", "aligned", "swapped"]
)
@pytest.mark.parametrize("part", [np.s_[:], np.s_[4::-2]], ids=["whole", "stepped"])
def test_layouts(run, dtype, part):
    a, expected = filled(dtype), filled(dtype)
    expected[part] = advanced(a[part])
    run(advance)(a[part].view(np.recarray))
    assert (a == expected).all()


@clyth.kernel
def heavier(a, copy):
    i = clrt.get_global_id(0)
    a[i]["mass"] += 1
    copy[i] = a[i]["mass"]


def test_a_selection_of_fields_leaves_the_others_alone(run):
    a, expected = filled(ALIGNED), filled(ALIGNED)
    run(heavier)(a[["tiny", "mass"]], a["position"][:, 1])
    expected["mass"] += 1
    expected["position"][:, 1] = expected["mass"]
    assert (a == expected).all()


def test_records_that_start_within_another_view():
    a = filled(ALIGNED)
    with pytest.raises(ValueError, match="would get a copy, but it shares memory"):
        heavier(a[1:], a["position"][:5, 0])
    assert (a == filled(ALIGNED)).all()


class Body(ctypes.Structure):
    _fields_ = (("kind", ctypes.c_uint8), ("mass", ctypes.c_double), ("at", ctypes.c_int16 * 2))


def test_ctypes_arrays_and_structures_as_types(run):
    bodies, masses = (Body * 2)((1, 2.0, (3, 4)), (5, 6.0, (7, 8))), np.zeros(2)
    d = clyth.to_device(bodies)
    run(heavier)(bodies, masses)
    assert [b.mass for b in bodies] == masses.tolist() == [3, 7]
    assert d.ctype is Body
    assert d.get()["at"].tolist() == [[3, 4], [7, 8]]
    zeros = clyth.buffer(2, ctype=Body)
    run(heavier)(zeros, masses)
    assert masses.tolist() == [1, 1]


def test_device_arrays():
    a = filled(ALIGNED)
    d = clyth.to_device(a)
    advance(d[4::-2])
    a[4::-2] = advanced(a[4::-2])
    d[1] = a[1] = a[3]
    d["position"][:, 2] = a["position"][:, 2] = -1
    assert (d.get() == a).all()
    assert d[2].item() == a[2]
    assert d["mass"].get().tolist() == a["mass"].tolist()
    pairs = clyth.buffer(3, "i1,f4")
    pairs.fill((1, 2.5))
    assert pairs.get().tolist() == [(1, 2.5)] * 3
    with pytest.raises(TypeError, match="these records have"):
        pairs.set(np.zeros(3, [("f1", "f4"), ("f0", "i1")]))
    with pytest.raises(ValueError, match="multiples of 4"):
        pairs["f1"]


def test_pyopencl_arrays():
    a = filled(ALIGNED)
    theirs = pyopencl.array.to_device(clyth.current_queue().to_pyopencl(), a)
    advance(theirs)
    assert (theirs.get() == advanced(a)).all()
    assert (clyth.wrap(theirs).to_pyopencl().get() == advanced(a)).all()


PAIR = np.dtype([("key", "i4"), ("value", "f4")])


@clyth.kernel
def mirror(a, room, totals):
    i = clrt.get_global_id(0)
    own = np.zeros(1, PAIR)
    own[0] = a[i]
    room[i] = own[0]
    clrt.barrier()
    a[i] = room[len(a) - 1 - i]
    clrt.atomic_add(totals["key"], 0, a[i].key)


def test_local_and_private_records_and_atomics(run):
    a, totals = np.array([(1, 0.5), (2, 1.5), (3, 2.5)], PAIR), np.zeros(1, PAIR)
    run(mirror)(a, clyth.shared(PAIR), totals, local_work_size=3)
    assert a.tolist() == [(3, 2.5), (2, 1.5), (1, 0.5)]
    assert totals.tolist() == [(6, 0)]


@clyth.task
def weigh(out, p: PACKED):
    out[0] = p["mass"] + p.position[1] + p["int"][1]["step"] + p["position"].sum()


def test_one_record_as_an_argument(run):
    a, out = filled(PACKED), np.zeros(1)
    for p in a[1:3]:
        run(weigh)(out, p)
        assert out[0] == p["mass"] + p["position"][1] + p["int"][1]["step"] + p["position"].sum()
    for wrong in (filled(ALIGNED)[0], 1.0):
        with pytest.raises(TypeError, match=r"argument 'p' must be \{alive"):
            weigh(out, wrong)


@clyth.task
def put(a, p):
    a[0] = p


def test_a_record_argument_can_be_stored(run):
    a = filled(ALIGNED)
    run(put)(a, a[3])
    assert a[0] == filled(ALIGNED)[3]


def test_annotations_check_the_layout():
    @clyth.task
    def clear(a: "PAIR[:]"):
        a[0].key = 0

    with pytest.raises(
        TypeError,
        match=r"must be \{key: int32, value: float32\}.*it is \{key: int32, value: float64\}",
    ):
        clear(np.zeros(2, [("key", "i4"), ("value", "f8")]))
    with pytest.raises(TypeError, match=r"and it is uint8\[8\]"):
        clear(np.zeros(8, np.uint8))


@pytest.mark.parametrize(
    ("dtype", "message"),
    [
        ([("name", "S4")], "the field 'name' is .S4"),
        ([("inner", [("thing", "O")])], "the field 'thing' is object"),
        ({"names": ["a", "b"], "formats": ["i4", "f4"], "offsets": [0, 2]}, "'a' and 'b' overlap"),
        ([("a", "f4", (0,)), ("b", "f4")], "'a' has no elements"),
    ],
)
def test_refused_dtypes(dtype, message):
    with pytest.raises(TypeError, match=f"argument 'a' .*{message}"):
        advance(np.zeros(2, dtype))
    with pytest.raises(TypeError, match=message):
        clyth.buffer(2, dtype)


@clyth.kernel
def neighbours(a, field):
    i = clrt.get_global_id(0)
    a[i].value = a[i - 1][field]


def test_races_are_between_fields():
    a = np.array([(1, 0), (2, 0)], PAIR)
    neighbours.emulate(a, "key")
    assert a.tolist() == [(1, 2), (2, 1)]
    with pytest.raises(clyth.RaceError, match=r"a\['value'\]\[0\]"):
        neighbours.emulate(a, "value")


def test_methods_are_called_through_the_structure():
    class Moving(ctypes.Structure):
        _fields_ = (("x", ctypes.c_double), ("v", ctypes.c_double))

        def advance(self, dt):
            self.x += self.v * dt

    bodies = (Moving * 2)((1, 2), (3, -4))
    with pytest.raises(clyth.CompileError, match=r"Class\.advance\(record\)"):
        clyth.task(lambda a: a[1].advance(3))(bodies)
    clyth.task(lambda a: Moving.advance(a[1], 3))(bodies)
    assert [body.x for body in bodies] == [1, -9]
