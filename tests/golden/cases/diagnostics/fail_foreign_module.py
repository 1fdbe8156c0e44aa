import clyth
from clyth import float32

import random


@clyth.task
def run(a: float32[:], n: int):
    a[0] = random.random()
#| error at 12 `random`: a kernel cannot use the module 'random', which is not a file beside this one
