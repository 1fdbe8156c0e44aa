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
"""

OPERANDS = {"atomic_inc": "", "atomic_dec": "", "atomic_cmpxchg": "expected: _Any, new: _Any, "}


def declarations():
    for name in catalog.QUERIES[1:]:
        yield f"def {name}(dimension: int, /) -> int: ..."
    for name in catalog.FENCES:
        yield f"def {name}(flags: int = ..., /) -> None: ..."
    for name in catalog.ATOMICS:
        operands = OPERANDS.get(name, "value: _Any, ")
        yield f"def {name}(array: _Any, index: _Any, {operands}/) -> _Any: ..."
    for name, signatures in catalog.SIGNATURES.items():
        count = len(re.findall(r"\w+", signatures.split(";")[0])) - 1
        yield f"def {name}({''.join(f'{p}: _Any, ' for p in 'xyz'[:count])}/) -> _Any: ..."
    yield ""
    for name, value in catalog.constants().items():
        yield f"{name}: {type(value).__name__ if type(value) in (int, float) else '_Any'}"
    yield from (f"{name}: _Any" for name in NAMES)
    yield from (f"{name}: _Conversion" for name in catalog.conversions())


def text():
    return HEAD + "\n".join(declarations()) + "\n"


if __name__ == "__main__":
    PATH.write_text(text())
