# clythc: -a 'mode="logistic"' -a 'a=float32[:, 8]'
import math

import clyth
import clyth.runtime as clrt
from clyth import float32


@clyth.kernel(real=float32, fp="exact")
@clyth.const("mode")
@clyth.bind("global_work_size", "a.shape")
def activate(a: float32[:, :], mode, bias=None, dtype=float32):
    i, j = clrt.grid(2)
    x = a[i, j] if bias is None else a[i, j] + bias
    if mode == "relu":
        a[i, j] = max(x, 0)
    else:
        a[i, j] = dtype(1) / (1 + math.exp(-x)) + j / a.shape[1]
