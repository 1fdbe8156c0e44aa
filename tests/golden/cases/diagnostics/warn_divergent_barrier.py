import clyth
import clyth.runtime as clrt
from clyth import float32


@clyth.kernel
def run(a: float32[:], n: int):
    if clrt.get_local_id(0) < n:
#| note at 5 `if clrt.get_local_id(0) < n:`: this depends on a work-item's id
        clrt.barrier()
#| warning at 9 `clrt.barrier()`: only some work-items of a group may reach this barrier
#|   hint: every work-item must reach it; move it out of the condition
    a[clrt.get_global_id(0)] = 1
