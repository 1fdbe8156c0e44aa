import clyth
import clyth.runtime as clrt
from clyth import float32, float4


@clyth.task
def run(a: float32[:], n: int):
    clrt.printf("%f", float4(a[0]))
#| error at 23 `float4(a[0])`: the conversion for this float4 has the wrong lanes
#|   hint: write %v4f
