// OpenCL C 1.2, translated from Python by clyth. Arrays are contiguous, in C order.
// Indices are not checked.

// run, from warn_divergent_barrier.py:7
//   a      float32[:], written
//   n      int
//   a_len  a.shape[0]
// Launch with global_work_size = a.shape[0]
// Round the global size up to whole work-groups.
kernel void run(global float* a, long n, long a_len) {
  if ((long)get_local_id(0) < n) {
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
  }
  a[get_global_id(0)] = 1.0f;
}
