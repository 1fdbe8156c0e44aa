import clyth
from clyth import float32


@clyth.task
def run(a: float32[:], n: int):
    print(n)
#| error at 5 `print`: calls of print() are not supported yet
#|   hint: store the values in an array, or use assert
