"""Functions of scalars that apply to whole arrays: NumPy's, and the user's."""

import functools
import inspect
import itertools
import math
from collections.abc import Callable, Sequence
from types import FunctionType
from typing import Any

import numpy as np

from clyth import _native, _source
from clyth._memory import DeviceArray, allocate
from clyth._native import Statistic
from clyth._quiet import quietly
from clyth._values import describe
from clyth.array import _elementwise, _folds, _lazy
from clyth.array._elementwise import WEAK, astype, to_array, to_arrays, to_dtype, to_values
from clyth.array._expression import Node, compiled
from clyth.array._folds import Function
from clyth.array._public import F, entry
from clyth.array._reductions import Axis, into, masked, reduction, running
from clyth.array._views import normalized_axes, reshape

__all__ = ["Ufunc", "binary_ufunc", "ufunc", "unary_ufunc"]

_STATISTICS: dict[object, Statistic] = {
    np.add: Statistic.SUM,
    np.multiply: Statistic.PROD,
    np.minimum: Statistic.MIN,
    np.maximum: Statistic.MAX,
    np.logical_or: Statistic.ANY,
    np.logical_and: Statistic.ALL,
}
# Not lcm, whose result depends on the order once it overflows.
_ASSOCIATIVE = frozenset(
    "bitwise_and bitwise_or bitwise_xor fmax fmin gcd hypot logaddexp logaddexp2"
    " logical_xor".split()
)


def _emulated(method: str) -> Callable[[F], F]:
    """`entry` for a method, whose class has another of this name for NumPy's arrays."""
    return functools.partial(
        entry, on_host=lambda self, *args, **kwargs: getattr(self, method)(*args, **kwargs)
    )


def _outline(x: DeviceArray) -> Any:
    """With this NumPy gives the result's type, or its error, at no cost."""
    return np.ones([min(extent, 1) for extent in x.shape], x.dtype)


def _with_axes(x: Any, count: int) -> tuple[int, ...]:
    return (*x.shape, *(1,) * count)


