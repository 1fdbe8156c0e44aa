import clyth
import clyth.runtime as clrt
from clyth import float32, int32

f = clrt.extern("", "f(); g", [int32])
#| error at 21 `"f(); g"`: the name is that of a C function, and does not start with 'py_'


@clyth.task
def run(a: float32[:], n: int):
    f(n)
#| note at 5 `f`: 'f' is needed here
