import clyth
import clyth.runtime as clrt
from clyth import float4, image2d


@clyth.task
def run(a: float4[:], picture: image2d, n: int):
    a[0] = clrt.read_imagei(picture, (0, 0))
#| error at 29 `picture`: there is no read_imagei() for image2d
#|   hint: use read_imagef()
