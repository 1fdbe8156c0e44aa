import clyth
import clyth.runtime as clrt
from clyth import float32


@clyth.task
def run(a: float32[:], n: int):
    a[0] = clrt.get_global_id(-1)
#| error at 12 `clrt.get_global_id(-1)`: this always raises IndexError: there is no dimension -1: a launch has 0, 1 and 2
