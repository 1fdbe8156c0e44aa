import clyth
import clyth.runtime as clrt
from clyth import float32


@clyth.task
def run(a: float32[:], n: int):
    clrt.printf("%p", n)
#| error at 17 `"%p"`: this format has a conversion that kernels lack
#|   hint: write %% for a percent sign, and widths as numbers of up to four digits
