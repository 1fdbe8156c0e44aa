# Written by tests/python/emulation/runtime_stub.py.
# Values are Any because a kernel's types depend on its arguments.
from collections.abc import Callable as _Callable
from typing import Any as _Any

_Conversion = _Callable[[_Any], _Any]

def get_work_dim() -> int: ...
def grid(count: int, /) -> _Any: ...
def local_array(shape: int | tuple[int, ...], dtype: _Any) -> _Any: ...
def private_array(shape: int | tuple[int, ...], dtype: _Any) -> _Any: ...
def work_group_reduce(value: _Any, function: _Any) -> _Any: ...
def work_group_scan(value: _Any, function: _Any) -> _Any: ...
def work_group_scan_exclusive(value: _Any, function: _Any, initial: _Any) -> _Any: ...
def async_work_group_copy(to: _Any, source: _Any, count: _Any, event: int = 0, /) -> int: ...
def async_work_group_strided_copy(
    to: _Any, source: _Any, count: _Any, stride: _Any, event: int = 0, /
) -> int: ...
def wait_group_events(count: _Any = ..., events: _Any = ..., /) -> None: ...
def prefetch(array: _Any, count: _Any, /) -> None: ...
def printf(format: str, /, *values: _Any) -> int: ...
def philox4x32(counter: _Any, key: _Any) -> _Any: ...
def philox4x64(counter: _Any, key: _Any) -> _Any: ...
def random_bits(seed: _Any, /, *counters: _Any) -> _Any: ...
def random_uniform(seed: _Any, /, *counters: _Any, dtype: _Any = ...) -> _Any: ...
def random_normal(seed: _Any, /, *counters: _Any, dtype: _Any = ...) -> _Any: ...
def random_integer(low: _Any, high: _Any, seed: _Any, /, *counters: _Any) -> int: ...
def vec_step(x: _Any, /) -> int: ...
def extern(
    source: str,
    name: str,
    parameters: list[_Any] | tuple[_Any, ...],
    result: _Any = None,
    writes: list[int] | tuple[int, ...] | None = None,
    python: _Callable[..., _Any] | None = None,
) -> _Callable[..., _Any]: ...
def get_global_id(dimension: int, /) -> int: ...
def get_global_size(dimension: int, /) -> int: ...
def get_global_offset(dimension: int, /) -> int: ...
def get_local_id(dimension: int, /) -> int: ...
def get_local_size(dimension: int, /) -> int: ...
def get_group_id(dimension: int, /) -> int: ...
def get_num_groups(dimension: int, /) -> int: ...
def barrier(flags: int = ..., /) -> None: ...
def mem_fence(flags: int = ..., /) -> None: ...
def read_mem_fence(flags: int = ..., /) -> None: ...
def write_mem_fence(flags: int = ..., /) -> None: ...
def atomic_add(array: _Any, index: _Any, value: _Any, /) -> _Any: ...
def atomic_sub(array: _Any, index: _Any, value: _Any, /) -> _Any: ...
def atomic_xchg(array: _Any, index: _Any, value: _Any, /) -> _Any: ...
def atomic_min(array: _Any, index: _Any, value: _Any, /) -> _Any: ...
def atomic_max(array: _Any, index: _Any, value: _Any, /) -> _Any: ...
def atomic_cmpxchg(array: _Any, index: _Any, expected: _Any, new: _Any, /) -> _Any: ...
def atomic_inc(array: _Any, index: _Any, /) -> _Any: ...
def atomic_dec(array: _Any, index: _Any, /) -> _Any: ...
def atomic_and(array: _Any, index: _Any, value: _Any, /) -> _Any: ...
def atomic_or(array: _Any, index: _Any, value: _Any, /) -> _Any: ...
def atomic_xor(array: _Any, index: _Any, value: _Any, /) -> _Any: ...
def atom_add(array: _Any, index: _Any, value: _Any, /) -> _Any: ...
def atom_sub(array: _Any, index: _Any, value: _Any, /) -> _Any: ...
def atom_xchg(array: _Any, index: _Any, value: _Any, /) -> _Any: ...
def atom_min(array: _Any, index: _Any, value: _Any, /) -> _Any: ...
def atom_max(array: _Any, index: _Any, value: _Any, /) -> _Any: ...
def atom_cmpxchg(array: _Any, index: _Any, expected: _Any, new: _Any, /) -> _Any: ...
def atom_inc(array: _Any, index: _Any, /) -> _Any: ...
def atom_dec(array: _Any, index: _Any, /) -> _Any: ...
def atom_and(array: _Any, index: _Any, value: _Any, /) -> _Any: ...
def atom_or(array: _Any, index: _Any, value: _Any, /) -> _Any: ...
def atom_xor(array: _Any, index: _Any, value: _Any, /) -> _Any: ...
def acos(x: _Any, /) -> _Any: ...
def acosh(x: _Any, /) -> _Any: ...
def acospi(x: _Any, /) -> _Any: ...
def asin(x: _Any, /) -> _Any: ...
def asinh(x: _Any, /) -> _Any: ...
def asinpi(x: _Any, /) -> _Any: ...
def atan(x: _Any, /) -> _Any: ...
def atanh(x: _Any, /) -> _Any: ...
def atanpi(x: _Any, /) -> _Any: ...
def cbrt(x: _Any, /) -> _Any: ...
def ceil(x: _Any, /) -> _Any: ...
def cos(x: _Any, /) -> _Any: ...
def cosh(x: _Any, /) -> _Any: ...
def cospi(x: _Any, /) -> _Any: ...
def erf(x: _Any, /) -> _Any: ...
def erfc(x: _Any, /) -> _Any: ...
def exp(x: _Any, /) -> _Any: ...
def exp2(x: _Any, /) -> _Any: ...
def exp10(x: _Any, /) -> _Any: ...
def expm1(x: _Any, /) -> _Any: ...
def fabs(x: _Any, /) -> _Any: ...
def floor(x: _Any, /) -> _Any: ...
def lgamma(x: _Any, /) -> _Any: ...
def log(x: _Any, /) -> _Any: ...
def log2(x: _Any, /) -> _Any: ...
def log10(x: _Any, /) -> _Any: ...
def log1p(x: _Any, /) -> _Any: ...
def logb(x: _Any, /) -> _Any: ...
def rint(x: _Any, /) -> _Any: ...
def round(x: _Any, /) -> _Any: ...
def rsqrt(x: _Any, /) -> _Any: ...
def sin(x: _Any, /) -> _Any: ...
def sinh(x: _Any, /) -> _Any: ...
def sinpi(x: _Any, /) -> _Any: ...
def sqrt(x: _Any, /) -> _Any: ...
def tan(x: _Any, /) -> _Any: ...
def tanh(x: _Any, /) -> _Any: ...
def tanpi(x: _Any, /) -> _Any: ...
def tgamma(x: _Any, /) -> _Any: ...
def trunc(x: _Any, /) -> _Any: ...
def degrees(x: _Any, /) -> _Any: ...
def radians(x: _Any, /) -> _Any: ...
def sign(x: _Any, /) -> _Any: ...
def atan2(x: _Any, y: _Any, /) -> _Any: ...
def atan2pi(x: _Any, y: _Any, /) -> _Any: ...
def copysign(x: _Any, y: _Any, /) -> _Any: ...
def fdim(x: _Any, y: _Any, /) -> _Any: ...
def fmod(x: _Any, y: _Any, /) -> _Any: ...
def hypot(x: _Any, y: _Any, /) -> _Any: ...
def maxmag(x: _Any, y: _Any, /) -> _Any: ...
def minmag(x: _Any, y: _Any, /) -> _Any: ...
def nextafter(x: _Any, y: _Any, /) -> _Any: ...
def pow(x: _Any, y: _Any, /) -> _Any: ...
def powr(x: _Any, y: _Any, /) -> _Any: ...
def remainder(x: _Any, y: _Any, /) -> _Any: ...
def fmax(x: _Any, y: _Any, /) -> _Any: ...
def fmin(x: _Any, y: _Any, /) -> _Any: ...
def fma(x: _Any, y: _Any, z: _Any, /) -> _Any: ...
def mad(x: _Any, y: _Any, z: _Any, /) -> _Any: ...
def ilogb(x: _Any, /) -> _Any: ...
def ldexp(x: _Any, y: _Any, /) -> _Any: ...
def pown(x: _Any, y: _Any, /) -> _Any: ...
def rootn(x: _Any, y: _Any, /) -> _Any: ...
def nan(x: _Any, /) -> _Any: ...
def native_cos(x: _Any, /) -> _Any: ...
def native_exp(x: _Any, /) -> _Any: ...
def native_exp2(x: _Any, /) -> _Any: ...
def native_exp10(x: _Any, /) -> _Any: ...
def native_log(x: _Any, /) -> _Any: ...
def native_log2(x: _Any, /) -> _Any: ...
def native_log10(x: _Any, /) -> _Any: ...
def native_recip(x: _Any, /) -> _Any: ...
def native_rsqrt(x: _Any, /) -> _Any: ...
def native_sin(x: _Any, /) -> _Any: ...
def native_sqrt(x: _Any, /) -> _Any: ...
def native_tan(x: _Any, /) -> _Any: ...
def half_cos(x: _Any, /) -> _Any: ...
def half_exp(x: _Any, /) -> _Any: ...
def half_exp2(x: _Any, /) -> _Any: ...
def half_exp10(x: _Any, /) -> _Any: ...
def half_log(x: _Any, /) -> _Any: ...
def half_log2(x: _Any, /) -> _Any: ...
def half_log10(x: _Any, /) -> _Any: ...
def half_recip(x: _Any, /) -> _Any: ...
def half_rsqrt(x: _Any, /) -> _Any: ...
def half_sin(x: _Any, /) -> _Any: ...
def half_sqrt(x: _Any, /) -> _Any: ...
def half_tan(x: _Any, /) -> _Any: ...
def native_divide(x: _Any, y: _Any, /) -> _Any: ...
def native_powr(x: _Any, y: _Any, /) -> _Any: ...
def half_divide(x: _Any, y: _Any, /) -> _Any: ...
def half_powr(x: _Any, y: _Any, /) -> _Any: ...
def abs(x: _Any, /) -> _Any: ...
def abs_diff(x: _Any, y: _Any, /) -> _Any: ...
def clz(x: _Any, /) -> _Any: ...
def popcount(x: _Any, /) -> _Any: ...
def add_sat(x: _Any, y: _Any, /) -> _Any: ...
def sub_sat(x: _Any, y: _Any, /) -> _Any: ...
def hadd(x: _Any, y: _Any, /) -> _Any: ...
def rhadd(x: _Any, y: _Any, /) -> _Any: ...
def mul_hi(x: _Any, y: _Any, /) -> _Any: ...
def rotate(x: _Any, y: _Any, /) -> _Any: ...
def mad_hi(x: _Any, y: _Any, z: _Any, /) -> _Any: ...
def mad_sat(x: _Any, y: _Any, z: _Any, /) -> _Any: ...
def mul24(x: _Any, y: _Any, /) -> _Any: ...
def mad24(x: _Any, y: _Any, z: _Any, /) -> _Any: ...
def upsample(x: _Any, y: _Any, /) -> _Any: ...
def max(x: _Any, y: _Any, /) -> _Any: ...
def min(x: _Any, y: _Any, /) -> _Any: ...
def clamp(x: _Any, y: _Any, z: _Any, /) -> _Any: ...
def mix(x: _Any, y: _Any, z: _Any, /) -> _Any: ...
def step(x: _Any, y: _Any, /) -> _Any: ...
def smoothstep(x: _Any, y: _Any, z: _Any, /) -> _Any: ...
def cross(x: _Any, y: _Any, /) -> _Any: ...
def dot(x: _Any, y: _Any, /) -> _Any: ...
def distance(x: _Any, y: _Any, /) -> _Any: ...
def length(x: _Any, /) -> _Any: ...
def normalize(x: _Any, /) -> _Any: ...
def fast_distance(x: _Any, y: _Any, /) -> _Any: ...
def fast_length(x: _Any, /) -> _Any: ...
def fast_normalize(x: _Any, /) -> _Any: ...
def isequal(x: _Any, y: _Any, /) -> _Any: ...
def isnotequal(x: _Any, y: _Any, /) -> _Any: ...
def isgreater(x: _Any, y: _Any, /) -> _Any: ...
def isgreaterequal(x: _Any, y: _Any, /) -> _Any: ...
def isless(x: _Any, y: _Any, /) -> _Any: ...
def islessequal(x: _Any, y: _Any, /) -> _Any: ...
def islessgreater(x: _Any, y: _Any, /) -> _Any: ...
def isordered(x: _Any, y: _Any, /) -> _Any: ...
def isunordered(x: _Any, y: _Any, /) -> _Any: ...
def isfinite(x: _Any, /) -> _Any: ...
def isinf(x: _Any, /) -> _Any: ...
def isnan(x: _Any, /) -> _Any: ...
def isnormal(x: _Any, /) -> _Any: ...
def signbit(x: _Any, /) -> _Any: ...
def any(x: _Any, /) -> _Any: ...
def all(x: _Any, /) -> _Any: ...
def bitselect(x: _Any, y: _Any, z: _Any, /) -> _Any: ...
def select(x: _Any, y: _Any, z: _Any, /) -> _Any: ...
def shuffle(x: _Any, y: _Any, /) -> _Any: ...
def shuffle2(x: _Any, y: _Any, z: _Any, /) -> _Any: ...
def sincos(x: _Any, /) -> tuple[_Any, _Any]: ...
def frexp(x: _Any, /) -> tuple[_Any, _Any]: ...
def modf(x: _Any, /) -> tuple[_Any, _Any]: ...
def fract(x: _Any, /) -> tuple[_Any, _Any]: ...
def remquo(x: _Any, y: _Any, /) -> tuple[_Any, _Any]: ...
def lgamma_r(x: _Any, /) -> tuple[_Any, _Any]: ...
def vload2(offset: _Any, array: _Any, /) -> _Any: ...
def vload3(offset: _Any, array: _Any, /) -> _Any: ...
def vload4(offset: _Any, array: _Any, /) -> _Any: ...
def vload8(offset: _Any, array: _Any, /) -> _Any: ...
def vload16(offset: _Any, array: _Any, /) -> _Any: ...
def vload_half(offset: _Any, array: _Any, /) -> _Any: ...
def vload_half2(offset: _Any, array: _Any, /) -> _Any: ...
def vload_half3(offset: _Any, array: _Any, /) -> _Any: ...
def vload_half4(offset: _Any, array: _Any, /) -> _Any: ...
def vload_half8(offset: _Any, array: _Any, /) -> _Any: ...
def vload_half16(offset: _Any, array: _Any, /) -> _Any: ...
def vloada_half2(offset: _Any, array: _Any, /) -> _Any: ...
def vloada_half3(offset: _Any, array: _Any, /) -> _Any: ...
def vloada_half4(offset: _Any, array: _Any, /) -> _Any: ...
def vloada_half8(offset: _Any, array: _Any, /) -> _Any: ...
def vloada_half16(offset: _Any, array: _Any, /) -> _Any: ...
def vstore2(value: _Any, offset: _Any, array: _Any, /) -> None: ...
def vstore3(value: _Any, offset: _Any, array: _Any, /) -> None: ...
def vstore4(value: _Any, offset: _Any, array: _Any, /) -> None: ...
def vstore8(value: _Any, offset: _Any, array: _Any, /) -> None: ...
def vstore16(value: _Any, offset: _Any, array: _Any, /) -> None: ...
def vstore_half(value: _Any, offset: _Any, array: _Any, /) -> None: ...
def vstore_half_rte(value: _Any, offset: _Any, array: _Any, /) -> None: ...
def vstore_half_rtz(value: _Any, offset: _Any, array: _Any, /) -> None: ...
def vstore_half_rtp(value: _Any, offset: _Any, array: _Any, /) -> None: ...
def vstore_half_rtn(value: _Any, offset: _Any, array: _Any, /) -> None: ...
def vstore_half2(value: _Any, offset: _Any, array: _Any, /) -> None: ...
def vstore_half2_rte(value: _Any, offset: _Any, array: _Any, /) -> None: ...
def vstore_half2_rtz(value: _Any, offset: _Any, array: _Any, /) -> None: ...
def vstore_half2_rtp(value: _Any, offset: _Any, array: _Any, /) -> None: ...
def vstore_half2_rtn(value: _Any, offset: _Any, array: _Any, /) -> None: ...
def vstore_half3(value: _Any, offset: _Any, array: _Any, /) -> None: ...
def vstore_half3_rte(value: _Any, offset: _Any, array: _Any, /) -> None: ...
def vstore_half3_rtz(value: _Any, offset: _Any, array: _Any, /) -> None: ...
def vstore_half3_rtp(value: _Any, offset: _Any, array: _Any, /) -> None: ...
def vstore_half3_rtn(value: _Any, offset: _Any, array: _Any, /) -> None: ...
def vstore_half4(value: _Any, offset: _Any, array: _Any, /) -> None: ...
def vstore_half4_rte(value: _Any, offset: _Any, array: _Any, /) -> None: ...
def vstore_half4_rtz(value: _Any, offset: _Any, array: _Any, /) -> None: ...
def vstore_half4_rtp(value: _Any, offset: _Any, array: _Any, /) -> None: ...
def vstore_half4_rtn(value: _Any, offset: _Any, array: _Any, /) -> None: ...
def vstore_half8(value: _Any, offset: _Any, array: _Any, /) -> None: ...
def vstore_half8_rte(value: _Any, offset: _Any, array: _Any, /) -> None: ...
def vstore_half8_rtz(value: _Any, offset: _Any, array: _Any, /) -> None: ...
def vstore_half8_rtp(value: _Any, offset: _Any, array: _Any, /) -> None: ...
def vstore_half8_rtn(value: _Any, offset: _Any, array: _Any, /) -> None: ...
def vstore_half16(value: _Any, offset: _Any, array: _Any, /) -> None: ...
def vstore_half16_rte(value: _Any, offset: _Any, array: _Any, /) -> None: ...
def vstore_half16_rtz(value: _Any, offset: _Any, array: _Any, /) -> None: ...
def vstore_half16_rtp(value: _Any, offset: _Any, array: _Any, /) -> None: ...
def vstore_half16_rtn(value: _Any, offset: _Any, array: _Any, /) -> None: ...
def vstorea_half2(value: _Any, offset: _Any, array: _Any, /) -> None: ...
def vstorea_half2_rte(value: _Any, offset: _Any, array: _Any, /) -> None: ...
def vstorea_half2_rtz(value: _Any, offset: _Any, array: _Any, /) -> None: ...
def vstorea_half2_rtp(value: _Any, offset: _Any, array: _Any, /) -> None: ...
def vstorea_half2_rtn(value: _Any, offset: _Any, array: _Any, /) -> None: ...
def vstorea_half3(value: _Any, offset: _Any, array: _Any, /) -> None: ...
def vstorea_half3_rte(value: _Any, offset: _Any, array: _Any, /) -> None: ...
def vstorea_half3_rtz(value: _Any, offset: _Any, array: _Any, /) -> None: ...
def vstorea_half3_rtp(value: _Any, offset: _Any, array: _Any, /) -> None: ...
def vstorea_half3_rtn(value: _Any, offset: _Any, array: _Any, /) -> None: ...
def vstorea_half4(value: _Any, offset: _Any, array: _Any, /) -> None: ...
def vstorea_half4_rte(value: _Any, offset: _Any, array: _Any, /) -> None: ...
def vstorea_half4_rtz(value: _Any, offset: _Any, array: _Any, /) -> None: ...
def vstorea_half4_rtp(value: _Any, offset: _Any, array: _Any, /) -> None: ...
def vstorea_half4_rtn(value: _Any, offset: _Any, array: _Any, /) -> None: ...
def vstorea_half8(value: _Any, offset: _Any, array: _Any, /) -> None: ...
def vstorea_half8_rte(value: _Any, offset: _Any, array: _Any, /) -> None: ...
def vstorea_half8_rtz(value: _Any, offset: _Any, array: _Any, /) -> None: ...
def vstorea_half8_rtp(value: _Any, offset: _Any, array: _Any, /) -> None: ...
def vstorea_half8_rtn(value: _Any, offset: _Any, array: _Any, /) -> None: ...
def vstorea_half16(value: _Any, offset: _Any, array: _Any, /) -> None: ...
def vstorea_half16_rte(value: _Any, offset: _Any, array: _Any, /) -> None: ...
def vstorea_half16_rtz(value: _Any, offset: _Any, array: _Any, /) -> None: ...
def vstorea_half16_rtp(value: _Any, offset: _Any, array: _Any, /) -> None: ...
def vstorea_half16_rtn(value: _Any, offset: _Any, array: _Any, /) -> None: ...
def read_imagef(image: _Any, /, *sampler_and_coordinates: _Any) -> _Any: ...
def read_imagei(image: _Any, /, *sampler_and_coordinates: _Any) -> _Any: ...
def read_imageui(image: _Any, /, *sampler_and_coordinates: _Any) -> _Any: ...
def write_imagef(image: _Any, coordinates: _Any, color: _Any, /) -> None: ...
def write_imagei(image: _Any, coordinates: _Any, color: _Any, /) -> None: ...
def write_imageui(image: _Any, coordinates: _Any, color: _Any, /) -> None: ...
def get_image_width(image: _Any, /) -> _Any: ...
def get_image_height(image: _Any, /) -> _Any: ...
def get_image_depth(image: _Any, /) -> _Any: ...
def get_image_array_size(image: _Any, /) -> _Any: ...
def get_image_dim(image: _Any, /) -> _Any: ...
def get_image_channel_order(image: _Any, /) -> _Any: ...
def get_image_channel_data_type(image: _Any, /) -> _Any: ...

