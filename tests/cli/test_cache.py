"""The disk cache, across processes. An entry that is written again is a new file."""

import hashlib
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest


@pytest.fixture
def saxpy(clythc, tmp_path):
    def run(size=8, *options, **keywords):
        x = np.arange(size, dtype=np.float32)
        if not (tmp_path / f"{size}.npy").exists():
            np.save(tmp_path / f"{size}.npy", x)
        arguments = ["-a", f"y={size}.npy", "-a", f"x={size}.npy", "-a", "a=2", "--save", "y=-"]
        result = clythc("run", "kernels.py", "-k", "saxpy", *arguments, *options, **keywords)
        assert result.output.endswith((3 * x).tobytes())
        assert not result.stderr

    return run


def entries(cache):
    return {path: path.stat().st_ino for path in cache.glob("programs-v1/*")}


def test_later_processes_and_other_sizes_use_the_binary(saxpy, cache):
    saxpy(1000)
    saved = entries(cache)
    assert len(saved) == 1
    saxpy(1001)
    assert entries(cache) == saved
    saxpy(1001, "--fp", "fast")
    assert len(entries(cache)) == 2


def test_a_bad_entry_is_replaced(saxpy, cache):
    saxpy()
    (path,) = entries(cache)

    def digest(data):
        return hashlib.sha256(data).hexdigest()

    junk = b"no driver takes this"
    sound = f"clyth cache 1 {digest((path.name + digest(junk)).encode())}\n".encode() + junk
    for damaged in (path.read_bytes()[:-100], sound):
        path.write_bytes(damaged)
        saxpy()
        assert path.read_bytes() != damaged


def test_processes_share_a_cold_cache_and_some_are_killed(saxpy, cache, clythc):
    saxpy(env={"CLYTH_NO_CACHE": "1"})
    assert not cache.exists()

    def kill_once(pattern):
        command = [clythc.path, "run", "kernels.py", "-k", "saxpy"]
        command += ["-a", "y=8.npy", "-a", "x=8.npy", "-a", "a=2"]
        options = {"cwd": clythc.folder, "env": clythc.environment, "stdout": subprocess.DEVNULL}
        with subprocess.Popen(command, **options) as process:
            while process.poll() is None and not any(clythc.folder.glob(pattern)):
                time.sleep(0.001)
            process.kill()

    with ThreadPoolExecutor(8) as pool:
        jobs = [pool.submit(kill_once, f"cache{end}") for end in ("", "/*", "/*/*")]
        for job in jobs + [pool.submit(saxpy) for _ in range(5)]:
            job.result()
    (entry,) = (path for path in entries(cache) if not path.suffix)
    entry.with_suffix(".1a2b").write_bytes(entry.read_bytes()[:100])  # as a killed writer leaves it
    saved = entries(cache)
    saxpy()
    assert entries(cache) == saved


def test_the_default_folder_and_one_that_cannot_be_made(saxpy, cache, tmp_path):
    saxpy(env={"CLYTH_CACHE_DIR": str(tmp_path / "kernels.py" / "cache")})
    saxpy(env={"CLYTH_CACHE_DIR": "", "XDG_CACHE_HOME": str(cache)})
    assert len(entries(cache / "clyth")) == 1
