import clyth
from clyth import float32


@clyth.task
def run(a: float32[:], n: int):
    point = 1, 2
    if n:
        point = 1, 2, 3
    a[0] = point[0]
#| error at 12 `point`: 'point' is tuple of 3 on one path to here and tuple of 2 on another
#|   hint: numbers are promoted where paths meet, but tuples and lists must have one length
