import clyth
import clyth.runtime as clrt
from clyth import float32, int32

f = clrt.extern("", "f", [int32[:]])


@clyth.task
def run(a: float32[:], n: int):
    f(a)
#| error at 7 `a`: f() takes int32[:] here, and this is float32[:] array
