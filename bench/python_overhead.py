"""What the Python package adds to starting a script and to a launch, beside NumPy and PyOpenCL."""

import itertools
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Sequence

import numpy as np
import pyopencl as cl

import clyth
import clyth.runtime as clrt
from clyth import float32

PROCESSES = 21
ROUNDS = 51
LAUNCHES = 200
SIZE = 256
SIZES = 20  # more than a kernel keeps plans for

# A kernel, and the arguments of each launch in a round.
Side = tuple[Callable[..., object], Sequence[tuple[object, ...]]]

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


def microseconds_to_enqueue(sides: Sequence[Side]) -> list[float]:
    """The sides take turns. Each round is held back by an event, so the device is idle."""
    queue = clyth.current_queue().to_pyopencl()
    times: list[list[float]] = [[] for _ in sides]
    for _ in range(ROUNDS):
        for (launch, calls), samples in zip(sides, times, strict=True):
            gate = cl.UserEvent(queue.context)
            cl.enqueue_barrier(queue, wait_for=[gate])
            start = time.perf_counter()
            for arguments in calls:
                launch(*arguments)
            samples.append(1e6 * (time.perf_counter() - start) / len(calls))
            gate.set_status(cl.command_execution_status.COMPLETE)
            clyth.finish()
    return [statistics.median(samples) for samples in times]


def main() -> None:
    for name, statement in IMPORTS.items():
        print(f"{name:36}{milliseconds_after_numpy(statement):6.1f} ms")

    queue = clyth.current_queue().to_pyopencl()
    raw = cl.Program(queue.context, SAXPY).build().saxpy
    raw.set_scalar_arg_dtypes([None, None, np.float32])

    def compare(name: str, sizes: list[int], step: float) -> None:
        pairs = [[clyth.buffer(n, np.float32) for _ in "yx"] for n in sizes]
        turns = zip(range(LAUNCHES), itertools.cycle(pairs))
        ours = [(y, x, 2.0 + i * step) for i, (y, x) in turns]
        # With no local size, PoCL would compile again for each array size.
        theirs = [
            (queue, y.shape, (SIZE,), y.to_pyopencl().data, x.to_pyopencl().data, a)
            for y, x, a in ours
        ]
        mine, other = microseconds_to_enqueue([(saxpy, ours), (raw, theirs)])
        print(f"{name:36}{mine:10.2f}{other:10.2f}{mine / other:7.2f}")

    print(f"{'µs for a cached launch':36}{'clyth':>10}{'PyOpenCL':>10}{'ratio':>7}")
    compare("to enqueue", [SIZE], 0)
    compare("with a new scalar", [SIZE], 1)
    compare("with new buffers", [SIZE] * LAUNCHES, 0)
    compare("with a new size", [SIZE * (i + 1) for i in range(SIZES)], 0)


if __name__ == "__main__":
    main()
