"""A kernel over the blocks of a Dask array, in two worker processes. Needs `clyth[dask]`."""

import dask.array as da
import numpy as np
from distributed import Client, LocalCluster

import clyth
import clyth.runtime as clrt


def collatz_step(n):
    return 3 * n + 1 if n % 2 else n // 2


@clyth.kernel
def count_steps(steps, starts):
    i = clrt.get_global_id(0)
    n = starts[i]
    while n != 1:
        n = collatz_step(n)
        steps[i] += 1


def steps_of(block):
    steps = np.zeros_like(block)
    count_steps(steps, block)
    return steps


if __name__ == "__main__":
    with (
        LocalCluster(
            n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
        ) as cluster,
        Client(cluster) as client,
    ):
        starts = da.arange(1, 10_001, chunks=1250)
        # With `meta`, Dask does not try the function here, so this process opens no device.
        steps = starts.map_blocks(steps_of, meta=np.empty(0, np.int64)).compute()
        print(f"{steps.argmax() + 1} takes {steps.max()} steps")
