import clyth
from clyth import float32


@clyth.task
def run(a: float32[:], n: int):
    a[0] = a[1] ^ 2
#| error at 12 `a[1] ^ 2`: unsupported operand types for ^: float32 and int
#|   hint: use ** for a power
