// OpenCL C 1.2, translated from Python by clyth. Arrays are contiguous, in C order.

// Records the first check that fails.
static void py_raise_0_1(global int* faults, int site, long id0) {
  if (atomic_cmpxchg(faults, 0, site) != 0) return;
  global long* record = (global long*)faults;
  record[1] = id0;
}

// Records the first check that fails.
static void py_raise_1_1(global int* faults, int site, long value0, long id0) {
  if (atomic_cmpxchg(faults, 0, site) != 0) return;
  global long* record = (global long*)faults;
  record[4] = value0;
  record[1] = id0;
}

// Records the first check that fails.
static void py_raise_2_1(global int* faults, int site, long value0, long value1, long id0) {
  if (atomic_cmpxchg(faults, 0, site) != 0) return;
  global long* record = (global long*)faults;
  record[4] = value0;
  record[5] = value1;
  record[1] = id0;
}

static long ratio(long a, long b, global int* faults, bool* failed) {
  if (b < 0) {
    py_raise_1_1(faults, 1, b, get_global_id(0));
    *failed = true;
    return 0;
  }
  if (b == 0) {
    py_raise_0_1(faults, 2, get_global_id(0));
    *failed = true;
    return 0;
  }
  return a / b;
}

// gather, from checks.py:14
//   out        int32[:], written
//   table      int32[:], read
//   order      int32[:], read
//   weight     int
//   out_len    out.shape[0]
//   table_len  table.shape[0]
//   order_len  order.shape[0]
//   faults     64 zeroed bytes: int site, int unused, long ids[3], long values[4]
// Launch with global_work_size = out.shape[0]
// Site 1, line 9: ValueError: negative weight <value 0>
// Site 2, line 10: ZeroDivisionError: integer division or modulo by zero
// Site 3, line 16: AssertionError: one index for each output
// Site 4, line 17: IndexError: index <value 0> is out of bounds for axis 0 with size <value 1>
// Site 5, line 17: IndexError: index <value 0> is out of bounds for axis 0 with size <value 1>
// Site 6, line 17: OverflowError: Python integer <value 0> out of bounds for int32
kernel void gather(global int* out, global const int* table, global const int* order, long weight,
    long out_len, long table_len, long order_len, global int* faults) {
  bool failed = false;
  long i = get_global_id(0);
  if (order_len != out_len) {
    py_raise_0_1(faults, 3, get_global_id(0));
    return;
  }
  if ((ulong)i >= (ulong)order_len) {
    py_raise_2_1(faults, 4, i, order_len, get_global_id(0));
    return;
  }
  int index = order[i];
  long position = index;
  if ((ulong)position >= (ulong)table_len) {
    position = (long)((ulong)position + table_len);
    if ((ulong)position >= (ulong)table_len) {
      py_raise_2_1(faults, 5, index, table_len, get_global_id(0));
      return;
    }
  }
  int table_item = table[position];
  long result = ratio(i, weight, faults, &failed);
  if (failed) return;
  if (result > 2147483647) {
    py_raise_1_1(faults, 6, result, get_global_id(0));
    return;
  }
  out[i] = (int)((uint)table_item + (uint)result);
}
