"""A kernel as a file, and the two ways to run it: in CPython and through `clythc run`."""

import __future__

import ast
import inspect
import itertools
import re
import sys
import textwrap
import traceback
import types
import warnings
from dataclasses import dataclass

import numpy as np

import clyth.runtime as clrt

FILE = "program.py"
IMPORTS = """\
import cmath
import math

import numpy as np

import clyth
import clyth.runtime as clrt
from clyth import bool_, float32, float64, int8, int16, int32, int64, uint8, uint16, uint32, uint64
from clyth import complex64, complex128, float16, float2, float3, float4, float8, int2, int4, uchar4
"""


@dataclass(frozen=True)
class Raised:
    exception: str
    line: int


def _names_in(code):
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, types.CodeType):
            yield from _names_in(constant)


def _collect(function, definitions):
    """Adds the source of `function`, after that of the functions and numbers that it names."""
    definitions[function.__name__] = ""
    used = {name: function.__globals__.get(name) for name in _names_in(function.__code__)}
    for name, value in {**used, **inspect.getclosurevars(function).nonlocals}.items():
        if name in definitions:
            continue
        if inspect.isfunction(value) and value.__module__ == function.__module__:
            _collect(value, definitions)
        elif type(value) in (int, float, complex, tuple):
            definitions[name] = f"{name} = {value!r}\n"
    del definitions[function.__name__]
    definitions[function.__name__] = textwrap.dedent(inspect.getsource(function))


def _spell(value):
    """An argument as -a takes it. A string is an expression already."""
    if isinstance(value, np.generic):
        return f"np.{type(value).__name__}({value.item()!r})"
    return value if isinstance(value, str) else repr(value)


class Program:
    def __init__(self, kernel, folder, name="program"):
        """`kernel` is a decorated function, or the text of a module that defines `name`."""
        if isinstance(kernel, str):
            body, self.name = textwrap.dedent(kernel), name
        else:
            definitions = {}
            _collect(kernel, definitions)
            body, self.name = "\n\n".join(definitions.values()), kernel.__name__
        self.text = f"{IMPORTS}\n\n{body}"
        self.folder = folder
        (folder / FILE).write_text(self.text, encoding="utf-8")

        nodes = {getattr(node, "name", None): node for node in ast.parse(self.text).body}
        definition = nodes[self.name]
        self.parameters = [parameter.arg for parameter in definition.args.args]
        self.is_task = any("task" in ast.unparse(node) for node in definition.decorator_list)

    def line(self, number):
        return self.text.split("\n")[number - 1]

    def bind(self, arguments):
        assert len(arguments) <= len(self.parameters)
        return dict(zip(self.parameters, arguments, strict=False))

    def load(self):
        """Runs the module in CPython, with annotations left unevaluated, and gives its globals."""
        scope = {}
        modules = set(sys.modules)
        sys.path.insert(0, str(self.folder))
        try:
            exec(compile(self.text, FILE, "exec", __future__.annotations.compiler_flag), scope)
        finally:
            sys.path.remove(str(self.folder))
            for sibling in {path.stem for path in self.folder.glob("*.py")} - modules:
                sys.modules.pop(sibling, None)
        return scope

    def run_in_python(self, arguments, size, offset):
        """Gives the arrays by name, or Raised."""
        scope = self.load()
        values = {
            name: eval(value, scope) if isinstance(value, str) else value
            for name, value in self.bind(arguments).items()
        }
        arrays = {n: v.copy(order="K") for n, v in values.items() if isinstance(v, np.ndarray)}
        clrt.sizes, clrt.offsets = size, offset or (0,) * len(size)
        ranges = [range(o, o + n) for o, n in zip(clrt.offsets, size, strict=True)]
        try:
            with warnings.catch_warnings(action="ignore"):
                for clrt.ids in itertools.product(*ranges):
                    scope[self.name](**{**values, **arrays})
        except Exception as error:
            frames = [f for f in traceback.extract_tb(error.__traceback__) if f.filename == FILE]
            if not frames:
                raise
            return Raised(type(error).__name__, frames[-1].lineno)
        return arrays

    def run_with(self, clythc, arguments, flags, status):
        """Gives the arrays by name, if the run succeeded, and what clythc wrote to stderr."""
        command = ["run", FILE, "-k", self.name, *flags]
        saved = []
        for name, value in self.bind(arguments).items():
            if isinstance(value, np.ndarray):
                np.save(self.folder / f"{name}.npy", value)
                command += ["-a", f"{name}={name}.npy", "--save", f"{name}={name}.after.npy"]
                saved.append(name)
            else:
                command += ["-a", f"{name}={_spell(value)}"]
        result = clythc(*command, status=status)
        arrays = {name: np.load(self.folder / f"{name}.after.npy") for name in saved if status == 0}
        return arrays, result.stderr

    def first_error(self, stderr):
        """The line and the message of the first error."""
        found = re.search(rf"^{FILE}:(\d+):\d+: error: (.*)", stderr, re.MULTILINE)
        assert found, f"no error points into the file:\n{stderr}"
        return int(found[1]), found[2]
