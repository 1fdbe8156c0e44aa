import clyth
from clyth import float32


@clyth.task
def run(a: float32[:, ::1]):
#| error at 20 `:, ::1`: each dimension of an array type is ':' or a constant size
#|   hint: write ':' alone; each launch finds the array's layout
    a[0, 0] = 1
