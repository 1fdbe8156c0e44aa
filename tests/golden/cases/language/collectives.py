import clyth
import clyth.runtime as clrt
from clyth import float32, int32

first_bit = clrt.extern("int first_bit(int x) { return x & -x; }", "first_bit", [int32], int32)


@clyth.kernel
def normalize_rows(a: float32[:], bits: int32[:]):
    i = clrt.get_global_id(0)
    sine, cosine = clrt.sincos(a[i])
    a[i] = sine / clrt.work_group_reduce(cosine, max)
    bits[i] = first_bit(bits[i])
