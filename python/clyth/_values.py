"""The types and functions that users name, as the package needs them."""

import math
from types import FunctionType
from typing import Any

import numpy as np
import numpy.typing as npt

from clyth._records import is_structure, record_type
from clyth._types import TYPES, Type


def element_of(spelling: Any) -> Type:
    """The type that clyth's, NumPy's, ctypes' or Python's name for it stands for."""
    if isinstance(spelling, Type):
        return spelling
    try:
        dtype = None if spelling is None else np.dtype(spelling)
    except (TypeError, ValueError):
        dtype = None
    if dtype is None:
        raise TypeError(f"expected a type such as float32, not {spelling!r}")
    if dtype.names is not None:
        return record_type(dtype, spelling if is_structure(spelling) else None)
    key = dtype.base.newbyteorder("="), math.prod(dtype.shape)
    if key not in TYPES or len(dtype.shape) > 1:
        known = "bool, int8 to uint64, float16 to float64, complex64 and complex128"
        raise TypeError(f"kernels take {known}, not {dtype}")
    element: Type = TYPES[key]
    return element


def address_of(array: npt.NDArray[Any]) -> int:
    return int(array.__array_interface__["data"][0])


def describe(value: object) -> str:
    """For messages: "a dict"."""
    name = type(value).__name__
    return f"{'an' if name[:1].lower() in 'aeiou' else 'a'} {name}"


def positional_defaults(function: FunctionType) -> list[tuple[str, object]]:
    code = function.__code__
    names = code.co_varnames[: code.co_argcount]
    return list(zip(reversed(names), reversed(function.__defaults__ or ()), strict=False))[::-1]


def annotations_of(function: FunctionType) -> dict[str, object]:
    """Those of the parameters. One in quotes is left for the compiler to evaluate."""
    return {name: value for name, value in function.__annotations__.items() if name != "return"}
