"""Times clyth.array beside NumPy and Numba on a CPU, or beside CuPy and PyTorch on a GPU."""

import argparse
import math
import statistics
import sys
import time
from typing import Any, NamedTuple

import numpy as np

import clyth
from peers import array_tools
from peers.array_tools import Tool


class Work(NamedTuple):
    text: str
    passes: int | None  # over an array's bytes, where the result does not decide that


WORKS = {
    "copy": Work("x.copy()", 2),
    "sum": Work("sum(x)", 1),
    "columns": Work("sum(m, axis=0)", 1),
    "rows": Work("sum(m, axis=1)", 1),
    "distance": Work("sum((x - y) ** 2)", 2),
    "formula": Work("2 * x + sin(y) * x", 3),
    "cumsum": Work("cumsum(x)", 2),
    "mask": Work("x[x > 0.5]", None),
    "sort": Work("sort(keys)", None),
    "sort_floats": Work("sort(floats)", None),
    "matmul": Work("a @ a", None),
}


def make_data(exponent: int) -> dict[str, Any]:
    random, n = np.random.default_rng(0), 2**exponent
    x, y = random.random(n, np.float32), random.random(n, np.float32)
    side = 2 ** (exponent // 2 - 2)
    return {
        "x": x,
        "y": y,
        "m": x.reshape(2 ** (exponent // 2), -1),
        "keys": random.integers(-(2**31), 2**31, n // 4, np.int32),
        "floats": y[: n // 4] - np.float32(0.5),
        "a": x[: side * side].reshape(side, side),
    }


def error_of(actual: Any, expected: Any) -> float:
    """The largest difference, as a share of the largest value."""
    if actual.shape != expected.shape:
        return math.inf
    return float(np.abs(actual - expected).max() / np.abs(expected).max())


def milliseconds(tools: list[Tool], name: str, rounds: int, is_gpu: bool) -> list[float]:
    """The tools take turns. A turn is several calls and then one wait."""
    calls = 10 if is_gpu else 4
    samples: list[list[float]] = [[] for _ in tools]
    for tool in tools:  # A first call compiles.
        tool.works[name]()
        tool.wait()
    for _ in range(rounds):
        for tool, times in zip(tools, samples, strict=True):
            if not is_gpu:
                time.sleep(0.05)  # OpenMP's threads spin for a while after Numba's turn.
            start = time.perf_counter()
            for _ in range(calls):
                tool.works[name]()
            tool.wait()
            times.append(1e3 * (time.perf_counter() - start) / calls)
    return [statistics.median(times) for times in samples]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("works", nargs="*", metavar="WORK", help=f"of {', '.join(WORKS)}")
    parser.add_argument("-n", "--exponent", type=int, help="2^N elements: 28 on a GPU, else 25")
    parser.add_argument("-r", "--rounds", type=int, default=11)
    parser.add_argument("--alone", action="store_true", help="leave the peers out")
    options = parser.parse_args()
    if unknown := set(options.works) - set(WORKS):
        parser.error(f"there is no work named {min(unknown)}")

    queue = clyth.current_queue()
    is_gpu = not queue._is_cpu
    exponent = options.exponent or (28 if is_gpu else 25)
    data = make_data(exponent)
    tools = [array_tools.clyth_tool(data)]
    tools += [] if options.alone else array_tools.installed_peers(data, is_gpu)
    wide = {key: value.astype(np.float64) for key, value in data.items()}
    exact = array_tools.numpy_tool(wide).works

    print(f"{queue.device_name}, 2^{exponent} float32, in ms")
    print(f"{'':20}", *(f"{tool.name:>13}" for tool in tools), "  Ratio    GB/s  Error")
    status = 0
    for name in options.works or WORKS:
        able = [tool for tool in tools if name in tool.works]
        error = error_of(tools[0].works[name]().get(), exact[name]())
        times = milliseconds(able, name, options.rounds, is_gpu)
        shown = {tool.name: f"{ms:.3f}" for tool, ms in zip(able, times, strict=True)}
        text, passes = WORKS[name]
        ratio = f"{min(times[1:]) / times[0]:.2f}" if times[1:] else "-"
        rate = f"{passes * data['x'].nbytes / times[0] / 1e6:.0f}" if passes else "-"
        columns = (f"{shown.get(tool.name, '-'):>13}" for tool in tools)
        print(f"{text:20}", *columns, f"{ratio:>7} {rate:>7}  {error:.0e}", flush=True)
        if not error < 1e-5:
            print(f"clyth's {text} is wrong", file=sys.stderr)
            status = 1
    return status


if __name__ == "__main__":
    sys.exit(main())
