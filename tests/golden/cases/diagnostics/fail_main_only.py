import clyth
from clyth import float32

if __name__ == "__main__":
    GAIN = 2


@clyth.task
def run(a: float32[:], n: int):
    a[0] = GAIN
#| error at 12 `GAIN`: name 'GAIN' is not defined
#|   hint: it is defined only under 'if __name__ == "__main__"'; move it out, or pass it in
