import clyth
from clyth import float32


def blend(x, weight=1):
#| note at 5 `blend`: 'blend' is defined here
    return x * weight


@clyth.task
def run(a: float32[:], n: int):
    a[0] = blend(a[0], wieght=2)
#| error at 12 `blend(a[0], wieght=2)`: blend() got an unexpected keyword argument 'wieght'
#|   hint: did you mean 'weight'?
