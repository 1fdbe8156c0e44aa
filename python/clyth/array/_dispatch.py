"""NumPy's functions, called on device arrays. They run on the device or refuse."""

from typing import Any, NoReturn

import numpy as np

from clyth import array
from clyth._memory import DeviceArray
from clyth.array._ufunc import Ufunc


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


def array_function(function: Any, types: Any, args: tuple[Any, ...], kwargs: Any) -> Any:
    if not all(map(_is_known, types)):
        return NotImplemented
    name = function.__name__
    if function in (np.shape, np.ndim) or (function is np.size and len(args) + len(kwargs) == 1):
        return getattr([*args, *kwargs.values()][0], name)
    if name not in array.__all__ or getattr(np, name, None) is not function:
        _refuse(f"{function.__module__}.{name}")
    # NumPy's defaults, which its own wrappers pass along.
    kwargs = {key: value for key, value in kwargs.items() if key != "out" or value is not None}
    return getattr(array, name)(*args, **kwargs)
