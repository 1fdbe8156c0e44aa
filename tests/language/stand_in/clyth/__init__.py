"""Just enough of clyth for CPython to run the tests' tasks and free kernels, as the oracle.

The decorators change nothing. Vectors and local memory have names here, so that tests can import
them, but no behaviour: tests of those take their expected values from NumPy.
"""

import numpy as np

bool_, float32, float64 = np.bool_, np.float32, np.float64
float16, complex64, complex128 = np.float16, np.complex64, np.complex128
int8, int16, int32, int64 = np.int8, np.int16, np.int32, np.int64
uint8, uint16, uint32, uint64 = np.uint8, np.uint16, np.uint32, np.uint64


def _decorator_with(*arguments, **options):
    return lambda function: function


def _decorator(function=None, **options):
    return function or _decorator_with()


kernel = task = device = _decorator
bind = const = global_work_size = local_work_size = global_work_offset = _decorator_with
float2 = float3 = float4 = float8 = int2 = int4 = uchar4 = shared = None
