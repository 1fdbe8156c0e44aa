// OpenCL C 1.2, translated from Python by clyth. Arrays are contiguous, in C order.
// Indices are not checked.

// histogram, from memory.py:12
//   counts      int32[16], read and written
//   pixels      uint8[:], read
//   counts_len  counts.shape[0]
//   pixels_len  pixels.shape[0]
// Launch with global_work_size = pixels.shape[0]
// Launch with local_work_size = 16
// Round the global size up to whole work-groups.
kernel void histogram(global int* counts, global const uchar* pixels, long counts_len,
    long pixels_len) {
  local int partial[16];
  int lid = get_local_id(0);
  partial[lid] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  long i = get_global_id(0);
  if (i < pixels_len) {
    atomic_inc(&partial[(uchar)(pixels[i] >> 4)]);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  atomic_add(&counts[lid], partial[lid]);
}

// median, from memory.py:25
//   out          float32[:], written
//   rows         float32[:, 5], read
//   out_len      out.shape[0]
//   rows_shape0  rows.shape[0]
//   rows_shape1  rows.shape[1]
// Launch with global_work_size = rows.shape[0]
kernel void median(global float* out, global const float* rows, long out_len, long rows_shape0,
    long rows_shape1) {
  float window[5];
  long i = get_global_id(0);
  for (int index = 0; index < 5; index++) {
    window[index] = 0.0f;
  }
  for (int j = 0; j < 5; j++) {
    int k = j;
    while (k > 0 && window[k - 1] > rows[i * 5 + j]) {
      window[k] = window[k - 1];
      k--;
    }
    window[k] = rows[i * 5 + j];
  }
  out[i] = window[2];
}
