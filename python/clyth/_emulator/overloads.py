"""Chooses the types in which a built-in computes, as the compiler does in ir/overloads.cpp.

A signature has one family, such as `gentype`. Its other types are fixed, or follow from the member
of the family that the arguments select.
"""

import re
from functools import cache, reduce
from typing import NamedTuple

import numpy as np

from clyth._emulator.catalog import SIGNATURES
from clyth._emulator.promotion import BOOL, FLOAT32, FLOAT64, INT64, DType, NumberType, promote


def _dtypes(codes: str) -> list[DType]:
    return [np.dtype(code) for code in codes.split()]


_INTEGERS, _FLOATS = _dtypes("i1 u1 i2 u2 i4 u4 i8 u8"), _dtypes("f4 f8")
_ANY_LANES, _SHUFFLE_LANES = (1, 2, 3, 4, 8, 16), (2, 4, 8, 16)

_FAMILIES: dict[str, tuple[list[DType], tuple[int, ...]]] = {
    "gentype": (_INTEGERS + _FLOATS, _ANY_LANES),
    "gentyper": (_FLOATS, _ANY_LANES),
    "gentypef": ([FLOAT32], _ANY_LANES),
    "gentypei": (_INTEGERS, _ANY_LANES),
    "gentype32": (_dtypes("i4 u4"), _ANY_LANES),
    "gentypem": (_INTEGERS + _FLOATS, _SHUFFLE_LANES),
    "masktype": (_INTEGERS[::2], _ANY_LANES),
    "narrowtype": (_INTEGERS[:6], _ANY_LANES),
    "nancode": (_dtypes("u4 u8"), _ANY_LANES),
    "geomtype": (_FLOATS, (1, 2, 3, 4)),
    "geomtypef": ([FLOAT32], (1, 2, 3, 4)),
    "crosstype": (_FLOATS, (3, 4)),
}

#: Spreading a scalar over lanes costs more than any number of conversions.
_SPREAD_COST = 8


class Overload(NamedTuple):
    cost: int
    result: NumberType
    parameters: list[NumberType]


def _type_of(term: str, scalar: DType, lanes: int, shuffle_lanes: int) -> NumberType:
    size = scalar.itemsize
    if term == "bool" or (term == "bgentype" and lanes == 1):
        return NumberType(BOOL)
    code = {
        "igentype": f"i{size}",
        "bgentype": f"i{size}",
        "ugentype": f"u{size}",
        "ugentypen": f"u{size}",
        "fgentype": f"f{size}",
        "wgentype": f"{scalar.kind}{2 * size}",
        "intn": "i4",
        "int": "i4",
    }.get(term)
    count = {"sgentype": 1, "int": 1, "gentypen": shuffle_lanes, "ugentypen": shuffle_lanes}
    return NumberType(np.dtype(code) if code else scalar, count.get(term, lanes))


def _candidates(
    family: str, members: list[NumberType], arguments: tuple[NumberType, ...], real: DType
) -> list[DType]:
    """The element types to try, the best first."""
    scalars = _FAMILIES[family][0]
    # Promotion is not associative. NumPy's answer comes from floats first and weak ones last.
    ordered = sorted(members, key=lambda t: 2 if t.weak else t.scalar.kind != "f")
    common = reduce(lambda a, b: promote(a, b, real), ordered)
    if common.scalar == BOOL and family == "masktype":
        return []
    if scalars == [FLOAT32] and all(t.weak or t.scalar != FLOAT64 for t in arguments):
        return scalars
    wants_float = common.scalar.kind == "f" or scalars[0].kind == "f"
    if common.weak:
        return [real, *_FLOATS] if wants_float else _dtypes("i8 u8 i4 u4 i2 i1")
    if wants_float:
        return [promote(common, NumberType(FLOAT32), real).scalar]
    if common.scalar in scalars:
        return [common.scalar]
    return [s for s in _INTEGERS if promote(common, NumberType(s), real).scalar == s]


def _cost(term: str, given: NumberType, wanted: NumberType) -> int | None:
    if given[:2] == wanted[:2]:
        return 0
    if given.lanes > 1 or (given.scalar.kind == "f" and wanted.scalar.kind != "f"):
        return None
    if wanted.lanes == 1:
        return 1
    # A vector selects by its top bits, so a scalar condition must not be spread.
    return None if term in ("igentype", "ugentype") else _SPREAD_COST


def _fit(signature: str, arguments: tuple[NumberType, ...], real: DType) -> Overload | None:
    result, *terms = re.findall(r"\w+", signature)
    if len(terms) != len(arguments):
        return None
    family = next(term for term in terms if term in _FAMILIES)
    scalars, all_lanes = _FAMILIES[family]
    pairs = list(zip(terms, arguments, strict=True))
    lanes = max(given.lanes for term, given in pairs if term != "ugentypen")
    shuffle_lanes = arguments[-1].lanes
    if lanes not in all_lanes or (result == "gentypen" and shuffle_lanes not in _SHUFFLE_LANES):
        return None
    members = [given for term, given in pairs if term in (family, "sgentype")]
    for scalar in _candidates(family, members, arguments, real):
        if scalar not in scalars:
            continue
        types = [_type_of(term, scalar, lanes, shuffle_lanes) for term in (result, *terms)]
        costs = list(map(_cost, terms, arguments, types[1:]))
        if None not in costs:
            return Overload(sum(filter(None, costs)), types[0], types[1:])
    return None


@cache
def match(name: str, arguments: tuple[NumberType, ...], real: DType) -> Overload:
    fits = [_fit(signature, arguments, real) for signature in SIGNATURES[name].split(";")]
    if not any(fits):
        given = ", ".join(map(str, arguments))
        raise TypeError(f"there is no {name}({given}); OpenCL has {SIGNATURES[name]}")
    best = min(filter(None, fits), key=lambda overload: overload.cost)
    if all(t.weak for t in arguments) and best.result.scalar in (INT64, real, BOOL):
        return best._replace(result=best.result._replace(weak=True))
    return best
