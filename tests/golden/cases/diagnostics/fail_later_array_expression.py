import clyth
from clyth import float32


@clyth.task
def run(a: float32[:], n: int):
    a += 1
#| error at 5 `a += 1`: operations on whole arrays are not supported yet
#|   hint: index the array, and loop over its elements
