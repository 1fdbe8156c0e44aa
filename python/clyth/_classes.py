"""Live classes, as the compiler asks about them."""

import abc
import ctypes
import dataclasses
import enum
import functools
import sys
import types
import typing
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from clyth._records import is_structure
from clyth._values import element_of
from clyth._vectors import ArrayType

#: Bases that the compiler knows by a class's form, or that add nothing.
LIBRARY_BASES: tuple[object, ...] = (
    object,
    abc.ABC,
    typing.Generic,
    typing.Protocol,
    *ctypes.Structure.__mro__,
    *(kind for kind in enum.IntEnum.__mro__ + enum.IntFlag.__mro__ if kind is not int),
)
METACLASSES = (type, abc.ABCMeta, enum.EnumType, type(ctypes.Structure), type(typing.Protocol))
WRITTEN_BY_DATACLASS = ("__init__", "__eq__", "__lt__", "__le__", "__gt__", "__ge__")
#: The modules that put functions of their own into users' classes.
CLASS_MAKERS = ("collections", "dataclasses", "enum", "typing")
IS_IMMUTABLE = 1 << 8  # Py_TPFLAGS_IMMUTABLETYPE, which only a class written in C has


T = typing.TypeVar("T")


def per_class(function: Callable[[type], T]) -> Callable[[type], T]:
    """Keeps the answers, which each launch with an instance asks for."""
    return functools.lru_cache(maxsize=1024)(function)


class StandIn:
    """Has the place of an entry of a class's `__dict__` while a kernel is emulated."""

    original: Any


class Field(NamedTuple):
    name: str
    default: tuple[object, ...] = ()  # one value, or none
    is_factory: bool = False
    init: bool = True
    compare: bool = True
    keyword_only: bool = False
    ctype: object = None
    repr: bool = True


class Description(NamedTuple):
    name: str
    form: str  # "plain", "named tuple", "structure" or "enum"
    ancestors: list[type]
    fields: list[Field]
    is_dataclass: bool
    is_frozen: bool
    enumerators: list[tuple[str, object]]
    is_int: bool
    is_flag: bool
    exception: str


def _is_named_tuple(cls: type) -> bool:
    return issubclass(cls, tuple) and hasattr(cls, "_field_defaults")


def _is_library_base(base: type, cls: type) -> bool:
    if base is tuple:
        return _is_named_tuple(cls)
    if base is int:
        return issubclass(cls, enum.Enum)
    return base in LIBRARY_BASES or (
        issubclass(base, BaseException) and base.__module__ == "builtins"
    )


def _is_users(cls: type) -> bool:
    package = str(cls.__module__).partition(".")[0]
    is_foreign = package in sys.stdlib_module_names or package in ("numpy", "clyth", "pyopencl")
    is_made = "__dataclass_fields__" in vars(cls) or cls is types.SimpleNamespace
    return (is_made and package != "clyth") or not (is_foreign or cls.__flags__ & IS_IMMUTABLE)


def structure_fields(cls: type) -> list[tuple[Any, ...]]:
    return [field for base in reversed(cls.__mro__) for field in vars(base).get("_fields_", ())]


def _ctype_of(kind: Any) -> object:
    shape: list[int | None] = []
    while issubclass(kind, ctypes.Array):
        shape.append(kind._length_)
        kind = kind._type_
    element = element_of(kind)
    if not np.dtype(kind).isnative:
        raise TypeError("it is in another byte order")
    if shape:
        return ArrayType(element, tuple(shape))
    return kind if is_structure(kind) else element


@per_class
def obstacle(cls: type) -> str | None:
    """Why kernels cannot use a class, to follow its name. None if they can."""
    if not _is_users(cls):
        return ""
    if type(cls) not in METACLASSES:
        return f", whose metaclass is {type(cls).__name__}"
    for base in cls.__mro__[1:]:
        if not _is_users(base) and not _is_library_base(base, cls):
            return f", which derives from {base.__name__}"
    for name, kind, *bits in structure_fields(cls) if is_structure(cls) else ():
        try:
            _ctype_of(kind)
        except TypeError:
            return f", whose field '{name}' is not made of numbers in the host's byte order"
        if bits:
            return f", whose field '{name}' is a bit field"
    return None


