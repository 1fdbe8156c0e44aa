import clyth
from clyth import float32

AREA = SIDE * SIDE
#| error at 8 `SIDE`: name 'SIDE' is not defined
#|   hint: it is defined further down the file
SIDE = 2


@clyth.task
def run(a: float32[:], n: int):
    a[0] = AREA
#| note at 12 `AREA`: 'AREA' is needed here
