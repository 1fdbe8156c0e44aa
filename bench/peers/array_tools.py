"""The works of arrays.py, as a user of each library writes them."""

import importlib.util
import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

import clyth
import clyth.array as ca

Data = dict[str, Any]
Works = dict[str, Callable[[], Any]]


class Tool(NamedTuple):
    name: str
    works: Works
    wait: Callable[[], object] = lambda: None


def _as_in_numpy(xp: Any, data: Data) -> Works:
    x, y, m, keys, floats, a = map(xp.asarray, data.values())
    return {
        "copy": lambda: x.copy(),
        "sum": lambda: xp.sum(x),
        "columns": lambda: xp.sum(m, axis=0),
        "rows": lambda: xp.sum(m, axis=1),
        "distance": lambda: xp.sum((x - y) ** 2),
        # Taking a view makes clyth compute the elements.
        "formula": lambda: (2 * x + xp.sin(y) * x)[...],
        "cumsum": lambda: xp.cumsum(x),
        "mask": lambda: x[x > 0.5],
        "sort": lambda: xp.sort(keys),
        "sort_floats": lambda: xp.sort(floats),
        "matmul": lambda: a @ a,
    }


def clyth_tool(data: Data) -> Tool:
    works = _as_in_numpy(ca, data)
    copy = works["copy"]
    return Tool("clyth", works | {"copy": lambda: copy()[...]}, clyth.finish)


def numpy_tool(data: Data) -> Tool:
    return Tool("NumPy", _as_in_numpy(np, data))


def _cupy(data: Data) -> list[Tool]:
    import cupy

    return [Tool("CuPy", _as_in_numpy(cupy, data), cupy.cuda.Device().synchronize)]


def _torch(data: Data) -> list[Tool]:
    import torch

    x, y, m, keys, floats, a = (torch.from_numpy(value).cuda() for value in data.values())
    fusable: Works = {
        "distance": lambda: ((x - y) ** 2).sum(),
        "formula": lambda: 2 * x + torch.sin(y) * x,
    }
    works: Works = {
        "copy": x.clone,
        "sum": x.sum,
        "columns": lambda: m.sum(0),
        "rows": lambda: m.sum(1),
        "cumsum": lambda: x.cumsum(0),
        "mask": lambda: x[x > 0.5],
        "sort": lambda: keys.sort().values,
        "sort_floats": lambda: floats.sort().values,
        "matmul": lambda: a @ a,
    }
    compiled = {name: torch.compile(work) for name, work in fusable.items()}
    return [
        Tool(name, own, torch.cuda.synchronize)
        for name, own in (("PyTorch", works | fusable), ("torch.compile", compiled))
    ]


def _numba(data: Data) -> list[Tool]:
    from numba import get_num_threads, njit, prange

    parallel = njit(parallel=True, fastmath=True)

    @parallel
    def total(x):
        result = np.float32(0)
        for i in prange(len(x)):
            result += x[i]
        return result

    @parallel
    def columns(m, threads):
        parts = np.zeros((threads, m.shape[1]), np.float32)
        for part in prange(threads):
            for i in range(len(m) * part // threads, len(m) * (part + 1) // threads):
                for j in range(m.shape[1]):
                    parts[part, j] += m[i, j]
        return parts

    @parallel
    def rows(m, out):
        for i in prange(len(m)):
            result = np.float32(0)
            for j in range(m.shape[1]):
                result += m[i, j]
            out[i] = result
        return out

    @parallel
    def distance(x, y):
        result = np.float32(0)
        for i in prange(len(x)):
            result += (x[i] - y[i]) * (x[i] - y[i])
        return result

    @parallel
    def formula(x, y, out):
        for i in prange(len(x)):
            out[i] = np.float32(2) * x[i] + math.sin(y[i]) * x[i]
        return out

    x, y, m = data["x"], data["y"], data["m"]
    row_sums, out = np.empty(len(m), np.float32), np.empty_like(x)
    works: Works = {
        "sum": lambda: total(x),
        "columns": lambda: columns(m, get_num_threads()).sum(axis=0),
        "rows": lambda: rows(m, row_sums),
        "distance": lambda: distance(x, y),
        "formula": lambda: formula(x, y, out),
    }
    return [Tool("Numba", works)]


def installed_peers(data: Data, is_gpu: bool) -> list[Tool]:
    tools = [] if is_gpu else [numpy_tool(data)]
    for module, make in ({"cupy": _cupy, "torch": _torch} if is_gpu else {"numba": _numba}).items():
        if importlib.util.find_spec(module):
            tools += make(data)
        else:
            print(f"{module} is not installed, and is left out")
    return tools
