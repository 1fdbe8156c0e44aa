"""Kernels from a notebook, on a cluster of two worker processes on loopback."""

import os

# Every process of the cluster imports this. Some of Dask's defaults would look further.
LOOPBACK_ONLY = """
import sys

def audit(event, arguments):
    if event in ("socket.bind", "socket.connect", "socket.sendto"):
        address = arguments[1]
        if isinstance(address, tuple) and address[0] != "127.0.0.1":
            print("not loopback:", address, file=sys.stderr)
            raise RuntimeError(address)

sys.addaudithook(audit)
"""

# It goes inside the example's `with`.
ON_EACH_WORKER = """
        results = {
            worker: client.submit(steps_of, np.array([27, 1]), workers=[worker], pure=False)
            for worker in client.nthreads()
        }
        print([future.result().tolist() for future in results.values()])
        print(len({os.getpid(), *client.run(os.getpid).values()}), "processes")
        error = client.submit(count_steps, np.zeros(1, int), np.array([1, 2]), global_work_size=2)
        print(type(error.exception()).__name__, "steps[i] += 1" in str(error.exception()))
        print("pocl" in open("/proc/self/maps").read())
"""


def steps_from(n):
    count = 0
    while n != 1:
        n, count = 3 * n + 1 if n % 2 else n // 2, count + 1
    return count


def test_the_example_as_a_cell(python, root, tmp_path):
    """The workers can read no file that has the kernel."""
    (tmp_path / "site").mkdir()
    (tmp_path / "site" / "sitecustomize.py").write_text(LOOPBACK_ONLY)
    cell = "import os\n" + (root / "examples" / "dask_blocks.py").read_text() + ON_EACH_WORKER
    result = python(
        f"""
        from IPython.core.interactiveshell import InteractiveShell
        InteractiveShell.instance().run_cell({cell!r}).raise_error()
        """,
        env={
            "PYTHONPATH": f"{tmp_path / 'site'}:{os.environ['PYTHONPATH']}",
            "IPYTHONDIR": str(tmp_path),
            "DASK_TEMPORARY_DIRECTORY": str(tmp_path),
        },
    )
    longest = max(range(1, 10_001), key=steps_from)
    assert result.stdout.splitlines() == [
        f"{longest} takes {steps_from(longest)} steps",
        str([[steps_from(27), 0]] * 2),
        "3 processes",
        "IndexError True",
        "False",
    ]
    assert "not loopback" not in result.stderr
