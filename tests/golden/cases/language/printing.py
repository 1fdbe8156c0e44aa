# clythc: --checked
import clyth
import clyth.runtime as clrt
from clyth import float2, float32


@clyth.kernel
def report(a: float32[:]):
    i = clrt.get_global_id(0)
    print(f'{i:4}: {a[i]:+.3f} is 100% "odd"??/ \\ é', a[i] > 0, (a[i], i), float2(a[i]))
    print("even" if i % 2 == 0 else f"{i:#x}", end="")
    clrt.printf("%5d %.2f\n", i, a[i])
    assert a[i] < 9, f"{i} {a[i]:e} {a[i]!r} {len(a)} {i + 1}"
