"""When expressions are computed.

An element-wise operation gives an array that holds only a Node, so that whatever uses it can
compute it in passing. Nothing may show this but speed. So such an array is `pending`, and is
computed before clyth writes to memory that it reads. Others can write to wrapped or exported memory
at any time, so an operation on that is computed at once.
"""

import math
import sys
import weakref
from collections.abc import Sequence
from typing import Any

import numpy as np

from clyth import _native
from clyth._errors import DeviceMemoryError
from clyth._memory import DeviceArray, Shape, Storage, allocate
from clyth._values import element_of
from clyth.array._expression import (
    LOCK,
    Node,
    Operand,
    Position,
    broadcast_strides,
    leaves,
    weight_of,
    write,
)

# OpenCL promises only 1024 bytes for a kernel's parameters.
HEAVIEST = 64
# Each keeps its inputs alive, and every write looks through them all.
MOST_PENDING = 64

# Their frames stand between the program and `node`.
_RELAYS = frozenset(
    ["clyth._operators"]
    + [f"clyth.array._{name}" for name in ("lazy", "elementwise", "ufunc", "dispatch", "public")]
)


def _call_site() -> object:
    frame = sys._getframe(1)
    while frame.f_back is not None and frame.f_globals.get("__name__") in _RELAYS:
        frame = frame.f_back
    return id(frame.f_code), frame.f_lasti


def common_shape(shapes: Sequence[Shape]) -> Shape:
    if all(shape == shapes[0] for shape in shapes):
        return shapes[0] if shapes else ()
    try:
        return np.broadcast_shapes(*shapes)
    except ValueError:
        shown = " ".join(str(shape).replace(" ", "") for shape in shapes)
        raise ValueError(f"operands could not be broadcast together with shapes {shown}") from None


def queue_of(operands: Sequence[object]) -> _native.Queue:
    """That of the first array."""
    for operand in operands:
        if isinstance(operand, DeviceArray | Node):
            return operand.queue
    return _native.current_queue()


def node(template: str, operands: Sequence[Operand], dtype: np.dtype[Any]) -> Node:
    """An expression. Operands that are better not computed along with it are computed now."""
    shape = common_shape(
        [x.shape for x in operands if isinstance(x, DeviceArray | Node | Position)]
    )
    site = _call_site()
    sites, parts, room = {site}, [], HEAVIEST
    with LOCK:
        for part in operands:
            if isinstance(part, DeviceArray) and part._node is not None:
                part = part._node
            if isinstance(part, Node) and part.stored is None:
                # A result that comes round to the same line again is carried by a loop, and would
                # make a different kernel each time.
                is_carried = site in part.sites
                is_repeated = math.prod(part.shape) < math.prod(shape)
                if is_carried or is_repeated or part.weight > room:
                    part.evaluate()
                else:
                    sites |= part.sites
            room -= weight_of(part)
            parts.append(part)
    made = Node(template, parts, dtype, shape, queue_of(parts))
    made.sites = frozenset(sites)
    return made


def is_private(storage: Storage) -> bool:
    return isinstance(storage, np.ndarray) or storage.is_private


def defer(expression: Node) -> DeviceArray:
    """The array of an expression."""
    for part in expression.operands:
        read = part.stored if isinstance(part, Node) else part
        if isinstance(read, DeviceArray) and not is_private(read._storage):
            return expression.evaluate()
    array = DeviceArray(None, element_of(expression.dtype), expression.shape)
    array._node = expression
    key, pending = id(array), _native.pending
    with LOCK:
        if len(pending) >= MOST_PENDING:
            _settle(next(iter(pending.copy().values()))())
        pending[key] = weakref.ref(array, lambda _: pending.pop(key, None))
    return array


def _give_own_inputs(operand: Operand) -> Operand:
    if isinstance(operand, Node) and operand.stored is None:
        operand.operands = [_give_own_inputs(inner) for inner in operand.operands]
    elif isinstance(operand, Node | DeviceArray):
        return copy_of(next(leaves(operand)))
    return operand


def _settle(array: DeviceArray | None) -> None:
    if array is None or array._node is None:
        return
    try:
        array._evaluate()
    except DeviceMemoryError:
        # A broadcast result can be too large for the device, which must not stop other work.
        _give_own_inputs(array._node)
        _native.pending.pop(id(array), None)


def settle(storage: Storage | None = None) -> None:
    """Computes the pending arrays that read this memory, or else all of them."""
    with LOCK:
        for reference in _native.pending.copy().values():
            array = reference()
            if array is not None and (
                storage is None or any(leaf._storage is storage for leaf in leaves(array))
            ):
                _settle(array)


def copy_of(array: DeviceArray) -> DeviceArray:
    """In new memory, in C order."""
    copy = allocate(array._element, array.shape, array.device)
    if array.device is None:
        copy.set(array.get())
    else:
        write(copy, array)
    return copy


def _span(array: DeviceArray) -> tuple[int, int, int]:
    """Its allocation, and the bytes of that from its lowest address to its highest."""
    allocation, start = array._buffer().place
    reach = [(extent - 1) * step for extent, step in zip(array.shape, array.strides, strict=True)]
    start += array.offset
    low, high = sum(r for r in reach if r < 0), sum(r for r in reach if r > 0)
    return allocation, start + low, start + high + array.itemsize


def may_overlap(a: DeviceArray, b: DeviceArray) -> bool:
    if a._storage is not b._storage and (is_private(a._storage) or is_private(b._storage)):
        return False
    (a_in, a_low, a_high), (b_in, b_low, b_high) = _span(a), _span(b)
    return a_in == b_in and a_low < b_high and b_low < a_high


def is_same_view(a: DeviceArray, target: DeviceArray) -> bool:
    """Whether `a`, once broadcast, has each of the target's elements in its own place."""
    return (
        a._storage is target._storage
        and (a.offset, a._element) == (target.offset, target._element)
        and broadcast_strides(a, target.shape) == broadcast_strides(target, target.shape)
    )


def prepare_to_write(target: DeviceArray) -> None:
    if not target._buffer().writable or any(
        extent > 1 and step == 0 and target.size
        for extent, step in zip(target.shape, target.strides, strict=True)
    ):
        raise ValueError("assignment destination is read-only")
    settle(target._storage)


def store(target: DeviceArray, value: Operand) -> None:
    """Assigns, as if all of `value` were computed first. It has the target's type."""
    with LOCK:
        prepare_to_write(target)
        if any(may_overlap(x, target) and not is_same_view(x, target) for x in leaves(value)):
            assert isinstance(value, Node | DeviceArray)
            value = value.evaluate() if isinstance(value, Node) else copy_of(value)
        write(target, value)
