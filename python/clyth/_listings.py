"""Strings that IPython and Jupyter show as text or as highlighted code, and not in quotes."""

from typing import Any


class Listing(str):
    __slots__ = ()

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(self)


class Code(Listing):
    """OpenCL C."""

    __slots__ = ()

    def _repr_html_(self) -> str:
        # Whatever calls this has IPython, and IPython needs Pygments.
        from pygments import highlight
        from pygments.formatters import HtmlFormatter
        from pygments.lexers import CLexer

        return str(
            highlight(self, CLexer(), HtmlFormatter(noclasses=True, prestyles="color: #000"))
        )
