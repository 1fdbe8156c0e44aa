"""What objects, generators and whole arrays cannot do is refused at its line.

Each case of cases/refusals.txt is the body of a kernel, after any top-level code and a line `>>`.
The line to blame ends in `#! text of the message | text of the hint`.
"""

import re
import textwrap
from pathlib import Path

import pytest

from program import FILE, Program

CASES = (Path(__file__).parent / "cases" / "refusals.txt").read_text().split("\n---\n")

COMMON = """\
import collections, ctypes, dataclasses, enum, functools, operator, typing
from dataclasses import dataclass

RECORD = np.dtype([("mass", "f4"), ("y", "i4")])
Body = collections.namedtuple("Body", "mass")


@dataclass
class P:
    x: float


"""
KERNEL = """

@clyth.task
def program(out: float32[:], a: int32[:], m: float32[:, :], v: float32[:, 3], n: int):
"""


@pytest.mark.parametrize("case", CASES, ids=lambda case: re.search(r"#! ([^|\n]*)", case)[1][:50])
def test_refusal(clythc, case):
    top, _, body = case.rpartition("\n>>\n")
    program = Program(COMMON + top + KERNEL + textwrap.indent(body, "    "), clythc.folder)
    stderr = clythc(FILE, status=1).stderr
    number, message = program.first_error(stderr)
    assert "#! " in program.line(number), stderr
    wanted, _, hint = program.line(number).split("#! ")[1].partition(" | ")
    assert wanted in message, stderr
    assert not hint or re.search(f"^hint: .*{re.escape(hint)}", stderr, re.MULTILINE), stderr
