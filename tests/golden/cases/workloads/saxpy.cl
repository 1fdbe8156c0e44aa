// OpenCL C 1.2, translated from Python by clyth. Arrays are contiguous, in C order.
// Indices are not checked.

// saxpy, from kernels.py:13
//   y      float32[:], read and written
//   x      float32[:], read
//   a      float32
//   y_len  y.shape[0]
//   x_len  x.shape[0]
// Launch with global_work_size = y.shape[0]
kernel void saxpy(global float* y, global const float* x, float a, long y_len, long x_len) {
  long i = get_global_id(0);
  y[i] += a * x[i];
}
