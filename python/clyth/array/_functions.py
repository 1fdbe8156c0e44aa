"""NumPy's element-wise functions, types and constants, under its names and the array API's."""

from typing import Any

import numpy as np

from clyth._memory import DeviceArray
from clyth.array._ufunc import Ufunc

_NAMES = """
    add subtract multiply divide true_divide floor_divide remainder mod fmod divmod pow power
    float_power negative positive reciprocal square abs absolute fabs sign copysign heaviside
    gcd lcm sqrt cbrt hypot exp exp2 expm1 log log2 log10 log1p logaddexp logaddexp2
    sin cos tan sinh cosh tanh asin acos atan atan2 asinh acosh atanh
    arcsin arccos arctan arctan2 arcsinh arccosh arctanh degrees radians rad2deg deg2rad
    floor ceil trunc rint modf frexp ldexp nextafter spacing maximum minimum fmax fmin
    equal not_equal less less_equal greater greater_equal isnan isinf isfinite signbit
    logical_and logical_or logical_xor logical_not conj conjugate
    bitwise_and bitwise_or bitwise_xor bitwise_invert bitwise_not invert bitwise_count
    bitwise_left_shift bitwise_right_shift left_shift right_shift
""".split()

_FROM_NUMPY = """
    bool bool_ int8 int16 int32 int64 uint8 uint16 uint32 uint64 intp float16 float32 float64
    complex64 complex128 e inf nan newaxis pi dtype isdtype broadcast_shapes
""".split()


def _of_type(function: Any) -> Any:
    def call(value: Any, /, *more: Any, **named: Any) -> Any:
        return function(value.dtype if isinstance(value, DeviceArray) else value, *more, **named)

    call.__name__, call.__doc__ = function.__name__, function.__doc__
    return call


_ufuncs = {function: Ufunc(function) for function in {getattr(np, name) for name in _NAMES}}

NAMES: dict[str, Any] = {
    **{name: _ufuncs[getattr(np, name)] for name in _NAMES},
    **{name: getattr(np, name) for name in _FROM_NUMPY},
    **{name: _of_type(getattr(np, name)) for name in ("can_cast", "finfo", "iinfo")},
}
