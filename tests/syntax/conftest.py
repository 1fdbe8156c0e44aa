import os
import subprocess
from dataclasses import dataclass
from pathlib import Path

import pytest


@dataclass
class Probe:
    """Runs probe.cpp's executable."""

    path: Path

    def output(self, mode, given=b""):
        run = subprocess.run([self.path, mode], input=given, stdout=subprocess.PIPE, check=True)
        return run.stdout.decode()

    def each(self, mode, inputs):
        given = b"".join((x if isinstance(x, bytes) else x.encode()) + b"\0" for x in inputs)
        return self.output(mode, given).split("\0")[:-1]

    def rows(self, mode):
        return [line.split() for line in self.output(mode).splitlines()]


@pytest.fixture(scope="session")
def probe(request):
    named = os.environ.get("CLYTH_BUILD_DIR")
    folder = Path(named) / "bin" if named else request.getfixturevalue("bin_folder")
    return Probe(folder / "syntax_probe")


@pytest.fixture(scope="session")
def clang(probe):
    """Checks OpenCL C 1.2 source, and returns the finished process."""
    path = probe.output("clang")
    if not path:
        pytest.skip("the build found no clang")

    def run(source, *options):
        command = [path, "-x", "cl", "-cl-std=CL1.2", "-target", "spir64", *options, "-"]
        return subprocess.run(command, input=source, capture_output=True, text=True, check=False)

    return run
