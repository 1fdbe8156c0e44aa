"""A device that lacks an extension refuses the line that needs it, or gets code of clyth's."""

import numpy as np
import pytest

KERNEL = """\
import clyth
import clyth.runtime as clrt
import numpy as np

def helper(a):
    {statement}

@clyth.task
def k(a):
    helper(a)
"""


@pytest.mark.parametrize(
    ("extension", "dtype", "statement"),
    [
        ("cl_khr_fp64", "float32", "a[0] = np.float64(a[1]) / 3"),
        ("cl_khr_fp64", "int32", "a[0] = int(a[1] / a[2])"),
        ("cl_khr_int64_base_atomics", "int64", "clrt.atomic_add(a, 0, 1)"),
        ("cl_khr_int64_extended_atomics", "int64", "clrt.atomic_max(a, 0, 1)"),
    ],
)
def test_a_missing_extension(clythc, tmp_path, extension, dtype, statement):
    (tmp_path / "k.py").write_text(KERNEL.format(statement=statement))
    run = ["run", "k.py", "-a", f"a=zeros(3, {dtype})"]
    error = clythc(*run, status=1, env={"CLYTH_HIDE_EXTENSIONS": extension}).stderr
    assert "k.py:6:" in error
    assert f"({extension}), which" in error


DIVISIONS = """\
import clyth
import clyth.runtime as clrt
import numpy as np

@clyth.kernel(fp="exact")
def k(out, a, b):
    i = clrt.get_global_id(0)
    out[0, i], out[1, i], out[2, i] = a[i] / b[i], np.sqrt(a[i]), {}
"""


@pytest.mark.parametrize(("lanes", "third"), [(1, "a[i] // b[i]"), (4, "1 / b[i]")])
def test_exact_division_where_the_device_lacks_it(clythc, tmp_path, lanes, third):
    edges = np.float32([0, -0.0, 1, 3, -2, 2**-149, 3 * 2**-149, 2**-126, 3.4e38, np.inf, np.nan])
    a, b = np.random.default_rng(0).integers(0, 2**32, (2, 200_000), np.uint32).view(np.float32)
    a, b = np.append(a, edges.repeat(len(edges))), np.append(b, np.tile(edges, len(edges)))
    np.save(tmp_path / "a.npy", a)
    np.save(tmp_path / "b.npy", b)
    (tmp_path / "k.py").write_text(DIVISIONS.format(third))
    arguments = f"out=zeros((3, {len(a)}), float32)", "a=a.npy", "b=b.npy"
    clythc(
        *["run", "k.py", "--tuning", f"lanes={lanes}", "--save", "out=out.npy"],
        *[word for argument in arguments for word in ("-a", argument)],
        env={"CLYTH_HIDE_EXTENSIONS": "CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT"},
    )
    with np.errstate(all="ignore"):
        expected = np.array([a / b, np.sqrt(a), eval(third, {"a": a, "b": b, "i": ...})])
    actual, is_number = np.load(tmp_path / "out.npy"), ~np.isnan(expected)
    np.testing.assert_array_equal(actual, expected)
    np.testing.assert_array_equal(np.signbit(actual[is_number]), np.signbit(expected[is_number]))
