"""Golden tests of the generated code and the diagnostics.

A case is `cases/**/NAME.py`, unless its name starts with `_`, which leaves room for modules that
cases import. Comments at its top say how to translate it:

    # clythc: -k scale -a 'x=float32[:]'     the arguments, on as many such lines as it takes
    # source: examples/scale.py              translate this file of the repository instead

A case named `fail_*` must be refused. Any other must translate to its sibling NAME.cl, which
Clang must accept. Lines that start with `#|` hold the diagnostics, each under the line that it
points at, or last in the file if it points elsewhere. They are removed before translating.

`pytest tests/golden --update-goldens` rewrites the .cl files and the `#|` lines. It cannot turn a
success into a failure: that takes a new name.
"""

import difflib
import re
import shlex
import shutil
from collections import defaultdict
from pathlib import Path

import pytest

FOLDER = Path(__file__).parent / "cases"
CASES = sorted(path for path in FOLDER.rglob("*.py") if not path.name.startswith("_"))
MARK = "#|"

HEADING = re.compile(r"(?:(?P<place>\S.*?): )??(?P<kind>error|warning|note): (?P<message>.*)")
HINT = re.compile(r"hint: (?P<message>.*)")
CARET = re.compile(r" +(?P<span>\^~*)")


def must_fail(case):
    return case.name.startswith("fail_")


def name_of(case):
    return str(case.relative_to(FOLDER).with_suffix(""))


def header(lines, key):
    prefix = f"# {key}:"
    return [
        word
        for line in lines
        if line.startswith(prefix)
        for word in shlex.split(line[len(prefix) :])
    ]


def parse_diagnostics(stderr):
    """Gives (place, kind, message, length of the caret, hints) for each heading."""
    found = []
    for line in stderr.splitlines():
        if heading := HEADING.fullmatch(line):
            found.append([*heading.groups(""), 0, []])
        elif found and (caret := CARET.fullmatch(line)):
            found[-1][3] = len(caret["span"])
        elif found and (hint := HINT.fullmatch(line)):
            found[-1][4].append(hint["message"])
    assert found or not stderr, f"this is not a diagnostic:\n{stderr}"
    return found


def annotate(lines, name, stderr):
    """The text of a case, with the diagnostics under its lines."""
    under = defaultdict(list)
    number = len(lines)
    for place, kind, message, length, hints in parse_diagnostics(stderr):
        if own := re.fullmatch(rf"{re.escape(name)}:(\d+):(\d+)", place):
            number, column = min(int(own[1]), len(lines)), int(own[2])
            place = f"{column} `{lines[number - 1][column - 1 :][:length]}`"
        elif place or kind != "note":
            number = len(lines)
        under[number].append(f"{kind} at {place}: {message}" if place else f"{kind}: {message}")
        under[number] += [f"  hint: {hint}" for hint in hints]
    return "".join(
        f"{line}\n" + "".join(f"{MARK} {remark}\n" for remark in under[number])
        for number, line in enumerate(lines, 1)
    )


def compare(path, actual, update):
    expected = path.read_text(encoding="utf-8") if path.exists() else ""
    if actual == expected:
        return
    if update:
        path.write_text(actual, encoding="utf-8")
        return
    changes = difflib.unified_diff(
        expected.splitlines(True), actual.splitlines(True), str(path), "clythc"
    )
    pytest.fail(f"{''.join(changes)}\nIf this is right, run with --update-goldens.", pytrace=False)


@pytest.mark.parametrize("case", CASES, ids=name_of)
def test_translation(case, clythc, root, tmp_path, pytestconfig):
    text = case.read_text(encoding="utf-8").removesuffix("\n")
    lines = [line for line in text.split("\n") if not line.startswith(MARK)]
    if named := header(lines, "source"):
        source = root / named[0]
    else:
        source = tmp_path / case.name
        source.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
        for module in case.parent.glob("_*.py"):
            shutil.copy(module, tmp_path)

    status = 1 if must_fail(case) else 0
    result = clythc(source.name, *header(lines, "clythc"), cwd=source.parent, status=status)

    update = pytestconfig.getoption("update_goldens")
    compare(case, annotate(lines, "" if named else case.name, result.stderr), update)
    if must_fail(case):
        assert ": error: " in result.stderr
        assert result.stdout == ""
    else:
        compare(case.with_suffix(".cl"), result.stdout, update)


@pytest.mark.parametrize("case", [case for case in CASES if not must_fail(case)], ids=name_of)
def test_clang_accepts(case, clythc, validator):
    clythc("check", case.with_suffix(".cl"))


def test_no_golden_is_left_over():
    wanted = {case.with_suffix(".cl") for case in CASES if not must_fail(case)}
    assert set(FOLDER.rglob("*.cl")) <= wanted
