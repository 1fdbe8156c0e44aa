import numpy as np

import clyth
from clyth import float32

TAPS = np.array([1, 2])
#| error at 8 `np.array`: array literals and tables are not supported yet
#|   hint: use a tuple, which a run-time index can read


@clyth.task
def run(a: float32[:], n: int):
    a[0] = TAPS[n]
#| note at 12 `TAPS`: 'TAPS' is needed here
