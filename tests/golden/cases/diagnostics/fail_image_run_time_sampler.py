import clyth
import clyth.runtime as clrt
from clyth import float4, image2d


@clyth.task
def run(a: float4[:], picture: image2d, n: int):
    a[0] = clrt.read_imagef(picture, n, (0, 0))
#| error at 38 `n`: a sampler is flags that are known at compile time
#|   hint: write CLK_ADDRESS_CLAMP | CLK_FILTER_LINEAR or the like; make a parameter @clyth.const
