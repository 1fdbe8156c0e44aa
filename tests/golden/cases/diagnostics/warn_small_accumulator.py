import clyth
from clyth import int32, uint8


@clyth.task
def run(out: int32[:], pixels: uint8[:]):
    total = 0
    for pixel in pixels:
        total += pixel
#| warning at 9 `total += pixel`: 'total' accumulates in uint8, which wraps past 255
#|   hint: convert each term with int(...) if the total can be larger
    out[0] = total
