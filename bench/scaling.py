"""How clythc's time and memory grow with the source, for programs that grow in different ways.

Each is translated with checks at one size and at ten times that size. Times are the process's CPU
time, and memory its peak resident size, both less those of a one-line kernel. A count of
instructions leaves out the effect of the processor's caches.
"""

import argparse
import os
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

HEADER = """\
import clyth
import clyth.runtime as clrt
from dataclasses import dataclass
from clyth import float32, int32
"""
KERNEL = """
@clyth.kernel
def {name}(a: float32[:], b: int32[:], n: int):
    i = clrt.get_global_id(0)
"""


def repeat(text: str, count: int) -> str:
    """Copies of the text, with each one's number in place of `#`."""
    return "".join(text.replace("#", str(k)) for k in range(count))


def program(step: str, top: str = "", first: str = "pass") -> Callable[[int], str]:
    """A kernel that repeats `step`, in a file that repeats `top`."""
    body = "".join(f"    {line}\n" for line in step.splitlines())
    return lambda n: f"{repeat(top, n)}{KERNEL.format(name='k')}    {first}\n{repeat(body, n)}"


def table(n: int) -> str:
    return f"T = ({repeat('#.5, ', 20 * n)})\n{KERNEL.format(name='k')}    a[i] = T[b[i]]\n"


PROGRAMS: dict[str, Callable[[int], str]] = {
    "host code": program(
        "", "def f#(x):\n    return {k: [v, #] for k, v in x.items() if v}\n" * 10
    ),
    "kernels": lambda n: repeat(KERNEL.format(name="k#") + "    a[i] = a[b[i]] * #\n", n),
    "functions": program("a[i] += f#(a[0])", "def f#(x):\n    return x * # if x > 0 else 1\n"),
    "classes": program(
        "a[i] += C#(a[0]).f()",
        "@dataclass\nclass C#:\n    x: float\n    def f(self):\n        return self.x * #\n",
    ),
    "constants": program("a[i] += C#", "C# = # / 7\n"),
    "lists": program("a[i] += L#[b[i]]", "L# = [#, 1, 2]\n"),
    "table": table,
    "stores": program("a[i + #] = a[b[#]] * 2"),
    "arithmetic": program("x = x * a[i] + #", first="x = a[0]"),
    "variables": program("x# = a[#] * n\na[i] += x# * x#"),
    "branches": program("if b[#] > n:\n    a[i] += #"),
    "branches, variables": program("x# = a[#]\nif x# > n:\n    x# = 0\na[i] += x#"),
    "returns": program("if b[#] > n:\n    return\na[i] += 1"),
    "conditions": program("x# = a[#] if n > # else a[0]\na[i] += x#"),
    "breaks": program("  if b[#] > j:\n    break\n  a[j] += 1", first="for j in range(n):"),
    "loops": program("for j in range(n):\n    a[j] += #"),
    "loops, variables": program("s# = 0.0\nfor j# in range(n):\n    s# += a[j#]\na[i] += s#"),
    "slices": program("a[#:n] += a[:1].sum()"),
    "barriers": program("a[i] += #\nclrt.barrier()"),
    "messages": program("assert a[i] > #, f'# {n}'\nprint(#, a[i])"),
}


def millions_of_instructions(command: list[str]) -> float:
    counter = ["valgrind", "--tool=cachegrind", "--cache-sim=no", "--cachegrind-out-file=/dev/null"]
    said = subprocess.run([*counter, *command], capture_output=True, text=True, check=True).stderr
    return int(re.findall(r"I +refs: +([\d,]+)", said)[0].replace(",", "")) / 1e6


def cost(clythc: str, source: str, repetitions: int, counts: bool) -> tuple[float, float]:
    """Milliseconds or millions of instructions, and megabytes."""
    with tempfile.NamedTemporaryFile("w", suffix=".py") as file:
        file.write(HEADER + source)
        file.flush()
        command, usages = [clythc, file.name, "--checked", "-o", os.devnull], []
        for _ in range(1 if counts else repetitions):
            _, status, usage = os.wait4(os.spawnv(os.P_NOWAIT, clythc, command), 0)
            if status != 0:
                sys.exit("clythc failed")
            usages.append(usage)
        seconds = statistics.median(usage.ru_utime + usage.ru_stime for usage in usages)
        work = millions_of_instructions(command) if counts else seconds * 1e3
    return work, usages[0].ru_maxrss * 1024 / 1e6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("programs", nargs="*", help=f"of: {'; '.join(PROGRAMS)}")
    parser.add_argument("--clythc", type=Path, default=Path("build/bin/clythc"))
    parser.add_argument("--size", type=int, default=200, help="the smaller count of repeats")
    parser.add_argument("-r", "--repetitions", type=int, default=5)
    parser.add_argument("--instructions", action="store_true", help="count them, with Valgrind")
    options = parser.parse_args()
    if options.instructions and not shutil.which("valgrind"):
        parser.error("--instructions needs valgrind")

    def measure(source: str) -> tuple[float, float]:
        return cost(str(options.clythc), source, options.repetitions, options.instructions)

    least = measure(program("a[i] = 0")(1))
    unit = "M" if options.instructions else "ms"
    print(f"{'':<22}{unit:>9}{'10x, ' + unit:>9}{'ratio':>7}{'MB':>9}{'10x, MB':>9}{'ratio':>7}")
    for name in options.programs or PROGRAMS:
        small, large = (measure(PROGRAMS[name](k * options.size)) for k in (1, 10))
        row = f"{name:<22}"
        for base, one, ten in zip(least, small, large, strict=True):
            row += f"{one - base:9.1f}{ten - base:9.1f}{(ten - base) / max(one - base, 0.1):7.1f}"
        print(row, flush=True)


if __name__ == "__main__":
    main()
