// OpenCL C 1.2, translated from Python by clyth. Arrays are contiguous, in C order.
// Indices are not checked.

#pragma OPENCL EXTENSION cl_khr_fp64 : enable

static double weigh(float x, int count) {
  return (double)x * (double)count;
}

// run, from warn_double.py:10
//   a           float32[:], read and written
//   counts      int32[:], read
//   a_len       a.shape[0]
//   counts_len  counts.shape[0]
// Launch with global_work_size = 1
kernel void run(global float* a, global const int* counts, long a_len, long counts_len) {
  a[0] = (float)weigh(a[0], counts[0]);
}
