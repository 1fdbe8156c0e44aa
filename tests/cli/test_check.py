"""`clythc check` and the validator behind it."""

import shutil
import subprocess

import pytest

VALID = "kernel void f(global float* a) { a[get_global_id(0)] = sqrt(a[0]); }\n"


def test_a_translation(clythc, validator):
    assert clythc("check", "kernels.py", "-k", "halve").stdout == "kernels.py: valid OpenCL C 1.2\n"


def test_a_translation_without_fp64(clythc, validator):
    saxpy = ["check", "kernels.py", "--no-fp64", "-a", "y=float32[:]", "-a", "x=float32[:]"]
    assert "--real float32" in clythc(*saxpy, "-a", "a=float", status=1).stderr
    clythc(*saxpy, "-a", "a=float", "--real", "float32")


@pytest.mark.parametrize(
    "source",
    [
        VALID,
        "int g(int n) { return n; } int h(int n) { return g(n) + g(n); }",
        "kernel void f(global long* a, long b) { long unused = 0; a[0] = (long)(ulong)0xFFUL; }",
        "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n"
        "kernel void f(global double* a) { *a = 0.1; }",
        "#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable\n"
        "kernel void f(global long* a) { atom_add(a, 1L); }",
        "// long long\n" * 100_000 + VALID,
    ],
    ids=range(6),
)
def test_valid_opencl(clythc, validator, tmp_path, source):
    (tmp_path / "k.cl").write_text(source)
    assert clythc("check", "k.cl").stderr == ""


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("kernel void f(global int* a) { a[0] = b; }", "undeclared identifier"),
        ("kernel void f(bool flag) {}", "bool"),
        ("kernel void f(global float* a) { a[0] = sqrt(2); }", "ambiguous"),
        ("void g(local int* p); kernel void f(global int* a) { g(a); }", "address space"),
        ("int g(int n) { if (n) return 1; }", "-Wreturn-type"),
        ("int g() { int n; return n; }", "-Wuninitialized"),
        ("int g(int n) { return n ? g(n - 1) : 0; }", "recursion"),
        (
            "int h(int); int g(int n) { return h(n); } int h(int n) { return n ? g(0) : 0; }",
            "recursion",
        ),
        ("kernel void f() { long long n = 0; }", "long long"),
        ("typedef long unsigned long wide;", "long long"),
        ("kernel void f(global long* a) { a[0] = 1ULL; }", "long long"),
    ],
)
def test_invalid_opencl(clythc, validator, tmp_path, source, message):
    (tmp_path / "k.cl").write_text(f"\n{source}\n")
    result = clythc("check", "k.cl", status=1)
    errors = [line for line in result.stderr.splitlines() if "k.cl:2:" in line and "error" in line]
    assert message in errors[0]
    assert result.stdout == ""


@pytest.mark.parametrize("statement", ["double x = a[0];", "a[0] *= 0.1;"])
def test_doubles_need_fp64(clythc, validator, tmp_path, statement):
    (tmp_path / "k.cl").write_text(f"kernel void f(global float* a) {{ {statement} }}")
    clythc("check", "k.cl")
    assert "fp64" in clythc("check", "k.cl", "--no-fp64", status=1).stderr


@pytest.mark.parametrize(
    ("files", "status"), [(["good.cl"], 0), (["bad.cl", "good.cl"], 1), (["absent.cl"], 1), ([], 2)]
)
def test_the_validator_alone(validator, tmp_path, files, status):
    (tmp_path / "good.cl").write_text(VALID)
    (tmp_path / "bad.cl").write_text("kernel")
    result = subprocess.run([validator, *files], cwd=tmp_path, capture_output=True, check=False)
    assert (result.returncode, bool(result.stderr)) == (status, status != 0)


def test_the_validator_is_found_through_a_link(clythc, validator, tmp_path):
    (tmp_path / "link").symlink_to(clythc.path)
    (tmp_path / "k.cl").write_text(VALID)
    clythc.path = tmp_path / "link"
    clythc("check", "k.cl")


def test_a_build_without_the_validator_says_what_to_install(clythc, tmp_path):
    clythc.path = shutil.copy(clythc.path, tmp_path)
    assert "libclang-cpp15-dev" in clythc("check", "kernels.py", "-k", "halve", status=1).stderr
