"""Finds the text that a live function was compiled from.

A file can be edited after it is imported, and a name such as "<string>" can stand for many texts.
So a text is believed only if compiling it gives the function's own code object.
"""

import __future__

import ast
import functools
import inspect
import itertools
import linecache
import os
import sys
import time
import tokenize
from collections.abc import Iterator
from contextlib import suppress
from importlib.machinery import SourceFileLoader
from importlib.util import decode_source
from types import CodeType, FrameType, FunctionType
from typing import NamedTuple

from clyth._errors import CompileError
from clyth._quiet import quietly

MOST_REMEMBERED = 256
INHERITED_FLAGS = __future__.annotations.compiler_flag
COPIED = "<dynamic-code>"  # what cloudpickle puts for the file of the code that it copies

Definition = ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda


class Source(NamedTuple):
    file: str
    text: str  # the whole file or cell
    line: int  # of the `def` or `lambda` keyword
    column: int  # in bytes from 0


class Passport:
    """An attribute of a function. When cloudpickle copies the two, this brings the source along."""

    def __init__(self, function: FunctionType):
        self.function = function

    def __reduce__(self) -> tuple[object, ...]:
        from clyth import _pickling

        return _pickling.reduce_passport(self)


_loaded_at = time.time()
# Code objects that differ only in their files are equal, so the keys have both.
_remembered: dict[tuple[str, CodeType], tuple[str, ...]] = {}
_received: dict[tuple[str, str], None] = {}  # files and their texts, oldest first


def receive(function: FunctionType, file: str, text: str) -> None:
    """Notes where another process found the function that this one is a copy of."""
    file, text = sys.intern(file), sys.intern(text)
    vars(function)["_clyth_origin"] = file, text
    _received[file, text] = None


def attach(function: FunctionType) -> None:
    """Keeps a function's source, for this process and for any that is sent the function."""
    remember(function.__code__)
    vars(function)["_clyth_passport"] = Passport(function)


def remember(code: CodeType) -> None:
    """Keeps the texts that may define a function, now that it is being decorated.

    By its first call the file may have been edited, and the string given to `exec` may be gone.
    """
    key = code.co_filename, code
    if key in _remembered:
        return
    _remembered[key] = (*_read(code.co_filename), *_given_to_exec(code))
    for oldest in list(_remembered)[:-MOST_REMEMBERED]:
        _remembered.pop(oldest, None)


def find(function: FunctionType) -> Source:
    found = find_or_explain(function)
    if isinstance(found, str):
        code = function.__code__
        message = f"{code.co_filename}:{code.co_firstlineno}: error: cannot compile {found}"
        raise CompileError(message, code.co_filename, code.co_firstlineno)
    return found


def find_or_explain(function: FunctionType) -> Source | str:
    """The function's source, or else a phrase that names it and says why there is none."""
    code = function.__code__
    file = code.co_filename
    here = ((file, text) for text in _candidates(function))
    for origin, text in itertools.chain(_origins(function), here):
        if node := _match(text, code):
            return Source(origin, text, node.lineno, node.col_offset)

    if _is_rewritten_on_import(function):
        for text in _read(file):
            if node := locate(text, code):
                return Source(file, text, node.lineno, node.col_offset)

    name = f"the function '{code.co_name}'"
    if code.co_name == "<lambda>" and any(line[2] is None for line in code.co_positions()):
        return f"{name}, because Python is keeping no column numbers: write it with def"
    if file == COPIED:
        return f"{name}, because it was pickled without its source: mark it with @clyth.device"
    if os.path.isfile(file):
        return (
            f"{name}, because {file} has changed since it was imported:"
            " reload the module, or start Python again"
        )
    return (
        f"{name}, because Python did not keep its source, {file}:"
        " define it in a file, or in an IPython or Jupyter cell"
    )


def _origins(function: FunctionType) -> Iterator[tuple[str, str]]:
    """The files, with their texts, that a function may have had before it was pickled."""
    if origin := vars(function).get("_clyth_origin"):
        yield origin
    file = function.__code__.co_filename
    yield from (known for known in reversed(list(_received)) if file in (known[0], COPIED))
    if file != COPIED:
        return
    script = str(function.__globals__.get("__file__"))
    yield from ((script, text) for text in _read(script))
    # Unpickling a class in the process that defined it replaces its methods with copies.
    for name, entry in reversed(list(linecache.cache.items())):
        if len(entry) == 4 and entry[1] is None:  # with no time, as a notebook's cell is
            yield name, "".join(entry[2])


def _candidates(function: FunctionType) -> Iterator[str]:
    code = function.__code__
    file = code.co_filename
    yield from _remembered.get((file, code), ())
    yield from _read(file)
    # Notebook cells, doctests and zip files are here.
    yield "".join(linecache.getlines(file, function.__globals__))
    if from_code := getattr(linecache, "_getlines_from_code", None):  # Python 3.13's prompt
        yield "".join(from_code(code))
    if file == "<string>":
        for argument in sys.orig_argv:
            yield argument.removeprefix("-c")
    if file == "<stdin>":
        # A pipe has been used up, but a file can be read again.
        with suppress(OSError, SyntaxError, ValueError):
            yield decode_source(os.pread(0, os.fstat(0).st_size, 0))
    # A helper is not decorated, but may have been defined beside a kernel that was.
    for (other, _), texts in reversed(list(_remembered.items())):
        if other == file:
            yield from texts


