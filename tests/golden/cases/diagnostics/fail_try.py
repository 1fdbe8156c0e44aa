import clyth
from clyth import float32


@clyth.task
def run(a: float32[:], n: int):
    try:
#| error at 5 `try:`: kernels cannot use 'try'
#|   hint: test for the failing case with 'if'
        a[n] = 1
    except IndexError:
        pass
