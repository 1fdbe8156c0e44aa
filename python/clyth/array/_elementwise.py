"""Operations on each element, with NumPy's choice of types."""

import functools
import operator
import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np
import numpy.typing as npt

from clyth import _elements, _foreign, _native
from clyth._errors import depth_in_package
from clyth._memory import DeviceArray, allocate
from clyth._operators import library
from clyth._values import describe, element_of
from clyth.array import _lazy
from clyth.array._expression import Node, Operand
from clyth.array._public import entry

__all__ = [
    "angle",
    "astype",
    "clip",
    "imag",
    "isclose",
    "nan_to_num",
    "real",
    "result_type",
    "round",
    "where",
]

# An array, or a number that is still on the host. Python's own numbers are weak.
Value = Any
WEAK = (int, float, complex)
BOOL = np.dtype(bool)

_COMPARISONS = {"equal", "not_equal", "less", "less_equal", "greater", "greater_equal"}

# NumPy orders complex numbers by their real parts first, and kernels do not order them.
_NAN = "np.isnan({0})", "np.isnan({1})"
_PARTS = "({0}.real, {0}.imag) %s ({1}.real, {1}.imag)"
_ORDERED = f"not ({_NAN[0]} or {_NAN[1]}) and {_PARTS}"
OF_COMPLEX: dict[np.ufunc, str] = {
    np.less: f"np.bool_({_ORDERED % '<'})",
    np.less_equal: f"np.bool_({_ORDERED % '<='})",
    np.greater: f"np.bool_({_ORDERED % '>'})",
    np.greater_equal: f"np.bool_({_ORDERED % '>='})",
    np.maximum: f"({{0}} if {_NAN[0]} or {_ORDERED % '>='} else {{1}})",
    np.minimum: f"({{0}} if {_NAN[0]} or {_ORDERED % '<='} else {{1}})",
    np.fmax: f"({{0}} if {_NAN[1]} or {_ORDERED % '>='} else {{1}})",
    np.fmin: f"({{0}} if {_NAN[1]} or {_ORDERED % '<='} else {{1}})",
}


def to_dtype(spelling: Any) -> np.dtype[Any]:
    """Of any name for a number's or a record's type."""
    element = element_of(spelling)
    if element.lanes > 1:
        raise TypeError(f"clyth.array has arrays of {element.scalar}, with the lanes as an axis")
    return element.dtype


def upload(host: npt.NDArray[Any], queue: _native.Queue | None) -> DeviceArray:
    array = allocate(element_of(host.dtype), host.shape, queue)
    array.set(host)
    return array


def without_lanes(array: DeviceArray) -> DeviceArray:
    """An array of vectors as the host sees it, with a last axis of lanes."""
    scalar, lanes = array._element.scalar, array._element.lanes
    if lanes == 1:
        return array
    shape, strides = (*array.shape, lanes), (*array.strides, scalar.itemsize)
    return DeviceArray(array._storage, element_of(scalar), shape, strides, array.offset)


def holds_arrays(value: object) -> bool:
    """Whether it is a device array, or lists and tuples with one in them."""
    if not isinstance(value, list | tuple):
        return isinstance(value, DeviceArray)
    # A long list of numbers is not worth a look at each.
    return any(map(holds_arrays, value if len(value) <= 1024 else value[:1]))


def _queue_among(values: Sequence[object]) -> _native.Queue | None:
    return next((x.device for x in values if isinstance(x, DeviceArray)), None)


def to_values(given: Sequence[object]) -> list[Value]:
    """Sends the host's arrays to the device that has the others. Numbers stay."""
    values: list[Value] = [_foreign.wrap(x) if _foreign.is_array(x) else x for x in given]
    for i, value in enumerate(values):
        if isinstance(value, DeviceArray):
            values[i] = without_lanes(value)
        elif type(value) not in WEAK:
            if hasattr(value, "mask") and isinstance(value, np.ndarray):
                raise TypeError("a device array has no mask\nhint: use the array's .filled()")
            host = np.asarray(value)
            if host.dtype.kind not in "biufcV":
                raise TypeError(f"expected an array of numbers, not {describe(value)}")
            is_number = host.ndim == 0 and not host.dtype.names
            values[i] = host[()] if is_number else upload(host, _queue_among(values))
    return values


