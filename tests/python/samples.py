"""Kernels that several files of tests use."""

import numpy as np

import clyth
import clyth.runtime as clrt


@clyth.kernel
def saxpy(y, x, a):
    i = clrt.get_global_id(0)
    y[i] += a * x[i]


@clyth.kernel
def apply(out, x, f):
    i = clrt.get_global_id(0)
    out[i] = f(x[i])


@clyth.task
def store(out, index, value):
    out[index] = value


X = np.arange(1, 6, dtype=np.int64)


def applied(f):
    """What the device makes of f(1), ..., f(5)."""
    out = np.zeros_like(X)
    apply(out, X, f)
    return out.tolist()


def agrees(f):
    return applied(f) == [f(x) for x in X.tolist()]


def result(task, *arguments, dtype=np.int64, **keywords):
    """What a task stores in the first element of its first argument."""
    out = np.zeros(1, dtype)
    task(out, *arguments, **keywords)
    return out.item()
