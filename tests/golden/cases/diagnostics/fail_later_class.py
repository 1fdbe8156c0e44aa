import clyth
from clyth import float32


class Point:
    x = 1


@clyth.task
def run(a: float32[:], n: int):
    a[0] = Point().x
#| error at 12 `Point`: classes are not supported yet
#|   hint: use tuples and functions
