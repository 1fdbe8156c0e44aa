"""The functions of `math` on run-time integers, whose results have 64 bits."""

import math
import operator
from collections.abc import Callable
from functools import reduce
from typing import Any

from clyth._emulator.promotion import HIGHEST, INT64, as_stored, wrap

# A product of this many consecutive integers is a multiple of 2**64, and a binomial coefficient
# with this many factors is larger than that. Stopping here spares Python a huge number.
_ENOUGH_FACTORS = 128


def _integer(x: Any) -> int:
    return int(as_stored(operator.index(x), INT64))


def _naturals(name: str, *arguments: Any) -> list[int]:
    values = list(map(_integer, arguments))
    if min(values) < 0:
        raise ValueError(f"{name}() is not defined for negative values")
    return values


def _gcd(*arguments: Any) -> int:
    return wrap(math.gcd(*map(_integer, arguments)))


def _lcm(*arguments: Any) -> int:
    def of_two(a: int, b: int) -> int:
        return wrap(abs(wrap(a // max(_gcd(a, b), 1) * b)))

    values = list(map(_integer, arguments))
    return reduce(of_two, values if len(values) > 1 else [1, *values])


def _falling_product(n: int, k: int) -> int:
    return wrap(math.perm(n, min(k, _ENOUGH_FACTORS))) if k <= n else 0


def _isqrt(n: Any) -> int:
    return math.isqrt(*_naturals("isqrt", n))


def _factorial(n: Any) -> int:
    return _falling_product(*_naturals("factorial", n, n))


def _perm(n: Any, k: Any = None) -> int:
    return _falling_product(*_naturals("perm", n, n if k is None else k))


def _comb(*arguments: Any) -> int:
    n, k = _naturals("comb", *arguments)
    count = math.comb(n, min(k, n - k, _ENOUGH_FACTORS)) if k <= n else 0
    if count > HIGHEST:
        raise OverflowError("comb() needs more than 64 bits")
    return count


FUNCTIONS: dict[Any, Callable[..., int]] = {
    math.gcd: _gcd,
    math.lcm: _lcm,
    math.isqrt: _isqrt,
    math.factorial: _factorial,
    math.perm: _perm,
    math.comb: _comb,
}
