import clyth
from clyth import float32


@clyth.task
def run(a: float32[:], n: int):
    a[0, n] = 1
#| error at 5 `a[0, n]`: too many indices: the array has 1 dimension, and this gives 2
