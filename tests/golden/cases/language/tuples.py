import clyth
import clyth.runtime as clrt
from clyth import float32, int32, uint8

TAPS = [k / 16 for k in (1, 4, 6, 4, 1)]
STEPS = ((0, 1), (1, 0), (0, -1), (-1, 0))


@clyth.kernel
def blur(out: float32[:], x: float32[:]):
    i = clrt.get_global_id(0)
    total = 0
    for k, tap in enumerate(TAPS):
        total += tap * x[min(max(i + k - 2, 0), len(x) - 1)]
    out[i] = total


@clyth.kernel
def walk(at: int32[:, 2], heading: uint8[:]):
    i = clrt.get_global_id(0)
    dy, dx = STEPS[heading[i] % 4]
    y, x = at[i]
    at[i] = y + dy, x + dx
