# clythc: --no-extents
import clyth
from clyth import float32


@clyth.task
def run(a: float32[:], n: int):
    a[-1] = n
#| error at 5 `a[-1]`: this needs the extent a.shape[0], which --no-extents leaves out
#|   hint: pass the size as a parameter, or fix it in the array's type: float32[:, 3]
