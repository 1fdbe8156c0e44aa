// OpenCL C 1.2, translated from Python by clyth. Arrays are contiguous, in C order.
// Indices are not checked.

constant sampler_t py_linear_edge =
    CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_LINEAR;

// halve, from images.py:9
//   small  image2d, written
//   large  image2d, read
//   masks  uimage2d_array, read
// Launch with global_work_size = (masks.shape[1], masks.shape[2])
kernel void halve(write_only image2d_t small, read_only image2d_t large,
    read_only image2d_array_t masks) {
  long y = get_global_id(0);
  long x = get_global_id(1);
  if (read_imageui(masks, (int4)((int)x, (int)y, (int)((long)get_image_array_size(masks) - 1),
      0)).x != 0u) {
    float2 t = (float2)((float)x, (float)y) * 2.0f + 1.0f;
    write_imagef(small, (int2)((int)x, (int)y), read_imagef(large, py_linear_edge,
        (float2)(t.x, t.y)));
  }
}
