import clyth
from clyth import float32


def evens(n):
    yield from range(0, n, 2)
#| error at 5 `yield from range(0, n, 2)`: generators are not supported yet
#|   hint: write the loop where its values are used


@clyth.task
def run(a: float32[:], n: int):
    for k in evens(n):
#| note at 14 `evens(n)`: 'evens' is called here
        a[k] = 0
