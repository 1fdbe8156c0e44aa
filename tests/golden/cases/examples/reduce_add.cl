// OpenCL C 1.2, translated from Python by clyth. Arrays are contiguous, in C order.
// Indices are not checked.

static float add(float a, float b) {
  return a + b;
}

// reduce, from reduce.py:22
//   output      float32[:], written
//   input       float32[:], read
//   shared      float32[:] in local memory
//   output_len  output.shape[0]
//   input_len   input.shape[0]
//   shared_len  shared.shape[0]
// Compiled with oper = add
// Compiled with group_size = 128
// Launch with global_work_size = 1
// Launch with local_work_size = 128
// Round the global size up to whole work-groups.
kernel void reduce(global float* output, global const float* input, local float* shared,
    long output_len, long input_len, long shared_len) {
  int lid = get_local_id(0);
  if (lid < input_len) {
    float total = input[lid];
    for (long i = lid + 128; i < input_len; i += 128) {
      total = add(total, input[i]);
    }
    shared[lid] = total;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  if (lid < 64 && lid + 64 < input_len) {
    shared[lid] = add(shared[lid], shared[lid + 64]);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  if (lid < 32 && lid + 32 < input_len) {
    shared[lid] = add(shared[lid], shared[lid + 32]);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  if (lid < 16 && lid + 16 < input_len) {
    shared[lid] = add(shared[lid], shared[lid + 16]);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  if (lid < 8 && lid + 8 < input_len) {
    shared[lid] = add(shared[lid], shared[lid + 8]);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  if (lid < 4 && lid + 4 < input_len) {
    shared[lid] = add(shared[lid], shared[lid + 4]);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  if (lid < 2 && lid + 2 < input_len) {
    shared[lid] = add(shared[lid], shared[lid + 2]);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  if (lid < 1 && lid + 1 < input_len) {
    shared[lid] = add(shared[lid], shared[lid + 1]);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  if (lid == 0 && input_len > 0) {
    output[0] = shared[0];
  }
}
