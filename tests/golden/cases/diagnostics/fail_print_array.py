import clyth
from clyth import float32


@clyth.task
def run(a: float32[:], n: int):
    print(a)
#| error at 11 `a`: a kernel cannot show float32[:] array as text
#|   hint: only a small array of real numbers, with a compile-time shape, is shown whole; print its elements in a loop
