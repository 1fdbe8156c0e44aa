"""Importing, threads, forking and exiting."""

import os
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import clyth
from samples import agrees, saxpy, store

PRELUDE = """
        import os, sys
        import numpy as np
        import clyth
        import clyth.runtime as clrt
        @clyth.kernel
        def fill(a, value):
            a[clrt.get_global_id(0)] = value
"""


def test_importing_loads_nothing_and_decorating_opens_no_device(python):
    python("""
        import sys
        before = set(sys.modules)
        import clyth
        assert set(sys.modules) - before == {"clyth"}
        clyth.kernel(lambda a: None)
        assert not {"pyopencl", "greenlet"} & set(sys.modules)
        assert clyth.use_queue(None) is None
        assert "pocl" not in open("/proc/self/maps").read()
    """)


def test_clyther_is_clyth(python):
    python("""
        from clyther.runtime import barrier
        import clyther, clyther.runtime, clyth.runtime
        from clyther import *
        assert clyther is clyth and clyther.runtime is clyth.runtime
        assert barrier is clyth.runtime.barrier
        assert float4 is clyth.float4 and kernel is clyth.kernel
    """)


def test_with_no_device_the_error_says_what_to_install(python, no_device):
    errors = python(PRELUDE + "        fill(np.zeros(2), 1)", env=no_device, status=1).stderr
    assert "clyth.DeviceError" in errors
    assert "pocl-opencl-icd" in errors


def test_a_whole_script_is_emulated_with_no_device(python, no_device):
    script = """
        a = clyth.buffer(4, int)
        fill(a[1:], 7, wait_for=[fill(a, 3)]).wait()
        clyth.finish()
        assert "kernel void fill" in fill.source(a, 1)
        print(a.get(), a[0].item())
    """
    assert (
        python(PRELUDE + script, env={**no_device, "CLYTH_EMULATE": "1"}).stdout == "[3 7 7 7] 3\n"
    )


def test_emulation_reads_and_writes_device_arrays():
    array = clyth.to_device(np.arange(4.0))
    saxpy.emulate(array[2:], array[:2], 10.0, wait_for=saxpy(array, array, 1.0)).wait()
    assert array.get().tolist() == [0, 2, 4, 26]


def test_threads_share_a_kernel():
    def work(scale):
        host, device = np.zeros(100), clyth.buffer(100, float)
        for _ in range(50):
            saxpy(host, np.ones(100), scale)
            saxpy(device, clyth.to_device(np.ones(100)), scale)
        return agrees(lambda x: x * (scale % 3)) and {*host, *device.get()} == {50 * scale}

    with ThreadPoolExecutor(8) as pool:
        assert all(pool.map(work, range(8)))


def test_a_thread_gets_only_its_own_errors():
    def work(index):
        try:
            for _ in range(20):
                store(np.zeros(2, int), index, 1)
        except IndexError:
            return "raised"
        return "stored"

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(work, [0, 5, 1, 6])) == ["stored", "raised"] * 2


WAITS = {
    "event": lambda array, event: event.wait(),
    "get": lambda array, event: array.get(),
    "set": lambda array, event: array.set([1.0]),
    "finish": lambda array, event: clyth.finish(),
    "launch": lambda array, event: saxpy(np.ones(1), array, 1.0),
}


@pytest.mark.parametrize("wait", WAITS.values(), ids=WAITS)
def test_waiting_releases_the_gil(wait):
    # The kernel starts only when another thread has run, so holding the GIL would never end.
    import faulthandler

    import pyopencl as cl

    gate = cl.UserEvent(clyth.current_queue().to_pyopencl().context)
    array = clyth.to_device([1.0])
    event = saxpy(array, array, 1.0, wait_for=[gate])
    assert not event.done()
    faulthandler.dump_traceback_later(120, exit=True)
    threading.Timer(0.1, gate.set_status, [cl.command_execution_status.COMPLETE]).start()
    wait(array, event)
    faulthandler.cancel_dump_traceback_later()
    assert event.done()


def test_use_after_fork_is_an_error(python):
    script = """
        def in_child(*actions):
            if os.fork() == 0:
                for action in actions:
                    try:
                        action()
                        print("ran")
                    except clyth.DeviceError as error:
                        print("refused" if "spawn" in str(error) else error)
                sys.exit()
            assert os.wait()[1] == 0

        in_child(lambda: fill(np.zeros(2), 1))
        a = clyth.buffer(2, float)
        event = fill(a, 1)
        in_child(lambda: fill(np.zeros(2), 1), lambda: fill(a, 1), a.get, event.wait,
                 lambda: clyth.buffer(2, float), lambda: fill.emulate(np.zeros(2), 1))
        print(a.get())
    """
    lines = python(PRELUDE + script).stdout.splitlines()
    assert lines == ["ran", *["refused"] * 5, "ran", "[1. 1.]"]


def test_an_error_that_nothing_waited_for_is_a_warning_at_exit(python):
    errors = python(PRELUDE + "        fill(clyth.buffer(2, int), 1, global_work_size=3)").stderr
    assert "KernelWarning" in errors
    assert "index 2" in errors


def test_a_daemon_thread_may_be_launching_at_exit(python):
    script = """
        import threading
        import numpy as np, clyth

        @clyth.task
        def task(out):
            out[0] = 1

        def launch_for_ever():
            while True:
                task(np.zeros(1))
                started.set()

        started = threading.Event()
        threading.Thread(target=launch_for_ever, daemon=True).start()
        started.wait()
    """
    assert python(script).stderr == ""


def test_the_endurance_benchmark_runs():
    """It checks its own results. How memory grows is for a person to read."""
    script = Path(__file__).parents[2] / "bench/endurance.py"
    command = [sys.executable, script, "--launches", "2500", "--specializations", "0"]
    environment = {**os.environ, "PYTHONPATH": str(Path(clyth.__file__).parents[1])}
    result = subprocess.run(command, capture_output=True, text=True, env=environment, timeout=600)
    assert result.returncode == 0, result.stderr
    assert "2500 launches, host" in result.stdout
