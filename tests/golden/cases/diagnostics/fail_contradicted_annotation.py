# clythc: -a 'a=int32[:]'
import clyth
from clyth import float32


@clyth.task
def run(a: float32[:], n: int):
#| error at 9 `a: float32[:]`: 'a' must be float32[:], and it is given as int32[:]
    a[0] = n
