// OpenCL C 1.2, translated from Python by clyth. Arrays are contiguous, in C order.
// Indices are not checked.

// matmul, from kernels.py:41
//   c         float32[:, :], written
//   a         float32[:, :], read
//   b         float32[:, :], read
//   c_shape0  c.shape[0]
//   c_shape1  c.shape[1]
//   a_shape0  a.shape[0]
//   a_shape1  a.shape[1]
//   b_shape0  b.shape[0]
//   b_shape1  b.shape[1]
// Launch with global_work_size = (b.shape[1], a.shape[0])
// Launch with local_work_size = (16, 16)
// Round the global size up to whole work-groups.
kernel void matmul(global float* c, global const float* a, global const float* b, long c_shape0,
    long c_shape1, long a_shape0, long a_shape1, long b_shape0, long b_shape1) {
  local float ta[16][16];
  local float tb[16][16];
  int lj = get_local_id(0);
  int li = get_local_id(1);
  long j = get_global_id(0);
  long i = get_global_id(1);
  float total = 0.0f;
  for (long base = 0; base < a_shape1; base += 16) {
    ta[li][lj] = a[i * a_shape1 + (base + lj)];
    tb[li][lj] = b[(base + li) * b_shape1 + j];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int k = 0; k < 16; k++) {
      total += ta[li][k] * tb[k][lj];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  c[i * c_shape1 + j] = total;
}
