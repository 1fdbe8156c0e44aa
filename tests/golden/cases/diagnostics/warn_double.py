import clyth
from clyth import float32, int32


def weigh(x, count):
    return x * count
#| warning at 12 `x * count`: this is float64, because 'count' is int32 and meets float32
#|   hint: convert it with float32(...), or with float64(...) if doubles are meant


@clyth.task
def run(a: float32[:], counts: int32[:]):
    a[0] = weigh(a[0], counts[0])
#| note at 12 `weigh(a[0], counts[0])`: 'weigh' is called here
