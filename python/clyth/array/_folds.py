"""Reductions and scans with the user's functions, and what all folds share."""

import collections
import functools
import itertools
import math
import operator
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
import numpy.typing as npt

from clyth import _native
from clyth._images import is_loaded_instance
from clyth._memory import DeviceArray, Shape, packed_strides
from clyth._values import describe
from clyth.array import _expression, _lazy
from clyth.array._elementwise import WEAK, Value, in_reach, to_arrays
from clyth.array._public import entry
from clyth.array._views import AxisLike, normalized_axes

__all__ = ["map_reduce", "reduce", "scan"]

Function = Callable[..., Any]

MOST_FUNCTIONS = 256
MOST_VERSIONS = 8  # of one function, which differ in what they capture

_frozen: collections.OrderedDict[object, list[_native.Frozen]] = collections.OrderedDict()


def frozen(value: Any) -> _native.Frozen:
    """As it is now. One with the same code and captured values is compiled only once."""
    function = getattr(value, "func", value)  # of a partial
    is_named = hasattr(function, "__name__") and not hasattr(function, "__func__")
    key = getattr(function, "__code__", function.__name__ if is_named else type(function))
    with _expression.LOCK:
        versions = _frozen[key] = _frozen.pop(key, [])
        if len(_frozen) > MOST_FUNCTIONS:
            _frozen.popitem(last=False)
        found = next((version for version in versions if version.matches(value)), None)
        if found is None:
            found = _native.Frozen.of(value)
            versions[:] = [found, *versions[: MOST_VERSIONS - 1]]
        return found


def frozen_function(function: object) -> _native.Frozen:
    if not callable(function):
        raise TypeError(f"expected a function, not {describe(function)}")
    return frozen(plain(function))


class _Groups(NamedTuple):
    """The folded axes, and the others that go before and after them."""

    outer: Shape
    folded: Shape
    inner: Shape


@functools.lru_cache(maxsize=256)
def _grouped(shape: Shape, axes: Shape, order: Shape, in_order: bool) -> _Groups:
    split = max((at for at, a in enumerate(order) if a in axes and shape[a] != 1), default=0)
    return _Groups(
        tuple(a for a in order[:split] if a not in axes),
        axes if in_order else tuple(a for a in order if a in axes),
        tuple(a for a in order[split:] if a not in axes),
    )


@functools.lru_cache(maxsize=256)
def _layout(shape: Shape, groups: _Groups, hidden: Shape, itemsize: int) -> tuple[Shape, Shape]:
    """The shape and strides of a result that lies in the groups' order, less some axes."""
    order = sum(groups, ())
    steps = dict(zip(order, packed_strides(tuple(shape[a] for a in order), itemsize), strict=True))
    shown = [axis for axis in range(len(shape)) if axis not in hidden]
    return tuple(shape[a] for a in shown), tuple(steps[a] for a in shown)


class Folding:
    """Arrays as a Source of three indices, with the folded axes in the middle. The others go before
    or after it as they lie in memory, and a result keeps that order.
    """

    def __init__(self, arrays: Sequence[Value], axis: AxisLike | None, in_order: bool = True):
        self._arrays = arrays
        self.shape = _lazy.common_shape([x.shape for x in arrays if isinstance(x, DeviceArray)])
        self.axes = tuple(sorted(normalized_axes(axis, len(self.shape))))
        self._groups = _grouped(self.shape, self.axes, tuple(self._memory_order()), in_order)

    def _memory_order(self) -> Sequence[int]:
        if len(self.shape) > 1:
            for leaf in itertools.chain(*map(_expression.leaves, self._arrays)):
                if leaf.shape == self.shape and 0 not in leaf.strides:
                    return _expression.memory_order(leaf)
        return range(len(self.shape))

    def source(self, function: _native.Frozen | None = None) -> _native.Source:
        return _expression.source(self._arrays, self._groups, function)

    def reduced(self, result: Any, keepdims: bool = False) -> Any:
        shape = [1 if axis in self.axes else extent for axis, extent in enumerate(self.shape)]
        return self._arranged(result, tuple(shape), () if keepdims else self.axes)

    def scanned(self, result: Any, added: int = 0) -> Any:
        """A scan of several axes is flat."""
        if len(self.axes) != 1:
            return _each(lambda x: DeviceArray(x._storage, x._element, (x.size,)), result)
        shape = [n + added * (axis in self.axes) for axis, n in enumerate(self.shape)]
        return self._arranged(result, tuple(shape), ())

    def _arranged(self, result: Any, shape: Shape, hidden: Shape) -> Any:
        def view(x: DeviceArray) -> DeviceArray:
            layout = _layout(shape, self._groups, hidden, x.itemsize)
            return DeviceArray(x._storage, x._element, *layout)

        return _each(view, result)


