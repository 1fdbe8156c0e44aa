"""What live Python objects mean to the compiler.

The extension module knows numbers, strings, tuples, lists and functions, and asks here about the
rest.
"""

import ctypes
import math
import sys
from types import FunctionType, ModuleType
from typing import Any

import numpy as np

from clyth import _native
from clyth._images import ImageType, is_loaded_instance, sampler_flags
from clyth._records import is_structure, record_type
from clyth._types import TYPES, ArrayType, Type, Vector

PROVIDED_MODULES = "builtins math cmath operator numpy ctypes clyth clyth.runtime".split()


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


def classify(value: Any) -> tuple[str, object]:
    """One of these, of which all but the last hold for that very object only.

    - "provided", and the dotted name under which the compiler knows it
    - "module", and its name
    - "array type", and its element and its shape
    - "record type", and its Type
    - "shared", for local memory
    - "vector", and its lanes
    - "expression", and Python text that has its value
    - "kernel", and the function
    - "opaque", and a phrase for an error message
    - "instance", and such a phrase, which fits everything of its type
    """
    if isinstance(value, ModuleType):
        name = getattr(value, "__name__", "module")
        provided = name in PROVIDED_MODULES and sys.modules.get(name) is value
        return "provided" if provided else "module", name
    if isinstance(value, _native.Launcher):
        return "kernel", vars(value)["function"]
    if isinstance(value, Type | np.dtype) and np.dtype(value).names is not None:
        try:
            return "record type", element_of(value)
        except TypeError as error:
            return "opaque", f"the dtype {value}: {error}"
    if isinstance(value, Type):
        return "provided", f"clyth.{value.name}"
    if isinstance(value, np.dtype):
        known = TYPES.get((value.base, math.prod(value.shape)))
        return ("provided", f"clyth.{known.name}") if known else ("opaque", f"the dtype {value}")
    if isinstance(value, ImageType):
        return "provided", f"clyth.{value.name}"
    if (flags := sampler_flags(value)) is not None:
        return "expression", str(flags)
    if is_loaded_instance(value, "clyth._extern", "Extern"):
        return "expression", value.expression()
    if isinstance(value, ArrayType):
        shape = [-1 if extent is None else extent for extent in value.shape]
        return "array type", (value.element, shape)
    if isinstance(value, Vector):
        return "vector", list(np.asarray(value))
    if isinstance(value, _native.Shared):
        return "shared", None
    if type(value) is int:  # one too large for a Number
        return "expression", hex(value)
    if type(value) is range or value is ...:
        return "expression", "..." if value is ... else repr(value)
    if callable(value):
        return _classify_callable(value)
    return "instance", _describe_instance(value)


def provided_name(value: object) -> str | None:
    """The dotted name of a function or class that one of the compiler's own modules has."""
    name = getattr(value, "__name__", None)
    if isinstance(name, str):
        for module in PROVIDED_MODULES:
            if getattr(sys.modules.get(module), "__dict__", {}).get(name) is value:
                return f"{module}.{name}"
    return None


def _classify_callable(value: Any) -> tuple[str, object]:
    if name := provided_name(value):
        return "provided", name
    if isinstance(value, type):
        return "opaque", f"class {value.__name__}"
    if hasattr(value, "__self__") and hasattr(value, "__name__"):
        return "opaque", f"'{value.__qualname__}', which is not a plain Python function"
    return "opaque", _describe_instance(value)


def _describe_instance(value: object) -> str:
    kind = type(value)
    if isinstance(value, np.ndarray | _native.View):
        return "an array that is not one of its arguments: pass it as one, or make it a tuple"
    if isinstance(value, ctypes._SimpleCData):
        return f"{describe(value)}: use its .value"
    if kind.__module__.partition(".")[0] in ("builtins", "numpy", "clyth", "functools"):
        return describe(value)
    return f"class {kind.__name__}"
