"""Doubles an (n, 4) float32 array, a row at a time: each row is one float4.

clythc examples/double_vectors.py
"""

import clyther
import clyther.runtime as clrt
from clyther import float4


@clyther.kernel
def double_vectors(a: float4[:]) -> None:
    i = clrt.get_global_id(0)
    a[i] = a[i] * 2
