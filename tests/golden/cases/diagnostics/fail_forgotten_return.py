import clyth
from clyth import float32


def double(x):
    x *= 2


@clyth.task
def run(a: float32[:], n: int):
    a[0] = double(n)
#| error at 12 `double(n)`: float32 needs a number, and this is None
#|   hint: does the function lack a 'return'?
