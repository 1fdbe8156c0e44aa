// OpenCL C 1.2, translated from Python by clyth. Arrays are contiguous, in C order.

// Records the first check that fails.
static void py_raise_2_1(global int* faults, int site, long value0, long value1, long id0) {
  if (atomic_cmpxchg(faults, 0, site) != 0) return;
  global long* record = (global long*)faults;
  record[4] = value0;
  record[5] = value1;
  record[1] = id0;
}

// Records the first check that fails.
static void py_raise_5_1(global int* faults, int site, long value0, long value1, long value2, long value3, long value4, long id0) {
  if (atomic_cmpxchg(faults, 0, site) != 0) return;
  global long* record = (global long*)faults;
  record[4] = value0;
  record[5] = value1;
  record[6] = value2;
  record[7] = value3;
  record[8] = value4;
  record[1] = id0;
}

// report, from printing.py:8
//   a       float32[:], read
//   a_len   a.shape[0]
//   faults  72 zeroed bytes: int site, int unused, long ids[3], long values[5]
// Launch with global_work_size = a.shape[0]
// Site 1, line 10: IndexError: index <value 0> is out of bounds for axis 0 with size <value 1>
// Site 2, line 13: AssertionError: <value 0> <value 1> <value 2> <value 3> <value 4>
kernel void report(global const float* a, long a_len, global int* faults) {
  long i = get_global_id(0);
  if ((ulong)i >= (ulong)a_len) {
    py_raise_2_1(faults, 1, i, a_len, get_global_id(0));
    return;
  }
  float2 t = (float2)(a[i]);
  if (!(a[i] > 0.0f)) {
    printf("%4ld: %+.3f is 100%% \042odd\042?\077/ \134 \303\251 False (np.float32(%.9g), %ld) float2(%.9g, %.9g)\n",
        i, a[i], a[i], i, t.x, t.y);
  } else {
    printf("%4ld: %+.3f is 100%% \042odd\042?\077/ \134 \303\251 True (np.float32(%.9g), %ld) float2(%.9g, %.9g)\n",
        i, a[i], a[i], i, t.x, t.y);
  }
  bool t_2 = i % 2 == 0;
  long shown = 0;
  if (!t_2) {
    shown = i;
  }
  if (!t_2) {
    printf("%#lx", (ulong)shown);
  } else {
    printf("even");
  }
  printf("%5ld %.2f\n", i, a[i]);
  if (!(a[i] < 9.0f)) {
    py_raise_5_1(faults, 2, i, as_uint(a[i]), as_uint(a[i]), a_len, i + 1, get_global_id(0));
  }
}
