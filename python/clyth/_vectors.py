"""What the types of `clyth._types` are made of: scalar types, vectors and array annotations."""

import math
from collections.abc import Callable, Iterator
from functools import cache
from typing import Any, NoReturn, Self

import numpy as np

Lanes = np.ndarray[Any, np.dtype[Any]]


class Type(type):
    """The class of `float32`, `float4` and the like. Calling one converts; indexing annotates."""

    scalar: np.dtype[Any]
    lanes: int
    dtype: np.dtype[Any]

    def __getitem__(cls, dimensions: Any) -> "ArrayType":
        shape: list[int | None] = []
        for part in dimensions if isinstance(dimensions, tuple) else (dimensions,):
            if isinstance(part, slice) and part == slice(None):
                shape.append(None)
            elif isinstance(part, int | np.integer) and part >= 0:
                shape.append(int(part))
            else:
                raise TypeError("each dimension of an array type is ':' or a constant size")
        return ArrayType(cls, tuple(shape))

    def __repr__(cls) -> str:
        return f"clyth.{cls.__name__}"

    def __eq__(cls, other: object) -> bool:
        if isinstance(other, Type):
            return cls is other
        if not isinstance(other, type | np.dtype):
            return NotImplemented
        try:
            return bool(cls.dtype == other)
        except (TypeError, ValueError):
            return False

    __hash__ = type.__hash__

    @property
    def name(cls) -> str:
        return cls.__name__

    @property
    def kind(cls) -> str:
        return cls.scalar.kind

    @property
    def itemsize(cls) -> int:
        return cls.dtype.itemsize

    @property
    def type(cls) -> "Type":
        return cls


class ScalarType(Type):
    """A type whose values are NumPy's scalars."""

    def __call__(cls, value: Any = 0, /, *imag: Any) -> Any:
        if not imag:
            return cast(value, cls.scalar)
        if cls.scalar.kind != "c" or len(imag) > 1:
            raise TypeError(f"too many arguments for {cls.name}()")
        return cls.scalar.type(complex(*(cast(x, part_of(cls.scalar)) for x in (value, *imag))))

    def __instancecheck__(cls, value: object) -> bool:
        return isinstance(value, np.generic) and value.dtype == cls.scalar


class ArrayType:
    """An annotation such as `float32[:, 3]`. In `shape`, None stands for `:`."""

    __slots__ = ("element", "shape")

    def __init__(self, element: Type, shape: tuple[int | None, ...]) -> None:
        self.element = element
        self.shape = shape

    def __repr__(self) -> str:
        dimensions = ", ".join(":" if extent is None else str(extent) for extent in self.shape)
        return f"{self.element!r}[{dimensions or '()'}]"

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, ArrayType):
            return NotImplemented
        return self.element is other.element and self.shape == other.shape

    def __hash__(self) -> int:
        return hash((self.element, self.shape))


def part_of(scalar: np.dtype[Any]) -> np.dtype[Any]:
    """The type of a complex number's parts. Any other type is its own."""
    return np.dtype(scalar.char.lower()) if scalar.kind == "c" else scalar


def _is_array(value: object) -> bool:
    """NumPy's, or that of an emulated kernel."""
    return hasattr(value, "__array_function__")


def cast(value: Any, to: np.dtype[Any]) -> Any:
    """An explicit conversion to a NumPy scalar: integers wrap, and nothing is out of range."""
    if type(value) is to.type:
        return value
    if isinstance(value, complex | np.complexfloating):
        if to.kind not in "bc":
            raise TypeError(f"cannot convert a complex number to {to.name}")
    elif not isinstance(value, int | float | np.generic):
        if to.kind == "f" and isinstance(value, str):
            return to.type(value)
        if _is_array(value):
            return value.astype(to) if value.ndim else cast(value[()], to)
        method = {"b": "__bool__", "f": "__float__", "c": "__complex__"}.get(to.kind, "__int__")
        for name in (method, "__float__", "__index__"):
            if hasattr(value, name) and not isinstance(value, Vector | type):
                return cast(getattr(value, name)(), to)
        raise TypeError(f"{to.name}() needs a number, and this is {type(value).__name__}")
    if to.kind not in "iu":
        return to.type(value)
    whole = int(value) if isinstance(value, int) or math.isfinite(value) else 0
    bits = 8 * to.itemsize
    half = 1 << (bits - 1) if to.kind == "i" else 0
    return to.type((whole + half) % (1 << bits) - half)


