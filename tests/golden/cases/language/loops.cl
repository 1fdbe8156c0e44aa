// OpenCL C 1.2, translated from Python by clyth. Arrays are contiguous, in C order.
// Indices are not checked.

static ulong py_range_length_long(long start, long stop, long step) {
  if (step == 0 || (step > 0 ? start >= stop : start <= stop)) return 0;
  ulong distance = (ulong)stop - (ulong)start;
  return step > 0 ? (distance - 1) / step + 1 : (-distance - 1) / -(ulong)step + 1;
}

// search, from loops.py:7
//   out          int32[:], written
//   rows         float32[:, :], read
//   limit        float32
//   out_len      out.shape[0]
//   rows_shape0  rows.shape[0]
//   rows_shape1  rows.shape[1]
// Launch with global_work_size = rows.shape[0]
kernel void search(global int* out, global const float* rows, float limit, long out_len,
    long rows_shape0, long rows_shape1) {
  long i = get_global_id(0);
  do {
    float total = 0.0f;
    bool done = false;
    for (long j = 0; j < rows_shape1; j++) {
      float x = rows[i * rows_shape1 + j];
      if (x < 0.0f) continue;
      total += x;
      if (total > limit) {
        out[i] = (int)j;
        done = true;
        break;
      }
    }
    if (done) break;
    out[i] = -1;
  } while (false);
}

// collatz, from loops.py:22
//   steps      int64[:], written
//   steps_len  steps.shape[0]
// Launch with global_work_size = steps.shape[0]
kernel void collatz(global long* steps, long steps_len) {
  long i = get_global_id(0);
  long n = i + 1;
  long count = 0;
  while (n != 1) {
    n = (n & 1) != 0 ? (long)(3UL * (ulong)n + 1) : n >> 1;
    count = (long)((ulong)count + 1);
  }
  steps[i] = count;
}

// backwards, from loops.py:32
//   a      float32[:], read and written
//   step_  int
//   a_len  a.shape[0]
// Launch with global_work_size = 1
kernel void backwards(global float* a, long step_, long a_len) {
  for (long k = max(a_len, 1L) - 1; k > 0; k--) {
    a[k - 1] += a[k];
  }
  long first = 0;
  ulong iterations = py_range_length_long(first, a_len, step_);
  for (ulong iteration = 0; iteration < iterations; iteration++) {
    long k = (long)((ulong)first + iteration * step_);
    a[k] = 0.0f;
  }
}
