"""The ids of a free kernel. The harness sets the three lists before each call."""

import numpy as np

ids, sizes, offsets = [], [], []


def get_work_dim():
    return len(sizes)


def get_global_id(dimension):
    return ids[dimension] if dimension < len(ids) else 0


def get_global_size(dimension):
    return sizes[dimension] if dimension < len(sizes) else 1


def get_global_offset(dimension):
    return offsets[dimension] if dimension < len(offsets) else 0


def grid(count):
    return tuple(get_global_id(dimension) for dimension in range(count))


private_array = np.zeros


def atomic_add(array, index, value):
    old = array[index]
    array[index] += value
    return old
