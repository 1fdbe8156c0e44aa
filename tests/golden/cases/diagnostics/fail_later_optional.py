import clyth
from clyth import float32


@clyth.task
def run(a: float32[:], n: int):
    best = None
    for x in a:
        if best is None or x > best:
#| error at 12 `best`: 'best' is None on one path to here and float32 on another
#|   hint: values that are None on some paths are not supported yet; use a flag or a sentinel
            best = x
