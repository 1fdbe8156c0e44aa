"""OpenCL C's built-in functions and constants, under their OpenCL names.

The compiler knows these by name. In Python they serve emulation, and those that need no work-item
work on the host as well. Each is made when it is first asked for, which keeps the import cheap.
"""

from typing import Any as _Any


def __getattr__(name: str) -> _Any:
    from clyth._emulator import catalog

    if name == "__all__":
        return catalog.names()
    value = catalog.make(name)
    if value is None:
        raise AttributeError(f"module 'clyth.runtime' has no attribute '{name}'", name=name)
    return globals().setdefault(name, value)


def __dir__() -> list[str]:
    return sorted(__getattr__("__all__"))
