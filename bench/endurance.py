"""Whether many launches, and many specializations, leave memory behind."""

import argparse
import ctypes
import gc
import importlib.util
import itertools
import sys
from collections.abc import Callable

import numpy as np

import clyth
import clyth.runtime as clrt


class Heap(ctypes.Structure):
    """glibc's `mallinfo2`"""

    _fields_ = (("bytes", ctypes.c_size_t * 10),)


def host_bytes() -> int:
    """What malloc and Python have given out. A CPU's device memory is part of it."""
    ask = ctypes.CDLL(None).mallinfo2
    ask.restype = Heap
    counts = ask().bytes
    mapped, in_use, smallest_object = counts[4], counts[7], 16
    return int(mapped + in_use + smallest_object * sys.getallocatedblocks())


def device_bytes() -> int | None:
    """OpenCL cannot tell, but for an NVIDIA GPU CuPy can."""
    if "NVIDIA" not in clyth.current_queue().device_name or not importlib.util.find_spec("cupy"):
        return None
    import cupy

    free, total = cupy.cuda.runtime.memGetInfo()
    return int(total - free)


@clyth.kernel
def gather(out, table, where):  # type: ignore[no-untyped-def]
    i = clrt.get_global_id(0)
    out[i] = table[where[i]]


def launch_many(first: int, count: int) -> None:
    """Each has a check and a new array, and one in a thousand raises."""
    table, good, bad = map(clyth.to_device, (np.arange(8), np.arange(8), np.arange(8) + 1))
    for step in range(first, first + count):
        out = clyth.array.empty(8, np.int64)
        if step % 1000:
            gather(out, table, good)
            continue
        try:
            gather(out, table, bad).wait()
        except IndexError:
            continue
        sys.exit("a bad index raised nothing")


def specialize_many(first: int, count: int) -> None:
    """Each is a new program for the driver."""
    out = np.zeros(8, np.int64)
    for value in range(first, first + count):

        @clyth.kernel
        @clyth.const("value")
        def fill(out, value):  # type: ignore[no-untyped-def]
            out[clrt.get_global_id(0)] = value

        fill(out, value)
        if out[7] != value:
            sys.exit("a specialization gave a wrong result")


def report(name: str, work: Callable[[int, int], None], count: int) -> None:
    """A fifth as many come first, unmeasured, to fill the caches, which are bounded."""

    def after(first: int, count: int) -> tuple[int, int | None]:
        work(first, count)
        clyth.finish()
        gc.collect()
        device = device_bytes()  # first, since importing CuPy takes the host's memory
        return host_bytes(), device

    part = count // 5
    marks = [after(k * part, part) for k in range(6)]
    for memory, sizes in zip(("host", "device"), zip(*marks, strict=True), strict=True):
        if None not in sizes:
            growths = (f"{(b - a) / 1e3:9.1f}" for a, b in itertools.pairwise(sizes))
            print(f"{f'{count} {name}, {memory}':32}", *growths, flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--launches", type=int, default=1_000_000)
    parser.add_argument("--specializations", type=int, default=1000)
    options = parser.parse_args()
    print(clyth.current_queue().device_name)
    print("Growth in kB over each fifth of the run")
    if options.launches:
        report("launches", launch_many, options.launches)
    if options.specializations:
        report("specializations", specialize_many, options.specializations)


if __name__ == "__main__":
    main()
