import clyth
from clyth import float32


@clyth.task
def run(a: float32[:], n: int):
    total += a[0]
#| error at 5 `total`: 'total' is read before it is assigned
#|   hint: it is local because this function assigns to it
