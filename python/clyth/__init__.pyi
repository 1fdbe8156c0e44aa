from typing import Any

from clyth import array as array
from clyth import runtime as runtime
from clyth._devices import on as on
from clyth._errors import CompileError as CompileError
from clyth._errors import DeviceError as DeviceError
from clyth._errors import DeviceMemoryError as DeviceMemoryError
from clyth._errors import KernelWarning as KernelWarning
from clyth._errors import RaceError as RaceError
from clyth._foreign import use_queue as use_queue
from clyth._foreign import wrap as wrap
from clyth._images import Image as Image
from clyth._images import to_image as to_image
from clyth._kernel import Kernel as Kernel
from clyth._kernel import bind as bind
from clyth._kernel import const as const
from clyth._kernel import device as device
from clyth._kernel import global_work_offset as global_work_offset
from clyth._kernel import global_work_size as global_work_size
from clyth._kernel import kernel as kernel
from clyth._kernel import local_work_size as local_work_size
from clyth._kernel import task as task
from clyth._memory import DeviceArray as DeviceArray
from clyth._memory import Shared as Shared
from clyth._memory import buffer as buffer
from clyth._memory import shared as shared
from clyth._memory import to_device as to_device
from clyth._native import Event as Event
from clyth._native import Queue as Queue
from clyth._native import __version__ as __version__
from clyth._native import current_queue as current_queue
from clyth._native import device_names as device_names
from clyth._native import finish as finish
from clyth._native import pooled_bytes as pooled_bytes
from clyth._native import release_pool as release_pool

# These are Any because a type checker has no other way to accept `float32[:, 3]` as an annotation.
bool_: Any
float16: Any
cl_half: Any
complex64: Any
complex128: Any
int8: Any
cl_char: Any
uint8: Any
cl_uchar: Any
int16: Any
cl_short: Any
uint16: Any
cl_ushort: Any
int32: Any
cl_int: Any
uint32: Any
cl_uint: Any
int64: Any
cl_long: Any
uint64: Any
cl_ulong: Any
float32: Any
cl_float: Any
float64: Any
cl_double: Any
char2: Any
cl_char2: Any
char3: Any
cl_char3: Any
char4: Any
cl_char4: Any
char8: Any
cl_char8: Any
char16: Any
cl_char16: Any
uchar2: Any
cl_uchar2: Any
uchar3: Any
cl_uchar3: Any
uchar4: Any
cl_uchar4: Any
uchar8: Any
cl_uchar8: Any
uchar16: Any
cl_uchar16: Any
short2: Any
cl_short2: Any
short3: Any
cl_short3: Any
short4: Any
cl_short4: Any
short8: Any
cl_short8: Any
short16: Any
cl_short16: Any
ushort2: Any
cl_ushort2: Any
ushort3: Any
cl_ushort3: Any
ushort4: Any
cl_ushort4: Any
ushort8: Any
cl_ushort8: Any
ushort16: Any
cl_ushort16: Any
int2: Any
cl_int2: Any
int3: Any
cl_int3: Any
int4: Any
cl_int4: Any
cl_int8: Any
cl_int16: Any
uint2: Any
cl_uint2: Any
uint3: Any
cl_uint3: Any
uint4: Any
cl_uint4: Any
cl_uint8: Any
cl_uint16: Any
long2: Any
cl_long2: Any
long3: Any
cl_long3: Any
long4: Any
cl_long4: Any
long8: Any
cl_long8: Any
long16: Any
cl_long16: Any
ulong2: Any
cl_ulong2: Any
ulong3: Any
cl_ulong3: Any
ulong4: Any
cl_ulong4: Any
ulong8: Any
cl_ulong8: Any
ulong16: Any
cl_ulong16: Any
float2: Any
cl_float2: Any
float3: Any
cl_float3: Any
float4: Any
cl_float4: Any
float8: Any
cl_float8: Any
cl_float16: Any
double2: Any
cl_double2: Any
double3: Any
cl_double3: Any
double4: Any
cl_double4: Any
double8: Any
cl_double8: Any
double16: Any
cl_double16: Any
image1d: Any
image2d: Any
image3d: Any
image1d_array: Any
image2d_array: Any
image1d_buffer: Any
iimage1d: Any
iimage2d: Any
iimage3d: Any
iimage1d_array: Any
iimage2d_array: Any
iimage1d_buffer: Any
uimage1d: Any
uimage2d: Any
uimage3d: Any
uimage1d_array: Any
uimage2d_array: Any
uimage1d_buffer: Any
