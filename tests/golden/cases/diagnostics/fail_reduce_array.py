import clyth
import clyth.runtime as clrt
from clyth import float32


@clyth.task
def run(a: float32[:], n: int):
    clrt.work_group_reduce(a, lambda x, y: x)
#| error at 5 `clrt.work_group_reduce(a, lambda x, y: x)`: work-items can combine only numbers, and tuples or instances of them
#|   hint: pass an index in place of the array
