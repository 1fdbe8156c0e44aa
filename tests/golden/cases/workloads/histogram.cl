// OpenCL C 1.2, translated from Python by clyth. Arrays are contiguous, in C order.
// Indices are not checked.

// histogram, from kernels.py:72
//   counts      int32[:], read and written
//   data        uint8[:], read
//   counts_len  counts.shape[0]
//   data_len    data.shape[0]
// Launch with local_work_size = 256
// Round the global size up to whole work-groups.
kernel void histogram(global int* counts, global const uchar* data, long counts_len,
    long data_len) {
  local int bins[256];
  int lid = get_local_id(0);
  bins[lid] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  long step_ = get_global_size(0);
  for (long i = get_global_id(0); i < data_len; i += step_) {
    atomic_add(&bins[data[i]], 1);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  atomic_add(&counts[lid], bins[lid]);
}
