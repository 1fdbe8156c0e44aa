"""Finds the examples of a Markdown page. As a program, it runs the page's Python ones.

They run in order, in one module whose line numbers are the page's. A `text` block straight after
one is what it prints or raises, with `...` for any text, and any file and line for another.
"""

import ast
import contextlib
import doctest
import io
import re
import sys
import traceback
from pathlib import Path
from typing import NamedTuple

FENCE = re.compile(r"^```(\w*)\n(.*?)^```\n(?:```text\n(.*?)^```\n)?", re.DOTALL | re.MULTILINE)


class Example(NamedTuple):
    line: int
    code: str
    output: str | None


def examples(text, language):
    return [
        Example(text.count("\n", 0, match.start(2)) + 1, match[2], match[3])
        for match in FENCE.finditer(text)
        if match[1] == language
    ]


def run(text, path):
    source, found = "", examples(text, "python")
    for example in found:
        source += "\n" * (example.line - 1 - source.count("\n")) + example.code
    path.write_text(source)
    statements = ast.parse(source).body

    # A module of this name, so that what the page defines is pickled as a script's would be.
    main = sys.modules["__main__"] = type(sys)("__main__")
    for example in found:
        lines = range(example.line, example.line + example.code.count("\n"))
        block = ast.Module([each for each in statements if each.lineno in lines], [])
        code = compile(block, path, "exec")
        if example.output is None:
            exec(code, vars(main))
            continue
        with contextlib.redirect_stdout(io.StringIO()) as shown:
            try:
                exec(code, vars(main))
            except Exception as error:
                shown.writelines(traceback.format_exception_only(error))
        expected = re.sub(r"\w+\.py:\d+", "....py:...", example.output)
        if not doctest.OutputChecker().check_output(expected, shown.getvalue(), doctest.ELLIPSIS):
            sys.exit(f"The example at line {example.line} gave:\n{shown.getvalue()}")


if __name__ == "__main__":
    run(sys.stdin.read(), Path(sys.argv[1]).resolve())
