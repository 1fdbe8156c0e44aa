import clyth
from clyth import float32


def sign(x):
#| error at 5 `sign`: 'sign' returns int, but can also reach its end without a 'return'
#|   hint: return a value on every path
    if x > 0:
        return 1
#| note at 9 `return 1`: the first 'return' is here


@clyth.task
def run(a: float32[:], n: int):
    a[0] = sign(n)
#| note at 12 `sign(n)`: 'sign' is called here
