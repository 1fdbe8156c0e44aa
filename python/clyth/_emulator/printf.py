"""OpenCL's `printf`, through the C library's, onto Python's standard output."""

import ctypes
import re
from collections.abc import Callable
from typing import Any

import numpy as np

from clyth._emulator.state import Launch
from clyth._emulator.work_items import with_launch
from clyth._vectors import cast

_CONVERSION = re.compile(r"%([-+ #0]*\d*(?:\.\d*)?)(?:v\d+)?([hl]*)(.)")
_SIZES = {"hh": 1, "h": 2, "hl": 4, "l": 8}


def _convert(options: str, length: str, kind: str, lane: Any) -> str:
    argument: Any
    if kind in "fFeEgGaA":
        length, argument = "", ctypes.c_double(lane)
    elif kind == "c":
        length, argument = "", ctypes.c_int(int(lane) % 256)
    else:
        size = _SIZES.get(length, max(lane.itemsize, 4))
        whole = cast(lane, np.dtype(f"{'i' if kind in 'di' else 'u'}{size}"))
        length, argument = "ll", ctypes.c_longlong(int(whole))
    conversion = f"%{options}{length}{kind}".encode()
    snprintf = ctypes.CDLL(None).snprintf
    text = ctypes.create_string_buffer(snprintf(None, ctypes.c_size_t(0), conversion, argument) + 1)
    snprintf(text, ctypes.c_size_t(len(text)), conversion, argument)
    return text.raw[:-1].decode(errors="surrogateescape")


def _printf(launch: Launch, format: str, *arguments: Any) -> int:
    values = iter(arguments)

    def fill(found: re.Match[str]) -> str:
        options, length, kind = found.groups()
        if kind == "%":
            return "%"
        if kind == "s":
            return f"%{options}s" % str(next(values))
        return ",".join(_convert(options, length, kind, x) for x in np.array(next(values), ndmin=1))

    print(_CONVERSION.sub(fill, format), end="")
    return 0


def implement(name: str) -> Callable[..., Any]:
    return with_launch(name, _printf)
