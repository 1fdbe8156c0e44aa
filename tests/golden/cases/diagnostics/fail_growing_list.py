import clyth
from clyth import float32


@clyth.task
def run(a: float32[:], n: int):
    found = []
    found.append(n)
#| error at 11 `append`: kernels cannot use lists that grow
#|   hint: use a comprehension, or a private array and a count
