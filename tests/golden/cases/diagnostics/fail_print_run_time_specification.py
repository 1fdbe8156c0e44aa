import clyth
from clyth import float32


@clyth.task
def run(a: float32[:], n: int):
    print(f"{a[0]:{n}}")
#| error at 18 `:{n}`: a format specification must be known at compile time
#|   hint: use a literal, a global or a const parameter
