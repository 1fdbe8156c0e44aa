import clyth
from clyth import float4, image2d


@clyth.task
def run(a: float4[:], picture: image2d, n: int, other: image2d):
    chosen = picture if n else other
#| error at 5 `chosen = picture if n else other`: which image this is must be known at compile time
#|   hint: give each image its own variable, or use one in each branch
    a[0] = chosen[0, 0]