@cache
def swizzle(lanes: int, name: str) -> tuple[int, ...]:
    """The positions that an attribute such as `xy`, `s0f` or `hi` names. Empty if it is none."""
    half = lanes // 2
    halves = {
        "lo": (0, half, 1),
        "hi": (half, lanes, 1),
        "even": (0, lanes, 2),
        "odd": (1, lanes, 2),
    }
    if name in halves:
        return () if lanes == 3 else tuple(range(*halves[name]))
    if name.startswith(("s", "S")):
        positions = tuple("0123456789abcdef".find(digit) for digit in name[1:].lower())
    else:
        positions = tuple("xyzw".find(letter) for letter in name)
    is_valid = len(positions) in (1, 2, 3, 4, 8, 16) and all(0 <= p < lanes for p in positions)
    return positions if is_valid else ()


def _operator(ufunc: np.ufunc, *, reflected: bool = False) -> Callable[["Vector", Any], Any]:
    def apply(self: "Vector", other: Any) -> Any:
        operand = self._operand(other)
        if operand is None:
            return NotImplemented
        return vector(ufunc(operand, self._lanes) if reflected else ufunc(self._lanes, operand))

    return apply


def _comparison(ufunc: np.ufunc) -> Callable[["Vector", Any], Any]:
    def apply(self: "Vector", other: Any) -> Any:
        operand = self._operand(other)
        if operand is None:
            return NotImplemented
        common = np.result_type(self._lanes, operand)
        return mask(ufunc(self._lanes, np.asarray(operand, common)), common)

    return apply


