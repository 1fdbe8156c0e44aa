import math

import clyth
import clyth.runtime as clrt
from clyth import float32, int32


@clyth.kernel
def classify(out: int32[:], x: float32[:], low: float32, high: float32):
    i = clrt.get_global_id(0)
    value = x[i]
    if math.isnan(value):
        return
    if low <= value < high and i % 2 == 0:
        kind = 1
    elif value < low or not i:
        kind = 2
    else:
        kind = 3
    out[i] = kind if value > 0 else -kind
