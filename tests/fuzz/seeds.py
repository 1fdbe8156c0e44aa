"""Makes the fuzz targets' first inputs from the project's own files: seeds.py FOLDER."""

import ast
import copy
import hashlib
import io
import re
import sys
import textwrap
import warnings
from pathlib import Path

import numpy as np

ROOT = Path(__file__).resolve().parents[2]
LARGEST = 4000  # bytes: a mutation of a long program seldom hits what matters

sys.path[:0] = [str(ROOT / "tests" / "syntax")]
import snippets  # noqa: E402

# What the tests' harnesses put before a kernel.
PRELUDE = ast.parse(
    "import cmath, collections, ctypes, dataclasses, enum, functools, math, operator, typing\n"
    "import numpy as np, clyth, clyth.runtime as clrt\n"
    "from dataclasses import dataclass\n"
    "from clyth import bool_, float16, float32, float64, complex64, complex128, float2, float3\n"
    "from clyth import int8, int16, int32, int64, uint8, uint16, uint32, uint64\n"
    "from clyth import float4, int2, int4\n"
    'RECORD = np.dtype([("mass", "f4"), ("y", "i4")])\n'
    'Body = collections.namedtuple("Body", "mass")\n'
    "@dataclass\nclass P:\n    x: float\n"
).body
SCENARIO = """
@clyth.task
def program(out: float64[:], a: int64[:], m: float64[:, :]):
    for k, value in enumerate({}(a, m)):
        out[k] = value
"""
REFUSAL = """
@clyth.task
def program(out: float32[:], a: int32[:], m: float32[:, :], v: float32[:, 3], n: int):
"""


def modules():
    """Texts with kernels in them."""
    for folder in ("bench", "examples", "runtime", "tests"):
        for path in sorted((ROOT / folder).rglob("*.py")):
            text = path.read_text(errors="replace")
            yield text
            if path.parent.name == "scenarios":
                for name in re.findall(r"^def (check_\w+)", text, re.MULTILINE):
                    yield text + SCENARIO.format(name)
            yield from map(textwrap.dedent, re.findall(r'"""\\?\n(.*?)"""', text, re.DOTALL))
    for path in sorted((ROOT / "docs").glob("*.md")):
        yield from re.findall(r"```python\n(.*?)```", path.read_text(), re.DOTALL)
    for case in (ROOT / "tests/language/cases/refusals.txt").read_text().split("\n---\n"):
        top, _, body = case.rpartition("\n>>\n")
        yield top + REFUSAL + textwrap.indent(body, "    ")


def is_kernel(node):
    decorators = node.decorator_list if isinstance(node, ast.FunctionDef) else []
    return any(re.match(r"clyth\w*\.(kernel|task)", ast.unparse(d)) for d in decorators)


def annotated(kernel):
    """With a plausible type for each parameter that has none."""
    kernel = copy.deepcopy(kernel)
    text = ast.unparse(kernel)
    for parameter in kernel.args.args:
        name = parameter.arg
        element = "float32" if re.search(r"\d\.\d|math\.", text) else "int32"
        if parameter.annotation:
            continue
        if re.search(rf"\b{name}\[[^][]*,", text):
            parameter.annotation = ast.Name(f"{element}[:, :]")
        elif re.search(rf"\b{name}[.[]|(len\(|in ){name}\b", text):
            parameter.annotation = ast.Name(f"{element}[:]")
        else:
            parameter.annotation = ast.Name("int")
    return kernel


def definitions(body):
    """For each name, the last top-level statement that binds it."""
    found = {}
    for node in body:
        if isinstance(node, ast.Import | ast.ImportFrom):
            for alias in node.names:
                alone = copy.copy(node)
                alone.names = [alias]
                if alias.asname or "." not in alias.name:
                    found[alias.asname or alias.name] = alone
        elif isinstance(node, ast.FunctionDef | ast.ClassDef):
            found[node.name] = node
        elif isinstance(node, ast.Assign):
            found.update(dict.fromkeys(re.findall(r"\w+", ast.unparse(node.targets)), node))
    return found


def with_what_it_names(node, known, seen):
    """The texts of the definitions that `node` needs, and then its own."""
    text = ast.unparse(node)
    for name in dict.fromkeys(re.findall(r"(?<![\w.])\w+", text)):
        if name in known and known[name] not in seen:
            seen.add(known[name])
            yield from with_what_it_names(known[name], known, seen)
    yield text + "\n"


def programs():
    """Each kernel as a file of its own."""
    for text in modules():
        try:
            tree = ast.parse(text)
        except SyntaxError:
            continue
        kernels = list(filter(is_kernel, ast.walk(tree)))
        known = definitions(PRELUDE + tree.body) if kernels else {}
        for kernel in kernels:
            yield "".join(with_what_it_names(annotated(kernel), known, {kernel})).encode()


def texts():
    for snippet in (*snippets.ANY_VERSION, *snippets.SINCE_3_12, *snippets.SINCE_3_13):
        yield snippet.encode()
    for path in sorted((ROOT / "tests/golden/cases/language").glob("*.py")):
        yield path.read_bytes()
    for encoding in ("utf-8-sig", "latin-1", "utf-16", "shift_jis"):
        yield f"# coding: {encoding}\r\nif x:\r\n\ty = '°'".encode(encoding)


def arrays():
    grid = np.arange(6).reshape(2, 3)
    record = np.dtype(
        [("é", ">f4", (2,)), (("title", "b"), [("c", "u1"), ("d", "<c8")])], align=True
    )
    samples = [grid.astype(code) for code in "? i1 >u2 <i4 >f2 <f8 >c16 O S2".split()]
    for array in (*samples, np.asfortranarray(grid), np.array(2.5), np.ones(2, record), grid[:0]):
        for version in (1, 2, 3):
            file = io.BytesIO()
            np.lib.format.write_array(file, array, (version, 0))
            yield file.getvalue()


def main(folder):
    warnings.simplefilter("ignore")
    targets = {"lexer": texts, "parser": texts, "checker": programs, "npy": arrays}
    for target, inputs in targets.items():
        (folder / target).mkdir(parents=True, exist_ok=True)
        for data in inputs():
            if len(data) <= LARGEST:
                (folder / target / hashlib.sha1(data).hexdigest()).write_bytes(data)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
