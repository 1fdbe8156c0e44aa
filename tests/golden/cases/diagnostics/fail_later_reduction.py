import clyth
from clyth import float32


@clyth.task
def run(a: float32[:], n: int):
    a[0] = sum(a)
#| error at 16 `a`: operations on whole arrays of a size that only run time knows are not supported yet
#|   hint: use a 'for' loop, or fix the size in the array's annotation: float32[:, 3]
