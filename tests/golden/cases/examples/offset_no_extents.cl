// OpenCL C 1.2, translated from Python by clyth. Arrays are contiguous, in C order.
// Indices are not checked.
// Indices that only run time knows must not be negative.

// set_ones, from offset.py:14
//   a  uint8[:], written
// Launch with global_work_size = a.shape[0]
kernel void set_ones(global uchar* a) {
  a[get_global_id(0)] = 1;
}
