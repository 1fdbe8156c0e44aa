import clyth
from clyth import float32

GAINS = {"low": 1}
#| error at 9 `{"low": 1}`: kernels cannot use dicts
#|   hint: use a tuple or an array, indexed by number


@clyth.task
def run(a: float32[:], n: int):
    a[0] = GAINS["low"]
#| note at 12 `GAINS`: 'GAINS' is needed here
