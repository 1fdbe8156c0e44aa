"""The table of built-ins against Clang, and promotion against NumPy."""

import re
from pathlib import Path

import numpy as np
import pytest

POCL_HEADERS = Path("/usr/share/pocl/include")


def native_call(name, result, parameters):
    """The name, result and parameters in OpenCL C, or None for what clyth supplies itself."""
    if name.startswith("get_"):
        return (name, "size_t", ["uint"]) if parameters else (name, "uint", [])
    if name.startswith("atomic_"):
        if result in ("float", "double"):
            return None
        native = name.replace("atomic_", "atom_") if "long" in result else name
        return native, result, [f"volatile global {result}*", *parameters[1:]]
    return name, "int" if result == "bool" else result, parameters


def test_every_overload_has_its_result_type_in_clang(probe, clang):
    lines = [
        f"#pragma OPENCL EXTENSION cl_khr_int64_{kind}_atomics : enable"
        for kind in ("base", "extended")
    ]
    calls = [native_call(name, result, rest) for name, result, *rest in probe.rows("overloads")]
    for number, (name, result, parameters) in enumerate(filter(None, calls)):
        declared = ", ".join(f"{p} a{i}" for i, p in enumerate(parameters)) or "void"
        call = f"{name}({', '.join(f'a{i}' for i in range(len(parameters)))})"
        same = f"__builtin_types_compatible_p(__typeof__({call}), {result})"
        lines.append(f'void f{number}({declared}) {{ _Static_assert({same}, ""); }}')
    assert len(lines) > 2000
    # The warnings catch an argument that matches only after a conversion.
    run = clang("\n".join(lines), "-fsyntax-only", "-Wconversion", "-Wdouble-promotion", "-Werror")
    assert run.returncode == 0, run.stderr[:4000]


def test_every_function_without_pointers_is_in_the_table(probe, clang):
    header = clang("#include <opencl-c.h>", "-E", "-P", "-Xclang", "-cl-ext=-all,+cl_khr_fp64")
    declared = re.findall(r"\)\)\s*(\w+)\(([\w\s,]*)\);", header.stdout)
    names = {name for name, parameters in declared if "image" not in parameters}
    wanted = {name for name in names if not name.startswith("convert_")}
    assert {"sin", "shuffle2", "barrier"} <= wanted
    assert wanted - {row[0] for row in probe.rows("overloads")} == set()


def test_constants_have_clangs_values(probe, clang):
    suffixes = {"float": "f", "double": "", "long": "L", "ulong": "UL"}
    lines = []
    for name, ctype, value in probe.rows("constants"):
        if name.startswith("K_") or value == "nan":  # Clang cannot fold its own NAN
            continue
        if value == "inf":
            test = f"__builtin_isinf({name})"
        elif name == "LONG_MIN":
            test = f"{name} + 1 == {int(value) + 1}L"
        else:
            test = f"{name} == {value}{suffixes[ctype]}"
        # This form lets Clang fold floats, which C's constant expressions may not hold.
        lines.append(f'_Static_assert(__builtin_constant_p({test}) ? {test} : 0, "");')
    run = clang("\n".join(lines), "-fsyntax-only")
    assert lines
    assert run.returncode == 0, run.stderr[:4000]


def unreserved(probe, names):
    names = sorted(names)
    assert len(names) > 100
    return [n for n, r in zip(names, probe.each("reserved", names), strict=True) if r == "free"]


def test_clangs_macros_and_functions_are_reserved(probe, clang):
    macros = re.findall(r"#define (\w+)", clang("", "-E", "-dM").stdout)
    header = clang("#include <opencl-c.h>", "-E", "-P", "-Xclang", "-cl-ext=-all,+cl_khr_fp64")
    functions = re.findall(r"\)\)\s*(\w+)\(", header.stdout)
    assert unreserved(probe, {*macros, *functions}) == []


def test_pocls_macros_are_reserved(probe):
    if not POCL_HEADERS.is_dir():
        pytest.skip("PoCL's headers are not installed")
    text = "".join(path.read_text() for path in POCL_HEADERS.glob("_*.h"))
    assert unreserved(probe, set(re.findall(r"^\s*#\s*define\s+(\w+)", text, re.MULTILINE))) == []


def test_promotion_is_numpys(probe):
    weak = {"python_bool_": True, "python_int64": 1, "python_float64": 1.0}
    rows = probe.rows("promotions")
    assert len(rows) == 14 * 14
    for left, right, result in rows:
        expected = np.result_type(*(weak.get(x) or getattr(np, x) for x in (left, right)))
        assert getattr(np, result.removeprefix("python_")) == expected, (left, right)
        assert (result in weak) == (left in weak and right in weak), (left, right)
