"""The functions of iterables that the compiler provides, written in the kernel language.

`module__name` is `module.name`. Each runs in place in its caller, and what goes wrong in it is
reported at the user's call. `_clyth` is in primitives.cpp.
"""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

import _clyth

Function = Callable[..., Any]
Items = Iterable[Any]


def builtins__sum(iterable: Items, start: Any = 0) -> Any:
    total = start
    for item in iterable:
        total = total + item
    return total


def math__prod(iterable: Items, *, start: Any = 1) -> Any:
    product = start
    for item in iterable:
        product = product * item
    return product


def functools__reduce(function: Function, iterable: Items, initial: Any = ...) -> Any:
    if initial is not ...:
        total = initial
        for item in iterable:
            total = function(total, item)
        return total
    last = None
    for item in itertools__accumulate(iterable, function):
        last = (item,)
    if last is None:
        raise TypeError("reduce() of empty iterable with no initial value")
    return last[0]


def _extreme(arguments: Any, key: Function | None, default: Any, is_max: bool) -> Any:
    best: Any = None
    for item in arguments[0] if len(arguments) == 1 else arguments:
        rank = item if key is None else key(item)
        if best is None or (rank > best[0] if is_max else rank < best[0]):
            best = (item,) if key is None else (rank, item)
    if best is not None:
        return best[-1]
    if default is not ...:
        return default
    raise ValueError(f"{'max' if is_max else 'min'}() iterable argument is empty")


def builtins__min(*arguments: Any, key: Function | None = None, default: Any = ...) -> Any:
    return _extreme(arguments, key, default, False)


def builtins__max(*arguments: Any, key: Function | None = None, default: Any = ...) -> Any:
    return _extreme(arguments, key, default, True)


def builtins__any(iterable: Items) -> bool:
    for item in iterable:
        if item:
            return True
    return False


def builtins__all(iterable: Items) -> bool:
    for item in iterable:
        if not item:
            return False
    return True


def operator__contains(container: Any, wanted: Any) -> bool:
    for item in container.flat if _clyth.is_array(container) else container:
        if item == wanted:
            return True
    return False


def builtins__next(iterator: Items, default: Any = ...) -> Any:
    if not _clyth.is_iterator(iterator):
        _clyth.refuse("next() needs a generator or an iterator", "call iter(...) on it first")
    taken = _clyth.advance(iterator)
    if taken is not None:
        return taken[0]
    if default is not ...:
        return default
    raise StopIteration


def builtins__enumerate(iterable: Items, start: int = 0) -> Iterator[Any]:
    count = start
    for item in iterable:
        yield count, item
        count += 1


def _take_each(iterators: Any) -> Any:
    if len(iterators) == 0:
        return ()
    first = _clyth.advance(iterators[0])
    if first is None:
        return None
    rest = _take_each(iterators[1:])
    return None if rest is None else first + rest


def builtins__zip(first: Items, *others: Items, strict: bool) -> Iterator[Any]:
    iterators = tuple([iter(other) for other in others])
    for item in first:
        rest = _take_each(iterators)
        if rest is None:
            if strict:
                raise ValueError("zip() arguments have different lengths")
            return
        yield (item, *rest)
    for iterator in iterators:
        if strict and _clyth.advance(iterator) is not None:
            raise ValueError("zip() arguments have different lengths")


def builtins__map(function: Function, *iterables: Items) -> Iterator[Any]:
    if len(iterables) == 1:
        for item in iterables[0]:
            yield function(item)
    else:
        yield from itertools__starmap(function, zip(*iterables, strict=False))


def builtins__filter(function: Function | None, iterable: Items) -> Iterator[Any]:
    for item in iterable:
        if item if function is None else function(item):
            yield item


def list__sort(items: Any, *, key: Function | None = None, reverse: bool = False) -> None:
    items[:] = builtins__sorted(items, key=key, reverse=reverse)


def _sink(ranked: Any, count: int, reverse: bool) -> Any:
    """Moves the item at `count` down among the sorted ones before it, which keeps ties in order."""
    if count == 0:
        return ranked
    low, high = ranked[count - 1], ranked[count]
    swaps = low[0] < high[0] if reverse else high[0] < low[0]
    pair = (high, low) if swaps else (low, high)
    return _sink(ranked[: count - 1] + pair + ranked[count + 1 :], count - 1, reverse)


def builtins__sorted(iterable: Items, *, key: Function | None = None, reverse: bool = False) -> Any:
    ranked = tuple([(item,) if key is None else (key(item), item) for item in iterable])
    for count in tuple(range(1, len(ranked))):
        ranked = _sink(ranked, count, reverse)
    return [entry[-1] for entry in ranked]


def list__assign(items: Any, positions: range, values: Any) -> None:
    if len(positions) != len(values):
        raise ValueError("a list in a kernel cannot change its length")
    for position, value in zip(positions, values, strict=False):
        items[position] = value


def list__copy(items: Any) -> Any:
    return items[:]


def list__reverse(items: Any) -> None:
    items[:] = items[::-1]


def list__count(items: Items, wanted: Any) -> int:
    return sum(1 for item in items if item == wanted)


def list__index(items: Items, wanted: Any) -> int:
    for position, item in enumerate(items):
        if item == wanted:
            return position
    raise ValueError("the value is not in the sequence")


def operator__itemgetter(index: Any) -> Function:
    return lambda container, index=index: container[index]


def operator__attrgetter(name: str) -> Function:
    return lambda instance, name=name: getattr(instance, name)


