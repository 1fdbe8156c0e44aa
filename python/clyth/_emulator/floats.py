"""C's math functions on doubles, under their OpenCL names. None raises.

Python's `math` is used where it has an answer, since it is fast. NumPy gives the infinity or NaN
where it has none, quietly under `np.errstate`.
"""

import math
import operator
from collections.abc import Callable
from fractions import Fraction
from typing import Any

import numpy as np

Function = Callable[..., Any]


def _total(fast: Function, otherwise: Function) -> Function:
    def apply(*arguments: float) -> Any:
        try:
            return fast(*arguments)
        except (ValueError, OverflowError, ZeroDivisionError):
            return float(otherwise(*arguments))

    return apply


divide = _total(operator.truediv, np.divide)
power = _total(math.pow, np.power)
sqrt = _total(math.sqrt, np.sqrt)


def _gamma_at_pole(x: float) -> float:
    return math.nan if x < 0 and not x % 1 > 0 else math.copysign(math.inf, x)


def _sinpi(x: float) -> float:
    if not math.isfinite(x):
        return math.nan
    # Reduced exactly, so that whole numbers give zero.
    turn = math.remainder(x, 2)
    turn = math.copysign(1, turn) - turn if abs(turn) > 0.5 else turn
    return math.sin(math.pi * turn) or math.copysign(0, x)


def _cospi(x: float) -> float:
    return _sinpi(0.5 - abs(math.remainder(x, 2))) if math.isfinite(x) else math.nan


def _round(x: float) -> float:
    """Halves go away from zero."""
    fraction, whole = math.modf(x)
    return whole + math.copysign(1, x) if abs(fraction) >= 0.5 else whole


def _logb(x: float) -> float:
    if x == 0 or not math.isfinite(x):
        return abs(x) or -math.inf
    return float(math.frexp(x)[1] - 1)


def _ilogb(x: float) -> int:
    return -(2**31) if x == 0 else int(_logb(x)) if math.isfinite(x) else 2**31 - 1


def _rootn(x: float, n: int) -> Any:
    if n == 0 or (x < 0 and n % 2 == 0):
        return math.nan
    root = power(abs(x), 1 / n)
    return math.copysign(root, x) if n % 2 else root


def _powr(x: float, y: float) -> Any:
    if not x >= 0 or math.isnan(y) or (y == 0 and x in (0, math.inf)) or (x == 1 and math.isinf(y)):
        return math.nan
    return power(abs(x), y)


def _fma(a: float, b: float, c: float) -> float:
    if not (math.isfinite(a) and math.isfinite(b)) or a == 0 or b == 0:
        return a * b + c
    if not math.isfinite(c):
        return c
    exact = Fraction(a) * Fraction(b) + Fraction(c)
    try:
        return float(exact)
    except OverflowError:
        return math.inf if exact > 0 else -math.inf


def fmax(a: float, b: float) -> float:
    return b if a < b or math.isnan(a) else a


def fmin(a: float, b: float) -> float:
    return b if b < a or math.isnan(a) else a


def _smoothstep(low: float, high: float, x: float) -> float:
    t = fmin(fmax(divide(x - low, high - low), 0.0), 1.0)
    return t * t * (3 - 2 * t)


FUNCTIONS: dict[str, Function] = {
    **{
        name: _total(getattr(math, name), getattr(np, name))
        for name in "acos acosh asin asinh atan atan2 atanh cbrt copysign cos cosh degrees exp "
        "exp2 expm1 fabs fmod hypot ldexp log log2 log10 log1p radians sin sinh tan tanh".split()
    },
    **{name: getattr(np, name) for name in ("ceil", "floor", "rint", "trunc")},
    "acospi": lambda x: FUNCTIONS["acos"](x) / math.pi,
    "asinpi": lambda x: FUNCTIONS["asin"](x) / math.pi,
    "atanpi": lambda x: math.atan(x) / math.pi,
    "atan2pi": lambda y, x: math.atan2(y, x) / math.pi,
    "cospi": _cospi,
    "divide": divide,
    "erf": math.erf,
    "erfc": math.erfc,
    "exp10": lambda x: power(10.0, x),
    "fdim": lambda a, b: 0.0 if a <= b else a - b,
    "fma": _fma,
    "fmax": fmax,
    "fmin": fmin,
    "ilogb": _ilogb,
    "lgamma": _total(math.lgamma, lambda x: math.inf),
    "logb": _logb,
    "mad": lambda a, b, c: a * b + c,
    "maxmag": lambda a, b: a if abs(a) > abs(b) else b if abs(b) > abs(a) else fmax(a, b),
    "minmag": lambda a, b: a if abs(a) < abs(b) else b if abs(b) < abs(a) else fmin(a, b),
    "mix": lambda a, b, t: a + (b - a) * t,
    "nan": lambda code: math.nan,
    "pow": power,
    "pown": power,
    "powr": _powr,
    "recip": lambda x: divide(1.0, x),
    "remainder": _total(math.remainder, lambda a, b: math.nan),
    "rootn": _rootn,
    "round": _round,
    "rsqrt": lambda x: divide(1.0, sqrt(x)),
    "sign": lambda x: 0.0 if math.isnan(x) else x and math.copysign(1, x),
    "sinpi": _sinpi,
    "smoothstep": _smoothstep,
    "sqrt": sqrt,
    "step": lambda edge, x: 0.0 if x < edge else 1.0,
    "tanpi": lambda x: divide(_sinpi(x), _cospi(x)),
    "tgamma": _total(math.gamma, _gamma_at_pole),
    "isequal": operator.eq,
    "isnotequal": operator.ne,
    "isgreater": operator.gt,
    "isgreaterequal": operator.ge,
    "isless": operator.lt,
    "islessequal": operator.le,
    "islessgreater": lambda a, b: a < b or a > b,
    "isordered": lambda a, b: not (math.isnan(a) or math.isnan(b)),
    "isunordered": lambda a, b: math.isnan(a) or math.isnan(b),
    "isfinite": math.isfinite,
    "isinf": math.isinf,
    "isnan": math.isnan,
    "signbit": lambda x: math.copysign(1, x) < 0,
}
