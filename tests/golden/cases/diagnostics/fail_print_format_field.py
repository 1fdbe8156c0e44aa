import clyth
from clyth import float32


@clyth.task
def run(a: float32[:], n: int):
    print("{} {size}".format(n))
#| error at 11 `"{} {size}"`: format() has no argument for the field '{size}'
#|   hint: use an f-string
