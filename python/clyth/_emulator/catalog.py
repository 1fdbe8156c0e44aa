"""The names in `clyth.runtime`. The tests hold these tables equal to the compiler's."""

import math
import re
import sys
from collections.abc import Callable
from functools import cache
from importlib import import_module
from typing import Any

import numpy as np

from clyth._types import NAMES, OPENCL_SCALARS

LOCAL_FENCE, GLOBAL_FENCE = 1, 2

_ROWS = {
    "acos acosh acospi asin asinh asinpi atan atanh atanpi cbrt ceil cos cosh cospi erf erfc exp "
    "exp2 exp10 expm1 fabs floor lgamma log log2 log10 log1p logb rint round rsqrt sin sinh sinpi "
    "sqrt tan tanh tanpi tgamma trunc degrees radians sign": "gentyper(gentyper)",
    "atan2 atan2pi copysign fdim fmod hypot maxmag minmag nextafter pow powr remainder": (
        "gentyper(gentyper, gentyper)"
    ),
    "fmax fmin": "gentyper(gentyper, gentyper); gentyper(gentyper, sgentype)",
    "fma mad": "gentyper(gentyper, gentyper, gentyper)",
    "ilogb": "intn(gentyper)",
    "ldexp": "gentyper(gentyper, intn); gentyper(gentyper, int)",
    "pown rootn": "gentyper(gentyper, intn)",
    "nan": "fgentype(nancode)",
    "native_cos native_exp native_exp2 native_exp10 native_log native_log2 native_log10 "
    "native_recip native_rsqrt native_sin native_sqrt native_tan half_cos half_exp half_exp2 "
    "half_exp10 half_log half_log2 half_log10 half_recip half_rsqrt half_sin half_sqrt half_tan": (
        "gentypef(gentypef)"
    ),
    "native_divide native_powr half_divide half_powr": "gentypef(gentypef, gentypef)",
    "abs": "ugentype(gentypei)",
    "abs_diff": "ugentype(gentypei, gentypei)",
    "clz popcount": "gentypei(gentypei)",
    "add_sat sub_sat hadd rhadd mul_hi rotate": "gentypei(gentypei, gentypei)",
    "mad_hi mad_sat": "gentypei(gentypei, gentypei, gentypei)",
    "mul24": "gentype32(gentype32, gentype32)",
    "mad24": "gentype32(gentype32, gentype32, gentype32)",
    "upsample": "wgentype(narrowtype, ugentype)",
    "max min": "gentype(gentype, gentype); gentype(gentype, sgentype)",
    "clamp": "gentype(gentype, gentype, gentype); gentype(gentype, sgentype, sgentype)",
    "mix": "gentyper(gentyper, gentyper, gentyper); gentyper(gentyper, gentyper, sgentype)",
    "step": "gentyper(gentyper, gentyper); gentyper(sgentype, gentyper)",
    "smoothstep": "gentyper(gentyper, gentyper, gentyper); gentyper(sgentype, sgentype, gentyper)",
    "cross": "crosstype(crosstype, crosstype)",
    "dot distance": "sgentype(geomtype, geomtype)",
    "length": "sgentype(geomtype)",
    "normalize": "geomtype(geomtype)",
    "fast_distance": "sgentype(geomtypef, geomtypef)",
    "fast_length": "sgentype(geomtypef)",
    "fast_normalize": "geomtypef(geomtypef)",
    "isequal isnotequal isgreater isgreaterequal isless islessequal islessgreater isordered "
    "isunordered": "bgentype(gentyper, gentyper)",
    "isfinite isinf isnan isnormal signbit": "bgentype(gentyper)",
    "any all": "bool(masktype)",
    "bitselect": "gentype(gentype, gentype, gentype)",
    "select": "gentype(gentype, gentype, igentype); gentype(gentype, gentype, ugentype)",
    "shuffle": "gentypen(gentypem, ugentypen)",
    "shuffle2": "gentypen(gentypem, gentypem, ugentypen)",
}

#: The functions that depend on their arguments alone, in the notation of `overloads`.
SIGNATURES = {name: text for names, text in _ROWS.items() for name in names.split()}

QUERIES = (
    "get_work_dim get_global_id get_global_size get_global_offset get_local_id get_local_size "
    "get_group_id get_num_groups"
).split()
FENCES = "barrier mem_fence read_mem_fence write_mem_fence".split()
_UPDATES = "add sub xchg min max cmpxchg inc dec and or xor".split()
#: Each name, and the one that OpenCL 1.1 gave the function.
ATOMICS = {f"{old}_{name}": f"atomic_{name}" for old in ("atomic", "atom") for name in _UPDATES}

