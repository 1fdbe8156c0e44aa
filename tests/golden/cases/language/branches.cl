// OpenCL C 1.2, translated from Python by clyth. Arrays are contiguous, in C order.
// Indices are not checked.

// classify, from branches.py:9
//   out      int32[:], written
//   x        float32[:], read
//   low      float32
//   high     float32
//   out_len  out.shape[0]
//   x_len    x.shape[0]
// Launch with global_work_size = x.shape[0]
kernel void classify(global int* out, global const float* x, float low, float high, long out_len,
    long x_len) {
  long i = get_global_id(0);
  float value = x[i];
  if (isnan(value)) return;
  int kind;
  if (low <= value && value < high && i % 2 == 0) {
    kind = 1;
  } else if (value < low || i == 0) {
    kind = 2;
  } else {
    kind = 3;
  }
  out[i] = value > 0.0f ? kind : -kind;
}