class Ufunc:
    """An element-wise function on the device. Kernels may call it on numbers."""

    __module__ = "clyth.array"

    def __init__(self, function: Any):
        self.function = function
        self.__name__, self.nin, self.nout = function.__name__, function.nin, function.nout
        self.identity = function.identity
        self._fewest, self._statistic = self.nin, _STATISTICS.get(function)
        self._is_associative = self.__name__ in _ASSOCIATIVE

    def __repr__(self) -> str:
        return f"<clyth.array ufunc {self.__name__}>"

    def __call__(self, /, *inputs: Any, out: Any = None, dtype: Any = None) -> Any:
        if len(inputs) == self.nin + 1 and out is None:
            inputs, out = inputs[:-1], inputs[-1]
        if not self._fewest <= len(inputs) <= self.nin:
            raise TypeError(f"{self.__name__}() takes {self.nin} inputs, not {len(inputs)}")
        outs = out if isinstance(out, tuple) else (out,) * (self.nout or 1)
        return self._apply(*inputs, out=outs, dtype=dtype)

    @_emulated("_apply_on_host")
    def _apply(self, *inputs: Any, out: tuple[Any, ...], dtype: Any) -> Any:
        nodes = self._expressions(inputs, dtype)
        if len(nodes) > 1 and any(target is not None for target in out):
            for node in nodes:  # before the first store can change what the second reads
                node.evaluate()
        results = [
            _elementwise.deliver(node, target, self.__name__)
            for node, target in zip(nodes, self._targets(out, len(nodes)), strict=True)
        ]
        return results[0] if len(results) == 1 else tuple(results)

    def _targets(self, out: tuple[Any, ...], count: int) -> tuple[Any, ...]:
        if len(out) == count:
            return out
        if any(target is not None for target in out):
            raise ValueError(f"{self.__name__}() has {count} results, and out has {len(out)}")
        return (None,) * count

    @_emulated("_reduce_on_host")
    def reduce(
        self,
        array: Any,
        axis: Axis = 0,
        dtype: Any = None,
        out: Any = None,
        keepdims: bool = False,
        initial: Any = None,
        where: Any = True,
    ) -> Any:
        """Combines the elements along these axes, or all if `axis` is None."""
        if (statistic := self._statistic) is not None:
            return reduction(statistic, array, axis, dtype, out, keepdims, initial, where)
        x = to_array(array)
        axis = None if x.ndim == 0 and axis in (0, -1) else axis
        x, function, first = self._prepare_reduce(x, axis, dtype, initial, where)
        result = _folds.reduced([x], None, function, first, axis, keepdims, self._is_associative)
        return into(out, result if dtype is None else astype(result, dtype, copy=False))

    @_emulated("_accumulate_on_host")
    def accumulate(self, array: Any, axis: int = 0, dtype: Any = None, out: Any = None) -> Any:
        """The running results of `reduce` along an axis."""
        x = to_array(array)
        np.logical_or.accumulate(np.zeros((0,) * x.ndim, bool), axis)  # for its errors
        (axis,) = normalized_axes(axis, x.ndim)
        if (statistic := self._statistic) is not None:
            return running(statistic, x, axis, dtype, out)
        x, function = self._prepare_accumulate(x, dtype)
        result = _folds.scanned([x], None, function, None, axis, False, self._is_associative)
        return into(out, result if dtype is None else astype(result, dtype, copy=False))

    @_emulated("_outer_on_host")
    def outer(self, a: Any, b: Any, /, **options: Any) -> Any:
        """The function of each element of `a` with each of `b`."""
        self._require_binary("outer")
        a, b = to_arrays(a, b)
        return self(reshape(a, _with_axes(a, b.ndim)), b, **options)

    def _outer_on_host(self, a: Any, b: Any, /, **options: Any) -> Any:
        self._require_binary("outer")
        a, b = np.asarray(a), np.asarray(b)
        return self(a.reshape(_with_axes(a, b.ndim)), b, **options)

    def _require_binary(self, method: str) -> None:
        if not self._fewest <= 2 <= self.nin:
            raise ValueError(f"{method} only supported for binary functions")

    # What the user's functions do otherwise

    def _expressions(self, inputs: Sequence[Any], dtype: Any) -> list[Node]:
        return _elementwise.expressions(self.function, inputs, dtype)

    def _prepare_reduce(
        self, x: DeviceArray, axis: Axis, dtype: Any, initial: Any, where: Any
    ) -> tuple[DeviceArray, _native.Frozen, Any]:
        """The elements, what combines them, and the initial value."""
        initial = initial.item() if isinstance(initial, DeviceArray) else initial
        given = {} if initial is None else {"initial": initial}
        with quietly():
            wanted = self.function.reduce(_outline(x), axis, dtype, **given).dtype
        neutral = None if self.identity is None else np.array(self.identity).astype(wanted)[()]
        first = neutral if initial is None else wanted.type(initial)
        x = astype(x, wanted, copy=False)
        if where is not True:
            if neutral is None and self.function not in (np.fmin, np.fmax):
                raise TypeError(f"{self.__name__}.reduce() on the device takes no `where`")
            x = masked(x, where, first if neutral is None else neutral, self.__name__)
        return x, self._combiner(wanted), first

    def _prepare_accumulate(self, x: DeviceArray, dtype: Any) -> tuple[DeviceArray, _native.Frozen]:
        with quietly():
            wanted = self.function.accumulate(_outline(x), 0, dtype).dtype
        return astype(x, wanted, copy=False), self._combiner(wanted)

    def _combiner(self, dtype: np.dtype[Any]) -> _native.Frozen:
        template = _elementwise.OF_COMPLEX.get(self.function) if dtype.kind == "c" else None
        if template is None:
            return _folds.frozen(self.function)
        text = f"import numpy as np\n\ndef combine(a, b):\n    return {template.format('a', 'b')}\n"
        return compiled(text, "combine")

    def _apply_on_host(self, *inputs: Any, out: tuple[Any, ...], dtype: Any) -> Any:
        return self.function(*inputs, out=out, dtype=dtype)

    def _reduce_on_host(self, *args: Any, **kwargs: Any) -> Any:
        if kwargs.get("initial") is None:
            kwargs.pop("initial", None)  # To NumPy, None is the lack of an identity.
        return self.function.reduce(*args, **kwargs)

    def _accumulate_on_host(self, *args: Any, **kwargs: Any) -> Any:
        return self.function.accumulate(*args, **kwargs)


