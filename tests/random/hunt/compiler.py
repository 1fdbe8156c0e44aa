"""The three forms of a case, as OpenCL C with what to pass to it. planner.cpp makes them."""

import json
import subprocess
from dataclasses import dataclass

import numpy as np

from .case import Array
from .values import WEAK, name_of

FORMS = ["optimized", "general", "translated"]


class Refused(Exception):
    """The compiler's message."""


@dataclass(eq=False)
class Kernel:
    source: str
    options: str
    sites: list  # For each check, the exception's name, its line, and its values' types.


@dataclass
class Run:
    kernel: Kernel
    slots: list  # Each is an Array, bytes, or None for the error buffer.
    size: tuple
    local: tuple | None
    offset: tuple
    rank: int  # How many ids the program sees.


def _type_name(argument):
    if not isinstance(argument, Array):
        return name_of(type(argument))
    return "Record" if argument.values.dtype.names else name_of(argument.values.dtype.type)


def _describe(argument):
    if not isinstance(argument, Array):
        return {"bytes": list(np.array(argument).tobytes()), "weak": type(argument) in WEAK}
    strides = () if argument.is_dense else argument.strides
    return {
        "shape": argument.shape,
        "strides": strides,
        "offset": argument.offset,
        "origin": argument.origin,
    }


def _sites(sites):
    return [(site["exception"], site["line"], site["values"]) for site in sites]


class Compiler:
    def __init__(self, planner, is_cpu):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        self.process = subprocess.Popen([planner], text=True, **pipes)
        self.is_cpu = is_cpu

    def _ask(self, **request):
        print(json.dumps(request), file=self.process.stdin, flush=True)
        line = self.process.stdout.readline()
        if not line:
            raise ChildProcessError(f"the compiler ended with status {self.process.wait()}")
        answer = json.loads(line)
        if "error" in answer:
            raise Refused(answer["error"])
        return answer

    def compile(self, case, form, launches):
        """A Run for each launch, or None where the form cannot take it."""
        if form == "translated":
            return self._translate(case, launches)
        answer = self._ask(
            source=case.source,
            form=form,
            tuning=case.tuning,
            checked=form not in case.unchecked,
            is_cpu=self.is_cpu,
            dtypes=[_type_name(argument) for argument in launches[0].arguments.values()],
            launches=[
                vars(launch) | {"arguments": [*map(_describe, launch.arguments.values())]}
                for launch in launches
            ],
        )
        kernels = [
            Kernel(v["source"], v["options"], _sites(v["sites"])) for v in answer["variants"]
        ]
        runs = []
        for launch, plan in zip(launches, answer["plans"], strict=True):
            if plan is None:
                runs.append(None)
                continue
            arguments = list(launch.arguments.values())
            slots = [
                arguments[slot] if isinstance(slot, int) else slot and bytes(slot)
                for slot in plan["slots"]
            ]
            geometry = (tuple(plan[name]) for name in ("size", "local", "offset"))
            runs.append(Run(kernels[plan["variant"]], slots, *geometry, len(launch.size)))
        return runs

    def _translate(self, case, launches):
        """Launches it as any other host would, by its manifest."""
        types = [
            _type_name(a) + (f"[{', '.join(':' * len(a.shape))}]" if isinstance(a, Array) else "")
            for a in launches[0].arguments.values()
        ]
        answer = self._ask(
            source=case.source,
            form="translated",
            types=types,
            checked="translated" not in case.unchecked,
        )
        [manifest] = json.loads(answer["manifest"])["kernels"]
        kernel = Kernel(
            answer["source"], manifest["build_options"], _sites(manifest.get("faults", []))
        )

        def slot(parameter, arguments):
            if parameter["kind"] == "faults":
                return None
            if parameter["kind"] == "extent":
                return np.int64(arguments[parameter["array"]].shape[parameter["axis"]]).tobytes()
            argument = arguments[parameter["name"]]
            return argument if isinstance(argument, Array) else np.array(argument).tobytes()

        def run(launch):
            arrays = launch.arrays.values()
            overlaps = len({array.origin for array in arrays}) < len(arrays)
            if not all(a.is_dense for a in arrays) or (overlaps and manifest["needs_arrays_apart"]):
                return None
            if not self.is_cpu and max(launch.offset) >= 2**31:
                return None  # NVIDIA's driver cuts it, and this form has no way round that.
            slots = [slot(parameter, launch.arguments) for parameter in manifest["parameters"]]
            rank = len(launch.size)
            return Run(kernel, slots, launch.size, launch.local or (1,) * rank, launch.offset, rank)

        return [run(launch) for launch in launches]
