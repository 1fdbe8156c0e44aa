"""Finds the package that CMake has built, and provides what the tests of it share."""

import importlib.util
import os
import subprocess
import sys
import textwrap

import pytest

from places import BUILD, ROOT

PACKAGE = BUILD / "python"

if not any(PACKAGE.glob("clyth/_native.*.so")):
    raise pytest.UsageError(
        f"{BUILD} has no Python package: run scripts/test, or set CLYTH_BUILD_DIR"
    )
sys.path.insert(0, str(PACKAGE))
os.environ["PYTHONPATH"] = str(PACKAGE)
os.environ.pop("CLYTH_EMULATE", None)
os.environ["CLYTH_NO_CACHE"] = "1"


def pytest_addoption(parser):
    parser.addoption(
        "--full-install",
        action="store_true",
        help="also let pip fetch its own build tools and make an optimized build, as a user's does",
    )


def _import_file(path):
    spec = importlib.util.spec_from_file_location(path.stem, path)
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


@pytest.fixture(scope="session")
def root():
    return ROOT


@pytest.fixture(scope="session")
def project_module():
    """Imports a file of the repository."""
    return lambda name: _import_file(ROOT / name)


@pytest.fixture
def module(tmp_path):
    """Writes a module, and imports it."""

    def write(text, name="written", encoding="utf-8"):
        path = tmp_path / f"{name}.py"
        path.write_bytes(textwrap.dedent(text).encode(encoding))
        return _import_file(path)

    return write


@pytest.fixture
def python(tmp_path):
    """Runs a script, or else these arguments, in a new interpreter."""

    def run(script=None, *, arguments=(), status=0, env=None, **options):
        if script is not None:
            (tmp_path / "script.py").write_text(textwrap.dedent(script))
            arguments = ["script.py"]
        result = subprocess.run(
            [sys.executable, *arguments],
            cwd=tmp_path,
            env={**os.environ, **(env or {})},
            capture_output=True,
            text=True,
            timeout=300,
            **options,
        )
        assert result.returncode == status, result.stdout + result.stderr
        return result

    return run


@pytest.fixture
def no_device(tmp_path):
    """Environment variables under which OpenCL finds no driver."""
    (tmp_path / "no-vendors").mkdir()
    return {"OCL_ICD_VENDORS": str(tmp_path / "no-vendors"), "OCL_ICD_FILENAMES": ""}


@pytest.fixture
def own_queue():
    """Lets a test call `use_queue`, and puts the previous queue back."""
    import clyth

    previous = clyth.current_queue()
    yield
    clyth.use_queue(previous)


@pytest.fixture(params=["in place", "copied", "emulated"])
def run(request):
    """Gives a kernel as on a CPU, as on a device with memory of its own, or in emulation."""
    from clyth import _native

    _native.always_copy(request.param == "copied")
    yield lambda kernel: kernel.emulate if request.param == "emulated" else kernel
    _native.always_copy(False)
