"""The hand-written stubs name what the modules have."""

import ast
from pathlib import Path

import clyth
from clyth import _native


def stub(name):
    return ast.parse(Path(clyth.__file__).with_name(name).read_text()).body


def declared(body):
    names = {node.name for node in body if isinstance(node, ast.FunctionDef | ast.ClassDef)}
    names |= {node.target.id for node in body if isinstance(node, ast.AnnAssign)}
    imports = [alias for node in body if isinstance(node, ast.ImportFrom) for alias in node.names]
    members = (node.targets[0].id for node in body if isinstance(node, ast.Assign))
    names |= set(filter(str.isupper, members))
    return names | {alias.name for alias in imports if alias.asname}


def plain(names):
    return {name for name in names if not name.startswith("__")}


def test_the_package():
    assert declared(stub("__init__.pyi")) == set(dir(clyth))
    assert all(getattr(clyth, name) is not None for name in dir(clyth))


def test_the_extension_module():
    body = stub("_native.pyi")
    assert plain(declared(body)) == plain(vars(_native))
    for node in body:
        if isinstance(node, ast.ClassDef):
            actual = getattr(_native, node.name)
            names = getattr(actual, "__members__", vars(actual))
            assert plain(declared(node.body)) == plain(names)
