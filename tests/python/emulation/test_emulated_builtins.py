"""`clyth.runtime` against the compiler's table, and each built-in against the device."""

import itertools
import math
import re

import numpy as np
import pytest
import runtime_stub
from twins import agree, table

import clyth
import clyth.runtime as clrt
from clyth import float3, float4, float32, int32, uint8
from clyth._emulator import catalog
from places import ROOT

TABLE = (ROOT / "ir/builtins.cpp").read_text()


def compiler_rows():
    text = re.sub(r'"\s+"', "", TABLE[TABLE.index("kRows = ") : TABLE.index("for_each_builtin")])
    for names, signatures, effect in re.findall(r'\{k\w+, "(.*?)",\s+"(.*?)"(,)?', text):
        yield from ((name, None if effect else signatures) for name in names.split())


def named(pattern):
    """The built-ins whose first signature is this."""
    return [n for n, s in catalog.SIGNATURES.items() if re.fullmatch(pattern, s.split(";")[0])]


def combinations(dtype, values, names="xyz"):
    columns = zip(*itertools.product(values, repeat=len(names)), strict=True)
    return {name: np.array(column, dtype) for name, column in zip(names, columns, strict=True)}


def test_names_and_signatures_are_the_compilers():
    rows = dict(compiler_rows())
    assert {name: text for name, text in rows.items() if text} == catalog.SIGNATURES
    effects = {*catalog.QUERIES, *catalog.FENCES, *catalog.ATOMICS.values()}
    assert {name for name, text in rows.items() if not text} == effects
    assert set(re.findall(r'\{"([A-Z][A-Z_0-9]+)",', TABLE)) == set(catalog.constants())


def test_stub_is_current():
    assert runtime_stub.PATH.read_text() == runtime_stub.text(), "run runtime_stub.py"
    declared = re.findall(r"^(?:def )?([a-zA-Z]\w*)[(:]", runtime_stub.text(), re.MULTILINE)
    assert sorted(declared) == dir(clrt)


def test_functions_know_their_names():
    for name in [*dict(compiler_rows()), "grid", "local_array", "convert_int4_sat_rte", "as_uint"]:
        function = getattr(clrt, name)
        assert (function.__module__, function.__name__) == ("clyth.runtime", name)
    for name in ("convert_float_sat", "as_int5", "get_id"):
        assert not hasattr(clrt, name)


@pytest.mark.filterwarnings("error")
def test_pure_functions_work_on_the_host():
    assert clrt.clamp(7, 0, 5) == 5
    assert repr(clrt.rsqrt(float32(4))) == repr(np.float32(0.5))
    assert math.isnan(clrt.sqrt(-1.0))
    assert list(clrt.cross(float3(1, 0, 0), float3(0, 1, 0))) == [0, 0, 1]
    assert clrt.add_sat(uint8(200), 100) == 255
    with pytest.raises(TypeError, match=r"there is no popcount\(float32\)"):
        clrt.popcount(float32(1))


@pytest.mark.parametrize("name", catalog.WORK_ITEM_FUNCTIONS)
def test_work_item_functions_need_a_kernel(name):
    with pytest.raises(RuntimeError, match=rf"{name}\(\) needs a running kernel"):
        getattr(clrt, name)(0)


def test_constants(tmp_path):
    table(tmp_path, [f"clrt.{name}" for name in catalog.constants()], {"x": np.zeros(1)})


@pytest.mark.parametrize(("dtype", "rtol"), [(np.float32, 2e-6), (np.float64, 1e-14)])
def test_float_functions(tmp_path, dtype, rtol):
    values = [-np.inf, -7.5, -1, -0.3, 0, 0.5, 1, 2.5, 30.25, np.inf, np.nan]
    calls = [f"{name}(x)" for name in named(r"b?gentyper?\(gentyper\)")]
    calls += [f"{name}(x, y)" for name in named(r"b?gentyper?\(gentyper, gentyper\)")]
    calls += [f"{name}(x, n)" for name in named(r"gentyper\(gentyper, intn\)")]
    calls += ["ilogb(x if x == x else 1)", f"nan(uint{8 * np.dtype(dtype).itemsize}(1))"]
    operands = combinations(dtype, values, "xy")
    operands["n"] = np.resize(np.int32([-3, -2, 0, 1, 2, 3, 5]), len(operands["x"]))
    table(tmp_path, [f"clrt.{call}" for call in calls], operands, rtol=rtol)


