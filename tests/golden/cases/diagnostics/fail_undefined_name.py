# clythc: -a 'out=float32[:]'
import clyth

GAIN = 2


def scaled(x):
    return x * GAINN
#| error at 16 `GAINN`: name 'GAINN' is not defined
#|   hint: did you mean 'GAIN'?


@clyth.task
def apply(out):
    out[0] = scaled(out[1])
#| note at 14 `scaled(out[1])`: 'scaled' is called here
