// OpenCL C 1.2, translated from Python by clyth. Arrays are contiguous, in C order.

// Records the first check that fails.
static void py_raise_2_1(global int* faults, int site, long value0, long value1, long id0) {
  if (atomic_cmpxchg(faults, 0, site) != 0) return;
  global long* record = (global long*)faults;
  record[4] = value0;
  record[5] = value1;
  record[1] = id0;
}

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
//   faults       64 zeroed bytes: int site, int unused, long ids[3], long values[4]
// Launch with global_work_size = y.shape[0]
// Site 1, line 87: IndexError: index <value 0> is out of bounds for axis 0 with size <value 1>
// Site 2, line 87: IndexError: index <value 0> is out of bounds for axis 0 with size <value 1>
// Site 3, line 88: IndexError: index <value 0> is out of bounds for axis 0 with size <value 1>
// Site 4, line 88: IndexError: index <value 0> is out of bounds for axis 0 with size <value 1>
// Site 5, line 88: IndexError: index <value 0> is out of bounds for axis 0 with size <value 1>
// Site 6, line 89: IndexError: index <value 0> is out of bounds for axis 0 with size <value 1>
kernel void spmv(global float* y, global const int* starts, global const int* columns,
    global const float* values, global const float* x, long y_len, long starts_len,
    long columns_len, long values_len, long x_len, global int* faults) {
  long row = get_global_id(0);
  if ((ulong)row >= (ulong)starts_len) {
    py_raise_2_1(faults, 1, row, starts_len, get_global_id(0));
    return;
  }
  if ((ulong)(row + 1) >= (ulong)starts_len) {
    py_raise_2_1(faults, 2, row + 1, starts_len, get_global_id(0));
    return;
  }
  int stop = starts[row + 1];
  float total = 0.0f;
  for (int k = starts[row]; k < stop; k++) {
    long position = k;
    if ((ulong)position >= (ulong)values_len) {
      position = (long)((ulong)position + values_len);
      if ((ulong)position >= (ulong)values_len) {
        py_raise_2_1(faults, 3, k, values_len, get_global_id(0));
        return;
      }
    }
    long position_2 = k;
    if ((ulong)position_2 >= (ulong)columns_len) {
      position_2 = (long)((ulong)position_2 + columns_len);
      if ((ulong)position_2 >= (ulong)columns_len) {
        py_raise_2_1(faults, 4, k, columns_len, get_global_id(0));
        return;
      }
    }
    int index = columns[position_2];
    long position_3 = index;
    if ((ulong)position_3 >= (ulong)x_len) {
      position_3 = (long)((ulong)position_3 + x_len);
      if ((ulong)position_3 >= (ulong)x_len) {
        py_raise_2_1(faults, 5, index, x_len, get_global_id(0));
        return;
      }
    }
    total += values[position] * x[position_3];
  }
  if ((ulong)row >= (ulong)y_len) {
    py_raise_2_1(faults, 6, row, y_len, get_global_id(0));
    return;
  }
  y[row] = total;
}
