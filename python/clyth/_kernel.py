"""Kernels, and the decorators that make them."""

import functools
import sys
from collections.abc import Callable
from types import FunctionType
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, NoReturn, TypeVar, overload

import numpy as np

from clyth import _listings, _native, _source, _values

if TYPE_CHECKING:
    from clyth._prepared import Prepared
    from clyth._tuning import Tuned

F = TypeVar("F", bound=Callable[..., Any])
FloatMode = Literal["default", "exact", "fast"]


class Declaration(NamedTuple):
    """What `const` and `bind` have said about a function."""

    function: Any
    constants: tuple[str, ...] = ()
    bounds: tuple[tuple[str, object], ...] = ()


class Kernel(_native.Launcher):
    """A function that runs on the device. Calling it compiles what it must, and launches it.

    A call takes the function's arguments, and `global_work_size`, `local_work_size`,
    `global_work_offset` and `wait_for`. With a NumPy array among them it returns None once the
    results are in place. Otherwise it returns an Event at once.
    """

    __module__ = "clyth"
    __name__: str
    __qualname__: str

    function: Any  # the Python function, as the user wrote it
    task: bool
    checked: bool
    fp: FloatMode
    real: "np.dtype[Any]"  # float32 or float64

    def __init__(
        self, declaration: Declaration, *, task: bool, checked: bool, fp: FloatMode, real: Any
    ):
        if fp not in ("default", "exact", "fast"):
            raise ValueError(f'\'fp\' is "default", "exact" or "fast", not {fp!r}')
        scalar = _values.element_of(real).dtype
        if scalar.kind != "f":
            raise ValueError(f"'real' is float32 or float64, not {real!r}")

        function = declaration.function
        functools.update_wrapper(self, function, updated=())
        self.function, self._declaration = function, declaration
        self.task, self.checked, self.fp, self.real = task, bool(checked), fp, scalar
        super().__init__(*declaration, task, self.checked, fp, scalar.name)
        _source.remember(function.__code__)

    def source(self, /, *args: Any, **kwargs: Any) -> str:
        """The OpenCL C that this call would run. Empty if its global size is zero."""
        return _listings.Code(self._inspect(args, kwargs, False))

    def explain(self, /, *args: Any, **kwargs: Any) -> str:
        """Which checks this call keeps and why, what is 64-bit, and how the launch is mapped."""
        return _listings.Listing(self._inspect(args, kwargs, True))

    def tune(self, /, *args: Any, **kwargs: Any) -> "Tuned":
        """Finds the fastest way to run this call on this device, and remembers it for later calls.

        The arguments are left unchanged. A list or range for a `const` keyword, or for
        `local_work_size`, gives values to try. `progress=False` prints nothing.
        """
        from clyth import _tuning

        return _tuning.tune(self, args, kwargs)

    def emulate(self, /, *args: Any, **kwargs: Any) -> _native.Event | None:
        """Makes this call in CPython, with no OpenCL device, and looks for races."""
        from clyth import _prepared
        from clyth._emulator import emulate

        with _prepared.on_host(self, args, kwargs) as call:
            emulate(self, call.args, call.kwargs)
        return call.result

    def _prepare(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> "Prepared":
        """Compiles and checks a call as a launch does, for a generic device that is never opened.

        It raises what a launch would raise before it ran. The arguments are those that `emulate`
        hands on, in which every device array has become a NumPy array.
        """
        from clyth import _prepared

        return _prepared.prepare(self, args, kwargs)

    def __reduce__(self) -> str | tuple[Any, ...]:
        from clyth import _pickling

        # Only its frame tells which pickler asks. Ray and Spark have copies of cloudpickle.
        caller = sys._getframe().f_back
        module = caller.f_globals.get("__name__", "") if caller else ""
        return _pickling.reduce(self, by_cloudpickle="cloudpickle" in module)

    def __getitem__(self, sizes: object) -> NoReturn:
        raise TypeError(
            f"a kernel takes no sizes in brackets\nhint: call {self.__name__}(...), and if need be "
            "give global_work_size=blocks * threads and local_work_size=threads"
        )

    __iter__ = None  # or else `__getitem__` would make it look like a sequence

    def __copy__(self) -> "Kernel":
        return self  # as a function is

    def __deepcopy__(self, memo: object) -> "Kernel":
        return self

    def __repr__(self) -> str:
        return f"<clyth.{'task' if self.task else 'kernel'} {self.__qualname__}>"


def _declaration_of(function: object) -> Declaration:
    if isinstance(function, Kernel):
        return function._declaration
    if not isinstance(function, FunctionType):
        raise TypeError(
            f"this decorator applies to a Python function, not to {_values.describe(function)}"
        )
    noted = getattr(function, "_clyth_declaration", None)
    # functools.wraps copies the attribute to a function that it was not meant for.
    if isinstance(noted, Declaration) and noted.function.__code__ is function.__code__:
        return noted
    return Declaration(function)


def _declare(
    constants: tuple[str, ...] = (), bounds: tuple[tuple[str, object], ...] = ()
) -> Callable[[F], F]:
    for name in (*constants, *(name for name, _ in bounds)):
        if not isinstance(name, str):
            raise TypeError(f"expected a parameter's name in quotes, not {_values.describe(name)}")

    def decorate(target: Any) -> Any:
        old = _declaration_of(target)
        new = Declaration(old.function, old.constants + constants, old.bounds + bounds)
        if isinstance(target, Kernel):
            return Kernel(
                new, task=target.task, checked=target.checked, fp=target.fp, real=target.real
            )
        # A copy, so that one function can be made into kernels with different declarations.
        copy: Any = FunctionType(
            target.__code__, target.__globals__, None, target.__defaults__, target.__closure__
        )
        functools.update_wrapper(copy, target)
        copy.__kwdefaults__, copy._clyth_declaration = target.__kwdefaults__, new
        return copy

    return decorate


def _make(function: object, **options: Any) -> Any:
    if function is None:
        return functools.partial(_make, **options)
    if isinstance(function, Kernel):
        raise TypeError(f"'{function.__name__}' is already a kernel")
    return Kernel(_declaration_of(function), **options)


@overload
def kernel(
    function: Callable[..., Any], *, checked: bool = ..., fp: FloatMode = ..., real: Any = ...
) -> Kernel: ...
@overload
def kernel(
    *, checked: bool = ..., fp: FloatMode = ..., real: Any = ...
) -> Callable[[Callable[..., Any]], Kernel]: ...
def kernel(
    function: object = None,
    *,
    checked: bool = True,
    fp: FloatMode = "default",
    real: Any = np.float64,
) -> Any:
    """Makes a kernel, which runs once for each work-item."""
    return _make(function, task=False, checked=checked, fp=fp, real=real)


@overload
def task(
    function: Callable[..., Any], *, checked: bool = ..., fp: FloatMode = ..., real: Any = ...
) -> Kernel: ...
@overload
def task(
    *, checked: bool = ..., fp: FloatMode = ..., real: Any = ...
) -> Callable[[Callable[..., Any]], Kernel]: ...
def task(
    function: object = None,
    *,
    checked: bool = True,
    fp: FloatMode = "default",
    real: Any = np.float64,
) -> Any:
    """Makes a kernel of one work-item."""
    return _make(function, task=True, checked=checked, fp=fp, real=real)


@overload
def device(function: F) -> F: ...
@overload
def device() -> Callable[[F], F]: ...
def device(function: object = None) -> Any:
    """Marks a function that kernels call, though they can call any. Its source is kept with it."""
    if function is None:
        return device
    _source.attach(_declaration_of(function).function)
    return function


def const(name: str, /, *names: str) -> Callable[[F], F]:
    """Makes these parameters compile-time values, with a specialization for each value."""
    return _declare(constants=(name, *names))


def bind(name: str, value: object) -> Callable[[F], F]:
    """Supplies a parameter or a launch size, unless the call gives it.

    `value` is a constant, an expression over the parameters in a string, or a lambda that names
    them.
    """
    return _declare(bounds=((name, value),))


def global_work_size(value: object) -> Callable[[F], F]:
    """Short for `bind("global_work_size", value)`."""
    return bind("global_work_size", value)


def local_work_size(value: object) -> Callable[[F], F]:
    """Short for `bind("local_work_size", value)`."""
    return bind("local_work_size", value)


def global_work_offset(value: object) -> Callable[[F], F]:
    """Short for `bind("global_work_offset", value)`."""
    return bind("global_work_offset", value)
