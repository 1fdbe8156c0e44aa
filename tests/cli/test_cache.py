"""The disk cache, across processes. An entry that is written again is a new file."""

import hashlib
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


def test_processes_share_a_cold_cache(saxpy, cache):
    saxpy(env={"CLYTH_NO_CACHE": "1"})
    assert not cache.exists()
    with ThreadPoolExecutor() as pool:
        list(pool.map(saxpy, [8] * 4))
    saved = entries(cache)
    saxpy()
    assert len(saved) == 1
    assert entries(cache) == saved


def test_the_default_folder_and_one_that_cannot_be_made(saxpy, cache, tmp_path):
    saxpy(env={"CLYTH_CACHE_DIR": str(tmp_path / "kernels.py" / "cache")})
    saxpy(env={"CLYTH_CACHE_DIR": "", "XDG_CACHE_HOME": str(cache)})
    assert len(entries(cache / "clyth")) == 1