def _dataclass_field(field: "dataclasses.Field[Any]") -> Field:
    is_factory = field.default_factory is not dataclasses.MISSING
    default = field.default_factory if is_factory else field.default
    given = () if default is dataclasses.MISSING else (default,)
    return Field(
        field.name,
        given,
        is_factory,
        field.init,
        field.compare,
        field.kw_only is True,
        repr=field.repr,
    )


def describe(cls: Any) -> Description:
    form, fields = "plain", []
    if _is_named_tuple(cls):
        form, defaults = "named tuple", cls._field_defaults
        fields = [
            Field(name, (defaults[name],) if name in defaults else ()) for name in cls._fields
        ]
    elif is_structure(cls):
        form = "structure"
        fields = [Field(name, ctype=_ctype_of(kind)) for name, kind in structure_fields(cls)]
    elif issubclass(cls, enum.Enum):
        form = "enum"
    elif dataclasses.is_dataclass(cls):
        fields = list(map(_dataclass_field, dataclasses.fields(cls)))
    options = getattr(cls, "__dataclass_params__", None)
    built_in = next(base for base in cls.__mro__ if base.__module__ == "builtins")
    return Description(
        cls.__name__,
        form,
        [base for base in cls.__mro__[1:] if not _is_library_base(base, cls)],
        fields,
        options is not None,
        options is not None and options.frozen,
        [(member.name, member._value_) for member in cls] if form == "enum" else [],
        issubclass(cls, int),
        issubclass(cls, enum.Flag),
        built_in.__name__ if issubclass(cls, BaseException) else "",
    )


def number_of(member: Any) -> int:
    """A flag's value, or the position of any other Enum's member."""
    cls: Any = type(member)
    return int(member._value_) if isinstance(member, enum.Flag) else list(cls).index(member)


def _is_library_function(value: object) -> bool:
    function = (
        getattr(value, "__func__", None) if isinstance(value, staticmethod | classmethod) else value
    )
    if not isinstance(function, types.FunctionType):
        return False
    module = str(function.__globals__.get("__name__"))
    return module in CLASS_MAKERS or module.startswith("namedtuple_")


def _written_by_dataclass(cls: Any, name: str) -> tuple[str, object]:
    if name not in WRITTEN_BY_DATACLASS:
        return "absent", None
    if name == "__init__" and any(
        f._field_type.name == "_FIELD_INITVAR" for f in cls.__dataclass_fields__.values()
    ):
        return "opaque", f"the constructor of {cls.__name__}, which has an InitVar: write __init__"
    return "provided", f"dataclasses.{name}"


def member(cls: Any, name: str, value: Any) -> tuple[str, object]:
    """What an entry of a class's `__dict__` is to the compiler.

    - "itself"
    - "other", and the value that stands for it
    - "provided", and a dotted name
    - "opaque", and a phrase for an error message
    - "absent", for the descriptor of a field, and for the rest of what Python put there
    """
    if isinstance(value, StandIn):
        return "other", value.original
    if issubclass(cls, enum.Enum) and name in cls._member_map_:
        return "other", cls._member_map_[name]._value_
    if isinstance(value, types.FunctionType) and value.__code__.co_qualname.startswith(
        "__create_fn__"
    ):
        return _written_by_dataclass(cls, name)
    is_in_c = cls.__flags__ & IS_IMMUTABLE and name in (
        "__new__",
        "__getattribute__",
        "__setattr__",
    )
    is_field = isinstance(value, types.MemberDescriptorType | types.GetSetDescriptorType)
    if (
        is_in_c
        or is_field
        or type(value).__name__ in ("_tuplegetter", "CField")
        or _is_library_function(value)
    ):
        return "absent", None
    is_known = type(value) in (types.FunctionType, property, staticmethod, classmethod)
    if hasattr(type(value), "__get__") and not is_known:
        return "opaque", f"'{cls.__name__}.{name}', which is a {type(value).__name__}"
    return "itself", None
