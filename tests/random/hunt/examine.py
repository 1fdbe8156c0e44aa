"""Compares each form of many cases with CPython."""

import random
import re
from collections import Counter
from dataclasses import dataclass, field

import pyopencl as cl

from .compiler import FORMS, Compiler, Refused
from .opencl import Device
from .oracle import Oracle

# The language refuses what it can see would raise, or would pass 64 bits, and a variable that only
# some paths have assigned when a generator pauses.
FAIR_REFUSALS = re.compile(
    "out of bounds for u?int|by zero|always raises|of an empty sequence|in Python either"
    "|when the generator resumes"
)


@dataclass
class Mismatch:
    form: str
    kind: str  # A shrunken case must keep it.
    detail: str
    launch: int | None = None


@dataclass
class Verdict:
    counts: Counter = field(default_factory=Counter)
    mismatch: Mismatch | None = None


def _compare(expected, state, error):
    """The kind of the difference and its details, or None."""
    if error:
        ids, raised = error
        wanted = expected.errors.get(ids)
        if not raised.matches(wanted):
            return "exception", f"work-item {ids} raises {raised}, and in Python {wanted}"
    elif expected.errors:
        return "exception", f"nothing is raised, and in Python {min(expected.errors.items())}"
    difference = expected.memory.difference(state, expected.after, has_raised=bool(error))
    return difference and ("value", difference)


def _sample(trials, case):
    """Keeps two kernels. One is the optimized variant that most launches share, since sharing is
    where a lost condition shows, and the other is the general or the translated form."""
    chooser = random.Random(case.source)
    kept = []
    for forms in (["optimized"], [chooser.choice(["general", "translated"])]):
        kernels = [run.kernel for form, _, run, _ in trials if form in forms]
        chooser.shuffle(kernels)
        kept.append(max(kernels, key=kernels.count, default=None))
    return [trial for trial in trials if trial[2].kernel in kept]


def _spoiled(trials, plant):
    """Those whose kernel it changes."""
    sources = {run.kernel: run.kernel.source for _, _, run, _ in trials}
    for kernel, source in sources.items():
        kernel.source = plant(source)
    return [trial for trial in trials if trial[2].kernel.source != sources[trial[2].kernel]]


class Examiner:
    """A quick one builds two kernels of each program, and on a CPU does not optimize them."""

    def __init__(self, planner, is_quick):
        self.is_quick = is_quick
        self.device = Device(is_quick)
        self.compiler = Compiler(planner, self.device.is_cpu)

    def _trials(self, case, forms, verdict):
        """Each is a form, a launch's number, its Run and what is expected of it."""
        oracle = Oracle(case.source)
        defined = {k: e for k, launch in enumerate(case.launches) if (e := oracle.run(launch))}
        if not defined:
            verdict.counts["programs that depart from Python"] += 1
            return []
        trials, refusals = [], {}
        for form in forms:
            try:
                runs = self.compiler.compile(case, form, [case.launches[k] for k in defined])
            except Refused as refusal:
                refusals[form] = str(refusal)
                continue
            trials += [
                (form, k, run, expected)
                for (k, expected), run in zip(defined.items(), runs, strict=True)
                if run and not (expected.errors and form in case.unchecked)
            ]
        for form, message in refusals.items():
            if len(refusals) < len(forms) or not FAIR_REFUSALS.search(message):
                kind = re.sub(r"(?s).*?error: |\n.*|\d+", "", message)
                verdict.mismatch = Mismatch(form, f"refusal ({kind})", message)
        if refusals:
            verdict.counts["programs refused"] += 1
            return []
        if self.is_quick and forms == FORMS:
            trials = _sample(trials, case)
        verdict.counts["programs compared"] += bool(trials)
        return trials

    def _launch(self, trials, verdict):
        for form, k, run, expected in trials:
            verdict.counts[f"launches, {form}"] += 1
            verdict.counts["launches that raise"] += bool(expected.errors)
            if difference := _compare(expected, *self.device.launch(run, expected.memory)):
                verdict.mismatch = Mismatch(form, *difference, k)
                return

    def _build_and_launch(self, work):
        kernels = {run.kernel: None for trials, _ in work for _, _, run, _ in trials}
        try:
            self.device.build(kernels)
        except cl.Error as error:
            if len(work) == 1:
                work[0][1].mismatch = Mismatch("any", "build", str(error))
            else:
                self._build_and_launch(work[::2])
                self._build_and_launch(work[1::2])
            return
        for trials, verdict in work:
            self._launch(trials, verdict)

    def examine(self, cases, forms=FORMS, plant=None):
        """A Verdict for each. `plant` spoils the OpenCL C."""
        verdicts = [Verdict() for _ in cases]
        work = [(self._trials(c, forms, v), v) for c, v in zip(cases, verdicts, strict=True)]
        if plant:
            work = [(_spoiled(trials, plant), verdict) for trials, verdict in work]
        if work := [(trials, verdict) for trials, verdict in work if trials]:
            self._build_and_launch(work)
        return verdicts
