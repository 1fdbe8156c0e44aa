"""clyth's own exceptions. What a kernel raises, and a wrong call, use Python's."""

import builtins
import os
import sys
import warnings
from collections.abc import Iterator


class CompileError(Exception):
    """A function is not in the kernel language. The message shows the line, with a caret."""

    __module__ = "clyth"

    def __init__(self, message: str, filename: str | None = None, lineno: int | None = None):
        super().__init__(message)
        self.filename = filename
        self.lineno = lineno


class DeviceError(RuntimeError):
    """There is no usable OpenCL device, or its driver refused something."""

    __module__ = "clyth"


class DeviceMemoryError(DeviceError, MemoryError):
    """The device has no room. Existing arrays stay usable."""

    __module__ = "clyth"


class RaceError(RuntimeError):
    """Emulation found work-items whose result depends on the order in which they run."""

    __module__ = "clyth"


class KernelWarning(UserWarning):
    """Something that the compiler accepts, and that is probably slow or a mistake."""

    __module__ = "clyth"


class Unquoted(str):
    """The message of a KeyError, which would otherwise show it in quotes and on one line."""

    __repr__ = str.__str__


def _subclasses(base: type[BaseException]) -> Iterator[type[BaseException]]:
    for subclass in base.__subclasses__():
        yield subclass
        yield from _subclasses(subclass)


def kernel_error(name: str, message: str, filename: str) -> BaseException:
    """The exception that a kernel in `filename` raised, which the compiler knows by name."""
    kind = getattr(builtins, name, None)
    if kind is None:
        named = [kind for kind in _subclasses(BaseException) if kind.__name__ == name]
        homes = [
            vars(m) for m in list(sys.modules.values()) if getattr(m, "__file__", 0) == filename
        ]
        visible = [kind for kind in named if any(v is kind for h in homes for v in h.values())]
        kind = (visible or named or [RuntimeError])[-1]
    return kind(Unquoted(message) if issubclass(kind, KeyError) else message)


def is_standard(filename: str) -> bool:
    """Whether a file is part of Python's own library."""
    home = os.path.dirname(warnings.__file__) + os.sep
    module = filename.removeprefix(home).split(os.sep)[0].removesuffix(".py")
    return filename.startswith(home) and module in sys.stdlib_module_names


def warn(message: str, filename: str, lineno: int) -> None:
    warnings.warn_explicit(message, KernelWarning, filename or "<clyth>", lineno)


def depth_in_package() -> int:
    """The `stacklevel` at which a warning shows the user's line."""
    frame, depth = sys._getframe(1), 1
    while frame.f_back is not None and frame.f_globals.get("__name__", "").startswith("clyth."):
        frame, depth = frame.f_back, depth + 1
    return depth
