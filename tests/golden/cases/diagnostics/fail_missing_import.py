import clyth
from clyth import float32


@clyth.task
def run(a: float32[:], n: int):
    a[clrt.get_global_id(0)] = 1
#| error at 7 `clrt`: name 'clrt' is not defined
#|   hint: add 'import clyth.runtime as clrt'
