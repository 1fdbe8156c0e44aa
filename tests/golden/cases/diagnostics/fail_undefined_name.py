# clythc: -a 'out=float32[:]'
import clyth

GAIN = 2


def scaled(x):
    return x * GAINN


@clyth.task
def apply(out):
    out[0] = scaled(out[1])
