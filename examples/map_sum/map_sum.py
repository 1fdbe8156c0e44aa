"""sum(f(x[i], y[i])) in one pass over x and y, for any function f."""

import clyth
import clyth.runtime as clrt

GROUP = 128


def squared_difference(a, b):
    return (a - b) ** 2


@clyth.kernel
@clyth.local_work_size(GROUP)
@clyth.global_work_size(lambda sums: sums.size * GROUP)
def map_sum(sums, x, y, f):
    """Leaves one partial sum for each work-group in `sums`."""
    partial = clrt.local_array(GROUP, sums.dtype)
    lid = clrt.get_local_id(0)

    total = 0
    for i in range(clrt.get_global_id(0), x.size, clrt.get_global_size(0)):
        total += f(x[i], y[i])
    partial[lid] = total

    half = GROUP // 2
    while half > 0:
        clrt.barrier()
        if lid < half:
            partial[lid] += partial[lid + half]
        half //= 2

    if lid == 0:
        sums[clrt.get_group_id(0)] = partial[0]