def in_reach(value: Value, arrays: Sequence[Value]) -> Value:
    """Kernels take Python's integers as int64. A larger one is a uint64, or beside floats a float
    if that is too small.
    """
    if type(value) is not int or -(2**63) <= value < 2**63:
        return value
    if 0 <= value < 2**64:
        return np.uint64(value)
    if any(x.dtype.kind in "fc" for x in arrays if hasattr(x, "dtype")):
        return float(value)
    raise OverflowError("Python int too large to convert to uint64")


def to_arrays(*given: object) -> list[DeviceArray]:
    """The same, and numbers become arrays of no axes."""
    values = to_values(given)
    queue = _queue_among(values)
    return [x if isinstance(x, DeviceArray) else upload(np.asarray(x), queue) for x in values]


def to_array(given: object) -> DeviceArray:
    return without_lanes(given) if isinstance(given, DeviceArray) else to_arrays(given)[0]


def conversion(text: str, given: np.dtype[Any], wanted: np.dtype[Any]) -> str:
    """`text.astype(wanted)` in the kernel language."""
    if given == wanted:
        return text
    if given.names or wanted.names:
        raise TypeError(f"cannot cast an array from {given} to {wanted}")
    if wanted == BOOL:
        return f"np.not_equal({text}, 0)"
    if given.kind == "c" and wanted.kind != "c":
        message = "Casting complex values to real discards the imaginary part"
        warnings.warn(message, np.exceptions.ComplexWarning, stacklevel=depth_in_package())
        text += ".real"
    return f"{text}.astype(np.{wanted.name})"


def compose(
    template: str, values: Sequence[Value], types: Sequence[np.dtype[Any]], result: np.dtype[Any]
) -> Node:
    """An expression whose operands are first converted to `types`."""
    operands: list[Operand] = []
    texts = []
    for i, (value, dtype) in enumerate(zip(values, types, strict=True)):
        if isinstance(value, DeviceArray | Node):
            operands.append(value)
            texts.append(conversion(f"{{{i}}}", value.dtype, dtype))
        else:
            operands.append(dtype.type(value))
            texts.append(f"{{{i}}}")
    return _lazy.node(template.format(*texts), operands, result)


def converted(value: DeviceArray | Node, dtype: np.dtype[Any]) -> Any:
    return value if value.dtype == dtype else compose("{0}", [value], [dtype], dtype)


@functools.lru_cache(maxsize=1024)
def _loop(ufunc: np.ufunc, given: tuple[Any, ...], dtype: Any) -> tuple[np.dtype[Any], ...]:
    """The types in which NumPy computes, and then those of the results."""
    if all(isinstance(kind, type) for kind in given):
        given = tuple(map(np.dtype, given))
    unknown = (None,) * ufunc.nout
    if dtype is None:
        return ufunc.resolve_dtypes(given + unknown)
    signature = (None,) * ufunc.nin + (dtype,) * ufunc.nout
    return ufunc.resolve_dtypes(given + unknown, signature=signature)


def _power(base: Value, exponent: Value, dtype: np.dtype[Any]) -> str:
    if isinstance(exponent, DeviceArray):
        if dtype.kind == "i" and exponent.dtype.kind == "i":
            exponent = library("min")(exponent, initial=0).item() if np.size(base) else 0
        else:
            return "np.power({0}, {1})"
    elif dtype.kind in "fc" and exponent in (-1, 0.5, 1, 2):
        return {-1: "np.reciprocal({0})", 0.5: "np.sqrt({0})", 1: "{0}", 2: "{0} * {0}"}[exponent]
    if dtype.kind == "i" and exponent < 0 and np.size(base):
        raise ValueError("Integers to negative integer powers are not allowed.")
    return "np.power({0}, {1})"


