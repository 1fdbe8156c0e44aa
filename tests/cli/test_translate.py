"""`clythc FILE.py` and its options. The goldens cover the code itself."""

import json
import re

import pytest

SAXPY = ["-a", "y=float32[:]", "-a", "x=float32[:]", "-a", "a=float"]


def signatures(source):
    """The parameters of each kernel, by its name."""
    code = re.sub(r"//.*|(?s:/\*.*?\*/)", "", source)
    found = re.findall(r"kernel\b[^;{]*?\bvoid\s+(\w+)\(([^)]*)\)", code)
    return {
        name: [" ".join(p.split()) for p in parameters.split(",")] for name, parameters in found
    }


def test_every_kernel_takes_the_arguments_that_it_has(clythc):
    assert list(signatures(clythc("kernels.py", *SAXPY).stdout)) == ["saxpy", "halve"]


def test_choosing_kernels(clythc):
    assert list(signatures(clythc("-k", "halve", "kernels.py").stdout)) == ["halve"]
    both = clythc("kernels.py", "-k", "halve", "-k", "saxpy", *SAXPY)
    assert list(signatures(both.stdout)) == ["halve", "saxpy"]


def test_a_kernel_is_told_which_argument_it_lacks(clythc):
    stderr = clythc("kernels.py", "-a", "y=float32[:]", "-a", "a=float", status=1).stderr
    assert stderr.startswith("kernels.py:7:")
    assert re.search(r"-a '?x=", stderr)


def test_the_signature(clythc):
    def types(*options):
        parameters = signatures(clythc("kernels.py", *options).stdout)["saxpy"]
        return ["pointer" if "*" in p else p.removeprefix("const ").split()[0] for p in parameters]

    arrays = ["pointer", "pointer"]
    assert types(*SAXPY) == [*arrays, "double", "long", "long"]
    assert types(*SAXPY, "--no-extents") == [*arrays, "double"]
    assert types(*SAXPY, "--real", "float32") == [*arrays, "float", "long", "long"]
    assert types(*SAXPY, "--checked") == [*arrays, "double", "long", "long", "pointer"]
    assert types(*SAXPY[:4], "-a", "a=2.5") == [*arrays, "long", "long"]


def test_fp_overrides_the_kernel(clythc):
    assert "FP_CONTRACT OFF" not in clythc("kernels.py", *SAXPY).stdout
    assert "FP_CONTRACT OFF" in clythc("kernels.py", *SAXPY, "--fp", "exact").stdout


def test_a_reserved_name_needs_renaming(clythc, tmp_path):
    (tmp_path / "dot.py").write_text((tmp_path / "kernels.py").read_text().replace("halve", "dot"))
    assert "--rename" in clythc("dot.py", "-k", "dot", status=1).stderr
    renamed = clythc("dot.py", "-k", "dot", "--rename", "dot=my_dot")
    assert list(signatures(renamed.stdout)) == ["my_dot"]
    clythc("dot.py", "-k", "dot", "--rename", "dot=not a name", status=1)


def test_output_and_manifest(clythc, tmp_path):
    result = clythc("kernels.py", *SAXPY, "-o", "out.cl", "--manifest", "out.json")
    assert (result.stdout, result.stderr) == ("", "")
    assert (tmp_path / "out.cl").read_text() == clythc("kernels.py", *SAXPY).stdout
    manifest = json.loads((tmp_path / "out.json").read_text())
    assert manifest["version"]
    assert [kernel["name"] for kernel in manifest["kernels"]] == ["saxpy", "halve"]


def test_emit(clythc, tmp_path):
    (tmp_path / "plain.py").write_text("total = {1: 2}\n")
    tree = clythc("plain.py", "--emit", "ast").stdout
    assert tree.startswith("Module(")
    assert "Dict(" in tree
    ir = clythc("kernels.py", "-k", "halve", "--emit", "ir").stdout
    assert "halve" in ir
    assert ir != clythc("kernels.py", "-k", "halve").stdout


@pytest.mark.parametrize(
    "name",
    ["two words.py", "größe.py", 'a"b\\c.py', "-x.py", "run", "a*/b.py", "a\n#error.py", "%s{0}"],
)
def test_awkward_file_names(clythc, tmp_path, name):
    path = tmp_path / name
    path.parent.mkdir(exist_ok=True)
    (tmp_path / "kernels.py").rename(path)
    clythc(f"./{name}", "-k", "halve", "-o", f"./{name}.cl", "--manifest", "out.json")
    source = (tmp_path / f"{name}.cl").read_text()
    assert list(signatures(source)) == ["halve"]
    assert "\n#error" not in source
    assert json.loads((tmp_path / "out.json").read_text())["version"]


def test_translating_loads_no_driver(clythc):
    log = clythc("kernels.py", *SAXPY, env={"LD_DEBUG": "files"}).stderr
    assert "file=libc.so" in log
    assert not re.search("dynamically loaded by|LLVM|clang", log)