def _read(file: str) -> tuple[str, ...]:
    if os.path.isfile(file):
        with suppress(OSError, SyntaxError, ValueError), tokenize.open(file) as stream:
            return (stream.read(),)
    return ()


def _given_to_exec(code: CodeType) -> Iterator[str]:
    """The strings within reach of the call of `exec` that is running, if it defined `code`."""
    if not code.co_filename.startswith("<") or code.co_filename in linecache.cache:
        return
    frame: FrameType | None = sys._getframe()
    while frame and (frame.f_code.co_filename, frame.f_code.co_name) != (
        code.co_filename,
        "<module>",
    ):
        frame = frame.f_back
    if frame and (caller := frame.f_back):
        keyword = "lambda" if code.co_name == "<lambda>" else code.co_name
        names = [caller.f_globals.get(name) for name in caller.f_code.co_names]
        for value in (*caller.f_code.co_consts, *names, *list(caller.f_locals.values())):
            if type(value) is str and keyword in value:
                yield value


def _is_rewritten_on_import(function: FunctionType) -> bool:
    """Whether an import hook made the code, as pytest's does, from a file not since touched."""
    loader = function.__globals__.get("__loader__")
    if loader is None or type(loader) is SourceFileLoader:
        return False
    file = function.__code__.co_filename
    return os.path.isfile(file) and os.stat(file).st_ctime < _loaded_at


def _match(text: str, code: CodeType) -> Definition | None:
    """The definition in `text` that compiles to `code`."""
    node = locate(text, code)
    if node is None:
        return None
    flags = code.co_flags & INHERITED_FLAGS
    # IPython compiles a cell statement by statement, which can give other instructions.
    matches = any(code in _compile(text, line, flags) for line in (None, node.lineno))
    return node if matches else None


@functools.lru_cache(maxsize=32)
def _parse(text: str) -> ast.Module:
    with suppress(SyntaxError, ValueError), quietly():
        return ast.parse(text)
    return ast.Module([], [])


def _definitions(tree: ast.Module, name: str, line: int) -> list[Definition]:
    """The functions whose code has this name and first line, outer ones first."""
    found: list[Definition] = []
    nodes: list[ast.AST] = [tree]
    for node in nodes:
        if isinstance(node, ast.Lambda):
            if (name, line) == ("<lambda>", node.lineno):
                found.append(node)
        elif isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
            if (name, line) == (node.name, _first_line(node)):
                found.append(node)
        # Walking the whole of a file would take longer than all the rest of a first call.
        nodes += [
            child
            for child in ast.iter_child_nodes(node)
            if not isinstance(child, ast.stmt) or _spans(child, line)
        ]
    return found


@functools.lru_cache(maxsize=32)
def _compile(text: str, line: int | None, flags: int) -> frozenset[CodeType]:
    """Every code object of the text, or of its top-level statements that span `line`."""
    body = _parse(text).body
    if line is not None:
        body = [node for node in body if _spans(node, line)]
    flags |= ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
    found = []
    with suppress(SyntaxError, ValueError), quietly():
        found.append(compile(ast.Module(body, []), "", "exec", flags, dont_inherit=True))
    for code in found:
        found += [constant for constant in code.co_consts if isinstance(constant, CodeType)]
    return frozenset(found)


def _first_line(node: ast.stmt) -> int:
    decorators = getattr(node, "decorator_list", None)
    return int(decorators[0].lineno) if decorators else node.lineno


def _spans(node: ast.stmt, line: int) -> bool:
    return line <= (node.end_lineno or line) and _first_line(node) <= line


def locate(text: str, code: CodeType) -> Definition | None:
    """The definition in `text` that stands where `code` says that it does.

    The code need not be what the text compiles to, so long as it has kept the text's positions.
    """
    nodes = _definitions(_parse(text), code.co_name, code.co_firstlineno)
    if len(nodes) < 2:
        return nodes[0] if nodes else None

    # Lambdas that start on one line. Each instruction says which text it came from, and the right
    # lambda is the smallest whose body has as many of those as any.
    spans = [
        ((line, column), (end_line, end_column))
        for line, end_line, column, end_column in code.co_positions()
        if line and end_line and column is not None and end_column
    ]
    if not spans:  # from Python 3.12, a lambda that returns a constant has no positions
        return next((node for node in nodes if _compiles_alone_to(node, code)), None)

    def fit(node: Definition) -> tuple[int, int, int]:
        body = node.body if isinstance(node, ast.Lambda) else node
        start, end = (body.lineno, body.col_offset), (body.end_lineno, body.end_col_offset)
        return sum(start <= first and last <= end for first, last in spans), *start

    best = max(nodes, key=fit)
    return best if fit(best)[0] else None


def _compiles_alone_to(node: Definition, code: CodeType) -> bool:
    if not isinstance(node, ast.Lambda):
        return False
    with quietly():
        outer = compile(ast.Expression(node), "", "eval", dont_inherit=True)
    alone = [constant for constant in outer.co_consts if isinstance(constant, CodeType)][-1]
    from_outside = code.co_flags & (INHERITED_FLAGS | inspect.CO_NESTED)
    return alone.replace(co_flags=alone.co_flags | from_outside) == code
