// OpenCL C 1.2, translated from Python by clyth. Arrays are contiguous, in C order.
// Indices are not checked.

static int lambda(int a, int b) {
  return a > b ? a : b;
}

// reduce, from reduce.py:22
//   output      int32[:], written
//   input       int32[:], read
//   shared      int32[:] in local memory
//   output_len  output.shape[0]
//   input_len   input.shape[0]
//   shared_len  shared.shape[0]
// Compiled with oper = lambda a, b: a if a > b else b
// Compiled with group_size = 8
// Launch with global_work_size = 1
// Launch with local_work_size = 8
// Round the global size up to whole work-groups.
kernel void reduce(global int* output, global const int* input, local int* shared, long output_len,
    long input_len, long shared_len) {
  int lid = get_local_id(0);
  if (lid < input_len) {
    int total = input[lid];
    for (long i = lid + 8; i < input_len; i += 8) {
      total = lambda(total, input[i]);
    }
    shared[lid] = total;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  if (lid < 4 && lid + 4 < input_len) {
    shared[lid] = lambda(shared[lid], shared[lid + 4]);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  if (lid < 2 && lid + 2 < input_len) {
    shared[lid] = lambda(shared[lid], shared[lid + 2]);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  if (lid < 1 && lid + 1 < input_len) {
    shared[lid] = lambda(shared[lid], shared[lid + 1]);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  if (lid == 0 && input_len > 0) {
    output[0] = shared[0];
  }
}
