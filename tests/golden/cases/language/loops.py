import clyth
import clyth.runtime as clrt
from clyth import float32, int32, int64


@clyth.kernel
def search(out: int32[:], rows: float32[:, :], limit: float32):
    i = clrt.get_global_id(0)
    total = 0
    for j, x in enumerate(rows[i]):
        if x < 0:
            continue
        total += x
        if total > limit:
            out[i] = j
            break
    else:
        out[i] = -1


@clyth.kernel
def collatz(steps: int64[:]):
    i = clrt.get_global_id(0)
    n, count = i + 1, 0
    while n != 1:
        n = 3 * n + 1 if n & 1 else n // 2
        count += 1
    steps[i] = count


@clyth.task
def backwards(a: float32[:], step: int):
    for k in reversed(range(1, len(a))):
        a[k - 1] += a[k]
    for k in range(0, len(a), step):
        a[k] = 0