def test_approximate_and_common_functions(tmp_path):
    calls = [f"{name}(x)" for name in named(r"gentypef\(gentypef\)")]
    calls += [f"{name}(x, y)" for name in named(r"gentypef\(gentypef, gentypef\)")]
    calls += "fma(x,y,z) mad(x,y,z) mix(x,y,z/4) smoothstep(x,x+y,z) clamp(x,y,y+z)".split()
    calls += "min(x,y) max(x,2) bitselect(x,-y,-0.0) select(x,y,x<z) native_sqrt(2)".split()
    operands = combinations(np.float32, [0.25, 1.125, 3])
    table(tmp_path, [f"clrt.{call}" for call in calls], operands, rtol=2e-3, atol=1e-3)


@pytest.mark.parametrize("dtype", ["int8", "uint16", "int32", "uint32", "int64", "uint64"])
def test_integer_functions(tmp_path, dtype):
    limits = np.iinfo(dtype)
    calls = [f"{name}(x)" for name in named(r"u?gentypei?\(gentypei\)")]
    calls += [f"{name}(x, y)" for name in named(r"u?gentypei?\((gentypei?), \1\)")]
    calls += [f"{name}(x, y, z)" for name in named(r"(gentypei)\(\1, \1, \1\)")]
    calls += ["bitselect(x, y, z)", "select(x, y, z)", "clamp(x, min(y, z), max(y, z))"]
    calls += ["max(x, 5)", "popcount(int(z))", "select(1, 2, z)"]
    if limits.bits < 64:
        calls += ["upsample(x, 3)", "mul24(x % 100, y % 100)", "mad24(x % 100, 7, z % 100)"]
    if limits.min:
        calls += ["any(x)", "all(x)"]
    values = [limits.min + 1, limits.min // 3, 0, 1, 5, limits.max // 3, limits.max]
    table(tmp_path, [f"clrt.{call}" for call in calls], combinations(dtype, values))


def test_functions_of_vectors(tmp_path):
    helpers = """
def u(x, y, z): return float4(x, y, z, x - y)
def v(x, y, z): return float4(z, 1, y, x)
def n(x, y, z): return int4(x, y, z, -1)
"""
    scalars = "dot(U,V) distance(U.xy,V.xy) length(U.xyz) fast_length(U) fast_distance(U,V)"
    scalars += " length(x) any(U<V) all(U<V) dot(x,2)"
    vectors = "cross(U,V) cross(U.xyz,V.xyz).xyzx normalize(V) fast_normalize(V) sin(U) fmax(U,y)"
    vectors += " clamp(U,-1,1) mix(U,V,0.5) step(0,U) smoothstep(-1,2,U) ldexp(U,2) pown(V,N)"
    vectors += " isless(U,V) isnan(U) signbit(V) select(U,V,N) select(0.0,1.0,U<V) abs(N) min(N,1)"
    vectors += " shuffle(U,uint4(N)) shuffle2(U,V,uint4(N)) ilogb(V) upsample(N,uint4(7))"
    vectors += " bitselect(N,~N,int4(6)) isequal(double4(U),0) atan2(U,1)"
    calls = scalars.split() + [f"{call}[{k}]" for call in vectors.split() for k in (0, 3)]
    expressions = [re.sub("[UVN]", lambda m: f"{m[0].lower()}(x, y, z)", c) for c in calls]
    operands = combinations(np.float32, [-2.5, 1, 3])
    expressions = [f"clrt.{expression}" for expression in expressions]
    table(tmp_path, expressions, operands, helpers=helpers, rtol=2e-3, atol=1e-6)


def test_conversions(tmp_path):
    modes = ["", "_rte", "_rtz", "_rtp", "_rtn"]
    calls = [f"convert_int{mode}(x / 1e3)" for mode in modes]
    calls += [f"convert_{to}_sat{mode}(x)" for to in ("uchar", "short", "long") for mode in modes]
    calls += [f"convert_float{mode}({source})" for source in ("d", "n") for mode in modes]
    calls += "convert_uchar(n) convert_char_sat(n) convert_uint_sat(n) convert_double(n)".split()
    calls += "as_uint(x) as_float(int32(n)%1000+1065353216) as_long(d) as_uchar4(x).w".split()
    calls += (
        "as_int2(n).y as_ulong(float2(x,1)) as_char(x>0) convert_int4_rte(float4(x/1e3)).z".split()
    )
    operands = {
        "x": np.float32([-1e9, -2500, -2.5, -0.5, 0, 0.5, 1.5, 254.5, 3500, 1e9]),
        "d": np.linspace(-1.1, 7.3, 10),
        "n": np.int64([-(2**40) - 1, -(2**24) - 1, -200, -1, 0, 1, 300, 2**24 + 1, 2**33 + 5, 7]),
    }
    table(tmp_path, [f"clrt.{call}" for call in calls], operands)


def test_queries():
    @clyth.kernel
    def program(out):
        i, j = clrt.get_global_id(0) - 3, clrt.get_global_id(1) - 1
        for d in range(3):
            out[i, j, d] = (
                clrt.get_work_dim(),
                clrt.get_global_id(d),
                clrt.get_global_size(d),
                clrt.get_global_offset(d),
                clrt.get_local_id(d),
                clrt.get_local_size(d),
                clrt.get_group_id(d),
                clrt.get_num_groups(d),
                clrt.grid(3)[d] + clrt.grid(1),
            )
        clrt.mem_fence(clrt.CLK_GLOBAL_MEM_FENCE)
        clrt.read_mem_fence(clrt.CLK_GLOBAL_MEM_FENCE)
        clrt.write_mem_fence(clrt.CLK_GLOBAL_MEM_FENCE)

    sizes = {"global_work_size": (3, 6), "local_work_size": (2, 3), "global_work_offset": (3, 1)}
    out = agree(program, np.zeros((4, 6, 3, 9), int32), **sizes)
    assert out[3, 4, 1].tolist() == [2, 5, 6, 1, 1, 3, 1, 2, 11]


@pytest.mark.parametrize("dtype", [np.int32, np.uint64, np.float32])
def test_atomics(dtype):
    @clyth.kernel
    def program(a, old):
        i = clrt.get_global_id(0)
        old[i, 0] = clrt.atomic_add(a, (i, 0), 3)
        old[i, 1] = clrt.atomic_sub(a[i], 1, 9)
        old[i, 2] = clrt.atomic_xchg(a, (i, 2), i)
        old[i, 3] = clrt.atomic_min(a, (i, 3), 15)
        old[i, 4] = clrt.atomic_max(a, (i, 4), 15)
        old[i, 5] = clrt.atomic_cmpxchg(a, (i, 5), 16, 1)
        if isinstance(a[i, 0], np.integer):
            old[i, 6] = clrt.atomic_inc(a, (i, 6))
            old[i, 7] = clrt.atomic_dec(a, (i, 7))
            old[i, 8] = clrt.atomic_and(a, (i, 8), 6)
            old[i, 9] = clrt.atomic_or(a, (i, 9), 6)
            old[i, 10] = clrt.atomic_xor(a, (i, -1), 6)

    a = np.arange(33, dtype=dtype).reshape(3, 11)
    assert agree(program, a, np.zeros_like(a))[:, 5].tolist() == [5, 1, 27]


def test_the_types_on_the_host():
    x = np.zeros(3, clyth.float32)
    assert x.dtype == clyth.float32 == clyth.cl_float
    assert isinstance(x[0], float32)
    assert np.zeros(3, float4).shape == (3, 4)
    assert repr(uint8(-1)) == repr(np.uint8(255))
    assert float32[:, 3].shape == (None, 3)
    assert repr(2 * float4(1, float3(2)).wx) == "float2(4.0, 2.0)"
    with pytest.raises(AttributeError, match="cannot be changed in place"):
        float4(0).x = 1
    with pytest.raises(TypeError, match="4 lanes, and this gives 3"):
        float4(1, 2, 3)
