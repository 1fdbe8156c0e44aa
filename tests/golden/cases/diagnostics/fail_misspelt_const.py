import clyth
from clyth import float32


@clyth.task
@clyth.const("sise")
#| error at 14 `"sise"`: 'run' has no parameter 'sise'
#|   hint: did you mean 'size'?
def run(a: float32[:], size=4):
    a[0] = size
