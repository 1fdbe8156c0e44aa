"""pip builds the package from a git URL and an sdist, and it works in a fresh environment.

To be quick, the build has the flags of the one under test, whose objects are in ccache. With
`--full-install` it is a user's plain `pip install`, which takes minutes.
"""

import os
import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import clyth

PROGRAM = """\
import numpy as np

import clyther
import clyther.runtime as clrt
from clyther import float32


@clyther.kernel
@clyther.const("a")
def scale(x: float32[:], a: int) -> None:
    x[clrt.get_global_id(0)] *= a


on_device = clyther.to_device(np.arange(3, dtype=np.float32))
scale(on_device, 2).wait()
scale.emulate(on_device, 5)
print(on_device.get(), clyther.__file__)
"""


def run(*command, cwd, status=0, **env):
    inherited = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    result = subprocess.run(
        command, cwd=cwd, env={**inherited, **env}, capture_output=True, text=True
    )
    assert result.returncode == status, result.stdout + result.stderr
    return result.stdout


def commit_working_tree(root, repository):
    listed = run("git", "ls-files", "-coz", "--exclude-standard", cwd=root)
    for name in listed.split("\0"):
        if (root / name).is_file():
            (repository / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(root / name, repository / name)
    run("git", "init", "-q", cwd=repository)
    run("git", "add", ".", cwd=repository)
    identity = ["-c", "user.name=test", "-c", "user.email=test", "-c", "commit.gpgsign=false"]
    run("git", *identity, "commit", "-q", "--no-verify", "-m", "Snapshot", cwd=repository)


def build_wheel(source, folder):
    for earlier in folder.glob("*.whl"):
        earlier.unlink()
    cache = (Path(clyth.__file__).parents[2] / "CMakeCache.txt").read_text()
    same = re.findall(
        r"^(CMAKE_CXX_COMPILER(?:_LAUNCHER)?|CMAKE_CXX_FLAGS|CLYTH_WERROR):\w+=(.*)",
        cache,
        re.MULTILINE,
    )
    build_type = re.search(r"^CMAKE_BUILD_TYPE:\w+=(.*)", cache, re.MULTILINE)[1]
    settings = [f"cmake.build-type={build_type}", "build-dir=build"]
    same.append(("CMAKE_UNITY_BUILD", "ON" if re.search(r"UNITY_BUILD:\w+=ON", cache) else "OFF"))
    settings += [f"cmake.define.{name}={value}" for name, value in same]
    run(
        *(sys.executable, "-m", "pip", "wheel", "--no-deps", "--no-build-isolation", source),
        "--no-clean",
        *(f"--config-settings={setting}" for setting in settings),
        cwd=folder,
        TMPDIR=str(folder),  # where pip puts its clone
        CCACHE_BASEDIR=str(folder),
    )
    (wheel,) = folder.glob("clyth-*.whl")
    names = zipfile.ZipFile(wheel).namelist()
    assert not [name for name in names if name.endswith((".a", "pp"))]
    # It has no OpenCL loader or driver of its own.
    assert [name.partition(".")[0] for name in names if ".so" in name] == ["clyth/_native"]
    assert [name for name in names if name.endswith("licenses/LICENSE")]
    return wheel


def make_sdist(repository):
    hook = "import scikit_build_core.build as backend; backend.build_sdist('..')"
    run(sys.executable, "-c", hook, cwd=repository)
    (archive,) = repository.parent.glob("clyth-*.tar.gz")
    return archive


def unpack_in_place_of_the_clone(sdist, folder):
    """Of pip's clone only the build folder stays, and so nothing is compiled or linked again."""
    (cache,) = folder.glob("pip-*/build/CMakeCache.txt")
    clone = cache.parents[1]
    run("tar", "xf", sdist, cwd=folder)
    unpacked = folder / sdist.name.removesuffix(".tar.gz")
    cache.parent.rename(unpacked / "build")
    shutil.rmtree(clone)
    return unpacked.rename(clone)


def test_installing(root, tmp_path, pytestconfig, no_device):
    is_full = pytestconfig.getoption("full_install")
    commit_working_tree(root, tmp_path / "repository")
    url = f"git+{(tmp_path / 'repository').as_uri()}"
    package = url if is_full else build_wheel(url, tmp_path)
    check_the_stubs(install(package, tmp_path / "from-git", no_device), tmp_path / "from-git")

    package = make_sdist(tmp_path / "repository")
    if not is_full:
        package = build_wheel(unpack_in_place_of_the_clone(package, tmp_path), tmp_path)
    install(package, tmp_path / "from-sdist", no_device)


def install(package, folder, no_device):
    """Also runs a program there. Gives the environment's commands."""
    folder.mkdir()
    run(sys.executable, "-m", "venv", "--without-pip", "fresh", cwd=folder)
    fresh = folder / "fresh" / "bin"
    pip = [sys.executable, "-m", "pip", "--python", fresh / "python"]
    run(*pip, "install", "--no-compile", package, cwd=folder)
    assert not re.search("pyopencl|dask", run(*pip, "list", cwd=folder))

    (folder / "program.py").write_text(PROGRAM)
    output = run(fresh / "python", "program.py", cwd=folder)
    assert output.startswith(f"[ 0. 10. 20.] {folder / 'fresh'}")
    translated = run(fresh / "clythc", "program.py", "-a", "a=2", cwd=folder)
    assert "kernel void scale(" in translated
    # The drivers are the system's, so it has none when the loader is told to look elsewhere.
    names = ["-c", "import clyth; print(clyth.device_names())"]
    assert run(fresh / "python", *names, cwd=folder) == f"{clyth.device_names()}\n"
    assert run(fresh / "python", *names, cwd=folder, **no_device) == "[]\n"
    return fresh


def check_the_stubs(fresh, folder):
    mypy = [sys.executable, "-m", "mypy", "--strict", "--python-executable", fresh / "python"]
    (folder / "wrong.py").write_text("import clyth\nclyth.buffer(1, int).gett()\nclyth.flaot4\n")
    found = run(*mypy, "program.py", "wrong.py", cwd=folder, status=1)
    assert re.findall(r"^(\S+): error", found, re.MULTILINE) == ["wrong.py:2", "wrong.py:3"], found
