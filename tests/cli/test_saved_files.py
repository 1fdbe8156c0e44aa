"""A source file gives the same kernel however it was saved, or an error that names the cause."""

import json
import re

import pytest

SOURCE = '''\
import clyth
from clyth import float32

from tables import POIDS

ÉCHELLE = 2 + \\
    1


@clyth.task
def scale(données: float32[:], µ: float32):
    """Multiplies
    à la main."""
    for i in range(len(données)):  # ° is no operator
        if i > 0:
            données[i] *= (µ
                + ÉCHELLE * POIDS)
    print("""é
""")
'''
NOTEBOOK = f"""\
#!/usr/bin/env python
# coding: utf-8

# # A title

# In[1]:


get_ipython().run_line_magic('matplotlib', 'inline')
get_ipython().system('pip install clyth')
ÉCHELLE = 5


# In[2]:


{SOURCE}

# In[ ]:


get_ipython().run_cell_magic('time', '', 'scale(x, 2)\\n')
scale
"""
FORMS = {
    "CRLF": SOURCE.replace("\n", "\r\n").encode(),
    "CR": SOURCE.replace("\n", "\r").encode(),
    "byte-order mark": SOURCE.encode("utf-8-sig"),
    "Notepad": f"# coding: utf-8\n{SOURCE}".replace("\n", "\r\n").encode("utf-8-sig"),
    "tabs": SOURCE.replace("    ", "\t").encode(),
    "form feeds": SOURCE.replace("\n\n", "\n\f\n").encode(),
    "Latin-1": f"# -*- coding: latin-1 -*-\n{SOURCE}".encode("latin-1"),
    "Windows-1252": f"#!python\n# vim: fileencoding=cp1252\n{SOURCE}".encode("cp1252"),
    "no last newline": SOURCE.rstrip().encode(),
    "spaces at the end": (SOURCE + "    ").encode(),
    "decomposed accents": SOURCE.replace("+ É", "+ E\u0301").encode(),
    "notebook export": NOTEBOOK.encode(),
}


@pytest.fixture
def translate(clythc, tmp_path):
    folder = tmp_path / "Мои файлы (1)"
    folder.mkdir()
    (folder / "tables.py").write_bytes("POIDS = 0.5\r\n".encode("utf-8-sig"))

    def run(data, status=0, name="模型.py"):
        (folder / name).write_bytes(data)
        return clythc(folder / name, status=status)

    return run


@pytest.mark.parametrize("form", FORMS)
def test_the_kernel_is_the_same(translate, form):
    compile(FORMS[form], form, "exec")
    plain, saved = (
        re.sub(r"\.py:\d+", "", translate(data).stdout) for data in (SOURCE.encode(), FORMS[form])
    )
    assert "1.5f" in plain
    assert saved == plain


CELL = {"cell_type": "code", "execution_count": None, "source": SOURCE.splitlines(True)}
REFUSED = {
    "UTF-16": SOURCE.encode("utf-16"),
    "UTF-32": SOURCE.encode("utf-32"),
    "not valid UTF-8": SOURCE.encode("latin-1"),
    "Python 2": SOURCE.replace('print("""é\n""")', "print µ").encode(),
    "tabs and spaces": SOURCE.replace("    print", "\tprint").encode(),
    "IPython": f"%matplotlib inline\n{SOURCE}".encode(),
    "only IPython": f"!pip install clyth\n{SOURCE}".encode(),
    "U+00A0": SOURCE.replace("    print", "\xa0   print").encode(),
    "U+201C": SOURCE.replace('"""é\n"""', "“é”").encode(),
}


@pytest.mark.parametrize("cause", REFUSED)
def test_the_cause_is_named(translate, cause):
    with pytest.raises((SyntaxError, ValueError)):
        compile(REFUSED[cause], cause, "exec")
    assert cause in translate(REFUSED[cause], status=1).stderr


def test_a_notebook_must_be_exported(translate):
    notebook = json.dumps({"cells": [CELL], "nbformat": 4}, indent=1)
    assert "nbconvert" in translate(notebook.encode(), status=1, name="a.ipynb").stderr
