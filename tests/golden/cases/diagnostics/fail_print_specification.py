import clyth
from clyth import float32


@clyth.task
def run(a: float32[:], n: int):
    print(f"{a[0]:d}")
#| error at 14 `a[0]`: this cannot be formatted: Unknown format code 'd' for object of type 'float'
