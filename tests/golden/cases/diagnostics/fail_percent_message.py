# clythc: --checked
import clyth
from clyth import float32


@clyth.task
def run(a: float32[:], n: int):
    assert n > 0, "n is %d" % n
#| error at 19 `"n is %d" % n`: unsupported operand types for %: str and int
#|   hint: use an f-string
