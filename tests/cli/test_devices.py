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
    assert re.search(r"(?m)^clythc: error: ", result.stderr)
    assert "pocl-opencl-icd" in result.stderr
    assert "halve" in clythc("kernels.py", "-k", "halve").stdout


def test_what_is_wrong_with_each_driver(clythc, tmp_path):
    (tmp_path / "vendors").mkdir()
    clythc.environment["OCL_ICD_VENDORS"] = f"{tmp_path}/vendors/"
    clythc.environment.pop("OCL_ICD_FILENAMES", None)
    assert "vendors/: warning: no driver is registered here" in clythc("devices", status=1).stderr

    libraries = {"empty": "", "gone": f"{tmp_path}/libgone.so", "other": "libm.so.6"}
    for name, library in libraries.items():
        (tmp_path / "vendors" / f"{name}.icd").write_text(library + "\n")
    stderr = clythc("devices", status=1).stderr
    assert "empty.icd: warning: it names no library" in stderr
    assert re.search(r"gone.icd: warning: the driver does not load: .*libgone.so", stderr)
    assert "other.icd: warning: libm.so.6 is not an OpenCL driver" in stderr
