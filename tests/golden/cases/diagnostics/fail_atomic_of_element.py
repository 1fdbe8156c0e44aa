import clyth
import clyth.runtime as clrt
from clyth import float32


@clyth.task
def run(a: float32[:], n: int):
    clrt.atomic_add(a[n], 1)
#| error at 5 `clrt.atomic_add(a[n], 1)`: atomic_add() takes the array and the index apart
#|   hint: write atomic_add(array, index, ...)
