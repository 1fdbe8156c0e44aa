"""A reduction in CLyther's style, generic in the element type and in the function `oper`.

`group_size` is a compile-time power of two, up to 512, so the tree is unrolled and the levels wider
than the group are gone:

    clythc examples/reduce.py -a 'output=float32[:]' -a 'input=float32[:]' \
        -a 'shared=shared(float32)' -a oper=add -a group_size=128
"""

import clyther
import clyther.runtime as clrt


def add(a, b):
    return a + b


@clyther.kernel
@clyther.const("group_size")
@clyther.bind("global_work_size", 1)
@clyther.bind("local_work_size", "group_size")
def reduce(output, input, shared, oper, group_size=512):
    """Combines all of `input` into `output[0]`. `oper` must be associative and commutative."""
    lid = clrt.get_local_id(0)
    if lid < input.size:
        total = input[lid]
        for i in range(lid + group_size, input.size, group_size):
            total = oper(total, input[i])
        shared[lid] = total
    clrt.barrier(clrt.K_LOCAL_MEM_FENCE)

    for width in [512, 256, 128, 64, 32, 16, 8, 4, 2]:
        if group_size >= width:
            if lid < width // 2 and lid + width // 2 < input.size:
                # CLyther's kernels are Python 2. This `/` is accepted, with a warning to use `//`.
                shared[lid] = oper(shared[lid], shared[lid + width / 2])
            clrt.barrier(clrt.K_LOCAL_MEM_FENCE)

    if lid == 0 and input.size > 0:
        output[0] = shared[0]
