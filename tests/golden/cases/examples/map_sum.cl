// OpenCL C 1.2, translated from Python by clyth. Arrays are contiguous, in C order.
// Indices are not checked.

static float squared_difference(float a, float b) {
  return (a - b) * (a - b);
}

// map_sum, from map_sum.py:16
//   sums      float32[:], written
//   x         float32[:], read
//   y         float32[:], read
//   sums_len  sums.shape[0]
//   x_len     x.shape[0]
//   y_len     y.shape[0]
// Compiled with f = squared_difference
// Launch with global_work_size = lambda sums: sums.size * GROUP
// Launch with local_work_size = 128
// Round the global size up to whole work-groups.
kernel void map_sum(global float* sums, global const float* x, global const float* y, long sums_len,
    long x_len, long y_len) {
  local float partial[128];
  int lid = get_local_id(0);
  long step_ = get_global_size(0);
  float total = 0.0f;
  for (long i = get_global_id(0); i < x_len; i += step_) {
    total += squared_difference(x[i], y[i]);
  }
  partial[lid] = total;
  int half_ = 64;
  while (half_ > 0) {
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    if (lid < half_) {
      partial[lid] += partial[lid + half_];
    }
    half_ = (int)((uint)half_ / 2u);
  }
  if (lid == 0) {
    sums[get_group_id(0)] = partial[0];
  }
}
