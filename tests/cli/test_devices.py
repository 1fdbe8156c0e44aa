"""`clythc devices`, --device, and machines without OpenCL."""

import re

import pytest

RUN = ["run", "keep.py", "-a", "a=zeros(2, int32)"]


def test_a_listed_device_can_be_chosen(clythc):
    index, name = re.search(
        r"(?m)^(\d+): (.*) \(\w+, the default\)$", clythc("devices").stdout
    ).groups()
    for choice in (index, name):
        assert clythc(*RUN, "--device", choice, env={"CLYTH_DEVICE": "none such"}).stdout

    assert name in clythc(*RUN, "--device", "none such", status=1).stderr
    listing = clythc("devices", env={"CLYTH_DEVICE": "none such"})
    assert name in listing.stdout
    assert "CLYTH_DEVICE" in listing.stderr


@pytest.mark.parametrize("command", [["devices"], RUN], ids=["devices", "run"])
def test_no_platform(clythc, tmp_path, command):
    (tmp_path / "vendors").mkdir()
    clythc.environment["OCL_ICD_VENDORS"] = f"{tmp_path}/vendors/"
    clythc.environment.pop("OCL_ICD_FILENAMES", None)
    result = clythc(*command, status=1)
    assert result.stderr.startswith("clythc: error: ")
    assert "pocl-opencl-icd" in result.stderr
    assert "halve" in clythc("kernels.py", "-k", "halve").stdout
