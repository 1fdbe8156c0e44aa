# clythc: -a 'pair=(clyth.runtime.hadd(7, 1), 1)'
import clyth
from clyth import float32


@clyth.task
def run(a: float32[:], pair):
    a[0] = pair[0]
#| error at <argument pair>:1:1: this cannot be worked out at compile time
#|   hint: compute it inside the kernel
