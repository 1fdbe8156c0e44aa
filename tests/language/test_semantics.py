"""The cases of cases/semantics.py: faults that users have reported against other compilers."""

import runpy
from pathlib import Path

import pytest

from program import Program

PATH = Path(__file__).parent / "cases" / "semantics.py"
CASES = {function.__name__: inputs for function, *inputs in runpy.run_path(str(PATH))["CASES"]}
RECORDS = "record_field_store"
SLICES = "negative_indices"


def as_task(name):
    return PATH.read_text().replace(f"def {name}(", f'@clyth.task(fp="exact")\ndef {name}(')


@pytest.mark.parametrize("name", [name for name in CASES if name not in (RECORDS, SLICES)])
def test_case(device, name):
    device.agree(as_task(name), *CASES[name], name=name)


def test_slices_are_refused(device):
    stderr = device.fails(as_task(SLICES), *CASES[SLICES], name=SLICES, at="a[:-2]")
    assert "slices of arrays are not supported" in stderr


def test_records_are_refused(clythc, tmp_path):
    program = Program(as_task(RECORDS), tmp_path, RECORDS)
    _, stderr = program.run_with(clythc, CASES[RECORDS], [], status=1)
    assert "records are not supported" in stderr
