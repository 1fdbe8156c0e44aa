"""What live Python objects mean to the compiler.

The extension module knows numbers, strings, tuples, lists and functions, and asks here about the
rest.
"""

import ctypes
import enum
import math
import sys
from types import ModuleType
from typing import Any

import numpy as np
import numpy.typing as npt

from clyth import _classes, _groups, _native
from clyth._images import ImageType, is_loaded_instance, sampler_flags
from clyth._types import TYPES, ArrayType, Type, Vector
from clyth._values import describe, element_of

PROVIDED_MODULES = (
    "builtins math cmath operator numpy numpy.linalg ctypes clyth clyth.runtime "
    "bisect copy dataclasses functools itertools"
).split()


def classify(value: Any) -> tuple[str, object]:
    """One of these, of which all but the last four hold for that very object only.

    - "provided", and the dotted name under which the compiler knows it
    - "module", and its name
    - "array type", and its element and its shape
    - "record type", and its Type
    - "shared", for local memory
    - "vector", and its lanes
    - "expression", and Python text that has its value
    - "kernel", and the function
    - "opaque", and a phrase for an error message
    - "class"
    - "enum member", and the number that `Constant::enum_member` takes
    - "group", and what `_groups.unpack` gives
    - "descriptor", for a property, static or class method
    - "table"
    - "instance", and such a phrase, which fits everything of its type
    """
    if isinstance(value, ModuleType):
        name = getattr(value, "__name__", "module")
        provided = name in PROVIDED_MODULES and sys.modules.get(name) is value
        return "provided" if provided else "module", name
    if isinstance(value, _native.Launcher):
        return "kernel", vars(value)["function"]
    if is_loaded_instance(value, "clyth.array._ufunc", "Ufunc"):
        is_numpys = isinstance(value.function, np.ufunc)
        return ("provided", f"numpy.{value.__name__}") if is_numpys else ("kernel", value.function)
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
    if type(value) is range or value is ... or _is_plain_slice(value):
        return "expression", "..." if value is ... else repr(value)
    if isinstance(value, np.ndarray) and not hasattr(value, "mask"):
        return "table", None
    if type(value) in (property, staticmethod, classmethod):
        return "descriptor", None
    if isinstance(value, enum.Enum) and _classes.obstacle(type(value)) is None:
        return "enum member", _classes.number_of(value)
    if group := _groups.unpack(value):
        return "group", group
    if callable(value):
        return _classify_callable(value)
    return "instance", _describe_instance(value)


def _is_plain_slice(value: object) -> bool:
    parts = (value.start, value.stop, value.step) if type(value) is slice else (...,)
    return all(part is None or type(part) is int for part in parts)


def why_no_table(array: npt.NDArray[Any], was_read: bool) -> str | None:
    """A phrase for a captured array that cannot be a constant table."""
    if (array.dtype, 1) not in TYPES:
        return f"a captured array of {array.dtype}: pass it as an argument"
    return None if was_read else "a captured array of over a megabyte: pass it as an argument"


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
        obstacle = _classes.obstacle(value)
        return (
            ("class", None) if obstacle is None else ("opaque", f"class {value.__name__}{obstacle}")
        )
    if type(getattr(value, "__self__", None)).__module__ == "random":
        return "opaque", "Python's random numbers: use clrt.random_uniform(seed, counter)"
    if hasattr(value, "cache_info") and hasattr(value, "__wrapped__"):
        return "opaque", "a cached function: use its __wrapped__, or remove the decorator"
    if hasattr(value, "__self__") and hasattr(value, "__name__"):
        return "opaque", f"'{value.__qualname__}', which is not a plain Python function"
    return "opaque", _describe_instance(value)


def _describe_instance(value: object) -> str:
    kind = type(value)
    if isinstance(value, np.ndarray | _native.View):
        return "an array that is not one of its arguments: pass it as one"
    if isinstance(value, ctypes._SimpleCData):
        return f"{describe(value)}: use its .value"
    return f"{describe(value)}{_classes.obstacle(kind) or ''}"
