// OpenCL C 1.2, translated from Python by clyth. Arrays are contiguous, in C order.
// Indices are not checked.
// Indices that only run time knows must not be negative.

// double_vectors, from double_vectors.py:12
//   a  float4[:], read and written
// Launch with global_work_size = a.shape[0]
kernel void double_vectors(global float4* a) {
  long i = get_global_id(0);
  a[i] *= 2.0f;
}
