import clyth
import clyth.runtime as clrt
from clyth import float4, image2d


@clyth.task
def run(a: float4[:], picture: image2d, n: int):
    a[0] = clrt.read_imagef(picture, n)
#| error at 38 `n`: image2d takes 2 coordinates, and this gives 1
