"""Reading and writing .npy files, and printing arrays."""

import io
import struct

import numpy as np
import pytest


def saved(array, version=None):
    file = io.BytesIO()
    np.lib.format.write_array(file, array, version)
    return file.getvalue()


def with_header(text, version=1):
    length = struct.pack("<H" if version == 1 else "<I", len(text))
    return b"\x93NUMPY" + bytes([version, 0]) + length + text.encode()


def with_shape(shape):
    return with_header(f"{{'descr': '<i4', 'fortran_order': False, 'shape': {shape}}}")


@pytest.fixture
def keep(clythc, tmp_path):
    def run(data, *options, status=0):
        (tmp_path / "in.npy").write_bytes(data)
        return clythc("run", "keep.py", "-a", "a=in.npy", *options, status=status)

    return run


GRID = np.arange(-5, 19).reshape(2, 3, 4)
FILES = {
    **{code: saved(GRID.astype(code)) for code in "? i1 u1 <i2 >u2 >i4 <u4 >u8 >f4 >f8".split()},
    **{code: saved((GRID * 0.1 + 2j).astype(code)) for code in ("<c8", ">c16")},
    "float16": saved((GRID * 0.1).astype(">f2")),
    "version 2": saved(GRID, (2, 0)),
    "version 3": saved(GRID, (3, 0)),
    "Fortran": saved(np.asfortranarray(GRID)),
    "no axes": saved(np.array(2.5)),
    "empty": saved(np.zeros((2, 0, 3), np.int64)),
    "two arrays": saved(GRID) + saved(GRID + 1),
    "escaped names": saved(np.ones(2, [("a\tb", "i4"), ("'\"\\", "i4"), ("\u200b", "i4")])),
    "Python 2": with_header("{'descr': [(u'a', '<i8')], 'fortran_order': False, 'shape': (24L,)}")
    + GRID.tobytes(),
    "another writer": with_header('{"shape":(2,3,4,),"fortran_order":False,"descr":"=i8"}')
    + GRID.tobytes(),
}


@pytest.mark.filterwarnings("ignore:Reading `.npy`")
@pytest.mark.parametrize("name", FILES)
def test_a_file_survives_the_round_trip(keep, name):
    expected = np.load(io.BytesIO(FILES[name]))
    expected = expected.astype(expected.dtype.newbyteorder("="))
    actual = np.load(io.BytesIO(keep(FILES[name], "--save", "a=-").output))
    np.testing.assert_array_equal(actual, expected, strict=True)
    assert actual.flags.f_contiguous == expected.flags.f_contiguous


@pytest.mark.parametrize(
    ("values", "text"),
    [
        (np.complex64([0.1 - 2j, 3j, complex(-0.0, np.nan)]), "[(0.1-2j), 3j, (-0+nanj)]"),
        (np.float16([0.1, 65504, -6e-8, 1 / 3, np.inf]), "[0.1, 65500.0, -6e-08, 0.3333, inf]"),
    ],
)
def test_numbers_are_printed_with_the_fewest_digits(keep, values, text):
    assert keep(saved(values)).stdout == f"a = {text}\n"


REFUSED = {
    "pickled": saved(np.array([{}, 1], object)),
    "arrays of strings": saved(np.zeros(2, "i4,S2")),
    "two fields are named": with_header("{'descr': [('a', '<i4'), ('a', '<i4')]}"),
    "records this large": with_header("{'descr': [('a', '>i4', (99999999999, 99999999999))]}"),
    "nested this deeply": with_header("{'descr': " + "[('a', " * 5000),
    "type 'c32'": with_header("{'descr': '<c32'}"),
    "strings": saved(np.array(["a"])),
    "dates": saved(np.zeros(2, "M8[s]")),
    "not a .npy file": b"",
    ".npz": b"PK\x03\x04",
    "version 4.0": with_header("{}", 4),
    "ends in its header": b"\x93NUMPY\x02\x00\xff\xff\xff\xff{",
    "needs 192 bytes, and it has 191": saved(GRID)[:-1],
    "needs 4000000000000000 bytes": with_shape((10**15,)),
    "no array can have": with_shape((2**40, 0, 2**40)),
    "not a possible size": with_shape((-1,)),
    "an extent": with_shape((10**30,)),
    "too many axes": with_shape((1,) * 65),
    "lacks": with_header("{'descr': '<i4'}"),
    "unknown key": with_header("{'colour': 1}"),
    "no end": with_header("{'descr"),
    "expected '{'": with_header("print(1)"),
}


@pytest.mark.parametrize("message", REFUSED)
def test_a_bad_file_is_refused(keep, message):
    stderr = keep(REFUSED[message], status=1).stderr
    assert stderr.startswith("in.npy: error: ")
    assert message in stderr


def test_a_file_cut_anywhere_is_refused(keep):
    data = saved(np.arange(2))
    for length in range(0, len(data), 3):
        assert keep(data[:length], status=1).stderr.startswith("in.npy: error: ")


def test_a_file_that_cannot_be_read(clythc, tmp_path):
    (tmp_path / "folder.npy").mkdir()
    for name in ("absent.npy", "folder.npy"):
        stderr = clythc("run", "keep.py", "-a", f"a={name}", status=1).stderr
        assert stderr.startswith(f"{name}: error: cannot read")


def test_vector_lanes_are_saved_as_a_last_axis(clythc):
    output = clythc("run", "keep.py", "-a", "a=zeros(5, float3)", "--save", "a=/dev/stdout").output
    expected = np.zeros((5, 3), np.float32)
    np.testing.assert_array_equal(np.load(io.BytesIO(output)), expected, strict=True)


@pytest.mark.parametrize(
    "array",
    [GRID, np.asfortranarray(GRID), np.arange(5000).reshape(50, 100), np.array(7), GRID[:, :0]],
    ids=["three axes", "Fortran", "large", "no axes", "empty"],
)
def test_arrays_print_as_in_numpy(keep, array):
    assert (
        keep(saved(array)).stdout
        == f"a = {np.array2string(array, separator=', ', prefix='a = ')}\n"
    )


def test_one_axis_prints_as_a_list(keep):
    values = [0.1, -0.0, 1e30, float("inf"), float("nan")]
    assert keep(saved(np.array(values, np.float32))).stdout == f"a = {values}\n"
    assert (
        keep(saved(np.arange(2000.0))).stdout
        == "a = [0.0, 1.0, 2.0, ..., 1997.0, 1998.0, 1999.0]\n"
    )
    lines = keep(saved(np.arange(1000))).stdout.splitlines()
    assert max(map(len, lines)) <= 100
    assert " ".join(map(str.strip, lines)) == f"a = {list(range(1000))}"


def test_only_written_arrays_are_printed(clythc, tmp_path):
    np.save(tmp_path / "x.npy", np.float32([1, 2]))
    saxpy = ["run", "kernels.py", "-k", "saxpy", "-a", "x=x.npy", "-a", "y=x.npy", "-a", "a=1 / 2"]
    assert clythc(*saxpy).stdout == "y = [1.5, 3.0]\n"
    assert clythc(*saxpy, "--save", "y=y.npy").stdout == ""
