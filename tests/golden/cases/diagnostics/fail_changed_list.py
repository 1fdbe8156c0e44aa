import clyth
from clyth import float32

TAPS = [1, 2]
alias = TAPS
alias.append(3)
#| error at 1 `alias.append(3)`: this may change 'TAPS', and the file is not run
#|   hint: give it its final value in one assignment, or pass it to the kernel


@clyth.task
def run(a: float32[:], n: int):
    a[0] = TAPS[n]
#| note at 12 `TAPS`: 'TAPS' is needed here
