import clyth
from clyth import float32


@clyth.task
def run(a: float32[:], n: int):
    print(f"{(n, n):5}")
#| error at 14 `(n, n)`: tuple of 2 takes no format specification
#|   hint: format its numbers one by one, or pad the whole with !s
