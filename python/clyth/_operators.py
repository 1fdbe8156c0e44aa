"""The operators and methods that make a DeviceArray behave as NumPy's array does.

Each is a function of `clyth.array`, which is imported when one is first used.
"""

import functools
import importlib
import operator
from collections.abc import Callable
from typing import Any

import numpy as np

from clyth import _native

_OPERANDS = _native.View, np.ndarray, np.generic, int, float, complex, list, tuple, range
DLPACK_CPU, DLPACK_OPENCL = 1, 4


@functools.cache
def library(name: str, module: str = "clyth.array") -> Callable[..., Any]:
    function: Callable[..., Any] = getattr(importlib.import_module(module), name)
    return function


def _is_operand(value: object) -> bool:
    return isinstance(value, _OPERANDS) or library("is_array", "clyth._foreign")(value)


def _method(name: str) -> Callable[..., Any]:
    def method(self: object, *args: Any, **kwargs: Any) -> Any:
        return library(name)(self, *args, **kwargs)

    method.__name__, method.__doc__ = name, f"`clyth.array.{name}` of this array."
    return method


def _binary(name: str) -> Callable[[Any, Any], Any]:
    return lambda a, b: library(name)(a, b) if _is_operand(b) else NotImplemented


def _arithmetic(name: str) -> tuple[Callable[[Any, Any], Any], ...]:
    """The operator, its reflected form and its in-place form."""
    return (
        _binary(name),
        lambda b, a: library(name)(a, b) if _is_operand(a) else NotImplemented,
        lambda a, b: library(name)(a, b, out=None if a._is_scalar else a),
    )


def _part(name: str) -> property:
    def assign(self: Any, values: Any) -> None:
        if name == "imag" and self.dtype.kind != "c":
            raise TypeError("array does not have imaginary part to set")
        library(name)(self)[...] = values

    return property(_method(name), assign)


class Operators(_native.View):
    __slots__ = ()

    __add__, __radd__, __iadd__ = _arithmetic("add")
    __sub__, __rsub__, __isub__ = _arithmetic("subtract")
    __mul__, __rmul__, __imul__ = _arithmetic("multiply")
    __truediv__, __rtruediv__, __itruediv__ = _arithmetic("divide")
    __floordiv__, __rfloordiv__, __ifloordiv__ = _arithmetic("floor_divide")
    __mod__, __rmod__, __imod__ = _arithmetic("remainder")
    __pow__, __rpow__, __ipow__ = _arithmetic("pow")
    __matmul__, __rmatmul__, __imatmul__ = _arithmetic("matmul")
    __and__, __rand__, __iand__ = _arithmetic("bitwise_and")
    __or__, __ror__, __ior__ = _arithmetic("bitwise_or")
    __xor__, __rxor__, __ixor__ = _arithmetic("bitwise_xor")
    __lshift__, __rlshift__, __ilshift__ = _arithmetic("bitwise_left_shift")
    __rshift__, __rrshift__, __irshift__ = _arithmetic("bitwise_right_shift")
    __divmod__, __rdivmod__ = _arithmetic("divmod")[:2]
    __lt__, __le__ = _binary("less"), _binary("less_equal")
    __gt__, __ge__ = _binary("greater"), _binary("greater_equal")
    __neg__, __pos__ = _method("negative"), _method("positive")
    __abs__, __invert__ = _method("abs"), _method("bitwise_invert")
    round = _method("round")

    all, any = _method("all"), _method("any")
    sum, prod, cumsum, cumprod = map(_method, ("sum", "prod", "cumsum", "cumprod"))
    min, max, argmin, argmax = map(_method, ("min", "max", "argmin", "argmax"))
    mean, std, var = map(_method, ("mean", "std", "var"))
    argsort, nonzero, searchsorted = map(_method, ("argsort", "nonzero", "searchsorted"))
    astype, copy, clip, dot = map(_method, ("astype", "copy", "clip", "dot"))
    conj = conjugate = _method("conj")
    ravel, squeeze, swapaxes, diagonal = map(_method, ("ravel", "squeeze", "swapaxes", "diagonal"))
    take, repeat, trace = map(_method, ("take", "repeat", "trace"))
    real, imag, mT = _part("real"), _part("imag"), property(_method("matrix_transpose"))

    def __eq__(self, other: object) -> Any:
        if not _is_operand(other):
            return NotImplemented
        if other is self and self.dtype.names:  # type: ignore[attr-defined]
            return True
        result = library("equal")(self, other)
        result._is_true = other is self
        return result

    def __ne__(self, other: object) -> Any:
        return _binary("not_equal")(self, other)

    __hash__ = object.__hash__

    def __contains__(self, value: object) -> bool:
        return bool(library("any")(self == value)) if _is_operand(value) else False

    def _scalar(self: Any) -> Any:
        if self.ndim:
            raise TypeError("only 0-dimensional arrays can be converted to Python scalars")
        return self.item()

    def __int__(self) -> int:
        return int(self._scalar())

    def __float__(self) -> float:
        return float(self._scalar())

    def __complex__(self) -> complex:
        return complex(self._scalar())

    def __round__(self: Any, ndigits: int | None = None) -> Any:
        if ndigits is None and not self.ndim:
            return round(self.item())
        return self.round(ndigits or 0)

    def __index__(self: Any) -> int:
        if self.ndim or self.dtype.kind not in "iu":
            raise TypeError("only integer scalar arrays can be converted to a scalar index")
        return operator.index(self.item())

    def flatten(self) -> Any:
        """A copy with one axis."""
        return self.copy().ravel()

    def transpose(self, *axes: Any) -> Any:
        """A view with the axes in this order, or reversed."""
        order = axes[0] if len(axes) == 1 and not isinstance(axes[0], int) else axes or None
        return library("transpose")(self, order)

    def sort(self: Any, axis: int = -1, **options: Any) -> None:
        """Sorts in place."""
        self[...] = library("sort")(self, axis=axis, **options)

    def tolist(self: Any) -> Any:
        """A copy on the host, as nested lists."""
        return self.get().tolist()

    def to_device(self, device: object, /, *, stream: None = None) -> Any:
        """This array if it is there, and otherwise a copy. `device` is as `clyth.on` takes it."""
        return library("asarray")(self, device=device)

    def __array_namespace__(self, *, api_version: str | None = None) -> Any:
        if api_version not in (None, "2021.12", "2022.12", "2023.12", "2024.12"):
            raise ValueError(f"clyth.array does not follow version {api_version} of the array API")
        return importlib.import_module("clyth.array")

    def __dlpack_device__(self) -> tuple[int, int]:
        return DLPACK_OPENCL, 0

    def __dlpack__(
        self: Any,
        *,
        stream: Any = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> Any:
        """A copy on the host, for a consumer that asks for one. DLPack cannot name a context."""
        if dl_device is None or dl_device[0] != DLPACK_CPU or copy is False:
            raise BufferError(
                "a device array is exported only as a copy on the host\n"
                "hint: pass device='cpu', or use its to_pyopencl() or int_ptr"
            )
        return self.get().__dlpack__(**({"max_version": max_version} if max_version else {}))

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **kwargs: Any) -> Any:
        return library("array_ufunc", "clyth.array._dispatch")(ufunc, method, inputs, kwargs)

    def __array_function__(self, function: Any, types: Any, args: Any, kwargs: Any) -> Any:
        return library("array_function", "clyth.array._dispatch")(function, types, args, kwargs)
