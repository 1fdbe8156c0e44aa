"""--emit cpp and --depfile. tests/launcher runs what a header holds."""

import pytest


def test_a_depfile_lists_the_imports(clythc, tmp_path):
    folder = tmp_path / "a #$"
    folder.mkdir()
    (folder / "inner.py").write_text("VALUE = 1\n")
    (folder / "outer.py").write_text("from inner import VALUE\n")
    (folder / "k.py").write_text(
        "import clyth, outer\n@clyth.task\ndef f(a: clyth.int32[:]):\n  a[0] = outer.VALUE\n"
    )
    clythc("a #$/k.py", "-o", "k.cl", "--depfile", "k.d")
    target, *sources = (tmp_path / "k.d").read_text().split("\n\n")[0].split(" \\\n  ")
    assert target == "k.cl:"
    assert sorted(sources) == [rf"a\ \#$$/{name}.py" for name in ("inner", "k", "outer")]


@pytest.mark.parametrize(
    ("decorator", "name", "message"),
    [
        ("", "delete", "cannot be the name of a function in C++"),
        ("@clyth.global_work_size('a.size / 2')", "f", "one to three integers"),
        ("@clyth.global_work_size(lambda a: sum(range(a.size)))", "f", "loop"),
        ("@clyth.global_work_size('a[0]')", "f", "error: "),
    ],
)
def test_what_a_header_cannot_hold(clythc, tmp_path, decorator, name, message):
    (tmp_path / "k.py").write_text(
        f"import clyth\n@clyth.kernel\n{decorator}\ndef {name}(a: clyth.int32[:]):\n"
        "  a[clyth.runtime.get_global_id(0)] = 1\n"
    )
    stderr = clythc("k.py", "--emit", "cpp", "-o", "k.hpp", status=1).stderr
    assert stderr.startswith("k.py:")
    assert message in stderr
    assert not (tmp_path / "k.hpp").exists()


def test_a_header_is_checked_unless_told_otherwise(clythc):
    call = ["kernels.py", "-k", "halve", "--emit", "cpp"]
    assert "IndexError" in clythc(*call).stdout
    assert "IndexError" not in clythc(*call, "--unchecked").stdout
