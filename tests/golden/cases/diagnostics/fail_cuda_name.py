import clyth
import clyth.runtime as clrt
from clyth import float32


@clyth.task
def run(a: float32[:], n: int):
    clrt.syncthreads()
#| error at 10 `syncthreads`: module 'clyth.runtime' has no attribute 'syncthreads'
#|   hint: use clrt.barrier()
