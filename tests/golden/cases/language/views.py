# clythc: -k lines
import clyth
import clyth.runtime as clrt
from clyth import float32, int32


def largest(line):
    best = 0
    for k, value in enumerate(line):
        if value > line[best]:
            best = k
    return best


@clyth.kernel
def lines(places: int32[:, 2], has_gap: int32[:], table: float32[:, :]):
    i = clrt.get_global_id(0)
    row = table[i]
    places[i] = largest(row), largest(table[::2, i])
    has_gap[i] = any(value == 0 for value in row[1:])
