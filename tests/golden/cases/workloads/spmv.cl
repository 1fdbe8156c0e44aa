// OpenCL C 1.2, translated from Python by clyth. Arrays are contiguous, in C order.
// Indices are not checked.

// A negative index counts from the end.
static long py_wrap_long(long index, long length) { return index < 0 ? index + length : index; }

// spmv, from kernels.py:84
//   y            float32[:], written
//   starts       int32[:], read
//   columns      int32[:], read
//   values       float32[:], read
//   x            float32[:], read
//   y_len        y.shape[0]
//   starts_len   starts.shape[0]
//   columns_len  columns.shape[0]
//   values_len   values.shape[0]
//   x_len        x.shape[0]
// Launch with global_work_size = y.shape[0]
kernel void spmv(global float* y, global const int* starts, global const int* columns,
    global const float* values, global const float* x, long y_len, long starts_len,
    long columns_len, long values_len, long x_len) {
  long row = get_global_id(0);
  int stop = starts[row + 1];
  float total = 0.0f;
  for (int k = starts[row]; k < stop; k++) {
    total += values[py_wrap_long(k, values_len)] *
        x[py_wrap_long(columns[py_wrap_long(k, columns_len)], x_len)];
  }
  y[row] = total;
}
