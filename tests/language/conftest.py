import contextlib
import dataclasses

import pytest

from device import Device
from resident import Resident


@pytest.fixture(scope="session")
def resident(bin_folder, tmp_path_factory):
    folder = tmp_path_factory.mktemp("resident")
    with contextlib.closing(Resident(bin_folder / "resident_clythc", folder)) as resident:
        yield resident


@pytest.fixture
def device(clythc, resident, pytestconfig):
    flags = ["--no-optimize"] if pytestconfig.getoption("no_optimize") else []
    return Device(dataclasses.replace(clythc, run=resident.run), flags)
