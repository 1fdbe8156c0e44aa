import clyth
from clyth import float32


@clyth.task
def run(a: float32[:], n: int):
    print("n is " + n)
#| error at 21 `n`: expected a string, and this is int
#|   hint: use an f-string
