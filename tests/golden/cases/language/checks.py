# clythc: --checked
import clyth
import clyth.runtime as clrt
from clyth import int32


def ratio(a, b):
    if b < 0:
        raise ValueError(f"negative weight {b}")
    return a // b


@clyth.kernel
def gather(out: int32[:], table: int32[:], order: int32[:], weight: int):
    i = clrt.get_global_id(0)
    assert len(order) == len(out), "one index for each output"
    out[i] = table[order[i]] + ratio(i, weight)
