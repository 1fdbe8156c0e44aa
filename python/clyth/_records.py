"""Structured dtypes as the types of arrays' elements."""

import ctypes
from functools import cache
from typing import Any

import numpy as np

from clyth import _native
from clyth._vectors import Type


class RecordType(Type):
    """Its `scalar` is the whole structured dtype, and it has one lane."""

    structure: type[ctypes.Structure] | None  # the one that it was made from

    def __eq__(cls, other: object) -> bool:
        return isinstance(other, Type | np.dtype) and bool(cls.dtype == other)

    def __hash__(cls) -> int:
        return hash(cls.dtype.names)

    def __repr__(cls) -> str:
        return repr(cls.dtype)


@cache
def record_type(dtype: np.dtype[Any], structure: type[ctypes.Structure] | None = None) -> Type:
    """Raises TypeError if kernels cannot hold such a record."""
    native = np.dtype((np.void, dtype)).newbyteorder("=")  # not np.record
    layout = _native.record_layout(native)
    made = RecordType(structure.__name__ if structure else layout, (), {"__module__": "clyth"})
    made.scalar = made.dtype = native
    made.lanes, made.structure = 1, structure
    return made


def from_ctypes(value: Any) -> np.ndarray[Any, Any]:
    """A ctypes array or structure as NumPy's, with no copy. Before Python 3.12, the format of its
    buffer leaves out the padding."""
    return np.ndarray((), np.dtype(type(value)), value)


def is_structure(value: object) -> bool:
    return isinstance(value, type) and issubclass(value, ctypes.Structure)
