import clyth
from clyth import float4, image2d


@clyth.task
def run(a: float4[:], picture: image2d, n: int, other: image2d):
    chosen = picture if n else other
    a[0] = chosen[0, 0]
