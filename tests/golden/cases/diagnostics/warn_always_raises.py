# clythc: --checked
import clyth
from clyth import float32


@clyth.task
def run(a: float32[:], n: int):
    if n:
        a[0] = (1, 2)[2]
#| warning at 16 `(1, 2)[2]`: this always raises IndexError: index 2 is out of range for length 2
