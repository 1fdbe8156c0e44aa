"""Where functions come from, and that the text compiled is that of the code."""

import linecache
import os
import statistics
import sys
import zipfile

import numpy as np
import pytest

import clyth
from samples import agrees, applied, result

SCRIPT = """\
import numpy as np, clyth
def triple(x):
    return 3 * x
@clyth.task
def task(out, f):
    out[0] = f(triple(7))
out = np.zeros(1, int)
task(out, lambda x: 2 * x)
print(out[0])
"""
TASK = "import clyth\n@clyth.task\ndef task(out):\n    out[0] = 11\n"


def test_lambdas_on_one_line():
    functions = [lambda x: x + 1, lambda x: x + 2, lambda x: 7, lambda x: 8, lambda x: x]
    assert all(agrees(f) for f in functions)
    constants = [lambda x: 7, lambda x, y=lambda: 9: 7, lambda *x: 8, lambda x: -7, lambda x: 7]
    assert all(agrees(f) for f in constants)


def test_nested_lambdas_on_one_line():
    make, plain = lambda a: lambda x: (lambda y: y * a)(x) + 1, lambda x, f=lambda y: -y: f(x)
    assert agrees(make(3))
    assert agrees(plain)
    assert agrees(plain.__defaults__[0])


def test_a_lambda_over_several_lines(module):
    written = module("""
        table = {"é": lambda x: x, "second": lambda x: (x * 2
            # a comment, with lambda x: 0 in it
            + 1
        ), "third": lambda x: \\
            x - 5}
    """)
    assert all(agrees(f) for f in written.table.values())


def test_a_lambda_in_a_decorator():
    @clyth.bind("n", lambda out: out.size + 5)
    @clyth.task
    def task(out, n):
        out[0] = n

    assert result(task) == 6


def test_a_lambda_as_a_kernel():
    def put(out, value):
        out[0] = value

    assert result(clyth.task(lambda out: put(out, 4))) == 4


def test_a_function_whose_asserts_pytest_has_rewritten():
    def f(x):
        assert x > 0
        return x

    assert agrees(f)


@pytest.mark.parametrize(
    ("head", "encoding", "newline"),
    [("# coding: latin-1\n", "latin-1", "\n"), ("", "utf-8-sig", "\r\n")],
)
def test_files_as_people_save_them(module, head, encoding, newline):
    text = head + "é = 3\nf, g = lambda x: é, lambda x: x * é"
    written = module(text.replace("\n", newline), name="módulo", encoding=encoding)
    assert agrees(written.f)
    assert agrees(written.g)


def test_a_kernel_outlives_an_edit_of_its_file(module):
    written = module(TASK)
    with open(written.__file__, "w") as file:
        file.write(TASK.replace("11", "22"))
    assert result(written.task) == 11
    assert result(module(TASK.replace("11", "333")).task) == 333


@pytest.mark.parametrize("edited", ["def f(x):\n    return x - 1\n", "\ndef f(x):\n    (", ""])
def test_an_edit_that_loses_the_source_is_refused(module, edited):
    written = module("def f(x):\n    return x + 1\n")
    before = os.stat(written.__file__)
    with open(written.__file__, "w") as file:
        file.write(edited)
    os.utime(written.__file__, ns=(before.st_atime_ns, before.st_mtime_ns))
    with pytest.raises(clyth.CompileError, match="has changed since it was imported"):
        applied(written.f)


def test_an_edit_elsewhere_in_the_file_is_harmless(module):
    written = module("def f(x):\n    return x + 1\n")
    with open(written.__file__, "a") as file:
        file.write("def g():\n    pass\n")
    assert agrees(written.f)


def test_a_zip_file(tmp_path, monkeypatch):
    with zipfile.ZipFile(tmp_path / "kernels.zip", "w") as archive:
        archive.writestr("zipped.py", TASK)
    monkeypatch.syspath_prepend(tmp_path / "kernels.zip")
    assert result(__import__("zipped").task) == 11
    del sys.modules["zipped"]


def test_exec_of_texts_that_share_a_name():
    tasks = []
    for value in (5, 6):
        text, scope = TASK.replace("11", str(value)), {}
        exec(text, scope)
        tasks.append(scope["task"])
    del text
    assert [result(task) for task in tasks] == [5, 6]


def test_a_function_with_no_source_is_refused():
    f = eval("lambda x: x + " + str(os.getpid()))
    with pytest.raises(clyth.CompileError, match=r"did not keep its source.*define it in a file"):
        applied(f)
    with pytest.raises(clyth.CompileError, match="did not keep its source"):
        result(clyth.task(f))


def test_a_command(python):
    assert python(arguments=["-c", SCRIPT]).stdout == "42\n"


def test_standard_input(python, tmp_path):
    (tmp_path / "input.py").write_text(SCRIPT)
    with open(tmp_path / "input.py") as file:
        assert python(stdin=file).stdout == "42\n"
    assert "did not keep its source, <stdin>" in python(input=SCRIPT, status=1).stderr


def test_ipython_cells(python, tmp_path):
    cells = [
        "import math\nimport numpy as np\nimport clyth\nimport clyth.runtime as clrt\n"
        "def f(x):\n    return math.floor(x * GAIN)\nGAIN = 2.5",
        "%env CLYTH_UNUSED=1\n@clyth.kernel\ndef run(a):\n    i = clrt.get_global_id(0)\n"
        "    a[i] = f(i)\n"
        "def show():\n    a = np.zeros(3, int); run(a); print('=', a.tolist())\nshow()",
        "GAIN = 4; show()",
        "def f(x):\n    return -x\nshow()",
        "import asyncio\nawait asyncio.sleep(0)\ng, f = lambda x: 1, lambda x: x + 7\nshow()",
        "def f(x):\n    return x + missing\n"
        "try:\n    show()\nexcept clyth.CompileError as error:\n    print(error)",
    ]
    output = python(
        f"""
        from IPython.core.interactiveshell import InteractiveShell
        shell = InteractiveShell.instance()
        for cell in {cells!r}:
            shell.run_cell(cell, store_history=True).raise_error()
        """,
        env={"IPYTHONDIR": str(tmp_path / "ipython")},
    ).stdout
    shown = [line for line in output.splitlines() if line.startswith("= ")]
    assert shown == ["= [0, 2, 5]", "= [0, 4, 8]", "= [0, -1, -2]", "= [7, 8, 9]"]
    assert "return x + missing" in output


def test_pythons_library_is_refused_at_the_users_line():
    @clyth.task
    def program(out):
        out[0] = statistics.fmean(out)

    with pytest.raises(clyth.CompileError, match="Python's library is not available") as caught:
        program(np.zeros(2))
    assert caught.value.filename == __file__
    assert "fmean(out)" in linecache.getline(__file__, caught.value.lineno)
