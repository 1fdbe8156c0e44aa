import clyth
import clyth.runtime as clrt
from clyth import float32


@clyth.task
def run(a: float32[:], n: int):
    a[0] = clrt.read_imagef(a, n)
#| error at 12 `clrt.read_imagef`: images are not supported yet
#|   hint: pass an array
