import clyth
import clyth.runtime as clrt
from clyth import float3, float32, float4, uchar4


@clyth.kernel
def bounce(position: float4[:], velocity: float3[:], colour: uchar4[:], dt: float32):
    i = clrt.get_global_id(0)
    v = velocity[i]
    p = position[i].xyz + v * dt
    if clrt.any(p < 0):
        v.y = -v.y
    position[i] = float4(p, clrt.length(v))
    velocity[i] = v
    colour[i].w = 255
