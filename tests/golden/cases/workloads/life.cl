// OpenCL C 1.2, translated from Python by clyth. Arrays are contiguous, in C order.
// Indices are not checked.

// Has the divisor's sign. Over zero it is zero, as in NumPy.
static long py_mod_long(long a, long b) {
  if (b == 0 || b == -1) return 0;
  long rest = a % b;
  return rest != 0 && (rest < 0) != (b < 0) ? rest + b : rest;
}

// life, from kernels.py:93
//   out           uint8[:, :], written
//   board         uint8[:, :], read
//   out_shape0    out.shape[0]
//   out_shape1    out.shape[1]
//   board_shape0  board.shape[0]
//   board_shape1  board.shape[1]
// Launch with global_work_size = (out.shape[0], out.shape[1])
kernel void life(global uchar* out, global const uchar* board, long out_shape0, long out_shape1,
    long board_shape0, long board_shape1) {
  long i = get_global_id(0);
  long j = get_global_id(1);
  long rows = board_shape0;
  long cols = board_shape1;
  uchar around = board[py_mod_long(i - 1, rows) * board_shape1 + py_mod_long(j - 1, cols)];
  around += board[py_mod_long(i - 1, rows) * board_shape1 + j % cols];
  around += board[py_mod_long(i - 1, rows) * board_shape1 + (j + 1) % cols];
  around += board[i % rows * board_shape1 + py_mod_long(j - 1, cols)];
  around += board[i % rows * board_shape1 + (j + 1) % cols];
  around += board[(i + 1) % rows * board_shape1 + py_mod_long(j - 1, cols)];
  around += board[(i + 1) % rows * board_shape1 + j % cols];
  around += board[(i + 1) % rows * board_shape1 + (j + 1) % cols];
  out[i * out_shape1 + j] = around == 3 || (around == 2 && board[i * board_shape1 + j] == 1);
}
