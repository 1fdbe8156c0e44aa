"""Compares random programs with CPython, and prints each that differs. scripts/hunt runs this."""

import argparse
import math
import os
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

from .report import report
from .worker import Worker


def _seeds(text):
    first, _, last = text.partition(":")
    return range(int(first), int(last or int(first) + 1))


def _parse():
    parser = argparse.ArgumentParser("scripts/hunt", description=__doc__)
    parser.add_argument("seeds", type=_seeds, help="one seed, or FIRST:END")
    parser.add_argument("--jobs", type=int, default=os.cpu_count(), help="processes to use")
    parser.add_argument("--quick", action="store_true", help="build two kernels of each program")
    parser.add_argument("--seconds", type=float, default=math.inf, help="when to stop early")
    parser.add_argument("--batch", type=int, default=50, help="programs in one build")
    parser.add_argument("--shrink", type=int, default=3, help="how many mismatches to shrink")
    parser.add_argument("--planner", required=True, help=argparse.SUPPRESS)
    return parser.parse_args()


def main():
    options = _parse()
    size = options.batch
    waiting = iter([options.seeds[k : k + size] for k in range(0, len(options.seeds), size)])
    deadline = time.monotonic() + options.seconds
    verdicts, failed = [], []

    def work(_):
        with Worker(options.planner, options.quick) as worker:
            for seeds in waiting:
                for seed, verdict in zip(seeds, worker.examine(seeds), strict=True):
                    verdicts.append(verdict)
                    if verdict.mismatch:
                        failed.append(seed)
                        shrinks = len(failed) <= options.shrink
                        print(report(worker, seed, verdict.mismatch, shrinks), flush=True)
                    if len(verdicts) % 500 == 0:
                        print(f"{len(verdicts)} done", file=sys.stderr)
                if time.monotonic() > deadline:
                    break
            return worker.device

    with ThreadPoolExecutor(options.jobs) as pool:
        [device] = set(pool.map(work, range(options.jobs)))
    print(f"Seeds {options.seeds.start}:{options.seeds.start + len(verdicts)} on {device}:")
    for name, count in sorted(sum((verdict.counts for verdict in verdicts), Counter()).items()):
        print(f"{count:8} {name}")
    print(f"{len(failed):8} mismatches", *sorted(failed))
    return bool(failed)


if __name__ == "__main__":
    sys.exit(main())
