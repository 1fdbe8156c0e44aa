import clyth
import clyth.runtime as clrt
from clyth import float32, float4

f = clrt.extern("", "f", [float4[:]])
#| error at 26 `[float4[:]]`: an extern function cannot take or give type float4[:]
#|   hint: use scalars and vectors, and as parameters arrays of scalars such as float32[:]


@clyth.task
def run(a: float32[:], n: int):
    f(a)
#| note at 5 `f`: 'f' is needed here
