"""The built-ins that store a second result through a pointer in OpenCL, and here give a tuple."""

import math
from collections.abc import Callable
from fractions import Fraction
from typing import Any

import numpy as np

from clyth._emulator import floats
from clyth._emulator.promotion import DType

_OF = floats.FUNCTIONS


def _fract(scalar: DType, x: float) -> tuple[float, float]:
    if x == 0 or not math.isfinite(x):
        return x if x != x else math.copysign(0, x), x
    below = math.floor(x)
    return min(x - below, float(np.nextafter(scalar.type(1), scalar.type(0)))), float(below)


def _gamma_and_sign(scalar: DType, x: float) -> tuple[float, int]:
    """The sign is zero at the function's poles."""
    is_pole = x != x or (x <= 0 and x == np.floor(x))
    return _OF["lgamma"](x), 0 if is_pole else -1 if x < 0 and math.floor(x) % 2 else 1


def _remainder_and_quotient(scalar: DType, x: float, y: float) -> tuple[float, int]:
    """OpenCL gives the quotient's sign and its lowest seven bits."""
    rest = _OF["remainder"](x, y)
    quotient = round(Fraction(x) / Fraction(y)) if rest == rest and math.isfinite(y) else 0
    return rest, abs(quotient) % 128 * (-1 if quotient < 0 else 1)


#: Functions of one lane that take its type first.
FUNCTIONS: dict[str, Callable[..., tuple[Any, Any]]] = {
    "sincos": lambda scalar, x: (_OF["sin"](x), _OF["cos"](x)),
    "frexp": lambda scalar, x: math.frexp(x),
    "modf": lambda scalar, x: math.modf(x),
    "fract": _fract,
    "lgamma_r": _gamma_and_sign,
    "remquo": _remainder_and_quotient,
}
GIVE_INTEGERS = ("frexp", "lgamma_r", "remquo")
