"""NumPy's reductions and running totals. A result of no axes is a device array too."""

import builtins
import functools
import math
import operator
import warnings
from typing import Any

import numpy as np

from clyth import _native
from clyth._memory import DeviceArray
from clyth._native import Statistic
from clyth._operators import library
from clyth._values import describe
from clyth.array import _lazy
from clyth.array._elementwise import (
    BOOL,
    astype,
    converted,
    isclose,
    to_array,
    to_arrays,
    to_dtype,
    without_lanes,
)
from clyth.array._elementwise import where as choose
from clyth.array._folds import Folding
from clyth.array._public import entry
from clyth.array._views import AxisLike, diagonal, normalized_axes, reshape

__all__ = [
    "all",
    "allclose",
    "amax",
    "amin",
    "any",
    "argmax",
    "argmin",
    "array_equal",
    "count_nonzero",
    "cumprod",
    "cumsum",
    "cumulative_prod",
    "cumulative_sum",
    "max",
    "mean",
    "min",
    "nanmax",
    "nanmean",
    "nanmin",
    "nansum",
    "prod",
    "ptp",
    "std",
    "sum",
    "trace",
    "var",
]

Axis = AxisLike | None
_SEARCHES = Statistic.ARGMIN, Statistic.ARGMAX
_IDENTITIES = {Statistic.SUM: 0, Statistic.PROD: 1, Statistic.ANY: 0, Statistic.ALL: 1}
_NEEDS_AXIS = "For arrays which have more than one dimension `axis` is required."
_default_type = functools.cache(_native.default_type)


def into(out: object, result: DeviceArray) -> DeviceArray:
    """The result, or else `out` with it stored."""
    if out is None:
        return result
    if not isinstance(out, DeviceArray):
        raise TypeError(
            f"cannot put a result on the device into {describe(out)}\n"
            "hint: call get() on the device array"
        )
    target = without_lanes(out)
    if target.shape != result.shape:
        raise ValueError(f"the output has the shape {target.shape}, and must have {result.shape}")
    _lazy.store(target, converted(result, target.dtype))
    return out


def _working_type(statistic: Statistic, x: DeviceArray, dtype: Any, out: object) -> np.dtype[Any]:
    wanted = x.dtype if dtype is None else to_dtype(dtype)
    if x.dtype.names or wanted.names:
        raise TypeError("expected an array of numbers, not records\nhint: reduce() takes records")
    if dtype is None:
        wanted = _default_type(statistic, x.dtype)
        adds_up = statistic in (Statistic.SUM, Statistic.PROD, Statistic.MEAN)
        if adds_up and isinstance(out, DeviceArray):
            wanted = np.promote_types(wanted, out._element.scalar)
    elif x.dtype.kind == "c" and wanted.kind not in "bc":
        message = "Casting complex values to real discards the imaginary part"
        warnings.warn(message, np.exceptions.ComplexWarning, stacklevel=5)
    return wanted


def masked(x: DeviceArray, where: Any, neutral: Any, name: str) -> DeviceArray:
    """`x` with a value that changes no result, wherever the mask is false."""
    if neutral is None:
        raise ValueError(
            f"reduction operation '{name}' does not have an identity, so to use a where mask one"
            " has to specify 'initial'"
        )
    x, mask = to_arrays(x, where)
    if mask.dtype != BOOL:
        raise TypeError(f"`where` must be a mask, not an array of {mask.dtype}")
    if _lazy.common_shape([x.shape, mask.shape]) != x.shape:
        raise ValueError(f"a mask of shape {mask.shape} does not broadcast to {x.shape}")
    result: DeviceArray = choose(mask, x, x.dtype.type(neutral))
    return result


