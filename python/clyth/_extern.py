"""Functions that are written in OpenCL C."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from clyth._types import ArrayType, Type
from clyth._values import element_of


@dataclass(frozen=True, eq=False)
class Extern:
    """What `clyth.runtime.extern` gives. Called in Python, it runs its stand-in."""

    source: str
    name: str
    parameters: tuple[Type | ArrayType, ...]
    result: Type | None
    writes: tuple[int, ...] | None
    python: Callable[..., Any] | None

    def __call__(self, *arguments: Any) -> Any:
        from clyth._emulator.promotion import as_element
        from clyth._emulator.state import running

        if self.python is None:
            raise NotImplementedError(
                f"{self.name}() is written in OpenCL C, which Python cannot run\n"
                "hint: give extern() a stand-in with python=..."
            )
        code = getattr(self.python, "__code__", None)
        if running.launch is not None and code is not None:
            running.launch.codes[id(code)] = code  # so that its accesses count in races
        pairs = zip(arguments, self.parameters, strict=True)
        value = self.python(*(as_element(x, t) if isinstance(t, Type) else x for x, t in pairs))
        return None if self.result is None else self.result(value)

    def __repr__(self) -> str:
        return f"<extern function {self.name}>"

    def expression(self) -> str:
        """Its declaration, in the names that the compiler gives to expressions."""
        types = ", ".join(repr(t).removeprefix("clyth.") for t in self.parameters)
        result = self.result and self.result.name
        return f"runtime.extern({self.source!a}, {self.name!a}, [{types}], {result}, {self.writes})"


def extern(
    source: str,
    name: str,
    parameters: Sequence[Any],
    result: Any = None,
    writes: Sequence[int] | None = None,
    python: Callable[..., Any] | None = None,
) -> Extern:
    if not isinstance(source, str) or not isinstance(name, str):
        raise TypeError("extern() takes the OpenCL C and the function's name as strings")
    if not isinstance(parameters, tuple | list):
        raise TypeError("the parameters of extern() are a list of types")
    if python is not None and not callable(python):
        raise TypeError("the stand-in for an extern function is a Python function")
    return Extern(
        source,
        name,
        tuple(t if isinstance(t, ArrayType) else element_of(t) for t in parameters),
        None if result is None else element_of(result),
        None if writes is None else tuple(map(int, writes)),
        python,
    )
