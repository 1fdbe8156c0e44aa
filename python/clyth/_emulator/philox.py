"""The counter-based random numbers of `clyth.runtime`, which docs/numbers.md specifies."""

import math
import operator
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

import numpy as np

from clyth._emulator.promotion import FLOAT32, FLOAT64, INT64, DType, as_stored, named_type
from clyth._emulator.state import running
from clyth._vectors import vector

#: By the bits in a word: the two multipliers, and what each round adds to the two keys.
_CONSTANTS = {
    32: (0xD2511F53, 0xCD9E8D57, 0x9E3779B9, 0xBB67AE85),
    64: (0xD2E7470EE14C6C93, 0xCA5A826395121157, 0x9E3779B97F4A7C15, 0xBB67AE8584CAA73B),
}


def _unsigned(values: Iterable[Any], bits: int) -> list[int]:
    return [operator.index(int(x) if isinstance(x, np.bool_) else x) % 2**bits for x in values]


def _philox(bits: int, counter: Iterable[Any], key: Iterable[Any]) -> list[int]:
    first, second, step0, step1 = _CONSTANTS[bits]
    (a, b, c, d), (key0, key1) = _unsigned(counter, bits), _unsigned(key, bits)
    for _ in range(10):
        (high0, low0), (high1, low1) = divmod(first * a, 2**bits), divmod(second * c, 2**bits)
        a, b, c, d = high1 ^ b ^ key0, low1, high0 ^ d ^ key1, low0
        key0, key1 = (key0 + step0) % 2**bits, (key1 + step1) % 2**bits
    return [a, b, c, d]


def _block(seed: Any, counters: tuple[Any, ...]) -> list[int]:
    if not 1 <= len(counters) <= 4:
        raise TypeError("a random draw takes a seed and one to four counters")
    key, *words = _unsigned((seed, *counters, 0, 0, 0)[:5], 64)
    if len(counters) <= 2:
        words[2:] = words[0] >> 32, words[1] >> 32
    return _philox(32, words, (key, key >> 32))


def _uniforms(words: list[int], scalar: DType) -> list[Any]:
    if scalar == FLOAT32:
        return [np.float32((word >> 8) / 2**24) for word in words]
    return [np.float64(((words[k] << 32 | words[k + 1]) >> 11) / 2**53) for k in (0, 2)]


def _normals(words: list[int], scalar: DType) -> list[Any]:
    uniforms, draws = _uniforms(words, scalar), []
    for k in range(0, len(uniforms), 2):
        u = (np.float32(words[k]) + 0.5) * 2.0**-32 if scalar == FLOAT32 else 1 - uniforms[k]
        radius, angle = np.sqrt(-2 * np.log(u)), math.tau * uniforms[k + 1]
        draws += [radius * np.cos(angle), radius * np.sin(angle)]
    return draws


def _floats(
    draw: Callable[[list[int], DType], list[Any]],
    real: DType,
    seed: Any,
    *counters: Any,
    dtype: Any = float,
) -> Any:
    wanted = named_type(dtype, real)
    if wanted.scalar not in (FLOAT32, FLOAT64) or wanted.itemsize > 16:
        raise TypeError(f"cannot draw {wanted.name}")
    lanes = np.array(draw(_block(seed, counters), wanted.scalar)[: wanted.lanes])
    if wanted.lanes > 1:
        return vector(lanes)
    return float(lanes[0]) if dtype is float else lanes[0]


def _integer(real: DType, low: Any, high: Any, seed: Any, *counters: Any) -> int:
    low, high = (int(as_stored(operator.index(bound), INT64)) for bound in (low, high))
    if low >= high:
        raise ValueError(f"random_integer() needs low < high, and they are {low} and {high}")
    fraction = sum(word << 96 - 32 * k for k, word in enumerate(_block(seed, counters)))
    return int(low + (fraction * (high - low) >> 128))


def _words(bits: int, real: DType, counter: Any, key: Any) -> Any:
    return vector(np.array(_philox(bits, counter, key), f"uint{bits}"))


#: Each takes `real` first.
FUNCTIONS: dict[str, Callable[..., Any]] = {
    "philox4x32": partial(_words, 32),
    "philox4x64": partial(_words, 64),
    "random_bits": lambda real, seed, *counters: vector(np.array(_block(seed, counters), "uint32")),
    "random_uniform": partial(_floats, _uniforms),
    "random_normal": partial(_floats, _normals),
    "random_integer": _integer,
}


def implement(name: str) -> Callable[..., Any]:
    def call(*arguments: Any, **keywords: Any) -> Any:
        real = running.launch.real if running.launch else FLOAT64
        return FUNCTIONS[name](real, *arguments, **keywords)

    return call
