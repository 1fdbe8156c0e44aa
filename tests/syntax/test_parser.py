"""The parser and the analysis of scopes against the running CPython."""

import ast
import itertools
import random
import re
import symtable
import sys
import sysconfig
import unicodedata
from pathlib import Path

import pytest

import snippets

pytestmark = pytest.mark.filterwarnings("ignore::SyntaxWarning", "ignore::DeprecationWarning")

SNIPPETS = [
    *snippets.ANY_VERSION,
    *(snippets.SINCE_3_12 if sys.version_info >= (3, 12) else []),
    *(snippets.SINCE_3_13 if sys.version_info >= (3, 13) else []),
]
MODULES = ["argparse", "dataclasses", "fractions", "statistics", "tokenize", "asyncio/tasks"]


def library_source(module):
    return (Path(sysconfig.get_path("stdlib")) / f"{module}.py").read_text(encoding="utf-8")


def python_dump(source, spans):
    """As Python 3.13 dumps it, which leaves out empty lists."""
    tree = ast.parse(source)
    if sys.version_info < (3, 13):
        for node in list(ast.walk(tree)):
            for field, value in list(ast.iter_fields(node)):
                if value == []:
                    delattr(node, field)
    return ast.dump(tree, indent=1, include_attributes=spans)


@pytest.mark.parametrize("source", SNIPPETS, ids=lambda source: source[:40])
def test_snippet(probe, source):
    try:
        ast.parse(source)
    except SyntaxError:
        (report,) = probe.each("dump", [source])
        assert len(re.findall(r"^input\.py:\d+:\d+: error: ", report, re.MULTILINE)) == 1, report
    else:
        assert probe.each("dump", [source]) == [python_dump(source, spans=False)]
        assert probe.each("spans", [source]) == [python_dump(source, spans=True)]


@pytest.mark.parametrize("module", MODULES)
def test_library_module(probe, module):
    source = library_source(module)
    # Older versions place the parts of an f-string differently.
    spans = sys.version_info >= (3, 13)
    (ours,) = probe.each("spans" if spans else "dump", [source])
    for line, expected in zip(
        ours.split("\n"), python_dump(source, spans).split("\n"), strict=True
    ):
        assert line == expected


def library_files():
    folder = Path(sysconfig.get_path("stdlib"))
    return sorted(path for path in folder.rglob("*.py") if "site-packages" not in path.parts)


def agree(ours, expected):
    """Strings may differ where only Unicode's tables could tell: clyth knows few names for
    `\\N{...}`, and not which characters are unassigned."""
    string = re.compile(r"['\"].*['\"]")
    pairs = itertools.zip_longest(ours.split("\n"), expected.split("\n"), fillvalue="")
    for line, wanted in pairs:
        if line == wanted:
            continue
        needs_tables = r"\N{" in line or any(unicodedata.category(c) == "Cn" for c in line)
        if not needs_tables or string.sub("", line) != string.sub("", wanted):
            return False
    return True


def test_the_standard_library(clythc, pytestconfig):
    paths = library_files()
    if not pytestconfig.getoption("whole_library"):
        paths = random.Random(0).sample([p for p in paths if p.stat().st_size < 20_000], 30)
    differing, refused = [], 0
    for path in paths:
        result = clythc(path, "--emit", "ast", status=None)
        try:
            status, expected = 0, python_dump(path.read_bytes(), spans=False) + "\n"
        except SyntaxError:
            status, expected = 1, ""
            refused += 1
        if result.status != status or not agree(result.stdout, expected):
            differing.append(str(path))
    print(f"{len(paths)} files, of which CPython refuses {refused}")
    assert len(paths) >= 30
    assert differing == []


def test_every_prefix_of_a_snippet_is_survived(probe):
    whole = [*snippets.ANY_VERSION, *snippets.SINCE_3_12]
    prefixes = [source[:size] for source in whole for size in range(len(source))]
    for prefix, output in zip(prefixes, probe.each("dump", prefixes), strict=True):
        assert re.match(r"Module\(|input\.py:\d+:\d+: error: ", output), prefix


def tables(table):
    yield table
    for child in table.get_children():
        yield from tables(child)


@pytest.mark.parametrize("module", MODULES)
def test_locals_and_free_names(probe, module):
    source = library_source(module)
    ours = {}
    for row in probe.each("scopes", [source])[0].splitlines():
        line, local_names, free_names = row.split(";")
        ours[int(line)] = set(local_names.split()), set(free_names.split())
    # Python 3.12 counts the targets of comprehensions among a function's locals.
    comprehensions = (ast.ListComp, ast.SetComp, ast.DictComp)
    plain = {
        (node.name, node.lineno)
        for node in ast.walk(ast.parse(source))
        if isinstance(node, ast.FunctionDef)
        and not any(isinstance(inner, comprehensions) for inner in ast.walk(node))
        and not re.search(r"\b__\w*[^\W_]\b", ast.unparse(node))  # private names are mangled
    }
    compared = 0
    for table in tables(symtable.symtable(source, module, "exec")):
        if (table.get_name(), table.get_lineno()) not in plain:
            continue
        free = set(table.get_frees())
        for inner in tables(table):
            free |= {
                s.get_name() for s in inner.get_symbols() if s.is_global() and s.is_referenced()
            }
        assert ours[table.get_lineno()] == (set(table.get_locals()), free - {"__class__"}), table
        compared += 1
    assert compared > 5
