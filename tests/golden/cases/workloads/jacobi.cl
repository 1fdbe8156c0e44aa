// OpenCL C 1.2, translated from Python by clyth. Arrays are contiguous, in C order.
// Indices are not checked.

// jacobi, from kernels.py:19
//   out         float32[:, :], written
//   u           float32[:, :], read
//   out_shape0  out.shape[0]
//   out_shape1  out.shape[1]
//   u_shape0    u.shape[0]
//   u_shape1    u.shape[1]
// Launch with global_work_size = (out.shape[0], out.shape[1])
kernel void jacobi(global float* out, global const float* u, long out_shape0, long out_shape1,
    long u_shape0, long u_shape1) {
  long i = get_global_id(0);
  long j = get_global_id(1);
  long rows = u_shape0;
  long cols = u_shape1;
  if (0 < i && i < rows - 1 && 0 < j && j < cols - 1) {
    out[i * out_shape1 + j] = 0.25f * (u[(i - 1) * u_shape1 + j] + u[(i + 1) * u_shape1 + j] +
        u[i * u_shape1 + (j - 1)] + u[i * u_shape1 + (j + 1)]);
  }
}
