"""A device that lacks an extension refuses the line that needs it."""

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
