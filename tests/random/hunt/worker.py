"""An Examiner in a process of its own, which a wrong kernel can end or hang."""

import multiprocessing
import os
import signal
import sys
import traceback

import pyopencl as cl

from .choices import Choices
from .compiler import FORMS
from .examine import Examiner, Mismatch, Verdict
from .programs import make_case

# Seconds for a batch. A loaded machine must not look like a hang, so the clock's limit is far off.
MOST_CPU_TIME = 120
PATIENCE = 3600


def _serve(connection, planner, is_quick):
    os.setpgid(0, 0)
    examiner = Examiner(planner, is_quick)
    connection.send(examiner.device.name)
    while request := connection.recv():
        cases, forms, plant = request
        signal.setitimer(signal.ITIMER_PROF, MOST_CPU_TIME)
        try:
            cases = [make_case(Choices(c), c) if isinstance(c, int) else c for c in cases]
            connection.send(examiner.examine(cases, forms, plant))
        except (ChildProcessError, cl.Error) as error:
            sys.exit(str(error))
        except Exception:
            connection.send(RuntimeError(f"a fault in the hunt itself\n{traceback.format_exc()}"))


class Worker:
    def __init__(self, planner, is_quick):
        self._arguments = planner, is_quick
        self.plant = None  # A function that spoils the OpenCL C.
        self._start()

    def _start(self):
        context = multiprocessing.get_context("spawn")
        self._connection, theirs = context.Pipe()
        self._process = context.Process(target=_serve, args=(theirs, *self._arguments), daemon=True)
        self._process.start()
        theirs.close()
        self.device = self._connection.recv()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._connection.send(None)
        self._process.join()

    def examine(self, cases, forms=FORMS):
        """A Verdict for each Case or seed."""
        self._connection.send((cases, forms, self.plant))
        try:
            if self._connection.poll(PATIENCE):
                answer = self._connection.recv()
                if isinstance(answer, Exception):
                    raise answer
                return answer
            # The whole group, since it may be the compiler that hangs.
            os.killpg(self._process.pid, signal.SIGKILL)
        except (EOFError, ConnectionError):
            pass
        self._process.join()
        detail = f"the process ended with status {self._process.exitcode}"
        self._start()
        if len(cases) == 1:
            return [Verdict(mismatch=Mismatch("any", "crash", detail))]
        half = len(cases) // 2
        verdicts = self.examine(cases[:half], forms) + self.examine(cases[half:], forms)
        if not any(verdict.mismatch for verdict in verdicts):
            verdicts[0].mismatch = Mismatch("any", "crash", f"{detail}, in this batch only")
        return verdicts
