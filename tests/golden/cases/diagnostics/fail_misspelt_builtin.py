import math

import clyth
from clyth import float32


@clyth.task
def run(a: float32[:], n: int):
    a[0] = math.sqr(n)
#| error at 17 `sqr`: module 'math' has no attribute 'sqr'
#|   hint: did you mean 'sqrt'?
