// OpenCL C 1.2, translated from Python by clyth. Arrays are contiguous, in C order.
// Indices are not checked.

#pragma OPENCL EXTENSION cl_khr_fp64 : enable

static uchar wave(double depth) {
  double t = depth / 5.0;
  double min_ = 1.0 < t ? 1.0 : t;
  double brightness = min_ * min_;
  return (uchar)(255.0 * brightness * (0.5 + 0.5 * cos(0.75 * depth + 1.6)));
}

static uchar wave_2(double depth) {
  double t = depth / 5.0;
  double min_ = 1.0 < t ? 1.0 : t;
  double brightness = min_ * min_;
  return (uchar)(255.0 * brightness * (0.5 + 0.5 * cos(0.75 * depth + 2.2)));
}

static uchar wave_3(double depth) {
  double t = depth / 5.0;
  double min_ = 1.0 < t ? 1.0 : t;
  double brightness = min_ * min_;
  return (uchar)(255.0 * brightness * (0.5 + 0.5 * cos(0.75 * depth + 3.0)));
}

// mandelbrot, from mandelbrot.py:23
//   image         uint8[:, :, 3], written
//   iterations    int
//   image_shape0  image.shape[0]
//   image_shape1  image.shape[1]
//   image_shape2  image.shape[2]
// Launch with global_work_size = (image.shape[0], image.shape[1])
kernel void mandelbrot(global uchar* image, long iterations, long image_shape0, long image_shape1,
    long image_shape2) {
  long i = get_global_id(0);
  long j = get_global_id(1);
  long height = image_shape0;
  long width = image_shape1;
  double cx = -0.7 + 2.5 * ((double)j + 0.5 - (double)width / 2.0) / (double)height;
  double cy = 2.5 * ((double)i + 0.5 - (double)height / 2.0) / (double)height;
  double x = 0.0;
  double y = 0.0;
  long n = 0;
  while (n < iterations && x * x + y * y <= 256.0) {
    double next_y = 2.0 * x * y + cy;
    x = x * x - y * y + cx;
    y = next_y;
    n++;
  }
  double depth;
  if (n < iterations) {
    double t = (double)(long)((ulong)n + 4) - log2(log2(x * x + y * y));
    depth = sqrt(0.0 > t ? 0.0 : t);
  } else {
    depth = 0.0;
  }
  image[(i * image_shape1 + j) * 3] = wave(depth);
  image[(i * image_shape1 + j) * 3 + 1] = wave_2(depth);
  image[(i * image_shape1 + j) * 3 + 2] = wave_3(depth);
}
