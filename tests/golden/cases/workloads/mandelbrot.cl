// OpenCL C 1.2, translated from Python by clyth. Arrays are contiguous, in C order.
// Indices are not checked.

#pragma OPENCL EXTENSION cl_khr_fp64 : enable

// mandelbrot, from kernels.py:27
//   image         int32[:, :], written
//   iterations    int
//   image_shape0  image.shape[0]
//   image_shape1  image.shape[1]
// Launch with global_work_size = (image.shape[0], image.shape[1])
kernel void mandelbrot(global int* image, long iterations, long image_shape0, long image_shape1) {
  long i = get_global_id(0);
  long j = get_global_id(1);
  long size = image_shape0;
  double cx = -2.0 + (double)j / (double)size * 3.0;
  double cy = -1.5 + (double)i / (double)size * 3.0;
  double x = 0.0;
  double y = 0.0;
  long n = 0;
  while (n < iterations && x * x + y * y <= 100.0) {
    double next_y = 2.0 * x * y + cy;
    x = x * x - y * y + cx;
    y = next_y;
    n++;
  }
  image[i * image_shape1 + j] = (int)n;
}
