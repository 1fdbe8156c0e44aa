import clyth
from clyth import float32


@clyth.task
def run(a: float32[:], n: int):
    print(a)
#| error at 11 `a`: a kernel cannot show float32[:] array as text
#|   hint: show its numbers one by one, or as a tuple
