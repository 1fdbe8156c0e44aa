"""The manual's examples run, and its links lead somewhere."""

import os
import re
import subprocess
from pathlib import Path

import pytest

from manual import examples
from places import BUILD, ROOT

PAGES = [ROOT / "README.md", ROOT / "bench/README.md", *sorted((ROOT / "docs").glob("*.md"))]

IMPORTS = """
import cmath, math, operator
from dataclasses import dataclass
import numpy as np
import clyth, clyth.runtime as clrt
from clyth import float2, float32, int32
"""

# What a page takes for granted.
BEFORE = {
    "arrays": IMPORTS,
    "numbers": IMPORTS,
    "objects": IMPORTS,
    "opencl": IMPORTS + "photo = np.full((480, 640, 4), 200, np.uint8)",
    "tuning": IMPORTS,
}

# Calls of the kernels that a page only defines, and checks of what it says in comments.
AFTER = {
    "arrays": """
labels = np.zeros(2, int)
nearest(labels, np.array([[0.0, 0.9], [0.8, 0.1]]), np.eye(2))
assert labels.tolist() == [1, 0]
""",
    "language": """
import numpy as np
y = np.ones(2)
saxpy(y, np.arange(2.0), 3)
assert y.tolist() == [1, 4]
""",
    "numbers": """
z, x = np.ones(3, complex), np.zeros(3, np.float32)
shift(z, 0.25)
assert np.allclose(z, [1, 1j, -1])
walk(x, 7, 1)
assert np.allclose(x, [clrt.random_normal(7, i, 0, dtype=float32) for i in range(3)], atol=1e-5)
""",
    "objects": """
depth = np.zeros(2)
look(depth, np.eye(3)[:2], np.array([[9.0, 0, 0, 1], [5.0, 0, 0, 2]]))
assert depth.tolist() == [3, math.inf]
""",
    "opencl": """
assert (small.get() == 200).all()
starts, smallest = np.zeros(3, int), np.zeros(3, bool)
summarize(starts, smallest, np.array([4, 2, 5]))
assert starts.tolist() == [0, 4, 6] and smallest.tolist() == [False, True, False]

@clyth.task
def call_total(row):
    row[0] = total(row, len(row))

row = np.ones(3, np.float32)
call_total(row)
assert row[0] == 3
""",
    "python": "assert y.tolist() == [1, 5, 9, 13]",
}


def pages_with(language):
    return pytest.mark.parametrize(
        "page", [p for p in PAGES if examples(p.read_text(), language)], ids=lambda p: p.stem
    )


@pages_with("python")
def test_python_examples(python, page):
    before, after = (f"```python\n{code.get(page.stem, '')}\n```\n" for code in (BEFORE, AFTER))
    text = before + page.read_text() + after
    code = "".join(example.code for example in examples(text, "python"))
    for kernel in re.findall(r"@\w+\.(?:kernel|task).*\n(?:@.*\n)*def (\w+)", code):
        assert len(re.findall(rf"\b{kernel}\b[.(,]", code)) > 1, f"nothing runs {kernel}"
    arguments = [Path(__file__).with_name("manual.py"), "page.py"]
    python(arguments=arguments, input=text, env={"PYTHONBREAKPOINT": "0"})


@pages_with("sh")
def test_commands(page, tmp_path):
    """Runs those of clythc. The others install, build and test, which CI itself does."""
    for folder in ("examples", "bench"):
        (tmp_path / folder).symlink_to(ROOT / folder)
    environment = {**os.environ, "PATH": f"{BUILD / 'bin'}{os.pathsep}{os.environ['PATH']}"}
    for example in examples(page.read_text(), "sh"):
        for command in example.code.replace("\\\n", "").splitlines():
            if re.search(r"(^|\| )clythc ", command):
                subprocess.run(command, shell=True, cwd=tmp_path, env=environment, check=True)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def links(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(), flags=re.DOTALL)
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose):
        yield (page.parent / path).resolve() if path else page, anchor


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links(page):
    for target, anchor in links(page):
        assert target.exists()
        assert not anchor or anchor in anchors(target), f"{target}#{anchor}"


def test_the_readme_lists_every_page():
    assert set((ROOT / "docs").glob("*.md")) <= {target for target, _ in links(PAGES[0])}
