"""The built-ins of `clyth.runtime` that depend on their arguments alone.

Arguments are converted as the chosen overload asks, and become lists of Python numbers. Floats are
computed as doubles and integers exactly, and the result is rounded or wrapped to its type.
"""

import math
import re
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from clyth._emulator import floats, overloads, pairs
from clyth._emulator.catalog import SIGNATURES
from clyth._emulator.promotion import (
    BOOL,
    FLOAT64,
    DType,
    NumberType,
    as_operand,
    limits,
    named_type,
    require_number,
    type_of,
)
from clyth._emulator.state import running
from clyth._extern import extern
from clyth._types import OPENCL_SCALARS
from clyth._vectors import cast, vector

Function = Callable[..., Any]


def lanes_of(value: Any, to: NumberType) -> list[Any]:
    if hasattr(value, "_lanes"):
        return value._lanes.astype(to.scalar, copy=False).tolist()  # type: ignore[no-any-return]
    return [as_operand(value, to.scalar).item()] * to.lanes


def from_lanes(lanes: list[Any], to: NumberType) -> Any:
    if to.lanes == 1:
        value = cast(lanes[0], to.scalar)
        return value.item() if to.weak else value
    if to.scalar.kind != "f":
        lanes = [cast(lane, to.scalar) for lane in lanes]
    return vector(np.array(lanes, to.scalar))


def _bits(scalar: DType) -> int:
    return 8 * int(scalar.itemsize)


def _unsigned(scalar: DType, x: Any) -> int:
    return int(np.array(x, scalar).view(f"u{scalar.itemsize}"))


def _saturate(scalar: DType, x: Any) -> Any:
    lowest, highest = limits(scalar)
    return min(max(x, lowest), highest)


def _rotate(scalar: DType, x: int, count: int) -> int:
    x, count = _unsigned(scalar, x), count % _bits(scalar)
    return x << count | x >> _bits(scalar) - count


def _bitselect(scalar: DType, *lanes: Any) -> Any:
    a, b, c = (_unsigned(scalar, lane) for lane in lanes)
    return np.array(a & ~c | b & c, f"u{scalar.itemsize}").view(scalar).item()


#: Functions of one lane that take its type first.
_TYPED: dict[str, Function] = {
    "abs": lambda t, x: abs(x),
    "abs_diff": lambda t, a, b: abs(a - b),
    "add_sat": lambda t, a, b: _saturate(t, a + b),
    "bitselect": _bitselect,
    "clamp": lambda t, x, low, high: floats.fmin(floats.fmax(x, low), high),
    "clz": lambda t, x: _bits(t) - _unsigned(t, x).bit_length(),
    "hadd": lambda t, a, b: a + b >> 1,
    "isnormal": lambda t, x: float(np.finfo(t).smallest_normal) <= abs(x) < math.inf,
    "mad24": lambda t, a, b, c: a * b + c,
    "mad_hi": lambda t, a, b, c: (a * b >> _bits(t)) + c,
    "mad_sat": lambda t, a, b, c: _saturate(t, a * b + c),
    "max": lambda t, a, b: max(a, b),
    "min": lambda t, a, b: min(a, b),
    "mul24": lambda t, a, b: a * b,
    "mul_hi": lambda t, a, b: a * b >> _bits(t),
    "nextafter": lambda t, a, b: np.nextafter(t.type(a), t.type(b)),
    "popcount": lambda t, x: _unsigned(t, x).bit_count(),
    "rhadd": lambda t, a, b: a + b + 1 >> 1,
    "rotate": _rotate,
    "sub_sat": lambda t, a, b: _saturate(t, a - b),
    "upsample": lambda t, high, low: high << _bits(t) | low,
}


def _cross(a: list[float], b: list[float]) -> list[float]:
    return [a[j] * b[k] - a[k] * b[j] for j, k in ((1, 2), (2, 0), (0, 1))] + [0.0] * (len(a) - 3)


def _normalize(v: list[float]) -> list[float]:
    if any(map(math.isinf, v)):
        v = [math.copysign(1, x) if math.isinf(x) else 0 * x for x in v]
    length = math.hypot(*v)
    return [x / length for x in v] if length else v


def _shuffle(*arguments: list[Any]) -> list[Any]:
    lanes = [lane for source in arguments[:-1] for lane in source]
    return [lanes[position % len(lanes)] for position in arguments[-1]]


#: Functions of whole vectors.
_ACROSS_LANES: dict[str, Function] = {
    "all": lambda v: [all(x < 0 for x in v)],
    "any": lambda v: [any(x < 0 for x in v)],
    "cross": _cross,
    "distance": lambda a, b: [math.dist(a, b)],
    "dot": lambda a, b: [sum(x * y for x, y in zip(a, b, strict=True))],
    "length": lambda v: [math.hypot(*v)],
    "normalize": _normalize,
    "shuffle": _shuffle,
    "shuffle2": _shuffle,
}


