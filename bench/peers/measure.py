"""Checks and times a peer's workload, in the process that runs that peer."""

import importlib
import statistics
import time
import warnings
from collections.abc import Callable
from typing import Any

import numpy as np

from peers import Peer
from peers.problems import Problems

Launch = Callable[[], object]

# Keeps a GPU busy for about 2 ms while the host enqueues, so the events leave the host's time out.
HOLD = """
extern "C" __global__ void hold() {
  const long long start = clock64();
  while (clock64() - start < 4000000) {}
}
"""


class Cpu:
    xp: Any = np

    def milliseconds(self, launch: Launch) -> float:
        start = time.perf_counter()
        launch()
        return 1e3 * (time.perf_counter() - start)


class Gpu:
    """Every peer launches on CUDA's default stream, where these events are recorded."""

    def __init__(self) -> None:
        self.xp: Any = importlib.import_module("cupy")
        self.hold = self.xp.RawKernel(HOLD, "hold")

    def name(self) -> str:
        return str(self.xp.cuda.runtime.getDeviceProperties(0)["name"].decode())

    def milliseconds(self, launch: Launch) -> float:
        start, stop = self.xp.cuda.Event(), self.xp.cuda.Event()
        self.hold((1,), (1,), ())
        start.record()
        launch()
        stop.record()
        stop.synchronize()
        return float(self.xp.cuda.get_elapsed_time(start, stop))


def describe(peer: Peer) -> str:
    """Its version, and where it runs."""
    about: str = importlib.import_module(peer.module).ABOUT
    return f"{about}, on {Gpu().name()}" if peer.gpu else about


def warm_up(peer: Peer, workloads: list[str]) -> None:
    """Compiles the kernels by running them at a small size, a multiple of 16 like the real ones."""
    module = importlib.import_module(peer.module)
    device = Gpu() if peer.gpu else Cpu()
    with warnings.catch_warnings(action="ignore"):  # Numba warns of small grids.
        for workload in workloads:
            if hasattr(module, workload):
                problem = getattr(Problems(device.xp), workload)(64)
                for launch in getattr(module, workload)(problem.output, *problem.inputs):
                    device.milliseconds(launch)


def measure(peer: Peer, workload: str, n: int, repetitions: int) -> float | None:
    """The median in milliseconds, or None if the peer lacks this workload."""
    launches_of = getattr(importlib.import_module(peer.module), workload, None)
    if launches_of is None:
        return None
    device = Gpu() if peer.gpu else Cpu()
    problem = getattr(Problems(device.xp), workload)(n)
    initial = problem.output.copy()
    launches: list[Launch] = list(launches_of(problem.output, *problem.inputs))
    for launch in launches:
        # A launch that wrote nothing must not pass on what the one before it left.
        problem.output[...] = initial
        result = launch()
        problem.check(result if isinstance(result, device.xp.ndarray) else problem.output)

    def median(launch: Launch, count: int) -> float:
        return statistics.median(device.milliseconds(launch) for _ in range(count))

    # As for the baseline, the runs that choose are not the runs that count.
    return median(
        min(launches, key=lambda launch: median(launch, min(repetitions, 5))), repetitions
    )
