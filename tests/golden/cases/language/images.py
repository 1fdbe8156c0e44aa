import clyth
import clyth.runtime as clrt
from clyth import float2, image2d, uimage2d_array

SMOOTH = clrt.CLK_ADDRESS_CLAMP_TO_EDGE | clrt.CLK_FILTER_LINEAR


@clyth.kernel
def halve(small: image2d, large: image2d, masks: uimage2d_array):
    y, x = clrt.grid(2)
    if masks[-1, y, x].x:
        small[y, x] = clrt.read_imagef(large, SMOOTH, float2(x, y) * 2 + 1)