def _each(function: Function, result: Any) -> Any:
    if isinstance(result, tuple):
        return tuple(_each(function, item) for item in result)
    return function(result)


def _to_initial(value: Any, arrays: Sequence[Value]) -> Any:
    """Numbers and tuples of them are run-time values, and an instance is a compile-time one."""
    if isinstance(value, DeviceArray):
        value = value.get()
    if isinstance(value, np.ndarray) and value.ndim == 0:
        value = value[()]
    if isinstance(value, tuple | list | np.ndarray | np.void):
        return tuple(_to_initial(item, arrays) for item in value)  # type: ignore[union-attr]
    if (
        type(value) is int
        and value >= 2**63
        and all(x.dtype.kind == "i" for x in arrays if type(x) not in WEAK)
    ):
        raise OverflowError("Python int too large to convert to int64")  # The two meet in float64.
    is_plain = value is None or isinstance(value, np.generic) or type(value) in _NUMBERS
    return in_reach(value, arrays) if is_plain else frozen(value)


_NUMBERS = bool, int, float, complex


def _inputs(x: object) -> tuple[list[DeviceArray], _native.Frozen | None]:
    """The arrays, and what makes an element of theirs."""
    if not isinstance(x, tuple) or not any(map(_is_array, x)):
        return to_arrays(x), None
    if hasattr(x, "_make"):
        return to_arrays(*x), frozen(type(x))
    return to_arrays(*x), _as_tuple()


def _mapped(xs: Sequence[object]) -> list[Value]:
    """Beside an array, Python's numbers stay as they are, and so take its precision."""
    arrays = to_arrays(*(x for x in xs if type(x) not in WEAK))
    rest = iter(arrays)
    if not arrays:
        return to_arrays(*xs)
    return [in_reach(x, arrays) if type(x) in WEAK else next(rest) for x in xs]


def _is_array(value: object) -> bool:
    return bool(getattr(value, "shape", ()))


@functools.cache
def _as_tuple() -> _native.Frozen:
    return _native.Frozen.of_text("def as_tuple(*items):\n    return items\n", "as_tuple")


def reduced(
    arrays: Sequence[Value],
    make: _native.Frozen | None,
    combine: _native.Frozen,
    initial: Any,
    axis: AxisLike | None,
    keepdims: bool,
    is_associative: bool = True,
) -> Any:
    first, folding = _to_initial(initial, arrays), Folding(arrays, axis)
    result = _native.reduce(folding.source(make), combine, first, is_associative)
    return folding.reduced(result, keepdims)


def scanned(
    arrays: Sequence[DeviceArray],
    make: _native.Frozen | None,
    combine: _native.Frozen,
    initial: Any,
    axis: int | None,
    exclusive: bool,
    is_associative: bool = True,
) -> Any:
    first = _to_initial(initial, arrays)
    folding = Folding(arrays, None if axis is None else operator.index(axis))
    result = _native.scan(folding.source(make), combine, first, is_associative, exclusive)
    return folding.scanned(result)


# Under CLYTH_EMULATE the functions run as Python, from left to right.


def _elements(x: Any) -> tuple[Function, list[npt.NDArray[Any]]]:
    if not isinstance(x, tuple) or not any(map(_is_array, x)):
        return lambda item: item, [np.asarray(x)]
    make = getattr(x, "_make", tuple)
    return lambda *items: make(items), [np.asarray(array) for array in x]


def as_element(item: Any) -> Any:
    """A record has its fields as attributes too, as in a kernel."""
    return np.array(item).view(np.recarray)[()] if isinstance(item, np.void) else item


def plain(function: Function) -> Function:
    """A ufunc of ours as a function of numbers."""
    is_ours = is_loaded_instance(function, "clyth.array._ufunc", "Ufunc")
    return function.function if is_ours else function  # type: ignore[attr-defined]


def _parts(value: Any) -> Sequence[Any] | None:
    if isinstance(value, tuple):
        return value
    is_instance = hasattr(value, "__dict__") and not isinstance(value, np.generic)
    return list(vars(value).values()) if is_instance else None


def gathered(values: Sequence[Any], like: Any, shape: Shape) -> Any:
    """Arrays of the values, in types that hold them all and the value `like`."""
    if (parts := _parts(like)) is not None:
        rows: list[Any] = [_parts(value) for value in values]
        return tuple(gathered([row[k] for row in rows], x, shape) for k, x in enumerate(parts))
    if isinstance(like, np.void):
        return np.array(values, np.dtype((np.void, like.dtype))).reshape(shape)
    dtype = np.result_type(*{type(value): value for value in [like, *values]}.values())
    return np.array(values, dtype).reshape(shape)


