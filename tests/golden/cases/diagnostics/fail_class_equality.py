import clyth
from clyth import float64


@clyth.task
def run(a: float64[:]):
    if type(a[0]) == float:
#| error at 8 `type(a[0]) == float`: float64 and float are different classes with one dtype
#|   hint: compare classes with 'is'
        a[0] = 1
