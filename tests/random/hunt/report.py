"""Puts a mismatch into words."""

from .choices import Choices
from .programs import IMPORTS, make_case
from .shrink import shrink


def report(worker, seed, mismatch, shrinks=True):
    case = make_case(Choices(seed), seed)
    if shrinks:
        case, mismatch = shrink(worker, seed, mismatch)
    lines = [f"Seed {seed}, {mismatch.form} form, {mismatch.kind}: {mismatch.detail}"]
    numbered = enumerate(case.source.splitlines(), 1)
    lines += [f"{n:4} {line}" for n, line in numbered if n > IMPORTS.count("\n") and line]
    lines.append(f"tuning {case.tuning!r}, unchecked {case.unchecked}")
    if mismatch.launch is not None:
        lines.append(f"launch {mismatch.launch}: {case.launches[mismatch.launch]}")
    return "\n".join(lines) + "\n"
