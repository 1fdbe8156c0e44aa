import clyth
from clyth import float32


@clyth.task
def run(a: float32[:], n: int):
    pair = [0, 0]
    pair[n] = 1
#| error at 5 `pair[n]`: changes to a list are not supported yet
#|   hint: use clrt.private_array(n, dtype)
