import clyth
from clyth import float32


@clyth.task
def run(a: float32[:], n: int):
    return a[n]
#| error at 5 `return a[n]`: a kernel cannot return a value
#|   hint: store it in an array that you pass in
