import clyth
from clyth import float32


@clyth.task
def run(a: float32[:], n: int):
    if a.dtype is float32:
#| error at 8 `a.dtype is float32`: a dtype is never the same object as a class
#|   hint: use ==
        a[0] = 1
