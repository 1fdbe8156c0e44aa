// OpenCL C 1.2, translated from Python by clyth. Arrays are contiguous, in C order.

// Records the first check that fails.
static void py_raise_2_0(global int* faults, int site, long value0, long value1) {
  if (atomic_cmpxchg(faults, 0, site) != 0) return;
  global long* record = (global long*)faults;
  record[4] = value0;
  record[5] = value1;
}

// run, from warn_always_raises.py:7
//   a       float32[:], unused
//   n       int
//   a_len   a.shape[0]
//   faults  64 zeroed bytes: int site, int unused, long ids[3], long values[4]
// Launch with global_work_size = 1
// Site 1, line 9: IndexError: index <value 0> is out of range for length <value 1>
kernel void run(global const float* a, long n, long a_len, global int* faults) {
  if (n != 0) {
    py_raise_2_0(faults, 1, 2, 2);
  }
}
