"""The type names that `clyth` exports: `float32`, `cl_float`, `float4`, `cl_float4` and so on.

`int8`, `uint8`, `int16`, `uint16` and `float16` are NumPy's scalars, so those vectors have only
their `cl_` names. Two names of one type are one object. To tell what an object is:

- `isinstance(t, Type)`: a scalar or vector type. `t.name` is its name in `clyth`, `t.scalar` the
  `np.dtype` of one lane, and `t.lanes` their number, 1 for a scalar. `t.dtype` is what NumPy takes
  it for: `t.scalar`, or for a vector a subarray, so `np.zeros(n, float4)` has the shape `(n, 4)`.
- `isinstance(t, ArrayType)`: an annotation such as `float32[:, 3]`. `t.element` is a `Type`, and
  `t.shape` a tuple with None for each `:`.
- `isinstance(v, Vector)`: a vector value, which never changes. `type(v)` is its `Type`, and
  `np.asarray(v)` its lanes. `==` gives a mask, so it cannot be hashed: use `bytes(np.asarray(v))`.
- A scalar value is NumPy's own: `float32(1)` is an `np.float32`.

`TYPES[scalar, lanes]` finds the `Type` for an `np.dtype` and a number of lanes.
"""

from typing import Any

import numpy as np

from clyth._vectors import TYPES as TYPES
from clyth._vectors import ArrayType as ArrayType
from clyth._vectors import Type as Type
from clyth._vectors import Vector as Vector
from clyth._vectors import define

OPENCL_SCALARS: dict[str, np.dtype[Any]] = {
    "char": np.dtype("int8"),
    "uchar": np.dtype("uint8"),
    "short": np.dtype("int16"),
    "ushort": np.dtype("uint16"),
    "int": np.dtype("int32"),
    "uint": np.dtype("uint32"),
    "long": np.dtype("int64"),
    "ulong": np.dtype("uint64"),
    "float": np.dtype("float32"),
    "double": np.dtype("float64"),
}


def _define_all() -> dict[str, Type]:
    lone = ("bool_", "float16", "complex64", "complex128")  # these make no vectors
    names = {name: define(name, np.dtype(getattr(np, name)), 1) for name in lone}
    names["cl_half"] = names["float16"]
    for opencl, scalar in OPENCL_SCALARS.items():
        names[scalar.name] = names[f"cl_{opencl}"] = define(scalar.name, scalar, 1)
    for opencl, scalar in OPENCL_SCALARS.items():
        for lanes in (2, 3, 4, 8, 16):
            short, long = f"{opencl}{lanes}", f"cl_{opencl}{lanes}"
            name = long if short in names else short
            names[name] = names[long] = define(name, scalar, lanes)
    return names


NAMES: dict[str, Any] = _define_all()
globals().update(NAMES)
__all__ = list(NAMES)
