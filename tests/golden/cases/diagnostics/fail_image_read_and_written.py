import clyth
from clyth import float4, image2d


@clyth.task
def run(a: float4[:], picture: image2d, n: int):
    picture[0, 0] = picture[1, 1]
#| error at 5 `picture[0, 0]`: a kernel cannot read an image that it also writes
#|   hint: write to a second image, or use an array
