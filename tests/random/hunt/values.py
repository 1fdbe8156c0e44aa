"""Typed pieces of source. NumPy and CPython say what type an operation gives."""

import functools
import math
import warnings
from dataclasses import dataclass

import numpy as np

SIGNED = [np.int32, np.int8, np.int16, np.int64]
INTEGERS = [*SIGNED, np.uint8, np.uint16, np.uint32, np.uint64]
SIZED = [*INTEGERS, np.float32, np.float64, np.float16, np.complex64, np.complex128, np.bool_]
WEAK = [int, float, complex, bool]
TYPES = [*WEAK, *SIZED]

# Converting a float that is out of range to an integer is unspecified.
WITHIN = """\
def within(value, low, high):
    return value if low <= float(value) <= high else type(value)(1)
"""


def name_of(type_):
    return "bool_" if type_ is np.bool_ else type_.__name__


@functools.cache
def kind_of(type_):
    """One of "bifc", where "i" includes the unsigned."""
    return np.dtype(type_).kind.replace("u", "i")


@dataclass(frozen=True)
class Value:
    text: str
    type: type
    is_variable: bool = False

    def __str__(self):
        return self.text


@dataclass(frozen=True)
class Sequence:
    """An array, a list or a tuple, which has a name."""

    name: str
    type: type
    rank: int = 1
    is_written: bool = False
    is_array: bool = True

    def __str__(self):
        return self.name

    def extent(self, axis=0):
        return f"{self}.shape[{axis}]" if axis else f"len({self})"


@functools.cache
def result_type(template, *types):
    """None if Python has no such operation."""
    operands = {f"operand{k}": type_(1) for k, type_ in enumerate(types)}
    try:
        with warnings.catch_warnings(action="ignore"):
            result = eval(template.format(*operands), {"np": np, "math": math, **operands})
    except (TypeError, AttributeError):
        return None
    return type(result) if type(result) in TYPES else None


def apply(template, *operands):
    type_ = result_type(template, *(operand.type for operand in operands))
    return type_ and Value(template.format(*operands), type_)


def convert(value, type_):
    """Takes a way that means the same in Python and in a kernel."""
    if kind_of(value.type) == "c" and kind_of(type_) in "if":
        value = apply("({}).real", value)
    if value.type is type_:
        return value
    text = value.text
    if kind_of(type_) == "i" and kind_of(value.type) == "f":
        limits = np.iinfo(type_)
        text = f"within({text}, {max(limits.min, -(2**62))}, {min(limits.max, 2**62)})"
    elif kind_of(type_) == "i" and type_ is not np.int64:
        # NumPy refuses an `int` that does not fit, where a kernel wraps.
        if value.type is int or (value.type, type_) == (np.uint64, int):
            text = f"int64({text})"
    return Value(f"{name_of(type_)}({text})", type_)