def expressions(ufunc: np.ufunc, inputs: Sequence[object], dtype: Any = None) -> list[Node]:
    """One for each result of one of NumPy's ufuncs."""
    values = to_values(inputs)
    given: tuple[Any, ...] = tuple(type(x) if type(x) in WEAK else x.dtype for x in values)
    loop = _loop(ufunc, given, None if dtype is None else to_dtype(dtype))
    types, results = loop[: ufunc.nin], loop[ufunc.nin :]
    if not all(kind.kind in "biufc" for kind in loop):
        raise TypeError(f"{ufunc.__name__}() on the device does not take these operands")

    template = f"np.{ufunc.__name__}({', '.join(f'{{{i}}}' for i in range(ufunc.nin))})"
    if ufunc is np.power:
        template = _power(values[0], values[1], types[0])
    elif types[0].kind == "c":
        template = OF_COMPLEX.get(ufunc, template)
    elif ufunc.__name__ in _COMPARISONS and types[0].kind in "iu":
        for i, value in enumerate(values):
            limits = np.iinfo(types[i])
            if type(value) is int and not limits.min <= value <= limits.max:
                # It lies to one side of every element.
                answer = ufunc(*(value if k == i else types[k].type(0) for k in range(2)))
                return [_lazy.node("{1}", [values[1 - i], answer], BOOL)]
    if ufunc.nout == 1:
        return [compose(template, values, types, results[0])]
    return [compose(f"{template}[{i}]", values, types, kind) for i, kind in enumerate(results)]


def deliver(result: Node, out: Any, name: str) -> DeviceArray:
    """The array of an expression, or else `out` with it stored."""
    if out is None:
        return _lazy.defer(result)
    target = _foreign.wrap(out) if _foreign.is_array(out) else out
    if not isinstance(target, DeviceArray):
        raise TypeError(
            f"{name}() cannot put a result on the device into {describe(out)}\n"
            "hint: call get() on the device array"
        )
    target = without_lanes(target)
    if not np.can_cast(result.dtype, target.dtype, "same_kind"):
        raise TypeError(
            f"Cannot cast ufunc '{name}' output from {result.dtype!r} to {target.dtype!r}"
            " with casting rule 'same_kind'"
        )
    if (shape := _lazy.common_shape([result.shape, target.shape])) != target.shape:
        raise ValueError(
            f"non-broadcastable output operand with shape {target.shape} doesn't match the"
            f" broadcast shape {shape}"
        )
    _lazy.store(target, converted(result, target.dtype))
    _elements.note_write(target)
    return out  # type: ignore[no-any-return]


def result_type(*arrays_and_dtypes: Any) -> np.dtype[Any]:
    """The type that NumPy promotes these arrays, types and numbers to."""
    return np.result_type(
        *(x._element.scalar if isinstance(x, DeviceArray) else x for x in arrays_and_dtypes)
    )


def _astype_on_host(x: Any, dtype: Any, copy: bool = True) -> Any:
    return np.asarray(x).astype(dtype, copy=copy)


@functools.partial(entry, on_host=_astype_on_host)
def astype(x: Any, /, dtype: Any, *, copy: bool = True, device: Any = None) -> DeviceArray:
    """`x` with its elements converted. A float that does not fit an integer is unspecified."""
    array, dtype = to_array(x), to_dtype(dtype)
    if device is not None and device != array.queue:
        array = library("asarray")(array, device=device)
    if array.dtype == dtype and not copy:
        return array
    if dtype.names and array.dtype == dtype:
        return _lazy.copy_of(array)
    return _lazy.defer(compose("{0}", [array], [dtype], dtype))


@entry
def where(condition: Any, x1: Any = None, x2: Any = None, /) -> Any:
    """`x1` where the condition holds, and `x2` elsewhere. With neither, `nonzero(condition)`."""
    if x1 is None and x2 is None:
        return library("nonzero")(condition)
    if x1 is None or x2 is None:
        raise ValueError("either both or neither of x and y should be given")
    values = to_values([condition, x1, x2])
    dtype = result_type(*values[1:])
    return _lazy.defer(compose("({1} if {0} else {2})", values, [BOOL, dtype, dtype], dtype))


