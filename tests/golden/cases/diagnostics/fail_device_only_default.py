import clyth
import clyth.runtime as clrt
from clyth import float32


@clyth.task
def run(a: float32[:], bits=clrt.hadd(7, 1)):
#| error at 5 `run`: a default, bound or captured value of this kernel cannot be worked out at compile time
#|   hint: compute it inside the kernel
    a[0] = bits
