import clyth
from clyth import float32


@clyth.task
def run(a: float32[:], n: int):
    print("%d %d" % n)
#| error at 11 `"%d %d"`: there are not enough arguments for this format
