"""Outputs are written whole, and only when everything has succeeded."""

import os
import resource
import stat

import numpy as np
import pytest

HALVE = ["kernels.py", "-k", "halve"]
RUN = ["run", *HALVE, "-a", "values=old.npy"]


@pytest.fixture(autouse=True)
def _old_files(tmp_path):
    (tmp_path / "old.cl").write_text("old\n")
    (tmp_path / "folder").mkdir()
    np.save(tmp_path / "old.npy", np.float32([2, 4]))


@pytest.fixture
def source(clythc):
    return clythc(*HALVE).stdout


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


@pytest.mark.parametrize(
    ("arguments", "status"),
    [
        (["kernels.py", "-o", "old.cl", "--manifest", "new.json"], 1),
        ([*HALVE, "-o", "old.cl", "--manifest", "absent/new.json"], 1),
        ([*HALVE, "-o", "old.cl", "--manifest", "folder"], 1),
        ([*HALVE, "-o", "old.cl/new.cl"], 1),
        ([*HALVE, "-o", "old.cl", "--manifest", "./old.cl"], 2),
        ([*HALVE, "-o", "new.cl", "--manifest", "folder/../new.cl"], 2),
        ([*HALVE, "-o", "./kernels.py"], 2),
        ([*RUN, "--global", "3", "--save", "values=old.npy"], 1),
        ([*RUN, "--save", "values=old.npy", "--save", "values=absent/new.npy"], 1),
        ([*RUN, "--save", "values=old.npy", "--save", "values=new.png"], 1),
    ],
    ids=lambda value: " ".join(value) if isinstance(value, list) else "",
)
def test_a_failure_changes_nothing(clythc, tmp_path, arguments, status):
    before = contents(tmp_path)
    clythc(*arguments, status=status)
    assert contents(tmp_path) == before


def test_a_write_that_fails_midway_changes_nothing(clythc, tmp_path):
    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (10, 10))

    before = contents(tmp_path)
    stderr = clythc(*HALVE, "-o", "old.cl", preexec_fn=limit_files, status=1).stderr
    assert stderr.startswith("old.cl: error: cannot write")
    assert contents(tmp_path) == before


def test_standard_output_that_fails_changes_nothing(clythc, tmp_path):
    before = contents(tmp_path)
    with open(tmp_path / "old.npy", "rb") as read_only:
        clythc(*HALVE, "--manifest", "old.cl", stdout=read_only, status=1)
    assert contents(tmp_path) == before


def test_an_imported_module_is_not_replaced(clythc, tmp_path):
    (tmp_path / "gains.py").write_text("GAIN = 2\n")
    text = (tmp_path / "kernels.py").read_text().replace("/= 2", "/= GAIN")
    (tmp_path / "kernels.py").write_text(f"from gains import GAIN\n{text}")
    clythc(*HALVE, "-o", "gains.py", status=2)
    assert (tmp_path / "gains.py").read_text() == "GAIN = 2\n"


def test_an_array_can_be_updated_in_place(clythc, tmp_path):
    clythc(*RUN, "--save", "values=old.npy")
    assert np.load(tmp_path / "old.npy").tolist() == [1, 2]


@pytest.mark.parametrize("target", ["old.cl", "new.cl"])
def test_a_link_is_followed(clythc, tmp_path, source, target):
    (tmp_path / "folder/link.cl").symlink_to(f"../{target}")
    clythc(*HALVE, "-o", "folder/link.cl")
    assert (tmp_path / "folder/link.cl").is_symlink()
    assert (tmp_path / target).read_text() == source


def test_a_loop_of_links(clythc, tmp_path):
    (tmp_path / "loop.cl").symlink_to("loop.cl")
    assert "cannot write" in clythc(*HALVE, "-o", "loop.cl", status=1).stderr


def test_permissions(clythc, tmp_path):
    (tmp_path / "old.cl").chmod(0o604)
    clythc(*HALVE, "-o", "old.cl", "--manifest", "new.json", umask=0o027)
    assert stat.S_IMODE((tmp_path / "old.cl").stat().st_mode) == 0o604
    assert stat.S_IMODE((tmp_path / "new.json").stat().st_mode) == 0o640


def test_a_read_only_file_is_written_only_by_who_may(clythc, tmp_path, source):
    (tmp_path / "old.cl").chmod(0o444)
    allowed = os.access(tmp_path / "old.cl", os.W_OK)
    clythc(*HALVE, "-o", "old.cl", status=0 if allowed else 1)
    assert (tmp_path / "old.cl").read_text() == (source if allowed else "old\n")


def test_standard_output_is_appended_to(clythc, tmp_path, source):
    with open(tmp_path / "old.cl", "a") as file:
        clythc(*HALVE, "-o", "/dev/stdout", stdout=file)
    assert (tmp_path / "old.cl").read_text() == f"old\n{source}"


def test_a_named_pipe_is_written_to(clythc, tmp_path, source):
    os.mkfifo(tmp_path / "pipe")
    with open(os.open(tmp_path / "pipe", os.O_RDONLY | os.O_NONBLOCK)) as pipe:
        clythc(*HALVE, "-o", "pipe")
        assert pipe.read() == source
    assert (tmp_path / "pipe").is_fifo()


def test_a_reader_may_leave_early(clythc):
    reader, writer = os.pipe()
    os.close(reader)
    with open(writer, "w") as pipe:
        assert clythc(*HALVE, stdout=pipe).stderr == ""
