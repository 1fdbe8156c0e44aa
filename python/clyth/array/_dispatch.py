"""NumPy's functions, called on device arrays. They run on the device or refuse."""

import inspect
from typing import Any, NoReturn

import numpy as np

from clyth import array
from clyth._memory import DeviceArray
from clyth.array._ufunc import Ufunc

_KEYWORDS = {"a_min": "min", "a_max": "max"}


def _refuse(name: str) -> NoReturn:
    raise TypeError(
        f"{name} has no form in clyth.array, and a device array is not copied to the host"
        " silently\nhint: call the array's get()"
    )


def _is_known(kind: type) -> bool:
    return (
        issubclass(kind, DeviceArray)
        or not hasattr(kind, "__array_function__")
        or (kind.__array_function__ is np.ndarray.__array_function__)
    )


def array_ufunc(ufunc: np.ufunc, method: str, inputs: tuple[Any, ...], kwargs: Any) -> Any:
    if not all(_is_known(type(value)) for value in inputs):
        return NotImplemented
    name = ufunc.__name__
    ours = getattr(array, name, None) if getattr(np, name, None) is ufunc else None
    function = ours if method == "__call__" else getattr(ours, method, None)
    if function is None:
        _refuse(f"numpy.{name}" + ("" if method == "__call__" else f".{method}"))
    if "out" in kwargs and not (isinstance(ours, Ufunc) and method == "__call__"):
        (kwargs["out"],) = kwargs["out"]
    return function(*inputs, **kwargs)


def _as_ours(function: Any, ours: Any, args: tuple[Any, ...], kwargs: Any) -> tuple[Any, Any]:
    """NumPy has names for arguments that the array API takes only by position."""
    # NumPy's defaults, which its own wrappers pass along.
    named = {
        _KEYWORDS.get(key, key): value
        for key, value in kwargs.items()
        if not (key == "out" and value is None) and not (key == "order" and value == "C")
    }
    if named and inspect.isfunction(getattr(function, "__wrapped__", None)):
        own = inspect.signature(ours).parameters.values()
        pairs = list(zip(inspect.signature(function).parameters, own, strict=False))
        for name, parameter in pairs[len(args) :]:
            if parameter.kind != parameter.POSITIONAL_ONLY or name not in named:
                break
            args += (named.pop(name),)
    return args, named


def array_function(function: Any, types: Any, args: tuple[Any, ...], kwargs: Any) -> Any:
    if not all(map(_is_known, types)):
        return NotImplemented
    name = function.__name__
    if function in (np.shape, np.ndim, np.size):
        outline = (args[0] if args else kwargs.pop("a"))._outline()
        return function(outline, *args[1:], **kwargs)
    if name not in array.__all__ or getattr(np, name, None) is not function:
        _refuse(f"{function.__module__}.{name}")
    ours = getattr(array, name)
    args, kwargs = _as_ours(function, ours, args, kwargs)
    return ours(*args, **kwargs)