_APPLY = "def apply(operands, i):\n    return operands[0](*operands[1:])\n"


def _cast_on_host(x: Any, dtype: Any) -> Any:
    return x if dtype is None else np.asarray(x).astype(dtype)


def _into_on_host(out: Any, result: Any, casting: Any = "unsafe") -> Any:
    if out is None:
        return result
    np.copyto(out, result, casting)
    return out


class UserUfunc(Ufunc):
    """What `ufunc` makes. The compiler says what types it gives, and how many results."""

    __module__ = "clyth.array"

    def __init__(self, function: Function, inputs: range, identity: Any, associative: bool):
        self.function = function
        if isinstance(function, FunctionType):
            _source.attach(function)
        self.__name__ = getattr(function, "__name__", type(function).__name__)
        self.__doc__ = function.__doc__
        self._fewest, self.nin, self.nout = inputs[0], inputs[-1], None
        self.identity, self._is_associative = identity, associative
        self._statistic = None

    def _expressions(self, inputs: Sequence[Any], dtype: Any) -> list[Node]:
        values = to_values(inputs)
        if dtype is not None:
            dtype = to_dtype(dtype)
            values = [
                _elementwise.converted(x, dtype) if isinstance(x, DeviceArray) else dtype.type(x)
                for x in values
            ]
        values = [_elementwise.in_reach(x, values) for x in values]
        operands = [_folds.frozen(self.function), *values]
        queue = _lazy.queue_of(values)

        def sample(x: Any) -> Any:
            if isinstance(x, DeviceArray) and x.dtype.names:
                return allocate(x._element, (), queue)
            return x.dtype.type(0) if isinstance(x, DeviceArray | Node) else x

        source = _native.Source(queue, compiled(_APPLY, "apply"), [*map(sample, operands)], (1,))
        types = _native.element_types(source)
        call = f"{{0}}({', '.join(f'{{{i}}}' for i in range(1, len(operands)))})"
        parts = {call: types}
        if isinstance(types, tuple):
            parts = {f"{call}[{i}]": part for i, part in enumerate(types)}
        if not parts or any(isinstance(part, tuple) or part.shape for part in parts.values()):
            raise TypeError(f"{self.__name__}() must return a number, a record or a tuple of them")
        # Python's own numbers become NumPy's, as they would in memory.
        nodes = [
            _lazy.node(text if kind.names else f"np.{kind.name}({text})", operands, kind)
            for text, kind in parts.items()
        ]
        return nodes if dtype is None else [_elementwise.converted(node, dtype) for node in nodes]

    def _first(self, x: Any, axis: Axis, initial: Any, where: Any) -> Any:
        """The initial value. The identity serves only where there is nothing else."""
        self._require_binary("reduce")
        if where is not True:
            raise TypeError(f"{self.__name__}.reduce() takes no `where`")
        is_empty = any(x.shape[a] == 0 for a in normalized_axes(axis, x.ndim))
        return self.identity if initial is None and is_empty else initial

    def _prepare_reduce(
        self, x: DeviceArray, axis: Axis, dtype: Any, initial: Any, where: Any
    ) -> tuple[DeviceArray, _native.Frozen, Any]:
        first = self._first(x, axis, initial, where)
        return *self._prepare_accumulate(x, dtype), first

    def _prepare_accumulate(self, x: DeviceArray, dtype: Any) -> tuple[DeviceArray, _native.Frozen]:
        self._require_binary("accumulate")
        return x if dtype is None else astype(x, dtype, copy=False), _folds.frozen(self.function)

    def _apply_on_host(self, *inputs: Any, out: tuple[Any, ...], dtype: Any) -> Any:
        values = [_cast_on_host(x if type(x) in WEAK else np.asarray(x), dtype) for x in inputs]
        shape = np.broadcast_shapes(*map(np.shape, values))
        columns = [
            itertools.repeat(x, math.prod(shape))
            if type(x) in WEAK
            else map(_folds.as_element, np.broadcast_to(x, shape).flat)
            for x in values
        ]
        items = list(map(self.function, *columns))
        like = items[0] if items else _folds.sample(self.function, values)
        arrays = _folds.gathered(items, like, shape)
        arrays = arrays if isinstance(arrays, tuple) else (arrays,)
        results = [
            _into_on_host(target, _cast_on_host(array, dtype)[()], "same_kind")
            for array, target in zip(arrays, self._targets(out, len(arrays)), strict=True)
        ]
        return results[0] if len(results) == 1 else tuple(results)

    def _reduce_on_host(
        self,
        array: Any,
        axis: Axis = 0,
        dtype: Any = None,
        out: Any = None,
        keepdims: bool = False,
        initial: Any = None,
        where: Any = True,
    ) -> Any:
        x = _cast_on_host(np.asarray(array), dtype)
        axis = None if x.ndim == 0 and axis in (0, -1) else axis
        first = self._first(x, axis, initial, where)
        result = _folds.reduce(self.function, x, first, axis=axis, keepdims=keepdims)
        return _into_on_host(out, _cast_on_host(result, dtype))

    def _accumulate_on_host(
        self, array: Any, axis: int = 0, dtype: Any = None, out: Any = None
    ) -> Any:
        self._require_binary("accumulate")
        result = _folds.scan(self.function, _cast_on_host(array, dtype), axis=axis)
        return _into_on_host(out, _cast_on_host(result, dtype))


