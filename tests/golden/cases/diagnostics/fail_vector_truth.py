import clyth
from clyth import float4


@clyth.task
def run(a: float4[:]):
    if a[0] < a[1]:
#| error at 8 `a[0] < a[1]`: the truth of this int4 is ambiguous
#|   hint: use clrt.any(...) or clrt.all(...) of a comparison
        a[0] = 0
