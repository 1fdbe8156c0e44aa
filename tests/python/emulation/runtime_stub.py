"""Writes python/clyth/runtime.pyi from the names in `clyth.runtime`. Run it after they change."""

import re
from pathlib import Path

from clyth._emulator import catalog
from clyth._types import NAMES

PATH = Path(__file__).resolve().parents[3] / "python/clyth/runtime.pyi"

HEAD = """\
# Written by tests/python/emulation/runtime_stub.py.
# Values are Any because a kernel's types depend on its arguments.
from collections.abc import Callable as _Callable
from typing import Any as _Any

_Conversion = _Callable[[_Any], _Any]

def get_work_dim() -> int: ...
def grid(count: int, /) -> _Any: ...
def local_array(shape: int | tuple[int, ...], dtype: _Any) -> _Any: ...
def private_array(shape: int | tuple[int, ...], dtype: _Any) -> _Any: ...
def work_group_reduce(value: _Any, function: _Any) -> _Any: ...
def work_group_scan(value: _Any, function: _Any) -> _Any: ...
def work_group_scan_exclusive(value: _Any, function: _Any, initial: _Any) -> _Any: ...
def async_work_group_copy(to: _Any, source: _Any, count: _Any, event: int = 0, /) -> int: ...
def async_work_group_strided_copy(
    to: _Any, source: _Any, count: _Any, stride: _Any, event: int = 0, /
) -> int: ...
def wait_group_events(count: _Any = ..., events: _Any = ..., /) -> None: ...
def prefetch(array: _Any, count: _Any, /) -> None: ...
def printf(format: str, /, *values: _Any) -> int: ...
def philox4x32(counter: _Any, key: _Any) -> _Any: ...
def philox4x64(counter: _Any, key: _Any) -> _Any: ...
def random_bits(seed: _Any, /, *counters: _Any) -> _Any: ...
def random_uniform(seed: _Any, /, *counters: _Any, dtype: _Any = ...) -> _Any: ...
def random_normal(seed: _Any, /, *counters: _Any, dtype: _Any = ...) -> _Any: ...
def random_integer(low: _Any, high: _Any, seed: _Any, /, *counters: _Any) -> int: ...
def vec_step(x: _Any, /) -> int: ...
def extern(
    source: str,
    name: str,
    parameters: list[_Any] | tuple[_Any, ...],
    result: _Any = None,
    writes: list[int] | tuple[int, ...] | None = None,
    python: _Callable[..., _Any] | None = None,
) -> _Callable[..., _Any]: ...
"""

OPERANDS = {"atomic_inc": "", "atomic_dec": "", "atomic_cmpxchg": "expected: _Any, new: _Any, "}


def declarations():
    for name in catalog.QUERIES[1:]:
        yield f"def {name}(dimension: int, /) -> int: ..."
    for name in catalog.FENCES:
        yield f"def {name}(flags: int = ..., /) -> None: ..."
    for name, atomic in catalog.ATOMICS.items():
        operands = OPERANDS.get(atomic, "value: _Any, ")
        yield f"def {name}(array: _Any, index: _Any, {operands}/) -> _Any: ..."
    for name, signatures in catalog.SIGNATURES.items():
        count = len(re.findall(r"\w+", signatures.split(";")[0])) - 1
        yield f"def {name}({''.join(f'{p}: _Any, ' for p in 'xyz'[:count])}/) -> _Any: ..."
    for name in catalog.PAIRS:
        yield f"def {name}(x: _Any, {'y: _Any, ' * (name == 'remquo')}/) -> tuple[_Any, _Any]: ..."
    for name in catalog.LOADS:
        yield f"def {name}(offset: _Any, array: _Any, /) -> _Any: ..."
    for name in catalog.STORES:
        yield f"def {name}(value: _Any, offset: _Any, array: _Any, /) -> None: ..."
    for name in catalog.IMAGE_READS:
        yield f"def {name}(image: _Any, /, *sampler_and_coordinates: _Any) -> _Any: ..."
    for name in catalog.IMAGE_WRITES:
        yield f"def {name}(image: _Any, coordinates: _Any, color: _Any, /) -> None: ..."
    for name in catalog.IMAGE_QUERIES:
        yield f"def {name}(image: _Any, /) -> _Any: ..."
    yield ""
    yield from (f"{name}: int" for name in catalog.IMAGE_CONSTANTS)
    for name, value in catalog.constants().items():
        yield f"{name}: {type(value).__name__ if type(value) in (int, float) else '_Any'}"
    yield from (f"{name}: _Any" for name in NAMES)
    yield from (f"{name}: _Conversion" for name in catalog.conversions())


def text():
    return HEAD + "\n".join(declarations()) + "\n"


if __name__ == "__main__":
    PATH.write_text(text())