COLLECTIVES = ["work_group_reduce", "work_group_scan", "work_group_scan_exclusive"]
COPIES = ["async_work_group_copy", "async_work_group_strided_copy", "wait_group_events"]
PAIRS = "sincos frexp modf fract remquo lgamma_r".split()
RANDOM = "philox4x32 philox4x64 random_bits random_uniform random_normal random_integer".split()

_LANES = ("2", "3", "4", "8", "16")
_HALVES = ["_half", *(f"{form}_half{lanes}" for form in ("", "a") for lanes in _LANES)]
_ROUNDINGS = ("", "_rte", "_rtz", "_rtp", "_rtn")
LOADS = [f"vload{form}" for form in (*_LANES, *_HALVES)]
STORES = [f"vstore{form}" for form in (*_LANES, *(h + r for h in _HALVES for r in _ROUNDINGS))]

IMAGE_READS = ["read_imagef", "read_imagei", "read_imageui"]
IMAGE_WRITES = ["write_imagef", "write_imagei", "write_imageui"]
IMAGE_QUERIES = [
    f"get_image_{what}"
    for what in "width height depth array_size dim channel_order channel_data_type".split()
]

#: The functions that need a running kernel, and the module that has each.
WORK_ITEM_FUNCTIONS = {
    name: module
    for module, names in {
        "work_items": [*QUERIES, *FENCES, *ATOMICS, "grid", "local_array", "private_array"],
        "collectives": [*COLLECTIVES, *COPIES],
        "pointers": [*LOADS, *STORES, "prefetch"],
        "images": [*IMAGE_READS, *IMAGE_WRITES, *IMAGE_QUERIES],
        "printf": ["printf"],
    }.items()
    for name in names
}


def _numbered(names: str, first: int, step: int = 1) -> dict[str, int]:
    return {f"CLK_{name}": first + k * step for k, name in enumerate(names.split())}


IMAGE_CONSTANTS = {
    **_numbered("NORMALIZED_COORDS_FALSE NORMALIZED_COORDS_TRUE", 0),
    **_numbered(
        "ADDRESS_NONE ADDRESS_CLAMP_TO_EDGE ADDRESS_CLAMP ADDRESS_REPEAT ADDRESS_MIRRORED_REPEAT",
        0,
        2,
    ),
    **_numbered("FILTER_NEAREST FILTER_LINEAR", 0x10, 0x10),
    **_numbered("R A RG RA RGB RGBA BGRA ARGB INTENSITY LUMINANCE Rx RGx RGBx", 0x10B0),
    **_numbered(
        "SNORM_INT8 SNORM_INT16 UNORM_INT8 UNORM_INT16 UNORM_SHORT_565 UNORM_SHORT_555 "
        "UNORM_INT_101010 SIGNED_INT8 SIGNED_INT16 SIGNED_INT32 UNSIGNED_INT8 UNSIGNED_INT16 "
        "UNSIGNED_INT32 HALF_FLOAT FLOAT",
        0x10D0,
    ),
}


