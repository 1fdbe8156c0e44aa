import clyth
from clyth import float32


@clyth.kernel
@clyth.global_work_size(5 / 2)
#| error at 25 `5 / 2`: global_work_size is one to three integers that are not negative, and this is 2.5
def run(a: float32[:], n: int):
    a[0] = n
