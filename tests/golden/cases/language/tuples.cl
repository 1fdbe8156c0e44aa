// OpenCL C 1.2, translated from Python by clyth. Arrays are contiguous, in C order.
// Indices are not checked.

// A negative index counts from the end.
static long py_wrap_long(long index, long length) { return index < 0 ? index + length : index; }

// blur, from tuples.py:10
//   out      float32[:], written
//   x        float32[:], read
//   out_len  out.shape[0]
//   x_len    x.shape[0]
// Launch with global_work_size = out.shape[0]
kernel void blur(global float* out, global const float* x, long out_len, long x_len) {
  long i = get_global_id(0);
  float total = 0.0f + 0.0625f * x[py_wrap_long(min(max(i - 2, 0L), x_len - 1), x_len)];
  total += 0.25f * x[min(max(i - 1, 0L), x_len - 1)];
  total += 0.375f * x[min(i, x_len - 1)];
  total += 0.25f * x[min(i + 1, x_len - 1)];
  total += 0.0625f * x[min(i + 2, x_len - 1)];
  out[i] = total;
}

constant long STEPS[4] = {0, 1, 0, -1};

constant long STEPS_2[4] = {1, 0, -1, 0};

// walk, from tuples.py:19
//   at           int32[:, 2], read and written
//   heading      uint8[:], read
//   at_shape0    at.shape[0]
//   at_shape1    at.shape[1]
//   heading_len  heading.shape[0]
// Launch with global_work_size = heading.shape[0]
kernel void walk(global int* at, global const uchar* heading, long at_shape0, long at_shape1,
    long heading_len) {
  long i = get_global_id(0);
  int position = (uchar)((uint)heading[i] % 4u);
  int dy = (int)STEPS[position];
  int dx = (int)STEPS_2[position];
  int y = at[i * 2];
  int x = at[i * 2 + 1];
  at[i * 2] = (int)((uint)y + dy);
  at[i * 2 + 1] = (int)((uint)x + dx);
}
