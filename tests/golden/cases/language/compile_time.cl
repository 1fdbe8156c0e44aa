// OpenCL C 1.2, translated from Python by clyth. Arrays are contiguous, in C order.
// Indices are not checked.

#pragma OPENCL FP_CONTRACT OFF
#if defined(cl_intel_vec_len_hint) && __clang_major__ >= 12
#pragma clang fp exceptions(maytrap)
#endif

// activate, from compile_time.py:12
//   a         float32[:, 8], read and written
//   a_shape0  a.shape[0]
//   a_shape1  a.shape[1]
// Compiled with mode = 'logistic'
// Compiled with bias = None
// Compiled with dtype = float32
// Launch with global_work_size = a.shape
// Build with -cl-std=CL1.2 -cl-fp32-correctly-rounded-divide-sqrt
kernel void activate(global float* a, long a_shape0, long a_shape1) {
  long i = get_global_id(0);
  long j = get_global_id(1);
  float x = a[i * 8 + j];
  a[i * 8 + (int)j] = 1.0f / (1.0f + exp(-x)) + (float)(int)j / 8.0f;
}
