// OpenCL C 1.2, translated from Python by clyth. Arrays are contiguous, in C order.

// Records the first check that fails.
static void py_raise_2_1(global int* faults, int site, long value0, long value1, long id0) {
  if (atomic_cmpxchg(faults, 0, site) != 0) return;
  global long* record = (global long*)faults;
  record[4] = value0;
  record[5] = value1;
  record[1] = id0;
}

// set_ones, from offset.py:14
//   a       uint8[:], written
//   a_len   a.shape[0]
//   faults  64 zeroed bytes: int site, int unused, long ids[3], long values[4]
// Launch with global_work_size = a.shape[0]
// Site 1, line 15: IndexError: index <value 0> is out of bounds for axis 0 with size <value 1>
kernel void set_ones(global uchar* a, long a_len, global int* faults) {
  long position = get_global_id(0);
  if ((ulong)position >= (ulong)a_len) {
    py_raise_2_1(faults, 1, get_global_id(0), a_len, get_global_id(0));
    return;
  }
  a[position] = 1;
}
