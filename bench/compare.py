"""Times clyth, hand-written OpenCL and the installed peers, prints a table and draws a chart."""

import argparse
import json
import multiprocessing
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from importlib.util import find_spec
from pathlib import Path

from figures import BASELINE, Figures, draw, table
from peers import PEERS, Peer
from peers.measure import describe, measure, warm_up

FOLDER = Path(__file__).resolve().parent


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("workloads", nargs="*", help="the default is all nine")
    add("--bench", metavar="PATH", help="clyth-bench; the default is in build/bin, or on PATH")
    add("--device", help="gpu, cpu, an index or part of a name")
    add("--sizes", choices=["gpu", "cpu", "tiny"], help="the default goes by the device")
    add("-r", "--repetitions", type=int, default=21, help="timed runs of each")
    names = [peer.name for peer in PEERS]
    add("--peer", action="append", choices=names, help="time only this peer; may be repeated")
    add("--json", type=Path, default="benchmark.json", metavar="FILE", help="for the figures")
    add("--chart", type=Path, default="benchmark.png", metavar="FILE", help=".png, .svg or .pdf")
    add("--load", type=Path, nargs="+", metavar="FILE", help="show saved figures, a panel for each")
    options = parser.parse_args()
    if options.chart.suffix not in (".png", ".svg", ".pdf"):
        parser.error("--chart must end in .png, .svg or .pdf")
    for path in (options.json, options.chart):
        if not path.parent.is_dir():
            parser.error(f"there is no folder {path.parent}")
    return options


def run_bench(options: argparse.Namespace) -> Figures:
    built = shutil.which(FOLDER.parent / "build/bin/clyth-bench")
    bench = options.bench or built or shutil.which("clyth-bench")
    if bench is None:
        sys.exit("clyth-bench is not in build/bin or on PATH: build it, or give --bench")
    with tempfile.TemporaryDirectory() as scratch:
        saved = Path(scratch, "figures.json")
        command = [bench, "--only", "device", "--folder", str(FOLDER), "--json", str(saved)]
        for name in ("device", "sizes", "repetitions"):
            if getattr(options, name) is not None:
                command += [f"--{name}", str(getattr(options, name))]
        # Its own table shows progress, and the reason for a failure.
        status = subprocess.run(command + options.workloads, stdout=sys.stderr).returncode
        if not saved.exists():
            sys.exit(f"{bench} ended with status {status} and no figures")
        figures: Figures = json.loads(saved.read_text())
    figures["peers"] = {}
    for workload in figures["workloads"].values():
        workload["ms"] = workload["ms"] or {BASELINE: None, "clyth": None}
    return figures


def new_process() -> ProcessPoolExecutor:
    return ProcessPoolExecutor(1, multiprocessing.get_context("spawn"))


def start_peers(peers: list[Peer], workloads: list[str]) -> list[ProcessPoolExecutor]:
    """A process for each. They compile side by side, and are all idle before any is timed."""
    processes = [new_process() for _ in peers]
    jobs = [
        each.submit(warm_up, peer, workloads) for each, peer in zip(processes, peers, strict=True)
    ]
    for index, job in enumerate(jobs):
        if job.exception() is not None:  # It will recur, and is reported then.
            processes[index].shutdown()
            processes[index] = new_process()
    return processes


def run_peer(peer: Peer, process: ProcessPoolExecutor, figures: Figures) -> None:
    waiting = dict(figures["workloads"])
    figures["peers"][peer.name] = "failed to start"
    while waiting:
        running = list(waiting)
        try:
            figures["peers"][peer.name] = process.submit(describe, peer).result()
            for name, workload in list(waiting.items()):
                running = [name]
                job = process.submit(measure, peer, name, workload["n"], figures["repetitions"])
                if (milliseconds := job.result()) is not None:
                    workload["ms"][peer.name] = milliseconds
                    print(f"{peer.name}, {name}: {milliseconds:.3f} ms", file=sys.stderr)
                del waiting[name]
        except Exception as error:
            reason = error.__cause__ or repr(error)  # The cause is the process's traceback.
            print(f"{peer.name} FAILED in {', '.join(running)}: {reason}", file=sys.stderr)
            for name in running:
                waiting.pop(name)["ms"][peer.name] = None
            # After some errors, every CUDA call of that process fails.
            process.shutdown()
            process = new_process()
    process.shutdown()


def run_all(options: argparse.Namespace) -> Figures:
    def save() -> None:
        options.json.write_text(json.dumps(figures, indent=2) + "\n")

    figures = run_bench(options)
    save()
    peers = []
    for peer in PEERS:
        if peer.gpu != figures["gpu"] or (options.peer and peer.name not in options.peer):
            continue
        if missing := peer.missing():
            print(f"{peer.name} is left out. Not installed: {', '.join(missing)}")
        else:
            peers.append(peer)
    for peer, process in zip(peers, start_peers(peers, list(figures["workloads"])), strict=True):
        run_peer(peer, process, figures)
        save()
    return figures


def load(path: Path) -> Figures:
    try:
        figures: Figures = json.loads(path.read_text())
        table(figures)
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        sys.exit(f"{path} does not hold the benchmark's figures: {error!r}")
    return figures


def main() -> int:
    options = parse_arguments()
    panels = [load(path) for path in options.load] if options.load else [run_all(options)]
    print("\n\n".join(map(table, panels)), flush=True)
    if find_spec("matplotlib") is None:
        print("The chart is left out. Not installed: matplotlib")
    else:
        draw(panels, options.chart)
        print(f"The chart is in {options.chart}")
    workloads = [workload for panel in panels for workload in panel["workloads"].values()]
    return int(any(None in workload["ms"].values() for workload in workloads))


if __name__ == "__main__":
    try:
        sys.exit(main())
    except OSError as error:
        sys.exit(str(error))
