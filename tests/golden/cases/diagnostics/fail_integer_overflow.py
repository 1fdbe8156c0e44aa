import clyth
from clyth import uint8


@clyth.task
def run(a: uint8[:]):
    a[0] += 300
#| error at 13 `300`: Python integer 300 is out of bounds for uint8
#|   hint: convert the other operand to a wider type, or this one explicitly to wrap it