CLK_NORMALIZED_COORDS_FALSE: int
CLK_NORMALIZED_COORDS_TRUE: int
CLK_ADDRESS_NONE: int
CLK_ADDRESS_CLAMP_TO_EDGE: int
CLK_ADDRESS_CLAMP: int
CLK_ADDRESS_REPEAT: int
CLK_ADDRESS_MIRRORED_REPEAT: int
CLK_FILTER_NEAREST: int
CLK_FILTER_LINEAR: int
CLK_R: int
CLK_A: int
CLK_RG: int
CLK_RA: int
CLK_RGB: int
CLK_RGBA: int
CLK_BGRA: int
CLK_ARGB: int
CLK_INTENSITY: int
CLK_LUMINANCE: int
CLK_Rx: int
CLK_RGx: int
CLK_RGBx: int
CLK_SNORM_INT8: int
CLK_SNORM_INT16: int
CLK_UNORM_INT8: int
CLK_UNORM_INT16: int
CLK_UNORM_SHORT_565: int
CLK_UNORM_SHORT_555: int
CLK_UNORM_INT_101010: int
CLK_SIGNED_INT8: int
CLK_SIGNED_INT16: int
CLK_SIGNED_INT32: int
CLK_UNSIGNED_INT8: int
CLK_UNSIGNED_INT16: int
CLK_UNSIGNED_INT32: int
CLK_HALF_FLOAT: int
CLK_FLOAT: int
CHAR_BIT: int
FLT_RADIX: int
HUGE_VAL: float
CLK_LOCAL_MEM_FENCE: int
CLK_GLOBAL_MEM_FENCE: int
K_LOCAL_MEM_FENCE: int
K_GLOBAL_MEM_FENCE: int
CHAR_MIN: int
CHAR_MAX: int
SCHAR_MIN: int
SCHAR_MAX: int
SHRT_MIN: int
SHRT_MAX: int
INT_MIN: int
INT_MAX: int
LONG_MIN: int
LONG_MAX: int
UCHAR_MAX: int
USHRT_MAX: int
UINT_MAX: int
FP_ILOGB0: int
FP_ILOGBNAN: int
ULONG_MAX: _Any
MAXFLOAT: _Any
NAN: _Any
INFINITY: _Any
HUGE_VALF: _Any
FLT_DIG: int
DBL_DIG: int
FLT_MANT_DIG: int
DBL_MANT_DIG: int
FLT_MAX_10_EXP: int
DBL_MAX_10_EXP: int
FLT_MIN_10_EXP: int
DBL_MIN_10_EXP: int
FLT_MAX_EXP: int
DBL_MAX_EXP: int
FLT_MIN_EXP: int
DBL_MIN_EXP: int
FLT_MAX: _Any
DBL_MAX: float
FLT_MIN: _Any
DBL_MIN: float
FLT_EPSILON: _Any
DBL_EPSILON: float
M_E: float
M_E_F: _Any
M_LOG2E: float
M_LOG2E_F: _Any
M_LOG10E: float
M_LOG10E_F: _Any
M_LN2: float
M_LN2_F: _Any
M_LN10: float
M_LN10_F: _Any
M_PI: float
M_PI_F: _Any
M_PI_2: float
M_PI_2_F: _Any
M_PI_4: float
M_PI_4_F: _Any
M_1_PI: float
M_1_PI_F: _Any
M_2_PI: float
M_2_PI_F: _Any
M_SQRT2: float
M_SQRT2_F: _Any
M_SQRT1_2: float
M_SQRT1_2_F: _Any
M_2_SQRTPI: float
M_2_SQRTPI_F: _Any
bool_: _Any
float16: _Any
complex64: _Any
complex128: _Any
cl_half: _Any
int8: _Any
cl_char: _Any
uint8: _Any
cl_uchar: _Any
int16: _Any
cl_short: _Any
uint16: _Any
cl_ushort: _Any
int32: _Any
cl_int: _Any
uint32: _Any
cl_uint: _Any
int64: _Any
cl_long: _Any
uint64: _Any
cl_ulong: _Any
float32: _Any
cl_float: _Any
float64: _Any
cl_double: _Any
char2: _Any
cl_char2: _Any
char3: _Any
cl_char3: _Any
char4: _Any
cl_char4: _Any
char8: _Any
cl_char8: _Any
char16: _Any
cl_char16: _Any
uchar2: _Any
cl_uchar2: _Any
uchar3: _Any
cl_uchar3: _Any
uchar4: _Any
cl_uchar4: _Any
uchar8: _Any
cl_uchar8: _Any
uchar16: _Any
cl_uchar16: _Any
short2: _Any
cl_short2: _Any
short3: _Any
cl_short3: _Any
short4: _Any
cl_short4: _Any
short8: _Any
cl_short8: _Any
short16: _Any
cl_short16: _Any
ushort2: _Any
cl_ushort2: _Any
ushort3: _Any
cl_ushort3: _Any
ushort4: _Any
cl_ushort4: _Any
ushort8: _Any
cl_ushort8: _Any
ushort16: _Any
cl_ushort16: _Any
int2: _Any
cl_int2: _Any
int3: _Any
cl_int3: _Any
int4: _Any
cl_int4: _Any
cl_int8: _Any
cl_int16: _Any
uint2: _Any
cl_uint2: _Any
uint3: _Any
cl_uint3: _Any
uint4: _Any
cl_uint4: _Any
cl_uint8: _Any
cl_uint16: _Any
long2: _Any
cl_long2: _Any
long3: _Any
cl_long3: _Any
long4: _Any
cl_long4: _Any
long8: _Any
cl_long8: _Any
long16: _Any
cl_long16: _Any
ulong2: _Any
cl_ulong2: _Any
ulong3: _Any
cl_ulong3: _Any
ulong4: _Any
cl_ulong4: _Any
ulong8: _Any
cl_ulong8: _Any
ulong16: _Any
cl_ulong16: _Any
float2: _Any
cl_float2: _Any
float3: _Any
cl_float3: _Any
float4: _Any
cl_float4: _Any
float8: _Any
cl_float8: _Any
cl_float16: _Any
double2: _Any
cl_double2: _Any
double3: _Any
cl_double3: _Any
double4: _Any
cl_double4: _Any
double8: _Any
cl_double8: _Any
double16: _Any
cl_double16: _Any
as_char: _Conversion
convert_char: _Conversion
convert_char_rte: _Conversion
convert_char_rtz: _Conversion
convert_char_rtp: _Conversion
convert_char_rtn: _Conversion
convert_char_sat: _Conversion
convert_char_sat_rte: _Conversion
convert_char_sat_rtz: _Conversion
convert_char_sat_rtp: _Conversion
convert_char_sat_rtn: _Conversion
as_char2: _Conversion
convert_char2: _Conversion
convert_char2_rte: _Conversion
convert_char2_rtz: _Conversion
convert_char2_rtp: _Conversion
convert_char2_rtn: _Conversion
convert_char2_sat: _Conversion
convert_char2_sat_rte: _Conversion
convert_char2_sat_rtz: _Conversion
convert_char2_sat_rtp: _Conversion
convert_char2_sat_rtn: _Conversion
as_char3: _Conversion
convert_char3: _Conversion
convert_char3_rte: _Conversion
convert_char3_rtz: _Conversion
convert_char3_rtp: _Conversion
convert_char3_rtn: _Conversion
convert_char3_sat: _Conversion
convert_char3_sat_rte: _Conversion
convert_char3_sat_rtz: _Conversion
convert_char3_sat_rtp: _Conversion
convert_char3_sat_rtn: _Conversion
as_char4: _Conversion
convert_char4: _Conversion
convert_char4_rte: _Conversion
convert_char4_rtz: _Conversion
convert_char4_rtp: _Conversion
convert_char4_rtn: _Conversion
convert_char4_sat: _Conversion
convert_char4_sat_rte: _Conversion
convert_char4_sat_rtz: _Conversion
convert_char4_sat_rtp: _Conversion
convert_char4_sat_rtn: _Conversion
as_char8: _Conversion
convert_char8: _Conversion
convert_char8_rte: _Conversion
convert_char8_rtz: _Conversion
convert_char8_rtp: _Conversion
convert_char8_rtn: _Conversion
convert_char8_sat: _Conversion
convert_char8_sat_rte: _Conversion
convert_char8_sat_rtz: _Conversion
convert_char8_sat_rtp: _Conversion
convert_char8_sat_rtn: _Conversion
as_char16: _Conversion
convert_char16: _Conversion
convert_char16_rte: _Conversion
convert_char16_rtz: _Conversion
convert_char16_rtp: _Conversion
convert_char16_rtn: _Conversion
convert_char16_sat: _Conversion
convert_char16_sat_rte: _Conversion
convert_char16_sat_rtz: _Conversion
convert_char16_sat_rtp: _Conversion
convert_char16_sat_rtn: _Conversion
as_uchar: _Conversion
convert_uchar: _Conversion
convert_uchar_rte: _Conversion
convert_uchar_rtz: _Conversion
convert_uchar_rtp: _Conversion
convert_uchar_rtn: _Conversion
convert_uchar_sat: _Conversion
convert_uchar_sat_rte: _Conversion
convert_uchar_sat_rtz: _Conversion
convert_uchar_sat_rtp: _Conversion
convert_uchar_sat_rtn: _Conversion
as_uchar2: _Conversion
convert_uchar2: _Conversion
convert_uchar2_rte: _Conversion
convert_uchar2_rtz: _Conversion
convert_uchar2_rtp: _Conversion
convert_uchar2_rtn: _Conversion
convert_uchar2_sat: _Conversion
convert_uchar2_sat_rte: _Conversion
convert_uchar2_sat_rtz: _Conversion
convert_uchar2_sat_rtp: _Conversion
convert_uchar2_sat_rtn: _Conversion
as_uchar3: _Conversion
convert_uchar3: _Conversion
convert_uchar3_rte: _Conversion
convert_uchar3_rtz: _Conversion
convert_uchar3_rtp: _Conversion
convert_uchar3_rtn: _Conversion
convert_uchar3_sat: _Conversion
convert_uchar3_sat_rte: _Conversion
convert_uchar3_sat_rtz: _Conversion
convert_uchar3_sat_rtp: _Conversion
convert_uchar3_sat_rtn: _Conversion
as_uchar4: _Conversion
convert_uchar4: _Conversion
convert_uchar4_rte: _Conversion
convert_uchar4_rtz: _Conversion
convert_uchar4_rtp: _Conversion
convert_uchar4_rtn: _Conversion
convert_uchar4_sat: _Conversion
convert_uchar4_sat_rte: _Conversion
convert_uchar4_sat_rtz: _Conversion
convert_uchar4_sat_rtp: _Conversion
convert_uchar4_sat_rtn: _Conversion
as_uchar8: _Conversion
convert_uchar8: _Conversion
convert_uchar8_rte: _Conversion
convert_uchar8_rtz: _Conversion
convert_uchar8_rtp: _Conversion
convert_uchar8_rtn: _Conversion
convert_uchar8_sat: _Conversion
convert_uchar8_sat_rte: _Conversion
convert_uchar8_sat_rtz: _Conversion
convert_uchar8_sat_rtp: _Conversion
convert_uchar8_sat_rtn: _Conversion
as_uchar16: _Conversion
convert_uchar16: _Conversion
convert_uchar16_rte: _Conversion
convert_uchar16_rtz: _Conversion
convert_uchar16_rtp: _Conversion
convert_uchar16_rtn: _Conversion
convert_uchar16_sat: _Conversion
convert_uchar16_sat_rte: _Conversion
convert_uchar16_sat_rtz: _Conversion
convert_uchar16_sat_rtp: _Conversion
convert_uchar16_sat_rtn: _Conversion
as_short: _Conversion
convert_short: _Conversion
convert_short_rte: _Conversion
convert_short_rtz: _Conversion
convert_short_rtp: _Conversion
convert_short_rtn: _Conversion
convert_short_sat: _Conversion
convert_short_sat_rte: _Conversion
convert_short_sat_rtz: _Conversion
convert_short_sat_rtp: _Conversion
convert_short_sat_rtn: _Conversion
as_short2: _Conversion
convert_short2: _Conversion
convert_short2_rte: _Conversion
convert_short2_rtz: _Conversion
convert_short2_rtp: _Conversion
convert_short2_rtn: _Conversion
convert_short2_sat: _Conversion
convert_short2_sat_rte: _Conversion
convert_short2_sat_rtz: _Conversion
convert_short2_sat_rtp: _Conversion
convert_short2_sat_rtn: _Conversion
as_short3: _Conversion
convert_short3: _Conversion
convert_short3_rte: _Conversion
convert_short3_rtz: _Conversion
convert_short3_rtp: _Conversion
convert_short3_rtn: _Conversion
convert_short3_sat: _Conversion
convert_short3_sat_rte: _Conversion
convert_short3_sat_rtz: _Conversion
convert_short3_sat_rtp: _Conversion
convert_short3_sat_rtn: _Conversion
as_short4: _Conversion
convert_short4: _Conversion
convert_short4_rte: _Conversion
convert_short4_rtz: _Conversion
convert_short4_rtp: _Conversion
convert_short4_rtn: _Conversion
convert_short4_sat: _Conversion
convert_short4_sat_rte: _Conversion
convert_short4_sat_rtz: _Conversion
convert_short4_sat_rtp: _Conversion
convert_short4_sat_rtn: _Conversion
as_short8: _Conversion
convert_short8: _Conversion
convert_short8_rte: _Conversion
convert_short8_rtz: _Conversion
convert_short8_rtp: _Conversion
convert_short8_rtn: _Conversion
convert_short8_sat: _Conversion
convert_short8_sat_rte: _Conversion
convert_short8_sat_rtz: _Conversion
convert_short8_sat_rtp: _Conversion
convert_short8_sat_rtn: _Conversion
as_short16: _Conversion
convert_short16: _Conversion
convert_short16_rte: _Conversion
convert_short16_rtz: _Conversion
convert_short16_rtp: _Conversion
convert_short16_rtn: _Conversion
convert_short16_sat: _Conversion
convert_short16_sat_rte: _Conversion
convert_short16_sat_rtz: _Conversion
convert_short16_sat_rtp: _Conversion
convert_short16_sat_rtn: _Conversion
as_ushort: _Conversion
convert_ushort: _Conversion
convert_ushort_rte: _Conversion
convert_ushort_rtz: _Conversion
convert_ushort_rtp: _Conversion
convert_ushort_rtn: _Conversion
convert_ushort_sat: _Conversion
convert_ushort_sat_rte: _Conversion
convert_ushort_sat_rtz: _Conversion
convert_ushort_sat_rtp: _Conversion
convert_ushort_sat_rtn: _Conversion
as_ushort2: _Conversion
convert_ushort2: _Conversion
convert_ushort2_rte: _Conversion
convert_ushort2_rtz: _Conversion
convert_ushort2_rtp: _Conversion
convert_ushort2_rtn: _Conversion
convert_ushort2_sat: _Conversion
convert_ushort2_sat_rte: _Conversion
convert_ushort2_sat_rtz: _Conversion
convert_ushort2_sat_rtp: _Conversion
convert_ushort2_sat_rtn: _Conversion
as_ushort3: _Conversion
convert_ushort3: _Conversion
convert_ushort3_rte: _Conversion
convert_ushort3_rtz: _Conversion
convert_ushort3_rtp: _Conversion
convert_ushort3_rtn: _Conversion
convert_ushort3_sat: _Conversion
convert_ushort3_sat_rte: _Conversion
convert_ushort3_sat_rtz: _Conversion
convert_ushort3_sat_rtp: _Conversion
convert_ushort3_sat_rtn: _Conversion
as_ushort4: _Conversion
convert_ushort4: _Conversion
convert_ushort4_rte: _Conversion
convert_ushort4_rtz: _Conversion
convert_ushort4_rtp: _Conversion
convert_ushort4_rtn: _Conversion
convert_ushort4_sat: _Conversion
convert_ushort4_sat_rte: _Conversion
convert_ushort4_sat_rtz: _Conversion
convert_ushort4_sat_rtp: _Conversion
convert_ushort4_sat_rtn: _Conversion
as_ushort8: _Conversion
convert_ushort8: _Conversion
convert_ushort8_rte: _Conversion
convert_ushort8_rtz: _Conversion
convert_ushort8_rtp: _Conversion
convert_ushort8_rtn: _Conversion
convert_ushort8_sat: _Conversion
convert_ushort8_sat_rte: _Conversion
convert_ushort8_sat_rtz: _Conversion
convert_ushort8_sat_rtp: _Conversion
convert_ushort8_sat_rtn: _Conversion
as_ushort16: _Conversion
convert_ushort16: _Conversion
convert_ushort16_rte: _Conversion
convert_ushort16_rtz: _Conversion
convert_ushort16_rtp: _Conversion
convert_ushort16_rtn: _Conversion
convert_ushort16_sat: _Conversion
convert_ushort16_sat_rte: _Conversion
convert_ushort16_sat_rtz: _Conversion
convert_ushort16_sat_rtp: _Conversion
convert_ushort16_sat_rtn: _Conversion
as_int: _Conversion
convert_int: _Conversion
convert_int_rte: _Conversion
convert_int_rtz: _Conversion
convert_int_rtp: _Conversion
convert_int_rtn: _Conversion
convert_int_sat: _Conversion
convert_int_sat_rte: _Conversion
convert_int_sat_rtz: _Conversion
convert_int_sat_rtp: _Conversion
convert_int_sat_rtn: _Conversion
as_int2: _Conversion
convert_int2: _Conversion
convert_int2_rte: _Conversion
convert_int2_rtz: _Conversion
convert_int2_rtp: _Conversion
convert_int2_rtn: _Conversion
convert_int2_sat: _Conversion
convert_int2_sat_rte: _Conversion
convert_int2_sat_rtz: _Conversion
convert_int2_sat_rtp: _Conversion
convert_int2_sat_rtn: _Conversion
as_int3: _Conversion
convert_int3: _Conversion
convert_int3_rte: _Conversion
convert_int3_rtz: _Conversion
convert_int3_rtp: _Conversion
convert_int3_rtn: _Conversion
convert_int3_sat: _Conversion
convert_int3_sat_rte: _Conversion
convert_int3_sat_rtz: _Conversion
convert_int3_sat_rtp: _Conversion
convert_int3_sat_rtn: _Conversion
as_int4: _Conversion
convert_int4: _Conversion
convert_int4_rte: _Conversion
convert_int4_rtz: _Conversion
convert_int4_rtp: _Conversion
convert_int4_rtn: _Conversion
convert_int4_sat: _Conversion
convert_int4_sat_rte: _Conversion
convert_int4_sat_rtz: _Conversion
convert_int4_sat_rtp: _Conversion
convert_int4_sat_rtn: _Conversion
as_int8: _Conversion
convert_int8: _Conversion
convert_int8_rte: _Conversion
convert_int8_rtz: _Conversion
convert_int8_rtp: _Conversion
convert_int8_rtn: _Conversion
convert_int8_sat: _Conversion
convert_int8_sat_rte: _Conversion
convert_int8_sat_rtz: _Conversion
convert_int8_sat_rtp: _Conversion
convert_int8_sat_rtn: _Conversion
as_int16: _Conversion
convert_int16: _Conversion
convert_int16_rte: _Conversion
convert_int16_rtz: _Conversion
convert_int16_rtp: _Conversion
convert_int16_rtn: _Conversion
convert_int16_sat: _Conversion
convert_int16_sat_rte: _Conversion
convert_int16_sat_rtz: _Conversion
convert_int16_sat_rtp: _Conversion
convert_int16_sat_rtn: _Conversion
as_uint: _Conversion
convert_uint: _Conversion
convert_uint_rte: _Conversion
convert_uint_rtz: _Conversion
convert_uint_rtp: _Conversion
convert_uint_rtn: _Conversion
convert_uint_sat: _Conversion
convert_uint_sat_rte: _Conversion
convert_uint_sat_rtz: _Conversion
convert_uint_sat_rtp: _Conversion
convert_uint_sat_rtn: _Conversion
as_uint2: _Conversion
convert_uint2: _Conversion
convert_uint2_rte: _Conversion
convert_uint2_rtz: _Conversion
convert_uint2_rtp: _Conversion
convert_uint2_rtn: _Conversion
convert_uint2_sat: _Conversion
convert_uint2_sat_rte: _Conversion
convert_uint2_sat_rtz: _Conversion
convert_uint2_sat_rtp: _Conversion
convert_uint2_sat_rtn: _Conversion
as_uint3: _Conversion
convert_uint3: _Conversion
convert_uint3_rte: _Conversion
convert_uint3_rtz: _Conversion
convert_uint3_rtp: _Conversion
convert_uint3_rtn: _Conversion
convert_uint3_sat: _Conversion
convert_uint3_sat_rte: _Conversion
convert_uint3_sat_rtz: _Conversion
convert_uint3_sat_rtp: _Conversion
convert_uint3_sat_rtn: _Conversion
as_uint4: _Conversion
convert_uint4: _Conversion
convert_uint4_rte: _Conversion
convert_uint4_rtz: _Conversion
convert_uint4_rtp: _Conversion
convert_uint4_rtn: _Conversion
convert_uint4_sat: _Conversion
convert_uint4_sat_rte: _Conversion
convert_uint4_sat_rtz: _Conversion
convert_uint4_sat_rtp: _Conversion
convert_uint4_sat_rtn: _Conversion
as_uint8: _Conversion
convert_uint8: _Conversion
convert_uint8_rte: _Conversion
convert_uint8_rtz: _Conversion
convert_uint8_rtp: _Conversion
convert_uint8_rtn: _Conversion
convert_uint8_sat: _Conversion
convert_uint8_sat_rte: _Conversion
convert_uint8_sat_rtz: _Conversion
convert_uint8_sat_rtp: _Conversion
convert_uint8_sat_rtn: _Conversion
as_uint16: _Conversion
convert_uint16: _Conversion
convert_uint16_rte: _Conversion
convert_uint16_rtz: _Conversion
convert_uint16_rtp: _Conversion
convert_uint16_rtn: _Conversion
convert_uint16_sat: _Conversion
convert_uint16_sat_rte: _Conversion
convert_uint16_sat_rtz: _Conversion
convert_uint16_sat_rtp: _Conversion
convert_uint16_sat_rtn: _Conversion
as_long: _Conversion
convert_long: _Conversion
convert_long_rte: _Conversion
convert_long_rtz: _Conversion
convert_long_rtp: _Conversion
convert_long_rtn: _Conversion
convert_long_sat: _Conversion
convert_long_sat_rte: _Conversion
convert_long_sat_rtz: _Conversion
convert_long_sat_rtp: _Conversion
convert_long_sat_rtn: _Conversion
as_long2: _Conversion
convert_long2: _Conversion
convert_long2_rte: _Conversion
convert_long2_rtz: _Conversion
convert_long2_rtp: _Conversion
convert_long2_rtn: _Conversion
convert_long2_sat: _Conversion
convert_long2_sat_rte: _Conversion
convert_long2_sat_rtz: _Conversion
convert_long2_sat_rtp: _Conversion
convert_long2_sat_rtn: _Conversion
as_long3: _Conversion
convert_long3: _Conversion
convert_long3_rte: _Conversion
convert_long3_rtz: _Conversion
convert_long3_rtp: _Conversion
convert_long3_rtn: _Conversion
convert_long3_sat: _Conversion
convert_long3_sat_rte: _Conversion
convert_long3_sat_rtz: _Conversion
convert_long3_sat_rtp: _Conversion
convert_long3_sat_rtn: _Conversion
as_long4: _Conversion
convert_long4: _Conversion
convert_long4_rte: _Conversion
convert_long4_rtz: _Conversion
convert_long4_rtp: _Conversion
convert_long4_rtn: _Conversion
convert_long4_sat: _Conversion
convert_long4_sat_rte: _Conversion
convert_long4_sat_rtz: _Conversion
convert_long4_sat_rtp: _Conversion
convert_long4_sat_rtn: _Conversion
as_long8: _Conversion
convert_long8: _Conversion
convert_long8_rte: _Conversion
convert_long8_rtz: _Conversion
convert_long8_rtp: _Conversion
convert_long8_rtn: _Conversion
convert_long8_sat: _Conversion
convert_long8_sat_rte: _Conversion
convert_long8_sat_rtz: _Conversion
convert_long8_sat_rtp: _Conversion
convert_long8_sat_rtn: _Conversion
as_long16: _Conversion
convert_long16: _Conversion
convert_long16_rte: _Conversion
convert_long16_rtz: _Conversion
convert_long16_rtp: _Conversion
convert_long16_rtn: _Conversion
convert_long16_sat: _Conversion
convert_long16_sat_rte: _Conversion
convert_long16_sat_rtz: _Conversion
convert_long16_sat_rtp: _Conversion
convert_long16_sat_rtn: _Conversion
as_ulong: _Conversion
convert_ulong: _Conversion
convert_ulong_rte: _Conversion
convert_ulong_rtz: _Conversion
convert_ulong_rtp: _Conversion
convert_ulong_rtn: _Conversion
convert_ulong_sat: _Conversion
convert_ulong_sat_rte: _Conversion
convert_ulong_sat_rtz: _Conversion
convert_ulong_sat_rtp: _Conversion
convert_ulong_sat_rtn: _Conversion
as_ulong2: _Conversion
convert_ulong2: _Conversion
convert_ulong2_rte: _Conversion
convert_ulong2_rtz: _Conversion
convert_ulong2_rtp: _Conversion
convert_ulong2_rtn: _Conversion
convert_ulong2_sat: _Conversion
convert_ulong2_sat_rte: _Conversion
convert_ulong2_sat_rtz: _Conversion
convert_ulong2_sat_rtp: _Conversion
convert_ulong2_sat_rtn: _Conversion
as_ulong3: _Conversion
convert_ulong3: _Conversion
convert_ulong3_rte: _Conversion
convert_ulong3_rtz: _Conversion
convert_ulong3_rtp: _Conversion
convert_ulong3_rtn: _Conversion
convert_ulong3_sat: _Conversion
convert_ulong3_sat_rte: _Conversion
convert_ulong3_sat_rtz: _Conversion
convert_ulong3_sat_rtp: _Conversion
convert_ulong3_sat_rtn: _Conversion
as_ulong4: _Conversion
convert_ulong4: _Conversion
convert_ulong4_rte: _Conversion
convert_ulong4_rtz: _Conversion
convert_ulong4_rtp: _Conversion
convert_ulong4_rtn: _Conversion
convert_ulong4_sat: _Conversion
convert_ulong4_sat_rte: _Conversion
convert_ulong4_sat_rtz: _Conversion
convert_ulong4_sat_rtp: _Conversion
convert_ulong4_sat_rtn: _Conversion
as_ulong8: _Conversion
convert_ulong8: _Conversion
convert_ulong8_rte: _Conversion
convert_ulong8_rtz: _Conversion
convert_ulong8_rtp: _Conversion
convert_ulong8_rtn: _Conversion
convert_ulong8_sat: _Conversion
convert_ulong8_sat_rte: _Conversion
convert_ulong8_sat_rtz: _Conversion
convert_ulong8_sat_rtp: _Conversion
convert_ulong8_sat_rtn: _Conversion
as_ulong16: _Conversion
convert_ulong16: _Conversion
convert_ulong16_rte: _Conversion
convert_ulong16_rtz: _Conversion
convert_ulong16_rtp: _Conversion
convert_ulong16_rtn: _Conversion
convert_ulong16_sat: _Conversion
convert_ulong16_sat_rte: _Conversion
convert_ulong16_sat_rtz: _Conversion
convert_ulong16_sat_rtp: _Conversion
convert_ulong16_sat_rtn: _Conversion
as_float: _Conversion
convert_float: _Conversion
convert_float_rte: _Conversion
convert_float_rtz: _Conversion
convert_float_rtp: _Conversion
convert_float_rtn: _Conversion
as_float2: _Conversion
convert_float2: _Conversion
convert_float2_rte: _Conversion
convert_float2_rtz: _Conversion
convert_float2_rtp: _Conversion
convert_float2_rtn: _Conversion
as_float3: _Conversion
convert_float3: _Conversion
convert_float3_rte: _Conversion
convert_float3_rtz: _Conversion
convert_float3_rtp: _Conversion
convert_float3_rtn: _Conversion
as_float4: _Conversion
convert_float4: _Conversion
convert_float4_rte: _Conversion
convert_float4_rtz: _Conversion
convert_float4_rtp: _Conversion
convert_float4_rtn: _Conversion
as_float8: _Conversion
convert_float8: _Conversion
convert_float8_rte: _Conversion
convert_float8_rtz: _Conversion
convert_float8_rtp: _Conversion
convert_float8_rtn: _Conversion
as_float16: _Conversion
convert_float16: _Conversion
convert_float16_rte: _Conversion
convert_float16_rtz: _Conversion
convert_float16_rtp: _Conversion
convert_float16_rtn: _Conversion
as_double: _Conversion
convert_double: _Conversion
convert_double_rte: _Conversion
convert_double_rtz: _Conversion
convert_double_rtp: _Conversion
convert_double_rtn: _Conversion
as_double2: _Conversion
convert_double2: _Conversion
convert_double2_rte: _Conversion
convert_double2_rtz: _Conversion
convert_double2_rtp: _Conversion
convert_double2_rtn: _Conversion
as_double3: _Conversion
convert_double3: _Conversion
convert_double3_rte: _Conversion
convert_double3_rtz: _Conversion
convert_double3_rtp: _Conversion
convert_double3_rtn: _Conversion
as_double4: _Conversion
convert_double4: _Conversion
convert_double4_rte: _Conversion
convert_double4_rtz: _Conversion
convert_double4_rtp: _Conversion
convert_double4_rtn: _Conversion
as_double8: _Conversion
convert_double8: _Conversion
convert_double8_rte: _Conversion
convert_double8_rtz: _Conversion
convert_double8_rtp: _Conversion
convert_double8_rtn: _Conversion
as_double16: _Conversion
convert_double16: _Conversion
convert_double16_rte: _Conversion
convert_double16_rtz: _Conversion
convert_double16_rtp: _Conversion
convert_double16_rtn: _Conversion
