"""A call made ready for the emulator: the compiler's plan for it, as Python values."""

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Local:
    """The value of a parameter that was given `clyth.shared(...)`."""

    element: Any  # a clyth._types.Type
    size: int  # in elements


@dataclass(frozen=True)
class Prepared:
    """A call that the compiler has accepted.

    The three sizes have the same length, and `global_size` is already rounded up to whole groups.
    If one of its numbers is zero there is nothing to run.

    `values` has every parameter, in order, after defaults, `bind` and annotations:

    - A number is Python's own or NumPy's, as the kernel sees it.
    - An array is an `np.ndarray` of scalars over the caller's memory, to be written in place.
      `elements[name]` is its `Type`. If that is a vector, the array's last axis holds the lanes.
    - Shared memory is a `Local`.
    - Anything else (a function, tuple, type, string or vector) is the caller's object.
    """

    global_size: tuple[int, ...]
    local_size: tuple[int, ...] | None  # None for a free kernel
    offset: tuple[int, ...]
    values: dict[str, Any]
    elements: dict[str, Any]
