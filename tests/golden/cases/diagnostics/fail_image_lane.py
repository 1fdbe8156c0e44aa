import clyth
from clyth import float4, image2d


@clyth.task
def run(a: float4[:], picture: image2d, n: int):
    picture[0, 0].x = 1
#| error at 5 `picture[0, 0].x = 1`: a pixel can only be written as a whole
#|   hint: store all four channels
