"""docs/builtins.md lists the table of built-ins. `--update-goldens` rewrites that part of it."""

import re
import textwrap
from itertools import groupby

MARK = "<!-- The rest is generated from ir/builtins.cpp. -->\n"


def test_the_page_lists_the_table(probe, root, pytestconfig):
    rows = [line.split("\t") for line in probe.output("builtins").splitlines()]
    lines = []
    for section, members in groupby(rows, lambda row: row[0]):
        lines += ["", f"## {section}", "", "| Names | Signatures |", "|---|---|"]
        for signatures, alike in groupby(members, lambda row: row[2]):
            names = " ".join(row[1] for row in alike)
            lines.append(f"| `{names}` | `{signatures.replace('; ', '`<br>`')}` |")
    lines += ["", "## Constants", ""]
    lines += textwrap.wrap(", ".join(f"`{row[0]}`" for row in probe.rows("constants")), 100)

    page = root / "docs/builtins.md"
    introduction = page.read_text().split(MARK)[0]
    expected = introduction + MARK + "\n".join(lines) + "\n"
    if pytestconfig.getoption("update_goldens"):
        page.write_text(expected)
    assert page.read_text() == expected

    used = {term for row in rows for term in re.findall(r"\w+", row[2])}
    assert used - set(re.findall(r"`(\w+)`", introduction)) == set()