@cache
def constants() -> dict[str, Any]:
    """Integers and doubles are Python's own. What OpenCL declares as float is float32."""
    table: dict[str, Any] = {"CHAR_BIT": 8, "FLT_RADIX": 2, "HUGE_VAL": math.inf}
    for prefix in ("CLK", "K"):
        table[f"{prefix}_LOCAL_MEM_FENCE"] = LOCAL_FENCE
        table[f"{prefix}_GLOBAL_MEM_FENCE"] = GLOBAL_FENCE
    for name, bits in {"CHAR": 8, "SCHAR": 8, "SHRT": 16, "INT": 32, "LONG": 64}.items():
        table[f"{name}_MIN"], table[f"{name}_MAX"] = -(1 << bits - 1), (1 << bits - 1) - 1
    table |= {"UCHAR_MAX": 2**8 - 1, "USHRT_MAX": 2**16 - 1, "UINT_MAX": 2**32 - 1}
    table |= {"FP_ILOGB0": table["INT_MIN"], "FP_ILOGBNAN": table["INT_MAX"]}
    table["ULONG_MAX"] = np.uint64(2**64 - 1)

    single, double = np.finfo(np.float32), sys.float_info
    table |= {"MAXFLOAT": single.max, "NAN": np.float32("nan")}
    table["INFINITY"] = table["HUGE_VALF"] = np.float32("inf")
    for name, (of_single, of_double) in {
        "DIG": (6, double.dig),
        "MANT_DIG": (24, double.mant_dig),
        "MAX_10_EXP": (38, double.max_10_exp),
        "MIN_10_EXP": (-37, double.min_10_exp),
        "MAX_EXP": (128, double.max_exp),
        "MIN_EXP": (-125, double.min_exp),
        "MAX": (single.max, double.max),
        "MIN": (single.smallest_normal, double.min),
        "EPSILON": (single.eps, double.epsilon),
    }.items():
        table[f"FLT_{name}"], table[f"DBL_{name}"] = of_single, of_double

    for name, value in {
        "E": math.e,
        "LOG2E": 1.4426950408889634,
        "LOG10E": 0.4342944819032518,
        "LN2": 0.6931471805599453,
        "LN10": 2.302585092994046,
        "PI": math.pi,
        "PI_2": math.pi / 2,
        "PI_4": math.pi / 4,
        "1_PI": 1 / math.pi,
        "2_PI": 2 / math.pi,
        "SQRT2": math.sqrt(2),
        "SQRT1_2": math.sqrt(2) / 2,
        "2_SQRTPI": 1.1283791670955126,
    }.items():
        table[f"M_{name}"], table[f"M_{name}_F"] = value, np.float32(value)
    return table


@cache
def conversions() -> list[str]:
    """`as_float`, `convert_int4_sat_rte` and the like."""
    found = []
    for element, scalar in OPENCL_SCALARS.items():
        for lanes in ("", *_LANES):
            found.append(f"as_{element}{lanes}")
            for saturation in ("",) if scalar.kind == "f" else ("", "_sat"):
                for rounding in _ROUNDINGS:
                    found.append(f"convert_{element}{lanes}{saturation}{rounding}")
    return found


def names() -> list[str]:
    functions = [*SIGNATURES, *WORK_ITEM_FUNCTIONS, *PAIRS, "vec_step", "extern", *conversions()]
    return [*functions, *RANDOM, *constants(), *IMAGE_CONSTANTS, *NAMES]


def _summary(name: str) -> str:
    """Of a work-item function."""
    if name in QUERIES:
        return f"`{name}({'' if name == 'get_work_dim' else 'dimension'})`, as in OpenCL C."
    if name in ATOMICS:
        return f"`{name}(array, index, ...)` updates an element at once, and gives its old value."
    if name in ("local_array", "private_array"):
        owner = "a work-group shares" if name == "local_array" else "a work-item has to itself"
        return f"`{name}(shape, dtype)` is an array that {owner}. Its shape is a constant."
    if name == "grid":
        return "`grid(n)` is a tuple of the first `n` global ids, and `grid(1)` one id."
    return "The manual's list of built-ins has its arguments."


def make(name: str) -> Any:
    """The value of a name, or None."""
    if name in WORK_ITEM_FUNCTIONS:
        module = WORK_ITEM_FUNCTIONS[name]
        return _function(name, module, f"{_summary(name)} It needs a running kernel.")
    if name in IMAGE_CONSTANTS:
        return IMAGE_CONSTANTS[name]
    if name in PAIRS:
        return _function(name, "opencl", "What OpenCL C's returns, and then what it stores.")
    if name in RANDOM:
        return _function(name, "philox", "Random numbers that depend on the arguments alone.")
    if name == "vec_step":
        return _function(name, "opencl", "The lanes that a type or value takes up in OpenCL C.")
    if name == "extern":
        return _function(name, "opencl", "Declares a function that is written in OpenCL C.")
    if name in SIGNATURES:
        return _function(name, "opencl", f"OpenCL C's {SIGNATURES[name]}.")
    if re.match("as_|convert_", name) and name in conversions():
        return _function(name, "opencl", "OpenCL C's conversion of this name.")
    return constants().get(name) if name.isupper() else NAMES.get(name)


def _function(name: str, module: str, summary: str) -> Callable[..., Any]:
    """A function that loads its body on the first call, which most programs never make."""

    @cache
    def load() -> Any:
        return import_module(f"clyth._emulator.{module}").implement(name)

    def function(*arguments: Any, **keywords: Any) -> Any:
        return load()(*arguments, **keywords)

    function.__name__ = function.__qualname__ = name
    function.__module__, function.__doc__ = "clyth.runtime", summary
    function.__dict__["load"] = load
    return function
