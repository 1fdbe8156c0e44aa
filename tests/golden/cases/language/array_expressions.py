# clythc: -k relax
import numpy as np

import clyth
import clyth.runtime as clrt
from clyth import float32


@clyth.kernel
def relax(points: float32[:, 3], anchors: float32[:, 3], weights: float32[:, :], rate: float32):
    i = clrt.get_global_id(0)
    offset = anchors[i] - points[i]
    distance = np.sqrt(np.sum(offset**2))
    points[i] += rate * offset / (1 + distance)
    weights[i] = np.clip(weights[i] * distance, 0, 1)
