import clyth
import clyth.runtime as clrt
from clyth import float4, image2d


@clyth.task
def run(a: float4[:], picture: image2d, n: int):
    a[0] = clrt.read_imagef(picture, clrt.CLK_ADDRESS_REPEAT, (0.5, 0.5))
#| error at 38 `clrt.CLK_ADDRESS_REPEAT`: a sampler that repeats needs CLK_NORMALIZED_COORDS_TRUE
