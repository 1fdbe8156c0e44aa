from dataclasses import dataclass

import clyth
import clyth.runtime as clrt
from clyth import complex64, float4, float32, int32


@clyth.kernel
def saxpy(y: float32[:], x: float32[:], a: float32 = 10):
    i = clrt.get_global_id(0)
    y[i] += a * x[i]


@clyth.kernel
def gather(out: int32[:], table: int32[:], where: int32[:]):
    i = clrt.get_global_id(0)
    out[i] = table[where[i]]


@clyth.kernel
def double(out: int32[:, :], a: int32[:, :]):
    i, j = clrt.grid(2)
    out[i, j] = 2 * a[i, j]


def round_up(n, step):
    if n % step == 0:
        return n
    return (n // step + 1) * step


@clyth.kernel
@clyth.bind("n", "values.size")
@clyth.bind("partial", clyth.shared(int32))
@clyth.local_work_size("group")
@clyth.global_work_size(lambda n, group: round_up(n, group))
def fold(sums: int32[:], values: int32[:], group: int, combine, n: int, partial):
    i, lid = clrt.get_global_id(0), clrt.get_local_id(0)
    partial[lid] = combine(values[i], values[i]) if i < n else 0
    clrt.barrier()
    if lid == 0:
        total = 0
        for k in range(group):
            total += partial[k]
        sums[clrt.get_group_id(0)] = total


@dataclass
class Step:
    dt: float
    x: object


@clyth.task
def mix(v: float4[:], z: complex64[:], new: float4, turn: complex64, on: bool, step):
    if on:
        v[0] += new
    z[0] *= turn
    step.x[0] += step.dt
    print('"é\\??/', len(v))