def _inputs_of(function: Function) -> range | None:
    """How many positional arguments it takes, if that is known and bounded."""
    if not callable(function):
        raise TypeError(f"expected a function, not {describe(function)}")
    try:
        parameters = inspect.signature(function).parameters.values()
    except ValueError:
        return None
    if any(p.kind == p.VAR_POSITIONAL for p in parameters):
        return None
    positional = [p for p in parameters if p.kind <= p.POSITIONAL_OR_KEYWORD]
    return range(max(sum(p.default is p.empty for p in positional), 1), len(positional) + 1)


def _make(
    function: Any, count: int | None, identity: Any = None, associative: bool = True
) -> Ufunc:
    function = _folds.plain(function)
    is_numpys = isinstance(function, np.ufunc)
    inputs = range(function.nin, function.nin + 1) if is_numpys else _inputs_of(function)
    if count is not None:
        if inputs is not None and count not in inputs:
            raise TypeError(f"expected a function of {('one number', 'two numbers')[count - 1]}")
        inputs = range(count, count + 1)
    if not inputs:
        raise TypeError(
            "a ufunc needs a function with a fixed number of parameters, and at least one\n"
            "hint: wrap it in a lambda"
        )
    return Ufunc(function) if is_numpys else UserUfunc(function, inputs, identity, associative)


def ufunc(
    function: Function | None = None, /, *, identity: Any = None, associative: bool = True
) -> Any:
    """Makes a function of numbers apply to each element of arrays, which broadcast.

    `reduce` and `accumulate` take it to be associative, unless told otherwise. `identity` is what
    reducing nothing gives.
    """
    make = functools.partial(_make, count=None, identity=identity, associative=associative)
    return make if function is None else make(function)


def unary_ufunc(function: Function) -> Ufunc:
    """CLyther's name for a `ufunc` of one number."""
    return _make(function, 1)


def binary_ufunc(function: Function) -> Ufunc:
    """CLyther's name for a `ufunc` of two numbers."""
    return _make(function, 2)
