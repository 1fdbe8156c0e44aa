"""Functions written in OpenCL C."""

import numpy as np
import pytest

import clyth
import clyth.runtime as clrt
from clyth import float4, float32, int32

SOURCE = """
#define i 2
float total(global const float* row, int n) {
  float sum = 0;
  while (n-- > 0) sum += row[n];
  return sum;
}
float4 twice(float4 v) { return i * v; }
void neighbour(local int* tile, int value, int* out) {
  tile[get_local_id(0)] = value;
  barrier(CLK_LOCAL_MEM_FENCE);
  *out = tile[get_local_id(0) ^ 1];
}
"""


def swap_in_python(tile, value, out):
    tile[clrt.get_local_id(0)] = value
    clrt.barrier()
    out[0] = tile[clrt.get_local_id(0) ^ 1]


total = clrt.extern(SOURCE, "total", [float32[:], int32], float32, (), lambda row, n: sum(row))
twice = clrt.extern(SOURCE, "twice", [float4], float4, python=lambda v: 2 * v)
neighbour = clrt.extern(SOURCE, "neighbour", [int32[:], int32, int32[:]], python=swap_in_python)


@clyth.kernel
def program(out, a, order):
    i = clrt.get_global_id(0)
    out[i, 0] = twice(float4(total(a[i], a.shape[1]))).w
    other = clrt.private_array(1, int32)
    neighbour(clrt.local_array(4, int32), order[order[i]], other)
    out[i, 1] = other[0]


def test_scalars_vectors_and_pointers(run):
    a = np.arange(40, dtype=np.float32).reshape(4, 10)[::-1, 2:5]
    a.flags.writeable = False
    out = np.zeros((4, 2))
    run(program, out, a, np.arange(4), local_work_size=4)
    np.testing.assert_array_equal(out.T, [2 * a.sum(axis=1), [1, 0, 3, 2]])
    with pytest.raises(IndexError):  # in one work-item, before the barrier in C
        run(program, out, a, np.array([0, 1, 9, 3]), local_work_size=4)


def test_an_array_must_be_contiguous():
    with pytest.raises(ValueError, match="needs a contiguous array"):
        program(np.zeros((4, 2)), clyth.buffer((4, 6), float32)[:, ::2], np.arange(4))


def caller_of(function):
    @clyth.task
    def caller(a):
        function(a)

    return caller


def test_errors_in_c_are_the_users():
    broken = clrt.extern("void f(global int* a) {\n  a[0] = missing;\n}", "f", [int32[:]])
    with pytest.raises(
        clyth.CompileError, match=r"(?s)OpenCL C of 'f'.*function\(a\).*2:.*missing"
    ):
        caller_of(broken)(np.zeros(1, np.int32))
    mistyped = clrt.extern("void f(global float* a) { a[0] = 1; }", "f", [int32[:]])
    with pytest.raises(clyth.CompileError, match="does not fit its declaration"):
        caller_of(mistyped)(np.zeros(1, np.int32))
    with pytest.raises(NotImplementedError, match="stand-in"):
        caller_of(mistyped).emulate(np.zeros(1, np.int32))


def test_as_an_argument_and_in_a_reduction(run):
    @clyth.kernel
    def reduce_with(a, function):
        i = clrt.get_global_id(0)
        a[i] = clrt.work_group_reduce(a[i], function)

    a = np.int32([3, 9, 4])
    run(reduce_with, a, clrt.extern("", "max", [int32, int32], int32, python=max))
    assert a.tolist() == [9, 9, 9]
