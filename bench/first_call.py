"""A kernel's first call beside raw PyOpenCL's, with cold caches and in a second process.

Each process opens the device and makes its arrays before the clock starts. The clock stops when the
kernel has ended.
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from typing import Any

import numpy as np

ROUNDS = 5
SIZES = (256 * 64, 256 * 65)

SAXPY = """
kernel void saxpy(global float* y, global const float* x, float a) {
  y[get_global_id(0)] += a * x[get_global_id(0)];
}
"""


def with_clyth() -> Callable[[int], None]:
    import clyth
    import clyth.runtime as clrt

    arrays = {n: [clyth.to_device(np.ones(n, np.float32)) for _ in "yx"] for n in SIZES}
    decorate = clyth.kernel
    made: list[clyth.Kernel] = []

    def saxpy(y: clyth.float32[:], x: clyth.float32[:], a: float) -> None:
        i = clrt.get_global_id(0)
        y[i] += a * x[i]

    def call(n: int) -> None:
        if not made:
            made.append(decorate(saxpy))
        made[0](*arrays[n], 2.0).wait()

    return call


def with_pyopencl(device_name: str) -> Callable[[int], None]:
    import pyopencl as cl

    devices = [device for platform in cl.get_platforms() for device in platform.get_devices()]
    context = cl.Context([next(d for d in devices if d.name.strip() == device_name)])
    queue = cl.CommandQueue(context)
    flags = cl.mem_flags.COPY_HOST_PTR
    arrays = {
        n: [cl.Buffer(context, flags, hostbuf=np.ones(n, np.float32)) for _ in "yx"] for n in SIZES
    }
    made: list[Any] = []

    def call(n: int) -> None:
        if not made:
            made.append(cl.Program(context, SAXPY).build().saxpy)
        # With no local size, PoCL would compile again for the second array size.
        made[0](queue, (n,), (256,), *arrays[n], np.float32(2)).wait()

    return call


def milliseconds(action: Callable[..., object], *arguments: object) -> float:
    start = time.perf_counter()
    action(*arguments)
    return 1e3 * (time.perf_counter() - start)


def in_a_process(side: str, device_name: str, caches: str) -> list[float]:
    """The first call, the first with another size, and the whole process."""
    environment = {**os.environ, "CLYTH_NO_CACHE": ""}
    for name in ("XDG_CACHE_HOME", "CLYTH_CACHE_DIR", "POCL_CACHE_DIR", "CUDA_CACHE_PATH"):
        environment[name] = f"{caches}/{name}"
    start = time.perf_counter()
    output = subprocess.check_output([sys.executable, __file__, side, device_name], env=environment)
    return [*json.loads(output), 1e3 * (time.perf_counter() - start)]


def compare() -> None:
    import clyth

    device_name = clyth.current_queue().device_name
    samples: dict[str, list[list[float]]] = {"clyth": [], "PyOpenCL": []}
    for _ in range(ROUNDS):
        for side, rows in samples.items():
            with tempfile.TemporaryDirectory() as caches:
                cold = in_a_process(side, device_name, caches)
                rows.append(cold + in_a_process(side, device_name, caches))

    print(f"{device_name}\n{'ms':36}{'clyth':>10}{'PyOpenCL':>10}{'ratio':>7}")
    labels = [
        f"{process}: {what}"
        for process in ("cold caches", "second process")
        for what in ("first call", "a new size", "the whole process")
    ]
    for i, label in enumerate(labels):
        ours, theirs = (statistics.median(row[i] for row in rows) for rows in samples.values())
        print(f"{label:36}{ours:10.2f}{theirs:10.2f}{ours / theirs:7.2f}")


if __name__ == "__main__":
    if len(sys.argv) == 1:
        compare()
    else:
        launch = with_clyth() if sys.argv[1] == "clyth" else with_pyopencl(sys.argv[2])
        print([milliseconds(launch, n) for n in SIZES])
