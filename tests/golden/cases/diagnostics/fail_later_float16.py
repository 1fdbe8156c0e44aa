# clythc: -a 'a=float16[:]'
import clyth


@clyth.task
def run(a):
    a[0] = 1
#| error at <argument a>:1:1: float16 arrays are not supported yet
#|   hint: use float32