def operator__getitem(container: Any, index: Any) -> Any:
    return container[index]


def itertools__chain(*iterables: Items) -> Iterator[Any]:
    for iterable in iterables:
        yield from iterable


def itertools_chain__from_iterable(iterables: Items) -> Iterator[Any]:
    for iterable in iterables:
        yield from iterable


def itertools__count(start: Any = 0, step: Any = 1) -> Iterator[Any]:
    value = start
    while True:
        yield value
        value = value + step


def itertools__repeat(value: Any, times: int | None = None) -> Iterator[Any]:
    for _ in itertools__count() if times is None else range(times):
        yield value


def itertools__starmap(function: Function, iterable: Items) -> Iterator[Any]:
    for arguments in iterable:
        yield function(*arguments)


def itertools__takewhile(predicate: Function, iterable: Items) -> Iterator[Any]:
    for item in iterable:
        if not predicate(item):
            return
        yield item


def itertools__dropwhile(predicate: Function, iterable: Items) -> Iterator[Any]:
    drops = True
    for item in iterable:
        drops = drops and bool(predicate(item))
        if not drops:
            yield item


def itertools__filterfalse(predicate: Function | None, iterable: Items) -> Iterator[Any]:
    for item in iterable:
        if not (item if predicate is None else predicate(item)):
            yield item


def itertools__compress(data: Items, selectors: Items) -> Iterator[Any]:
    for item, is_selected in zip(data, selectors, strict=False):
        if is_selected:
            yield item


def itertools__zip_longest(*iterables: Items, fillvalue: Any = None) -> Iterator[Any]:
    iterators = tuple([iter(iterable) for iterable in iterables])
    while True:
        taken = tuple([_clyth.advance(iterator) for iterator in iterators])
        if all(tuple([one is None for one in taken])):
            return
        yield tuple([fillvalue if one is None else one[0] for one in taken])


def itertools__islice(iterable: Items, *bounds: Any) -> Iterator[Any]:
    start, stop, step = (0, bounds[0], 1) if len(bounds) == 1 else (*bounds, 1)[:3]
    wanted = start or 0
    if wanted < 0 or (stop is not None and stop < 0) or (step is not None and step < 1):
        raise ValueError("islice() needs bounds that are not negative, and a positive step")
    if stop is not None and max(wanted, stop) == 0:
        return
    source = iter(iterable)
    for position in itertools__count() if stop is None else range(max(wanted, stop)):
        taken = _clyth.advance(source)
        if taken is None:
            return
        if position == wanted and (stop is None or position < stop):
            yield taken[0]
            wanted += step or 1


def itertools__accumulate(
    iterable: Items, func: Function | None = None, *, initial: Any = None
) -> Iterator[Any]:
    total = initial
    if initial is not None:
        yield total
    for item in iterable:
        total = item if total is None else total + item if func is None else func(total, item)
        yield total


def itertools__pairwise(iterable: Items) -> Iterator[Any]:
    previous = None
    for item in iterable:
        if previous is not None:
            yield previous[0], item
        previous = (item,)


def _pool(iterable: Items) -> Any:
    return tuple(iterable) if _clyth.is_iterator(iterable) else iterable


def _product(pools: Any, chosen: Any) -> Iterator[Any]:
    if len(pools) == 0:
        yield chosen
    else:
        for item in pools[0]:
            yield from _product(pools[1:], (*chosen, item))


def itertools__product(*iterables: Items, repeat: int = 1) -> Iterator[Any]:
    return _product(tuple([_pool(iterable) for iterable in iterables]) * repeat, ())


def _combinations(pool: Any, first: int, count: int, chosen: Any) -> Iterator[Any]:
    if count == 0:
        yield chosen
    else:
        for position in range(first, len(pool)):
            yield from _combinations(pool, position + 1, count - 1, (*chosen, pool[position]))


def itertools__combinations(iterable: Items, r: int) -> Iterator[Any]:
    return _combinations(_pool(iterable), 0, r, ())


def _permutations(pool: Any, count: int, used: Any) -> Iterator[Any]:
    if count == 0:
        yield tuple([pool[position] for position in used])
    else:
        for position in range(len(pool)):
            if position not in used:
                yield from _permutations(pool, count - 1, (*used, position))


def itertools__permutations(iterable: Items, r: int | None = None) -> Iterator[Any]:
    pool = _pool(iterable)
    return _permutations(pool, len(tuple(pool)) if r is None else r, ())


def itertools__cycle(iterable: Items) -> Iterator[Any]:
    pool = tuple(iterable)  # a copy, as Python keeps one
    position = 0
    while len(pool) > 0:
        yield pool[position]
        position = (position + 1) % len(pool)


def _bisect(a: Any, is_after: Function, low: int, high: int | None, key: Function | None) -> int:
    if low < 0:
        raise ValueError("lo must be non-negative")
    low, high = int(low), len(a) if high is None else int(high)
    while low < high:
        middle = (low + high) // 2
        if is_after(a[middle] if key is None else key(a[middle])):
            low = middle + 1
        else:
            high = middle
    return low


def bisect__bisect_left(a: Any, x: Any, lo: int = 0, hi: Any = None, *, key: Any = None) -> int:
    return _bisect(a, lambda item: item < x, lo, hi, key)


def bisect__bisect_right(a: Any, x: Any, lo: int = 0, hi: Any = None, *, key: Any = None) -> int:
    return _bisect(a, lambda item: not x < item, lo, hi, key)


bisect__bisect = bisect__bisect_right
