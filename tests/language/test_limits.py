"""Programs that grow without bound are refused, and merely long ones translate."""

import re

import numpy as np
import pytest

GROW = """
def grow():
    t = (1,)
    for _ in range({}):
        t = {}
    return t

T = grow()
"""


def translate(clythc, top, statement, status):
    kernel = f"@clyth.task\ndef k(a: clyth.int64[:], n: int):\n    {statement}\n"
    (clythc.folder / "long.py").write_text(f"import clyth\n{top}\n{kernel}")
    return clythc("long.py", status=status)


@pytest.mark.parametrize(
    ("top", "message"),
    [
        (GROW.format(60, "(t, t)"), "items in all"),
        (GROW.format(100_000, "(t,)"), "can nest at most"),
        ("T = [[0] * 60_000] * 60_000", "items in all"),
        ("T = [0] * 10**12", "at most 65536 items"),
        ("T = 9**9**9**9", "more than 128 bits"),
        ("T = ()\n" + "T = T + ()\n" * 3000, "nested too deeply"),
    ],
    ids=["doubling", "nesting", "square", "repeat", "power", "chain"],
)
def test_runaway_constants(clythc, top, message):
    assert message in translate(clythc, top, "a[0] = len(T)", 1).stderr


def test_a_long_condition(clythc):
    test = " or ".join(f"n == {k}" for k in range(20_000))
    assert "n == 19999" in translate(clythc, "", f"if {test}: a[0] = 1", 0).stdout


@pytest.mark.parametrize(("elements", "local"), [(2**21, 1), (200_000, 256)])
def test_private_arrays_that_would_overflow_the_stack(device, elements, local):
    text = f"""
    @clyth.kernel
    def program(a):
        p = np.zeros({elements}, int64)
        p[a[0]] = clrt.get_local_id(0)
        clrt.barrier()
        a[1] = p[a[1]]
    """
    said = device.fails(text, np.zeros(2, int), at="program", size=local, local=local)
    assert re.search(f"bytes of private memory for (a work-group of {local}|each work-item),", said)
