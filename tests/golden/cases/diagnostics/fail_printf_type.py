import clyth
import clyth.runtime as clrt
from clyth import float32


@clyth.task
def run(a: float32[:], n: int):
    clrt.printf("%d", a[0])
#| error at 17 `"%d"`: this conversion, %d, cannot show float32