def reduction(
    statistic: Statistic,
    x: Any,
    axis: Axis,
    dtype: Any = None,
    out: Any = None,
    keepdims: bool = False,
    initial: Any = None,
    where: Any = True,
) -> DeviceArray:
    array = to_array(x)
    dtype = _working_type(statistic, array, dtype, out)
    if array.ndim == 0 and axis in (0, -1):
        axis = None
    if initial is not None:
        initial = dtype.type(initial.item() if isinstance(initial, DeviceArray) else initial)
        if not isinstance(initial, np.generic):
            raise ValueError("the initial value is one number")
    if where is not True:
        neutral, name = _IDENTITIES.get(statistic, initial), statistic.name.lower()
        array = masked(astype(array, dtype, copy=False), where, neutral, name)
    folding = Folding([array], axis, in_order=statistic in _SEARCHES)
    result = _native.statistic(folding.source(), statistic, dtype, initial)
    return into(out, folding.reduced(result, keepdims))


def running(
    statistic: Statistic, x: Any, axis: int | None, dtype: Any, out: Any, has_initial: bool = False
) -> DeviceArray:
    array = to_array(x)
    dtype = _working_type(statistic, array, dtype, out)
    array = array if array.ndim else reshape(array, 1)
    folding = Folding([array], None if axis is None else operator.index(axis))
    result = _native.cumulative(folding.source(), statistic, dtype, has_initial)
    return into(out, folding.scanned(result, int(has_initial)))


@entry
def sum(
    x: Any,
    /,
    axis: Axis = None,
    dtype: Any = None,
    out: Any = None,
    keepdims: bool = False,
    initial: Any = None,
    where: Any = True,
) -> DeviceArray:
    """Along these axes, or all. Small integers add up in 64 bits, and float16 in float32."""
    return reduction(Statistic.SUM, x, axis, dtype, out, keepdims, initial, where)


@entry
def prod(
    x: Any,
    /,
    axis: Axis = None,
    dtype: Any = None,
    out: Any = None,
    keepdims: bool = False,
    initial: Any = None,
    where: Any = True,
) -> DeviceArray:
    """Along these axes, or all, in the types of `sum`."""
    return reduction(Statistic.PROD, x, axis, dtype, out, keepdims, initial, where)


@entry
def min(
    x: Any,
    /,
    axis: Axis = None,
    out: Any = None,
    keepdims: bool = False,
    initial: Any = None,
    where: Any = True,
) -> DeviceArray:
    """The smallest along these axes, or all. It is NaN if any is."""
    return reduction(Statistic.MIN, x, axis, None, out, keepdims, initial, where)


@entry
def max(
    x: Any,
    /,
    axis: Axis = None,
    out: Any = None,
    keepdims: bool = False,
    initial: Any = None,
    where: Any = True,
) -> DeviceArray:
    """The largest along these axes, or all. It is NaN if any is."""
    return reduction(Statistic.MAX, x, axis, None, out, keepdims, initial, where)


amin, amax = min, max


@entry
def any(
    x: Any, /, axis: Axis = None, out: Any = None, keepdims: bool = False, *, where: Any = True
) -> DeviceArray:
    """Whether an element is not zero."""
    return reduction(Statistic.ANY, x, axis, None, out, keepdims, None, where)


@entry
def all(
    x: Any, /, axis: Axis = None, out: Any = None, keepdims: bool = False, *, where: Any = True
) -> DeviceArray:
    """Whether no element is zero."""
    return reduction(Statistic.ALL, x, axis, None, out, keepdims, None, where)


@entry
def argmin(
    x: Any, /, axis: int | None = None, out: Any = None, *, keepdims: bool = False
) -> DeviceArray:
    """Where the first smallest is, or the first NaN, along an axis or in the flattened array."""
    axis = None if axis is None else operator.index(axis)
    return reduction(Statistic.ARGMIN, x, axis, None, out, keepdims)


@entry
def argmax(
    x: Any, /, axis: int | None = None, out: Any = None, *, keepdims: bool = False
) -> DeviceArray:
    """Where the first largest is, or the first NaN, along an axis or in the flattened array."""
    axis = None if axis is None else operator.index(axis)
    return reduction(Statistic.ARGMAX, x, axis, None, out, keepdims)


