"""Runs clang-tidy on a build's sources, except those that passed before and have not changed."""

import argparse
import hashlib
import json
import os
import re
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
CLANG_TIDY = "clang-tidy-15"
OPTIONS = [f"--config-file={ROOT / '.clang-tidy'}", "--extra-arg=-Wno-unknown-warning-option"]

Entry = dict[str, str]  # of compile_commands.json


def sources_of(entry: Entry) -> list[Path]:
    """The source, or those that it includes if it is a batch of cmake/Batches.cmake."""
    path = Path(entry["file"])
    is_batch = path.parent.name == "Unity"
    names = re.findall(r'#include "(.*)"', path.read_text()) if is_batch else [path]
    return [Path(name).resolve() for name in names]


def inputs_of(entry: Entry) -> list[Path]:
    """The source and the project's headers that it includes."""
    command = shlex.split(entry["command"])
    output = command.index("-o")
    del command[output : output + 2]
    rule = subprocess.run(
        [*command, "-MM"], cwd=entry["directory"], capture_output=True, text=True, check=False
    ).stdout
    names = re.findall(r"(?:\\ |[^\s\\])+", rule)[1:]
    return [Path(entry["directory"], name.replace("\\ ", " ")) for name in names]


def fingerprint(entry: Entry) -> str:
    digest = hashlib.sha256(f"{CLANG_TIDY} {entry['command']}".encode())
    for path in [ROOT / ".clang-tidy", Path(entry["file"]), *inputs_of(entry)]:
        digest.update(hashlib.sha256(path.read_bytes()).digest())
    return digest.hexdigest()


def passes(entry: Entry, build: Path) -> bool:
    stamp = build / "tidy" / fingerprint(entry)
    if stamp.exists():
        return True
    result = subprocess.run(
        [CLANG_TIDY, *OPTIONS, "--quiet", "-p", str(build), entry["file"]],
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        check=False,
    )
    if result.returncode != 0:
        print(result.stdout, end="", flush=True)
        return False
    stamp.parent.mkdir(exist_ok=True)
    stamp.touch()
    return True


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="a folder that CMake has configured")
    parser.add_argument("paths", type=Path, nargs="*", default=[ROOT], help="files or folders")
    options = parser.parse_args()
    build: Path = options.build.resolve()

    def is_wanted(source: Path) -> bool:
        is_named = any(source.is_relative_to(path.resolve()) for path in options.paths)
        # nanobind's own sources are compiled from the virtual environment.
        return is_named and not any(map(source.is_relative_to, (build, ROOT / ".venv")))

    database: list[Entry] = json.loads((build / "compile_commands.json").read_text())
    entries = {entry["file"]: entry for entry in database if any(map(is_wanted, sources_of(entry)))}
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        passed = sum(pool.map(lambda entry: passes(entry, build), entries.values()))
    print(f"clang-tidy: {passed} of {len(entries)} batches pass")
    return 0 if entries and passed == len(entries) else 1


if __name__ == "__main__":
    sys.exit(main())