@entry
def clip(x: Any, /, min: Any = None, max: Any = None, out: Any = None) -> DeviceArray:
    """`x`, kept between two bounds. Either may be None."""
    x = to_array(x)
    if x.dtype.kind in "iu":
        limits = np.iinfo(x.dtype)
        min = None if type(min) is int and min <= limits.min else min
        max = None if type(max) is int and max >= limits.max else max
    bounds = {ufunc: b for ufunc, b in ((np.maximum, min), (np.minimum, max)) if b is not None}
    values = to_values([x, *bounds.values()])
    dtype, template = result_type(*values), "{0}"
    for i, ufunc in enumerate(bounds, 1):
        call = OF_COMPLEX[ufunc] if dtype.kind == "c" else f"np.{ufunc.__name__}({{0}}, {{1}})"
        template = call.format(template, f"{{{i}}}")
    return deliver(compose(template, values, [dtype] * len(values), dtype), out, "clip")


@entry
def round(x: Any, /, decimals: int = 0) -> DeviceArray:
    """To the nearest multiple of `10 ** -decimals`, and from half way to the even one."""
    x, decimals = to_array(x), operator.index(decimals)
    dtype = np.round(np.zeros(0, x.dtype), decimals).dtype
    if dtype.kind == "c":
        part = f"np.round({{0}}.%s, {decimals})"
        template = f"np.{dtype.name}({part % 'real'}, {part % 'imag'})"
    else:
        template = f"np.round({{0}}, {decimals})"
    return _lazy.defer(compose(template, [x], [dtype], dtype))


def _part(x: DeviceArray, which: int) -> DeviceArray:
    half = element_of(np.finfo(x.dtype).dtype)
    offset = x.offset + which * x.itemsize // 2
    return x._pass_on(DeviceArray(x._storage, half, x.shape, x.strides, offset))


def real(x: Any, /) -> DeviceArray:
    """A view of the real parts."""
    x = to_array(x)
    return _part(x, 0) if x.dtype.kind == "c" else x


def imag(x: Any, /) -> DeviceArray:
    """A view of the imaginary parts, or zeros."""
    x = to_array(x)
    if x.dtype.kind == "c":
        return _part(x, 1)
    return library("zeros_like")(x)  # type: ignore[no-any-return]


@entry
def angle(z: Any, /) -> DeviceArray:
    """The phase of each element, in radians."""
    z = to_array(z)
    dtype = np.angle(np.zeros(0, z.dtype)).dtype
    return _lazy.defer(_lazy.node("np.angle({0})", [z], dtype))


@entry
def isclose(
    a: Any, b: Any, rtol: float = 1e-05, atol: float = 1e-08, equal_nan: bool = False
) -> DeviceArray:
    """Whether `abs(a - b) <= atol + rtol * abs(b)`."""
    values = to_values([a, b])
    dtype = result_type(*values, 1.0)
    part = np.finfo(dtype).dtype
    template = "(np.abs({0} - {1}) <= {3} + {2} * np.abs({1})) & np.isfinite({1}) | ({0} == {1})"
    template += " | np.isnan({0}) & np.isnan({1})" if equal_nan else ""
    types = [dtype, dtype, part, part]
    return _lazy.defer(compose(template, [*values, rtol, atol], types, BOOL))


@entry
def nan_to_num(
    x: Any, /, *, nan: float = 0.0, posinf: float | None = None, neginf: float | None = None
) -> DeviceArray:
    """`x` with these numbers in place of NaN and the infinities: by default the largest ones."""
    x = to_array(x)
    if x.dtype.kind not in "fc":
        return astype(x, x.dtype)
    limits = np.finfo(x.dtype)
    ends = limits.max if posinf is None else posinf, limits.min if neginf is None else neginf
    part = "({1} if np.isnan(@) else ({2} if @ > 0 else {3}) if np.isinf(@) else @)"
    template = part.replace("@", "{0}.real")
    if x.dtype.kind == "c":
        template = f"np.{x.dtype.name}({template}, {part.replace('@', '{0}.imag')})"
    return _lazy.defer(compose(template, [x, nan, *ends], [x.dtype, *[limits.dtype] * 3], x.dtype))
