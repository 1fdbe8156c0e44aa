"""The outlines from those of Python's functions that take objects, functions or generators.

A model gives NotImplemented for what `transfer` can work out from samples.
"""

import ast
import dataclasses
import functools
import math
from collections.abc import Callable
from typing import Any, NamedTuple

from clyth._emulator import outlines, transfer
from clyth._emulator.arithmetic import Mode
from clyth._emulator.outlines import INDEX, TRUTH, UNKNOWN, Bound, Generator, Many, Visit
from clyth._emulator.protocols import Protocols, class_of


class Call(NamedTuple):
    caller: Protocols
    site: ast.AST
    callee: Any

    def run(self, function: Any, *given: Any) -> Any:
        result = self.caller.call(self.site, function, list(given), {}, Mode(self.caller.real))
        return outlines.unsettle(result) if outlines.is_pending(given) else result

    def each(self, iterable: Any, visit: Visit, most: int = 0) -> None:
        self.caller.each(self.site, iterable, visit, most)

    def is_plain(self, *iterables: Any) -> bool:
        """Whether going through these runs none of the user's code."""
        return not any(
            isinstance(x, Generator) or self.caller.has_special(x, "__iter__") for x in iterables
        )

    def has_samples(self, iterable: Any) -> bool:
        real = self.caller.real
        items = transfer.items_of(self.caller.contents(iterable), real)
        return items is not None and all(outlines.number_type(item, real) for item in items)

    def fold(self, iterable: Any, start: Any, step: Callable[[Any, Any], Any]) -> Any:
        paths = self.caller.paths
        key = paths.make((self.caller.plan, self.site), None), "total"
        paths.state[key] = start

        def visit(item: Any) -> None:
            total = step(paths.state[key], item)
            paths.state[key] = total

        self.each(iterable, visit)
        # Nothing promotes the total between the steps.
        return outlines.unsettle(paths.state.pop(key))


def _total(call: Call, iterable: Any, start: Any = None) -> Any:
    if call.has_samples(iterable) and class_of(start) is None:
        return NotImplemented
    name, neutral = ("add", 0) if call.callee is sum else ("mul", 1)
    mode = Mode(call.caller.real)
    return call.fold(
        iterable,
        neutral if start is None else start,
        lambda total, item: call.caller.operate(call.site, name, total, item, mode),
    )


def _reduce(call: Call, function: Any, iterable: Any, *initial: Any) -> Any:
    step = functools.partial(call.run, function)
    return call.fold(iterable, initial[0], step) if initial else NotImplemented


def _extreme(call: Call, *given: Any, key: Any = None, **default: Any) -> Any:
    iterable = given[0] if len(given) == 1 else tuple(map(outlines.present, given))
    if key is None and not default and call.has_samples(iterable):
        return NotImplemented
    paths = call.caller.paths
    with paths.log() as found:

        def visit(item: Any) -> None:
            if key is not None:
                call.run(key, item)
            found.append(item)

        call.each(iterable, visit)
    return outlines.loosen(paths.join([*found, *default.values()]), paths.real)


def _test(call: Call, iterable: Any) -> Any:
    if call.has_samples(iterable):
        return NotImplemented
    call.caller.stream(call.site, iterable)
    return TRUTH


def _collect(call: Call, iterable: Any = ()) -> Any:
    items = call.caller.items(call.site, iterable)
    return UNKNOWN if any(isinstance(item, Many) for item in items) else call.callee(items)


def _enumerate(call: Call, iterable: Any, start: Any = 0) -> Any:
    if call.is_plain(iterable):
        return NotImplemented
    return Generator(lambda visit, most: call.each(iterable, lambda x: visit((INDEX, x)), most))


def _zip(call: Call, *iterables: Any, strict: Any = False) -> Any:
    if call.is_plain(*iterables):
        return NotImplemented

    def run(visit: Visit, most: int) -> None:
        streams = [call.caller.stream(call.site, iterable) for iterable in iterables]
        call.each(transfer.zip_streams(streams), visit, most)

    return Generator(run)


def _map(call: Call, function: Any, *iterables: Any) -> Any:
    def run(visit: Visit, most: int) -> None:
        if len(iterables) == 1:
            call.each(iterables[0], lambda item: visit(call.run(function, item)), most)
        else:
            call.each(call.run(zip, *iterables), lambda row: visit(call.run(function, *row)), most)

    return Generator(run)


def _filter(call: Call, function: Any, iterable: Any) -> Any:
    def run(visit: Visit, most: int) -> None:
        def test(item: Any) -> None:
            passes = call.caller.truth(
                call.site, item if function is None else call.run(function, item)
            )
            call.caller.paths.branch(passes, lambda: visit(item), lambda: None)

        call.each(iterable, test, most)

    return Generator(run)


def _iter(call: Call, iterable: Any) -> Any:
    if isinstance(iterable, Generator):
        return iterable
    return Generator(lambda visit, most: call.each(iterable, visit, most))


def _next(call: Call, iterator: Any, *default: Any) -> Any:
    if not isinstance(iterator, Generator):
        call.caller.paths.forget()
        return UNKNOWN
    return call.caller.paths.join([call.caller.stream(call.site, iterator).item, *default])


def _replace(call: Call, value: Any, /, **changes: Any) -> Any:
    def copy(one: Any) -> Any:
        cls: Any = class_of(outlines.options_of(one)[0])
        if dataclasses.is_dataclass(cls):
            names = [field.name for field in dataclasses.fields(cls) if field.init]
        else:
            names = getattr(cls, "_fields", [])
        fields = {name: call.caller.attribute(call.site, one, name) for name in names} | changes
        return call.caller.call(call.site, cls or UNKNOWN, [], fields, Mode(call.caller.real))

    return call.caller.dispatch(value, copy)


def _ask_class(call: Call, value: Any, *wanted: Any) -> Any:
    """`type` and `isinstance`."""
    options = outlines.options_of(value)
    if not any(map(class_of, options)) and len(options) == 1:
        return NotImplemented
    found = {class_of(option) for option in options}
    cls = found.pop()
    if found or cls is None or not outlines.is_constant(wanted):
        return TRUTH if wanted else UNKNOWN
    return transfer.apply(issubclass, [cls, *wanted], call.caller.real) if wanted else cls


#: By the function's `id`. Each takes the `Call` first.
MODELS: dict[int, Callable[..., Any]] = {
    id(function): model
    for functions, model in (
        ((sum, math.prod), _total),
        ((functools.reduce,), _reduce),
        ((min, max), _extreme),
        ((any, all), _test),
        ((tuple, list), _collect),
        ((enumerate,), _enumerate),
        ((zip,), _zip),
        ((map,), _map),
        ((filter,), _filter),
        ((iter,), _iter),
        ((next,), _next),
        ((dataclasses.replace,), _replace),
        ((type, isinstance), _ask_class),
        ((functools.partial,), lambda call, f, *given, **named: Bound(f, given, (*named.items(),))),
    )
    for function in functions
}
