import clyth
from clyth import float32


@clyth.task
def run(a: float32[:], n: int):
    a[0] = a.shape[1]
#| error at 12 `a.shape[1]`: this always raises IndexError: index 1 is out of range for length 1
