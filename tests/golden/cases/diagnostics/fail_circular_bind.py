import clyth
from clyth import float32


@clyth.task
@clyth.bind("n", "n + 1")
#| error at 18 `"n + 1"`: the value bound to 'n' depends on itself
#| note at 18 `"n + 1"`: 'n' is bound here
def run(a: float32[:], n):
    a[0] = n
#| note at <n>:1:1: 'n' is needed here
