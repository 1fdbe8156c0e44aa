import clyth
import clyth.runtime as clrt
from clyth import float4, image2d


@clyth.task
def run(a: float4[:], picture: image2d, n: int):
    a[0] = clrt.get_image_depth(picture)
#| error at 12 `clrt.get_image_depth(picture)`: there is no get_image_depth() for image2d
