import clyth
import clyth.runtime as clrt
from clyth import float32


@clyth.task
def run(a: float32[:], n: int):
    a[0] = clrt.vload_half(n, a)
#| error at 12 `clrt.vload_half(n, a)`: there is no vload_half() for an array of float32
#|   hint: it takes an array of float16
