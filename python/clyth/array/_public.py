"""What every public function of `clyth.array` does around its work."""

import contextvars
import functools
from collections.abc import Callable, Iterator
from typing import Any, TypeVar

import numpy as np
import numpy.typing as npt

from clyth import _elements, _foreign, _native
from clyth._memory import DeviceArray, to_device

F = TypeVar("F", bound=Callable[..., Any])

# Set while emulated work runs, since the user's function in it may call ours on numbers.
_is_on_host = contextvars.ContextVar("_is_on_host", default=False)


def _arrays_in(values: Any) -> Iterator[DeviceArray]:
    for value in values:
        if isinstance(value, DeviceArray):
            yield value
        elif type(value) in (tuple, list) and value and not isinstance(value[0], float | complex):
            yield from _arrays_in(value if len(value) <= 1024 else ())
        elif _foreign.is_array(value):
            yield _foreign.wrap(value)


def _on_host(function: Callable[..., Any], args: Any, kwargs: dict[str, Any]) -> Any:
    """Under CLYTH_EMULATE the arrays are NumPy's underneath, and NumPy does the work."""
    if _is_on_host.get():
        return function(*args, **kwargs)
    given: dict[int, DeviceArray] = {}
    copies: list[tuple[DeviceArray, npt.NDArray[Any], bytes]] = []  # of those on a real device

    def down(value: Any) -> Any:
        if isinstance(value, DeviceArray):
            host = value._on_host() if value.device is None else value.get()
            if value.device is not None:
                copies.append((value, host, host.tobytes()))
            given[id(host)] = value
            return host
        return type(value)(map(down, value)) if type(value) in (tuple, list) else value

    def up(value: Any) -> Any:
        if isinstance(value, np.ndarray | np.generic):
            return given[id(value)] if id(value) in given else to_device(value)
        if isinstance(value, tuple | list):
            return getattr(value, "_make", type(value))([up(item) for item in value])
        return value

    named = {name: down(value) for name, value in kwargs.items() if name != "device"}
    args = down(args)
    token = _is_on_host.set(True)
    try:
        with np.errstate(all="ignore"):
            result = function(*args, **named)
    finally:
        _is_on_host.reset(token)
    for array, host, before in copies:
        if host.tobytes() != before:
            array.set(host)
    return up(result)


def wait_if_shared(array: DeviceArray) -> None:
    """The owner of wrapped memory may write to it next, from a queue that knows nothing of ours."""
    if isinstance(array._memory, _native.Buffer) and not array._memory.is_private:
        array.queue.finish()


def entry(function: F, on_host: Callable[..., Any] | None = None) -> F:
    """`function` as users call it. `on_host` does the same to NumPy's arrays, and is by default
    NumPy's function of that name.
    """
    emulated = on_host or getattr(np, function.__name__)
    gives_scalars = not function.__module__.endswith("_creation")

    @functools.wraps(function)
    def call(*args: Any, **kwargs: Any) -> Any:
        given = list(_arrays_in((*args, *kwargs.values())))
        for array in given:
            _elements.check(array)
        is_emulated = _native.emulating()
        result = _on_host(emulated, args, kwargs) if is_emulated else function(*args, **kwargs)
        if gives_scalars and isinstance(result, DeviceArray) and not result.ndim:
            result._is_scalar |= not any(result is array for array in given)
        if is_emulated:
            return result
        for array in given:
            wait_if_shared(array)
        return result

    call.__module__ = "clyth.array"
    return call  # type: ignore[return-value]
