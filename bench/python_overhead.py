"""What the Python package adds to starting a script and to a launch, beside NumPy and PyOpenCL."""

import itertools
import statistics
import subprocess
import sys
import time
from collections.abc import Callable

import numpy as np
import pyopencl as cl

import clyth
import clyth.runtime as clrt
from clyth import float32

PROCESSES = 21
ROUNDS = 51
LAUNCHES = 200

IMPORTS = {
    "import clyth": "import clyth",
    "and clyth.runtime, and a decorator": "import clyth.runtime; clyth.kernel(lambda a: None)",
}

SAXPY = """
kernel void saxpy(global float* y, global const float* x, float a) {
  y[get_global_id(0)] += a * x[get_global_id(0)];
}
"""


@clyth.kernel
def saxpy(y: float32[:], x: float32[:], a: float) -> None:
    i = clrt.get_global_id(0)
    y[i] += a * x[i]


def milliseconds_after_numpy(statement: str) -> float:
    program = (
        f"import numpy, time; t = time.perf_counter(); {statement}; t = time.perf_counter() - t"
    )
    command = [sys.executable, "-c", f"{program}; print(t)"]
    return 1e3 * statistics.median(
        float(subprocess.check_output(command)) for _ in range(PROCESSES)
    )


def microseconds_to_enqueue(launches: dict[str, Callable[[], object]]) -> dict[str, float]:
    """The launches take turns. Each round is held back by an event, so the device is idle."""
    queue = clyth.current_queue().to_pyopencl()
    times: dict[str, list[float]] = {name: [] for name in launches}
    for _ in range(ROUNDS):
        for name, launch in launches.items():
            gate = cl.UserEvent(queue.context)
            cl.enqueue_barrier(queue, wait_for=[gate])
            start = time.perf_counter()
            for _ in range(LAUNCHES):
                launch()
            times[name].append(1e6 * (time.perf_counter() - start) / LAUNCHES)
            gate.set_status(cl.command_execution_status.COMPLETE)
            clyth.finish()
    return {name: statistics.median(values) for name, values in times.items()}


def main() -> None:
    for name, statement in IMPORTS.items():
        print(f"{name:36}{milliseconds_after_numpy(statement):6.1f} ms")

    y, x = clyth.buffer(256, np.float32), clyth.buffer(256, np.float32)
    queue = clyth.current_queue().to_pyopencl()
    raw = cl.Program(queue.context, SAXPY).build().saxpy
    raw.set_scalar_arg_dtypes([None, None, np.float32])
    raw_y, raw_x = y.to_pyopencl().data, x.to_pyopencl().data
    scalars = itertools.count(2.0)
    launches: dict[str, Callable[[], object]] = {
        "a cached launch": lambda: saxpy(y, x, 2.0),
        "with a new scalar each time": lambda: saxpy(y, x, next(scalars)),
        "the same with PyOpenCL": lambda: raw(queue, (256,), None, raw_y, raw_x, 2.0),
    }
    for name, value in microseconds_to_enqueue(launches).items():
        print(f"{name:36}{value:6.1f} µs")


if __name__ == "__main__":
    main()
