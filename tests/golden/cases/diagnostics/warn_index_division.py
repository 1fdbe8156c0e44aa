import clyth
from clyth import float32, int32


@clyth.task
@clyth.const("width")
def run(a: float32[:], width: int32 = 8):
    a[width / 2] = 1
#| warning at 7 `width / 2`: '/' gives a float in Python 3, which cannot be an index
#|   hint: use // to divide integers
