"""How long clythc takes to refuse programs that grow without bound, with 2 GB of address space.

It fails if one of them is not refused with an error.
"""

import argparse
import os
import re
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

MEMORY = 2 * 10**9
SECONDS = 300


def program(top: str, statement: str = "a[0] = len(T)") -> str:
    kernel = f"@clyth.task\ndef k(a: clyth.int64[:], n: int):\n    {statement}\n"
    return f"import functools, itertools, math\nimport clyth\nimport numpy as np\n{top}\n{kernel}"


def grown(first: str, step: str, times: int) -> str:
    """`T` is what becomes of `t` at compile time."""
    loop = f"    t = {first}\n    for i in range({times}):\n        t = {step}\n    return t"
    return program(f"def grow():\n{loop}\nT = grow()")


def recursive(result: str, call: str) -> str:
    return program(f"def f(d, x):\n    return x if d == 0 else {result}", f"a[0] = {call}")


def chain(first: str, link: str, length: int, statement: str) -> str:
    """Definitions of which each, number `{1}`, uses the one before, number `{0}`."""
    links = (link.format(k, k + 1) for k in range(length))
    return program("\n".join([first, *links]), statement)


PROGRAMS = {
    "large file": program("#" * 17 * 2**20),
    "brackets": program("T = " + "(" * 100_000 + ")" * 100_000),
    "signs": program("T = " + "-" * 100_000 + "1"),
    "sum": program("", "a[0] = n" + " + n" * 100_000),
    "attributes": program("", "a[0] = a" + ".T" * 100_000),
    "lambdas": program("T = " + "lambda: " * 100_000 + "1"),
    "elif": program("", "if n: pass" + "\n    elif n: pass" * 100_000),
    "indentation": program("".join(" " * k + "if 1:\n" for k in range(5000))),
    "digits": program("T = " + "9" * 10**6),
    "power": program("T = 9**9**9**9"),
    "shift": program("T = 1 << 10**12"),
    "factorial": program("T = math.factorial(10**12)"),
    "long list": program("T = [0] * 10**12"),
    "long range": program("T = list(range(10**12))"),
    "comprehension": program("T = [i for i in range(10**12)]"),
    "square list": program("T = [[0] * 60_000] * 60_000"),
    "many lists": program("T = [[i] * 60_000 for i in range(60_000)]"),
    "product": program("T = list(itertools.product(range(100), repeat=100))"),
    "long string": program("", "print('ab' * 10**12)"),
    "table": program("T = np.arange(10**12)"),
    "many tables": program("T = [np.zeros(2_000_000) for _ in range(60_000)]"),
    "axes": program("", "a[0] = a[" + "None, " * 50_000 + "].ndim"),
    "private array": program("", "a[0] = np.zeros(10**12)[n]"),
    "doubled tuple": grown("(1,)", "(t, t)", 60),
    "doubled string": grown("'a'", "t + t", 60),
    "nested tuple": grown("(1,)", "(t,)", 100_000),
    "long loop": grown("0", "i", 10**12),
    "long sum": program("T = sum(i % 2 for i in range(10**12))"),
    "endless loop": program("def f():\n    while True:\n        pass\nT = f()"),
    "copying loop": grown("(0,) * 60_000", "t[1:] + (i,)", 10**12),
    "unrolling": program("T = (1, 2.0) * 2000", "[a[0] + i + j for i in T for j in T]"),
    "endless recursion": recursive("f(d + 1, x)", "f(1, n)"),
    "branching recursion": recursive("f(d - 1, x) + f(d - 1, x + 1)", "f(100, n)"),
    "branching constant": program(
        "def f(d):\n    return 1 if d == 0 else f(d - 1) + f(d - 1)\nT = f(100)"
    ),
    "specializations": recursive("f(d - 1, 2 * x) + f(d - 1, 2 * x + 1)", "f(50, 0)"),
    "doubled calls": chain(
        "def f0(x): return x * x", "def f{1}(x): return f{0}(f{0}(x))", 100, "a[0] = f100(n)"
    ),
    "doubled closure": chain(
        "def f0(x): return x",
        "f{1} = (lambda f, g: lambda x: f(g(x)))(f{0}, f{0})",
        60,
        "a[0] = f60(n)",
    ),
    "chain of names": chain("T0 = ()", "T{1} = T{0} + ()", 100_000, "a[0] = len(T100000)"),
    "chain of classes": chain("class C0: pass", "class C{1}(C{0}): pass", 200, "C200()"),
}


def restrict() -> None:
    resource.setrlimit(resource.RLIMIT_AS, (MEMORY, MEMORY))
    resource.setrlimit(resource.RLIMIT_CPU, (SECONDS, SECONDS))


def is_refused(clythc: Path, name: str) -> bool:
    with tempfile.NamedTemporaryFile("w", suffix=".py") as file:
        file.write(PROGRAMS[name])
        file.flush()
        command = [str(clythc), file.name, "-o", os.devnull]
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        result = subprocess.run(
            command, capture_output=True, text=True, preexec_fn=restrict, check=False
        )
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
    seconds = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    error = re.match(rf"{re.escape(file.name)}[:\d]* error: (?!internal)(.*)", result.stderr)
    refused = result.returncode == 1 and error is not None
    said = error[1] if error else f"FAILED with status {result.returncode}: {result.stderr[:80]}"
    print(f"{name:<20}{seconds:7.2f} s  {said}", flush=True)
    return refused


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("programs", nargs="*", help=f"of: {'; '.join(PROGRAMS)}")
    parser.add_argument("--clythc", type=Path, default=Path("build/bin/clythc"))
    options = parser.parse_args()
    if unknown := set(options.programs) - set(PROGRAMS):
        parser.error(f"there is no program '{min(unknown)}'")
    refusals = [is_refused(options.clythc, name) for name in options.programs or PROGRAMS]
    return 0 if all(refusals) else 1


if __name__ == "__main__":
    sys.exit(main())