@entry
def count_nonzero(x: Any, /, axis: Axis = None, *, keepdims: bool = False) -> DeviceArray:
    """How many elements are not zero."""
    return reduction(Statistic.SUM, astype(x, BOOL, copy=False), axis, keepdims=keepdims)


def _count(x: DeviceArray, axis: Axis) -> int:
    return math.prod(x.shape[a] for a in normalized_axes(axis, x.ndim))


@entry
def mean(
    x: Any, /, axis: Axis = None, dtype: Any = None, out: Any = None, keepdims: bool = False
) -> DeviceArray:
    """Along these axes, or all. That of integers is a float64."""
    x = to_array(x)
    if _count(x, axis) == 0:
        warnings.warn("Mean of empty slice.", RuntimeWarning, stacklevel=3)
    return reduction(Statistic.MEAN, x, axis, dtype, out, keepdims)


def _spread(
    x: Any, axis: Axis, dtype: Any, keepdims: bool, ddof: float, correction: Any, root: bool
) -> DeviceArray:
    if correction is not None and ddof != 0:
        raise ValueError("ddof and correction can't be provided simultaneously.")
    x = to_array(x)
    freedom = builtins.max(_count(x, axis) - (ddof if correction is None else correction), 0)
    if freedom == 0:
        warnings.warn("Degrees of freedom <= 0 for slice", RuntimeWarning, stacklevel=4)
    wanted = _working_type(Statistic.MEAN, x, dtype, None)
    wide = np.promote_types(wanted, np.float32)
    if dtype is None:
        wanted = np.finfo(wanted).dtype
    deviation = x - reduction(Statistic.MEAN, x, axis, wide, keepdims=True)
    template = "{0}.real * {0}.real + {0}.imag * {0}.imag" if deviation.dtype.kind == "c" else None
    part = np.finfo(deviation.dtype).dtype
    squares = _lazy.defer(_lazy.node(template or "{0} * {0}", [deviation], part))
    result = reduction(Statistic.SUM, squares, axis, keepdims=keepdims) / float(freedom)
    return astype(library("sqrt")(result) if root else result, wanted, copy=False)


@entry
def var(
    x: Any,
    /,
    axis: Axis = None,
    dtype: Any = None,
    out: Any = None,
    ddof: float = 0,
    keepdims: bool = False,
    *,
    correction: float | None = None,
) -> DeviceArray:
    """The sum of squared distances from the mean, over `n - correction`, which is also `ddof`."""
    return into(out, _spread(x, axis, dtype, keepdims, ddof, correction, root=False))


@entry
def std(
    x: Any,
    /,
    axis: Axis = None,
    dtype: Any = None,
    out: Any = None,
    ddof: float = 0,
    keepdims: bool = False,
    *,
    correction: float | None = None,
) -> DeviceArray:
    """The square root of `var`."""
    return into(out, _spread(x, axis, dtype, keepdims, ddof, correction, root=True))


@entry
def ptp(x: Any, /, axis: Axis = None, out: Any = None, keepdims: bool = False) -> DeviceArray:
    """The largest less the smallest."""
    x = to_array(x)
    return into(out, max(x, axis, keepdims=keepdims) - min(x, axis, keepdims=keepdims))


@entry
def nansum(
    x: Any, /, axis: Axis = None, dtype: Any = None, out: Any = None, keepdims: bool = False
) -> DeviceArray:
    """`sum`, with NaN as zero."""
    x = to_array(x)
    return reduction(Statistic.SUM, _zero_for_nan(x), axis, dtype, out, keepdims)


def _zero_for_nan(x: DeviceArray) -> DeviceArray:
    if x.dtype.kind not in "fc":
        return x
    return _lazy.defer(_lazy.node("({0} if {0} == {0} else {1})", [x, x.dtype.type(0)], x.dtype))


