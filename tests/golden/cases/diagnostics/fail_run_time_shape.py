import clyth
import clyth.runtime as clrt
from clyth import float32


@clyth.task
def run(a: float32[:], n: int):
    tile = clrt.local_array(n, float32)
#| error at 29 `n`: an array's shape must be known at compile time
#|   hint: use a literal, a module constant, or a parameter named in @clyth.const
    tile[0] = 1
