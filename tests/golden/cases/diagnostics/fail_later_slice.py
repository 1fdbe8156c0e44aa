import clyth
from clyth import float32


@clyth.task
def run(a: float32[:], n: int):
    a[1:n] = 0
#| error at 7 `1:n`: slices of arrays are not supported yet
#|   hint: loop over range(start, stop, step) and index each element
