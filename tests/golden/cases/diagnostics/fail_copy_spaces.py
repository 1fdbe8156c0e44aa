import clyth
import clyth.runtime as clrt
from clyth import float32


@clyth.task
def run(a: float32[:], n: int):
    clrt.async_work_group_copy(a, a, n)
#| error at 5 `clrt.async_work_group_copy(a, a, n)`: cannot copy float32[:] array to float32[:] array
#|   hint: one array is global and the other local, and both hold numbers of one type
