import pytest

from device import Device


@pytest.fixture
def device(clythc, pytestconfig):
    return Device(clythc, ["--no-optimize"] if pytestconfig.getoption("no_optimize") else [])
