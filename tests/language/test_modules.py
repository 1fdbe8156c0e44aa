"""Module-level names have the values that importing the file gives them, or are refused."""

import numpy as np
import pytest

READ = """
@clyth.task
def program(out):
    out[0] = {}
"""


def out():
    return np.zeros(1, np.int64)


def test_a_call_sees_the_globals_of_its_moment(device):
    text = """
    N = 1

    def current():
        return N

    EARLY = current()
    N = 20
    LATE = current()
    N = 300

    @clyth.task
    def program(out):
        out[0] = EARLY + LATE + current()
    """
    assert device.agree(text, out()).out[0] == 321


def test_star_imports_follow_all(device, tmp_path):
    (tmp_path / "listed.py").write_text("__all__ = ['A', '_C']\nA, B, _C = 1, 20, 300\n")
    text = "A = B = _C = 4000\nfrom listed import *\n" + READ.format("A + B + _C")
    assert device.agree(text, out()).out[0] == 4301


def test_a_file_of_the_users_hides_bisect(device, tmp_path):
    (tmp_path / "bisect.py").write_text("STEPS = 40\n")
    assert device.run("from bisect import *\n" + READ.format("STEPS"), out()).out[0] == 40


def test_lists_that_nothing_changes(device):
    text = """
    T = [1, 2, 3]
    T += [4]
    ROWS = [[5, 6], [7, 8]]
    where = T.index(2)
    spare = T[:]
    spare[0] = 9
    corner = ROWS[0][1]
    corner += 1

    def host(T):
        T[0] = 9

    host([0])

    @clyth.task
    def program(out):
        out[0] = sum(T) + ROWS[0][1]
    """
    device.agree(text, out())


@pytest.mark.parametrize(
    "change",
    [
        "T[0][0] = 9  # here",
        "T.reverse()  # here",
        "alias = T\nalias[0] = [9]  # here",
        "first, second = T\nfirst[0] = 9  # here",
        "for row in T:\n    row[0] = 9  # here",
        "for k, row in enumerate(T):\n    row.clear()  # here",
        "both = (T, T)\nboth[0].pop()  # here",
        "alias = T\nalias += [[9]]  # here",
        "def fill(rows):\n    rows[0] = [9]  # here\ndone = fill(rows=T)",
        "import random\nif True:\n    random.shuffle(T)  # here",
        "def later():\n    global T  # here\n    T = [[9]]",
    ],
)
def test_changes_to_a_list_are_refused(device, change):
    text = f"T = [[1], [2]]\n{change}\n" + READ.format("T[0][0]")
    assert "may change 'T'" in device.fails(text, out())


@pytest.mark.parametrize(
    "change",
    [
        "settings.N = 5  # here",
        "settings.T[0] = 5  # here",
        "from settings import T as mine\nmine.append(5)  # here",
    ],
)
def test_changes_to_another_module_are_refused(device, tmp_path, change):
    (tmp_path / "settings.py").write_text("N = 1\nT = [2]\ndef total():\n    return N + sum(T)\n")
    text = f"import settings\n{change}\n" + READ.format("settings.total()")
    assert "may change" in device.fails(text, out())


@pytest.mark.parametrize(
    ("definition", "use", "message"),
    [
        ("PAIRS = zip((1, 2), (3, 4))  # here", "len(tuple(PAIRS))", "iterator"),
        ("from elsewhere import OPTION", "OPTION is None  # here", "'elsewhere'"),
        ("from numpy import *", "max(1, 2)  # here", "expected an array"),
    ],
)
def test_what_only_running_could_tell_is_refused(device, definition, use, message):
    assert message in device.fails(definition + READ.format(use), out())


def test_annotations_are_evaluated_at_the_def(clythc, tmp_path):
    (tmp_path / "kernels.py").write_text(
        """
import clyth

T = clyth.uint8

@clyth.task
def early(a: T[:]):
    a[0] = 1

def make(T, value):
    @clyth.task
    def fill(a: T[:]):
        a[0] = value

    return fill

T = clyth.int64
made = make(clyth.float32, 2)
"""
    )
    source = clythc("kernels.py").stdout
    assert "void early(global uchar* a" in source
    assert "void made(global float* a" in source


def test_packages(device, tmp_path):
    files = {
        "__init__.py": "from .core import *\nfrom . import extra\nV = 5000\n",
        "core.py": "import pack\nfrom .sub.deep import D\ndef f(x):\n    return x + D + pack.V\n",
        "extra.py": "E = 7\n",
        "sub/__init__.py": "",
        "sub/deep.py": "from ..extra import E\nD = E * 100\n",
    }
    (tmp_path / "pack" / "sub").mkdir(parents=True)
    for name, text in files.items():
        (tmp_path / "pack" / name).write_text(text)
    imports = "import pack.sub.deep\nimport pack.core as core\nfrom pack import extra, f\n"
    device.agree(imports + READ.format("pack.sub.deep.D + core.D + f(1) + extra.E"), out())
