// OpenCL C 1.2, translated from Python by clyth. Arrays are contiguous, in C order.
// Indices are not checked.

// run, from warn_index_division.py:7
//   a      float32[:], written
//   a_len  a.shape[0]
// Compiled with width = int32(8)
// Launch with global_work_size = 1
kernel void run(global float* a, long a_len) {
  a[4] = 1.0f;
}
