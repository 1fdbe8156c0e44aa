import clyth
from clyth import float32


def count(n):
    return 1 + count(n - 1) if n else 0
#| error at 16 `count(n - 1)`: the recursion of 'count' does not end at compile time
#|   hint: use a loop, or count down a depth that is a literal or a const parameter


@clyth.task
def run(a: float32[:], n: int):
    a[0] = count(n)
#| note at 12 `count(n)`: 'count' is called here
