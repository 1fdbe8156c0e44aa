"""Arguments that are made of others, whose numbers and arrays are passed one by one."""

from collections.abc import Callable, Iterable
from typing import Any

Items = list[tuple[str, Any]]  # each with its keyword, or ""


def unpack(value: Any) -> tuple[str, Items] | None:
    """The kind of group that a value is, and its items. None if it is no group."""
    if type(value) in (tuple, list):
        return type(value).__name__, [("", item) for item in value]
    return None


def repack(value: Any, items: Iterable[Any]) -> Any:
    """A group like `value`, with other items."""
    return type(value)(items)


def map_leaves(value: Any, change: Callable[[Any], Any], outer: tuple[int, ...] = ()) -> Any:
    """Applies `change` to all that is no group. A group is copied only if an item changes."""
    group = unpack(value)
    if group is None or id(value) in outer:
        return change(value)
    old = [item for _, item in group[1]]
    new = [map_leaves(item, change, (*outer, id(value))) for item in old]
    return value if all(a is b for a, b in zip(old, new, strict=True)) else repack(value, new)


def leaves(value: Any) -> list[Any]:
    found: list[Any] = []

    def note(leaf: Any) -> Any:
        found.append(leaf)
        return leaf

    map_leaves(value, note)
    return found