def sample(make: Function, arrays: Iterable[Any]) -> Any:
    """A value for its type alone, where there are no elements."""
    ones = [np.ones((), x.dtype)[()] if isinstance(x, np.ndarray) else x for x in arrays]
    return make(*map(as_element, ones))


def _rows_on_host(
    make: Function, arrays: Sequence[Any], axes: Shape
) -> tuple[list[list[Any]], Any, Shape]:
    """The elements for each result, one like them, and the shape of the other axes."""
    spread = np.broadcast_arrays(*(np.array(x, object) if type(x) in WEAK else x for x in arrays))
    moved = [np.moveaxis(x, axes, range(-len(axes), 0)) for x in spread]
    kept = moved[0].shape[: moved[0].ndim - len(axes)]
    rows = [
        [
            make(*map(as_element, items))
            for items in zip(*(x[(*at, ...)].flat for x in moved), strict=True)
        ]
        for at in np.ndindex(kept)
    ]
    return rows, rows[0][0] if rows and rows[0] else sample(make, arrays), kept


def _combiner(function: Function, like: Any, initial: Any) -> tuple[Function, list[Any]]:
    """The function, and `initial` if there is one. A tuple that stands for a record becomes one."""

    def shaped(value: Any) -> Any:
        if isinstance(like, np.void):
            return as_element(np.array(value, like.dtype)[()])
        return like._make(value) if hasattr(like, "_make") else value

    first = [] if initial is None else [shaped(initial)]
    return lambda a, b: shaped(plain(function)(a, b)), first


def _map_reduce_on_host(
    f: Function,
    op: Function,
    *xs: Any,
    initial: Any = None,
    axis: Any = None,
    keepdims: Any = False,
) -> Any:
    shape = np.broadcast_shapes(*map(np.shape, xs))
    axes = tuple(sorted(normalized_axes(axis, len(shape))))
    if initial is None and math.prod(shape[a] for a in axes) == 0:
        raise ValueError("there is nothing to reduce, and no initial value")
    rows, like, kept = _rows_on_host(plain(f), xs, axes)
    combine, first = _combiner(op, like, initial)
    if keepdims:
        kept = tuple(1 if a in axes else extent for a, extent in enumerate(shape))
    return gathered([functools.reduce(combine, first + row) for row in rows], like, kept)


def _reduce_on_host(f: Function, x: Any, initial: Any = None, **options: Any) -> Any:
    make, arrays = _elements(x)
    return _map_reduce_on_host(make, f, *arrays, initial=initial, **options)


def _scan_on_host(
    f: Function, x: Any, initial: Any = None, axis: Any = None, exclusive: bool = False
) -> Any:
    make, arrays = _elements(x)
    shape = np.broadcast_shapes(*map(np.shape, arrays))
    axes = normalized_axes(axis if axis is None else operator.index(axis), len(shape))
    if exclusive and initial is None:
        raise ValueError("an exclusive scan needs an initial value")
    rows, like, kept = _rows_on_host(make, arrays, axes)
    combine, first = _combiner(f, like, initial)
    shown = slice(-1) if exclusive else slice(len(first), None)
    values = [v for row in rows for v in list(itertools.accumulate(first + row, combine))[shown]]
    result = gathered(values, like, (*kept, math.prod(shape[a] for a in axes)))
    return result if axis is None else _each(lambda x: np.moveaxis(x, -1, axis), result)


@functools.partial(entry, on_host=_reduce_on_host)
def reduce(
    f: Function,
    x: Any,
    /,
    initial: Any = None,
    *,
    axis: AxisLike | None = None,
    keepdims: bool = False,
) -> Any:
    """`functools.reduce` along these axes, or all, in C order. `f` must be associative.

    The elements of a tuple of arrays are tuples, and so is then the result.
    """
    return reduced(*_inputs(x), frozen_function(f), initial, axis, keepdims)


@functools.partial(entry, on_host=_map_reduce_on_host)
def map_reduce(
    f: Function,
    op: Function,
    /,
    *xs: Any,
    initial: Any = None,
    axis: AxisLike | None = None,
    keepdims: bool = False,
) -> Any:
    """`reduce(op, ...)` of what `f` gives for the elements of the arrays, which broadcast."""
    if not xs:
        raise TypeError("map_reduce() needs at least one array")
    return reduced(_mapped(xs), frozen_function(f), frozen_function(op), initial, axis, keepdims)


@functools.partial(entry, on_host=_scan_on_host)
def scan(
    f: Function, x: Any, /, initial: Any = None, *, axis: int | None = None, exclusive: bool = False
) -> Any:
    """The running results of `reduce`, along an axis or the flattened array.

    An exclusive scan starts with `initial`, and leaves each element out of its own result.
    """
    return scanned(*_inputs(x), frozen_function(f), initial, axis, bool(exclusive))
