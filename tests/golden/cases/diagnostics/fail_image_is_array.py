import clyth
import clyth.runtime as clrt
from clyth import float32


@clyth.task
def run(a: float32[:], n: int):
    a[0] = clrt.read_imagef(a, n).x
#| error at 29 `a`: read_imagef() needs a whole image, and this is float32[:] array
#|   hint: on the host, make one with clyth.to_image
