"""The launch's offset shifts the ids, so the kernel needs no parameter for it.

This prints [0, 0, 1, 1]. With `--global 4` as well, it is an IndexError.

    clythc run examples/offset.py -a 'a=zeros(4, uint8)' --offset 2
"""

import clyther
import clyther.runtime as clrt
from clyther import uint8


@clyther.kernel
def set_ones(a: uint8[:]) -> None:
    a[clrt.get_global_id(0)] = 1
