import clyth
import clyth.runtime as clrt
from clyth import float32, float4


@clyth.task
def run(a: float32[:], n: int):
    clrt.vstore2(float4(n), 0, a)
#| error at 18 `float4(n)`: vstore2() cannot store float4 in float32[:] array
#|   hint: convert it first
