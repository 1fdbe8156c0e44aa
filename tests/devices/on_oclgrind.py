"""A pytest plugin that puts Oclgrind in the place of every OpenCL driver, for the tests and for the
processes that they start. A test fails if it leaves anything in Oclgrind's log.
"""

import contextlib
import fcntl
import os
import tempfile
from pathlib import Path

import pytest

DRIVER = Path("/usr/lib/oclgrind/liboclgrind-rt-icd.so")

COMMON = {"DATA_RACES": "1", "NUM_THREADS": "1", "MAX_ERRORS": "3", "GLOBAL_MEM_SIZE": str(1 << 30)}
TRAITS = {
    "small": {"MAX_WGSIZE": "16", "LOCAL_MEM_SIZE": "4096", "COMPUTE_UNITS": "3"},
    "no-fp64": {"DISABLE_PCH": "1", "BUILD_OPTIONS": "-cl-ext=-cl_khr_fp64"},
}
LOG = pytest.StashKey[int]()


def pytest_addoption(parser):
    parser.addoption("--oclgrind", choices=TRAITS, action="append", help="a trait of the device")


def pytest_configure(config):
    if not DRIVER.exists():
        raise pytest.UsageError("Oclgrind is not installed: apt install oclgrind")
    folder = tempfile.TemporaryDirectory()
    config.add_cleanup(folder.cleanup)
    Path(folder.name, "oclgrind.icd").write_text(str(DRIVER))
    # Each process would empty a file as it opened it.
    os.mkfifo(log := Path(folder.name, "log"))
    config.stash[LOG] = os.open(log, os.O_RDWR | os.O_NONBLOCK)
    fcntl.fcntl(config.stash[LOG], fcntl.F_SETPIPE_SZ, 1 << 20)

    traits = config.getoption("oclgrind") or []
    for settings in (COMMON, {"LOG": str(log)}, *map(TRAITS.get, traits)):
        os.environ.update({f"OCLGRIND_{name}": value for name, value in settings.items()})
    os.environ.update(OCL_ICD_VENDORS=folder.name, OCL_ICD_FILENAMES="", CLYTH_DEVICE="oclgrind")
    if "no-fp64" in traits:
        os.environ["CLYTH_HIDE_EXTENSIONS"] = "cl_khr_fp64"


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item):
    """A kernel test that names sizes beyond the small device has to be told so."""
    try:
        return (yield)
    except AssertionError as error:
        small = "small" in (item.config.getoption("oclgrind") or [])
        if small and "and the limit on Oclgrind Simulator is" in str(error):
            pytest.xfail("it asks for more than the device has")
        raise


@pytest.fixture(autouse=True)
def oclgrind_log(pytestconfig):
    """Reads what is new in the log."""

    def read():
        with contextlib.suppress(BlockingIOError):
            return os.read(pytestconfig.stash[LOG], 1 << 20).decode(errors="replace")
        return ""

    yield read
    if findings := read():
        pytest.fail(f"Oclgrind reports:\n{findings[:5000]}", pytrace=False)