class Vector(metaclass=Type):
    """The base of the vector types. A vector never changes; a kernel's `v.x = 1` rebinds `v`."""

    __slots__ = ("_lanes",)
    _lanes: Lanes
    __array_ufunc__ = None  # so that `np.float32(2) * v` comes to __rmul__

    def __new__(cls, *parts: Any) -> Self:
        return build(cls, parts or (0,), cast)  # type: ignore[no-any-return]

    def __getattr__(self, name: str) -> Any:
        if name == "_lanes":
            raise AttributeError(name)
        positions = swizzle(len(self._lanes), name)
        if len(positions) == 1:
            return self._lanes[positions[0]]
        if not positions:
            raise AttributeError(f"{type(self).name} has no attribute '{name}'")
        return vector(self._lanes.take(positions))

    def __setattr__(self, name: str, value: Any) -> NoReturn:
        raise AttributeError("this vector is a value that cannot be changed in place")

    def __getitem__(self, index: Any) -> Any:
        position, count = index.__index__(), len(self._lanes)
        if not -count <= position < count:
            raise IndexError(f"index {position} is out of range for length {count}")
        return self._lanes[position]

    def __len__(self) -> int:
        return len(self._lanes)

    def __iter__(self) -> Iterator[Any]:
        return iter(self._lanes)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Lanes:
        return np.array(self._lanes, dtype)

    def __reduce__(self) -> tuple[Any, ...]:
        return vector, (self._lanes,)

    def __repr__(self) -> str:
        return f"{type(self).name}({', '.join(map(str, self._lanes))})"

    def __bool__(self) -> NoReturn:
        raise TypeError(
            f"the truth of a {type(self).name} is ambiguous; use clrt.any(...) or clrt.all(...)"
        )

    def _operand(self, other: Any) -> Any:
        if isinstance(other, int | float | np.generic):
            return other
        if not isinstance(other, Vector):
            return None
        if len(other._lanes) != len(self._lanes):
            names = f"{type(self).name} and {type(other).name}"
            raise TypeError(f"{names} have different numbers of lanes")
        return other._lanes

    def __neg__(self) -> Any:
        return vector(-self._lanes)

    def __pos__(self) -> Self:
        return self

    def __invert__(self) -> Any:
        return vector(~self._lanes)

    def __abs__(self) -> Any:
        return vector(abs(self._lanes))

    __add__ = __radd__ = _operator(np.add)
    __mul__ = __rmul__ = _operator(np.multiply)
    __and__ = __rand__ = _operator(np.bitwise_and)
    __or__ = __ror__ = _operator(np.bitwise_or)
    __xor__ = __rxor__ = _operator(np.bitwise_xor)
    __sub__ = _operator(np.subtract)
    __rsub__ = _operator(np.subtract, reflected=True)
    __truediv__ = _operator(np.true_divide)
    __rtruediv__ = _operator(np.true_divide, reflected=True)
    __floordiv__ = _operator(np.floor_divide)
    __rfloordiv__ = _operator(np.floor_divide, reflected=True)
    __mod__ = _operator(np.remainder)
    __rmod__ = _operator(np.remainder, reflected=True)
    __pow__ = _operator(np.power)
    __rpow__ = _operator(np.power, reflected=True)
    __lshift__ = _operator(np.left_shift)
    __rlshift__ = _operator(np.left_shift, reflected=True)
    __rshift__ = _operator(np.right_shift)
    __rrshift__ = _operator(np.right_shift, reflected=True)
    __eq__ = _comparison(np.equal)
    __ne__ = _comparison(np.not_equal)
    __lt__ = _comparison(np.less)
    __le__ = _comparison(np.less_equal)
    __gt__ = _comparison(np.greater)
    __ge__ = _comparison(np.greater_equal)


#: Every type, by its element and number of lanes.
TYPES: dict[tuple[np.dtype[Any], int], Any] = {}

_set_lanes = Vector.__dict__["_lanes"].__set__


def define(name: str, scalar: np.dtype[Any], lanes: int) -> Type:
    members = {"__module__": "clyth", "__slots__": ()}
    made = ScalarType(name, (), members) if lanes == 1 else Type(name, (Vector,), members)
    made.scalar, made.lanes = scalar, lanes
    made.dtype = scalar if lanes == 1 else np.dtype((scalar, (lanes,)))
    TYPES[scalar, lanes] = made
    return made


def vector(lanes: Lanes) -> Any:
    """The vector that holds `lanes`, which nothing may change afterwards."""
    made = object.__new__(TYPES[lanes.dtype, len(lanes)])
    _set_lanes(made, lanes)
    return made


def mask(truths: Lanes, compared: np.dtype[Any]) -> Any:
    """OpenCL's result of a test on vectors: -1 or 0, in signed lanes as wide as those compared."""
    return vector(-truths.astype(f"i{compared.itemsize}"))


def build(to: Type, parts: tuple[Any, ...], convert: Callable[[Any, np.dtype[Any]], Any]) -> Any:
    """A vector from scalars and shorter vectors, or from one sequence of them."""
    if len(parts) == 1 and (isinstance(parts[0], tuple | list) or _is_array(parts[0])):
        parts = tuple(parts[0])
    lanes = []
    for part in parts:
        if isinstance(part, Vector):
            lanes += [cast(lane, to.scalar) for lane in part]
        else:
            lanes.append(convert(part, to.scalar))
    if len(lanes) == 1:
        lanes *= to.lanes
    if len(lanes) != to.lanes:
        raise TypeError(f"a {to.name} has {to.lanes} lanes, and this gives {len(lanes)}")
    return vector(np.array(lanes, to.scalar))