def _select(choice: NumberType, a: list[Any], b: list[Any], c: list[int]) -> list[Any]:
    """A scalar chooses by being nonzero, and a vector by the top bit of each lane."""
    if choice.lanes > 1:
        c = [lane >> _bits(choice.scalar) - 1 for lane in c]
    return [y if z else x for x, y, z in zip(a, b, c, strict=True)]


def _pure(name: str) -> Function:
    plain = re.sub("^(native|half|fast)_", "", name)
    is_test = SIGNATURES[name].startswith("bgentype")
    user = f"{name}()"

    def apply(real: DType, *arguments: Any) -> Any:
        types = tuple([require_number(x, real, user) for x in arguments])
        _, result, parameters = overloads.match(name, types, real)
        lanes = list(map(lanes_of, arguments, parameters))
        if plain in _ACROSS_LANES:
            return from_lanes(_ACROSS_LANES[plain](*lanes), result)
        if plain == "select":
            return from_lanes(_select(parameters[2], *lanes), result)
        function = floats.FUNCTIONS.get(plain) or partial(_TYPED[plain], parameters[0].scalar)
        spread = [given * (result.lanes // len(given)) for given in lanes]
        values = list(map(function, *spread))
        return from_lanes([-x for x in values] if is_test else values, result)

    return apply


def _pair(name: str, real: DType, *arguments: Any) -> tuple[Any, Any]:
    types = tuple([require_number(x, real, f"{name}()") for x in arguments])
    _, first, parameters = overloads.match("fmod" if name == "remquo" else "sin", types, real)
    second = NumberType(np.dtype("int32"), first.lanes) if name in pairs.GIVE_INTEGERS else first
    function = partial(pairs.FUNCTIONS[name], first.scalar)
    results = list(map(function, *map(lanes_of, arguments, parameters)))
    return from_lanes([a for a, _ in results], first), from_lanes([b for _, b in results], second)


def _vector_step(real: DType, x: Any) -> int:
    is_value = type_of(x, real) is not None
    lanes = (require_number(x, real, "vec_step()") if is_value else named_type(x, real)).lanes
    return 4 if lanes == 3 else lanes


def _round_to_integer(x: Any, to: DType, saturates: bool, rounding: str) -> Any:
    if isinstance(x, float) and math.isfinite(x):
        functions: dict[str, Function] = {"rte": round, "rtp": math.ceil, "rtn": math.floor}
        x = functions.get(rounding, math.trunc)(x)
    return _saturate(to, 0 if x != x else x) if saturates else x


def round_to_float(x: Any, source: DType, to: DType, rounding: str) -> Any:
    nearest = np.array(x, source).astype(to)[()]
    if rounding == "rtz":
        rounding = "rtn" if x > 0 else "rtp"
    if rounding == "rtp" and float(nearest) < x:
        return np.nextafter(nearest, to.type(math.inf))
    if rounding == "rtn" and float(nearest) > x:
        return np.nextafter(nearest, to.type(-math.inf))
    return nearest


def _conversion(name: str) -> Function:
    verb, target, *suffixes = name.split("_")
    element = target.rstrip("0123456789")
    to = NumberType(OPENCL_SCALARS[element], int(target[len(element) :] or 1))
    rounding = suffixes[-1] if suffixes else ""

    def apply(real: DType, value: Any) -> Any:
        given = require_number(value, real, f"{name}()")
        if given.scalar == BOOL:
            given = NumberType(np.dtype("uint8"))
        if verb == "as":
            return _reinterpret(value, given, to)
        if given.lanes != to.lanes:
            raise TypeError(f"cannot convert {given} to {to}")
        lanes = lanes_of(value, given)
        if to.scalar.kind == "f":
            return from_lanes([round_to_float(x, given[0], to[0], rounding) for x in lanes], to)
        saturates = "sat" in suffixes
        return from_lanes([_round_to_integer(x, to[0], saturates, rounding) for x in lanes], to)

    return apply


def _reinterpret(value: Any, given: NumberType, to: NumberType) -> Any:
    sizes = [t.scalar.itemsize * t.lanes for t in (given, to)]
    if sizes[0] != sizes[1]:
        raise TypeError(f"{given} has {sizes[0]} bytes, and {to} has {sizes[1]}")
    # Not through Python's floats, which would change the bits of a signalling NaN.
    lanes = np.array(value, given.scalar, ndmin=1).view(to.scalar)
    return lanes[0] if to.lanes == 1 else vector(lanes)


def in_precision(name: str) -> Function:
    """The built-in, with `real` as its first parameter."""
    if name in pairs.FUNCTIONS:
        return partial(_pair, name)
    if name == "vec_step":
        return _vector_step
    if name == "extern":
        return lambda real, *arguments, **keywords: extern(*arguments, **keywords)
    return _pure(name) if name in SIGNATURES else _conversion(name)


def implement(name: str) -> Function:
    apply = in_precision(name)

    def call(*arguments: Any, **keywords: Any) -> Any:
        with np.errstate(all="ignore"):
            return apply(running.launch.real if running.launch else FLOAT64, *arguments, **keywords)

    return call
