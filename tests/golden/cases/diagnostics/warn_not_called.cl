// OpenCL C 1.2, translated from Python by clyth. Arrays are contiguous, in C order.
// Indices are not checked.

// run, from warn_not_called.py:7
//   a      float32[:], written
//   n      int
//   a_len  a.shape[0]
// Launch with global_work_size = 1
kernel void run(global float* a, long n, long a_len) {
  a[0] = (float)n;
}
