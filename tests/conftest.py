"""What the pytest suites share: finding clythc and running it."""

import os
import re
import subprocess
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent

# Tests leave the user's cache alone, and do not pay for binaries that nothing will load.
os.environ["CLYTH_NO_CACHE"] = "1"


def pytest_addoption(parser):
    parser.addoption("--update-goldens", action="store_true", help="rewrite the golden files")
    parser.addoption(
        "--require-validator",
        action="store_true",
        help="fail, rather than skip, the tests that need Clang if the build lacks it",
    )
    parser.addoption(
        "--whole-library",
        action="store_true",
        help="compare the parser with CPython's on every file of the standard library",
    )
    parser.addoption(
        "--no-optimize",
        action="store_true",
        help="run the language tests on the variant that assumes nothing",
    )


@dataclass
class Result:
    status: int
    output: bytes
    stderr: str

    @property
    def stdout(self):
        return self.output.decode()


@dataclass
class Clythc:
    """Calling this runs clythc, by default in the test's own folder, and checks its status."""

    path: Path
    environment: dict
    folder: Path
    run: Callable = subprocess.run

    def __call__(self, *arguments, status=0, env=None, **options):
        options = {"cwd": self.folder, "stdout": subprocess.PIPE, **options}
        process = self.run(
            [self.path, *map(str, arguments)],
            env={**self.environment, **(env or {})},
            stderr=subprocess.PIPE,
            timeout=600,
            check=False,
            **options,
        )
        stderr = process.stderr.decode(errors="replace")
        assert process.returncode in (0, 1, 2), f"crashed with {process.returncode}\n{stderr}"
        assert not re.search(r"\berror: internal|internal (compiler )?error", stderr), stderr
        assert status in (None, process.returncode), f"exit status {process.returncode}\n{stderr}"
        return Result(process.returncode, process.stdout, stderr)


@pytest.fixture(scope="session")
def root():
    return ROOT


@pytest.fixture(scope="session")
def bin_folder():
    named = os.environ.get("CLYTH_BUILD_DIR")
    builds = [Path(named).resolve()] if named else [ROOT / "build-test", ROOT / "build"]
    for build in builds:
        if (build / "bin" / "clythc").exists():
            return build / "bin"
    pytest.fail(f"{builds[0]} has no bin/clythc: run scripts/test, or set CLYTH_BUILD_DIR")


@pytest.fixture(scope="session")
def validator(bin_folder, pytestconfig):
    path = bin_folder / "clythc-validate"
    if not path.exists():
        give_up = pytest.fail if pytestconfig.getoption("require_validator") else pytest.skip
        give_up("the build found no Clang, so it has no validator")
    return path


@pytest.fixture
def clythc(bin_folder, tmp_path):
    return Clythc(bin_folder / "clythc", dict(os.environ), tmp_path)


@pytest.fixture
def cache(clythc, tmp_path):
    """Gives `clythc` an empty disk cache, in this folder."""
    clythc.environment.update(CLYTH_NO_CACHE="", CLYTH_CACHE_DIR=str(tmp_path / "cache"))
    return tmp_path / "cache"
