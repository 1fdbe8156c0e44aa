import clyth
import clyth.runtime as clrt
from clyth import float32


@clyth.task
def run(a: float32[:], n: int):
    a[0] = clrt.work_group_reduce(n, lambda x, y: (x, y))
#| error at 38 `lambda x, y: (x, y)`: this gives tuple of 2, and the values to combine are int
