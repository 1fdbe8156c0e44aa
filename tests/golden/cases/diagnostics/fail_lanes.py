import clyth
from clyth import float4


@clyth.task
def run(a: float4[:]):
    a[0] = a[1] + a[2].xy
#| error at 12 `a[1] + a[2].xy`: float4 and float2 have different numbers of lanes
#|   hint: pick lanes with .xy or .xyz
