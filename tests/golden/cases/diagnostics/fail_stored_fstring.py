import clyth
from clyth import float32


@clyth.task
def run(a: float32[:], n: int):
    label = f"item {n}"
#| error at 13 `f"item {n}"`: kernels cannot use run-time strings
#|   hint: write the f-string in the print, assert or raise that shows it
    print(label)
