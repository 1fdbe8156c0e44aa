// OpenCL C 1.2, translated from Python by clyth. Arrays are contiguous, in C order.
// Indices are not checked.

// run, from warn_small_accumulator.py:6
//   out         int32[:], written
//   pixels      uint8[:], read
//   out_len     out.shape[0]
//   pixels_len  pixels.shape[0]
// Launch with global_work_size = 1
kernel void run(global int* out, global const uchar* pixels, long out_len, long pixels_len) {
  uchar total = 0;
  for (long index = 0; index < pixels_len; index++) {
    uchar pixel = pixels[index];
    total += pixel;
  }
  out[0] = total;
}
