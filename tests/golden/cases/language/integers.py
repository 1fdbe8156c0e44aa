import math

import clyth
import clyth.runtime as clrt
from clyth import int64, uint32


def mix(h):
    h = (h ^ (h >> 16)) * 0x45D9F3B
    return h ^ (h >> 16)


@clyth.kernel
def arithmetic(hashes: uint32[:], out: int64[:, 3], n: int):
    i = clrt.get_global_id(0)
    hashes[i] = mix(uint32(i))
    out[i, 0], out[i, 1] = divmod(i - 5, n)
    out[i, 2] = math.gcd(i, n) + (1 << i % 8)
