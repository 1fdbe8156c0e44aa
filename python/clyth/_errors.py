"""clyth's own exceptions. What a kernel raises, and a wrong call, use Python's."""

import warnings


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


def warn(message: str, filename: str, lineno: int) -> None:
    warnings.warn_explicit(message, KernelWarning, filename or "<clyth>", lineno)
