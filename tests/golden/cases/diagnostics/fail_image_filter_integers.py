import clyth
import clyth.runtime as clrt
from clyth import float4, image2d


@clyth.task
def run(a: float4[:], picture: image2d, n: int):
    a[0] = clrt.read_imagef(picture, clrt.CLK_FILTER_LINEAR, (0, 0))
#| error at 38 `clrt.CLK_FILTER_LINEAR`: this sampler needs coordinates that are floats
#|   hint: a pixel's centre is at x + 0.5
