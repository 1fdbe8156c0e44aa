import clyth
from clyth import float32


@clyth.task
def run(a: float32[:], n: int):
    print(n, file=None)
#| error at 14 `file=None`: print() takes no argument 'file' in kernels
#|   hint: it has sep, end and flush, and writes to standard output
