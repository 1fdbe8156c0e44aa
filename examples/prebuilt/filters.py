"""The annotations become the types of a C++ function."""

from weights import BINOMIAL

import clyth
import clyth.runtime as clrt
from clyth import float32


@clyth.kernel
def smooth(out: float32[:], signal: float32[:], gain: float32) -> None:
    i = clrt.get_global_id(0)
    total = 0.0
    for k, weight in enumerate(BINOMIAL):
        total += weight * signal[(i + k - 1) % signal.size]
    out[i] = gain * total
