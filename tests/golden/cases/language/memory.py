import numpy as np

import clyth
import clyth.runtime as clrt
from clyth import float32, int32, uint8

BINS = 16


@clyth.kernel
@clyth.local_work_size(BINS)
def histogram(counts: int32[BINS], pixels: uint8[:]):
    lid = clrt.get_local_id(0)
    partial = clrt.local_array(BINS, int32)
    partial[lid] = 0
    clrt.barrier(clrt.CLK_LOCAL_MEM_FENCE)
    i = clrt.get_global_id(0)
    if i < len(pixels):
        clrt.atomic_inc(partial, pixels[i] >> 4)
    clrt.barrier(clrt.CLK_LOCAL_MEM_FENCE)
    clrt.atomic_add(counts, lid, partial[lid])


@clyth.kernel
def median(out: float32[:], rows: float32[:, 5]):
    i = clrt.get_global_id(0)
    window = np.zeros(5, float32)
    for j in range(5):
        k = j
        while k > 0 and window[k - 1] > rows[i, j]:
            window[k] = window[k - 1]
            k -= 1
        window[k] = rows[i, j]
    out[i] = window[2]
