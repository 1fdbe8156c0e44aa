import clyth
import clyth.runtime as clrt
from clyth import float32


@clyth.task
def run(a: float32[:], n: int):
    a[0] = n
    clrt.barrier
#| warning at 5 `clrt.barrier`: 'clyth.runtime.barrier' is not called, so this does nothing
#|   hint: add (...)
