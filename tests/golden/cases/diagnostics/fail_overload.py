import clyth
import clyth.runtime as clrt
from clyth import float32


@clyth.task
def run(a: float32[:], n: int):
    a[0] = clrt.cross(a[0], a[1])
#| error at 12 `clrt.cross(a[0], a[1])`: there is no cross(float32, float32)
#|   hint: OpenCL has cross(float3, float3), cross(float4, float4), cross(double3, double3) and others like them
