// OpenCL C 1.2, translated from Python by clyth. Arrays are contiguous, in C order.
// Indices are not checked.

// set_ones, from offset.py:14
//   a      uint8[:], written
//   a_len  a.shape[0]
// Launch with global_work_size = a.shape[0]
kernel void set_ones(global uchar* a, long a_len) {
  a[get_global_id(0)] = 1;
}
