import clyth
from clyth import float32


def inner(a, x):
    return a[x / 2]
#| error at 14 `x / 2`: an index must be an integer, and this is float
#|   hint: use // to divide integers


def apply(f, x):
    return f(x)
#| note at 12 `f(x)`: 'lambda' is called here


@clyth.task
def run(a: float32[:], n: int):
    a[0] = apply(lambda x: inner(a, x), n)
#| note at 28 `inner(a, x)`: 'inner' is called here
#| note at 12 `apply(lambda x: inner(a, x), n)`: 'apply' is called here