@entry
def nanmean(
    x: Any, /, axis: Axis = None, dtype: Any = None, out: Any = None, keepdims: bool = False
) -> DeviceArray:
    """`mean` of the elements that are not NaN."""
    x = to_array(x)
    wanted = _working_type(Statistic.MEAN, x, dtype, None)
    wide = np.promote_types(wanted, np.float32)
    total = nansum(x, axis, wide, keepdims=keepdims)
    count = count_nonzero(x == x, axis, keepdims=keepdims)
    return into(out, astype(total / astype(count, np.finfo(wide).dtype), wanted, copy=False))


@entry
def nanmin(x: Any, /, axis: Axis = None, out: Any = None, keepdims: bool = False) -> Any:
    """The smallest that is not NaN, or NaN if all are."""
    return library("fmin").reduce(x, axis, None, out, keepdims)  # type: ignore[attr-defined]


@entry
def nanmax(x: Any, /, axis: Axis = None, out: Any = None, keepdims: bool = False) -> Any:
    """The largest that is not NaN, or NaN if all are."""
    return library("fmax").reduce(x, axis, None, out, keepdims)  # type: ignore[attr-defined]


@entry
def trace(
    x: Any, /, offset: int = 0, axis1: int = 0, axis2: int = 1, dtype: Any = None, out: Any = None
) -> DeviceArray:
    """The sum of a diagonal."""
    return reduction(Statistic.SUM, diagonal(x, offset, axis1, axis2), -1, dtype, out)


@entry
def cumsum(x: Any, /, axis: int | None = None, dtype: Any = None, out: Any = None) -> DeviceArray:
    """The running sums along an axis, or of the flattened array."""
    return running(Statistic.SUM, x, axis, dtype, out)


@entry
def cumprod(x: Any, /, axis: int | None = None, dtype: Any = None, out: Any = None) -> DeviceArray:
    """The running products along an axis, or of the flattened array."""
    return running(Statistic.PROD, x, axis, dtype, out)


def _with_axis(x: Any, axis: int | None) -> DeviceArray:
    array = to_array(x)
    if axis is None and array.ndim > 1:
        raise ValueError(_NEEDS_AXIS)
    return array


def _cumulative_on_host(
    ufunc: np.ufunc,
    x: Any,
    axis: int | None = None,
    dtype: Any = None,
    out: Any = None,
    include_initial: bool = False,
) -> Any:
    """NumPy 2.0 lacks these."""
    x = np.atleast_1d(x)
    if axis is None and x.ndim > 1:
        raise ValueError(_NEEDS_AXIS)
    if include_initial:
        x = np.insert(x, 0, ufunc.identity, axis or 0)
    return ufunc.accumulate(x, axis or 0, dtype, out)


@functools.partial(entry, on_host=functools.partial(_cumulative_on_host, np.add))
def cumulative_sum(
    x: Any,
    /,
    *,
    axis: int | None = None,
    dtype: Any = None,
    out: Any = None,
    include_initial: bool = False,
) -> DeviceArray:
    """The running sums along an axis, after a zero if `include_initial`."""
    return running(Statistic.SUM, _with_axis(x, axis), axis, dtype, out, bool(include_initial))


@functools.partial(entry, on_host=functools.partial(_cumulative_on_host, np.multiply))
def cumulative_prod(
    x: Any,
    /,
    *,
    axis: int | None = None,
    dtype: Any = None,
    out: Any = None,
    include_initial: bool = False,
) -> DeviceArray:
    """The running products along an axis, after a one if `include_initial`."""
    return running(Statistic.PROD, _with_axis(x, axis), axis, dtype, out, bool(include_initial))


@entry
def allclose(
    a: Any, b: Any, rtol: float = 1e-05, atol: float = 1e-08, equal_nan: bool = False
) -> bool:
    """Whether `isclose` holds everywhere. It waits for the device."""
    return bool(all(isclose(a, b, rtol, atol, equal_nan)))


@entry
def array_equal(a1: Any, a2: Any, equal_nan: bool = False) -> bool:
    """Whether they have the same shape and elements. It waits for the device."""
    a, b = to_arrays(a1, a2)
    if a.shape != b.shape:
        return False
    same = library("equal")(a, b)
    return bool(all(same | (a != a) & (b != b) if equal_nan else same))
