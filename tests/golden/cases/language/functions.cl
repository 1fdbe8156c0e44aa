// OpenCL C 1.2, translated from Python by clyth. Arrays are contiguous, in C order.
// Indices are not checked.

static void ordered(float a, float b, float* result0, float* result1) {
  float chosen_0;
  float chosen_1;
  if (a < b) {
    chosen_0 = a;
    chosen_1 = b;
  } else {
    chosen_0 = b;
    chosen_1 = a;
  }
  *result0 = chosen_0;
  *result1 = chosen_1;
}

static float power(float x) {
  return x;
}

static float power_2(float x) {
  return x * power(x);
}

static float power_3(float x) {
  return x * power_2(x);
}

static float lambda(float t, float gain) {
  return gain * power_3(t);
}

static float slope(float f_gain, float x) {
  return (lambda(x + 0.01f, f_gain) - lambda(x - 0.01f, f_gain)) / 0.02f;
}

static float lerp(float a, float b) {
  return a + (b - a) * 0.5f;
}

// shape, from functions.py:23
//   out      float32[:], written
//   x        float32[:], read
//   y        float32[:], read
//   gain     float32
//   out_len  out.shape[0]
//   x_len    x.shape[0]
//   y_len    y.shape[0]
// Launch with global_work_size = x.shape[0]
kernel void shape(global float* out, global const float* x, global const float* y, float gain,
    long out_len, long x_len, long y_len) {
  long i = get_global_id(0);
  float low;
  float high;
  ordered(x[i], y[i], &low, &high);
  out[i] = slope(gain, lerp(low, high));
}
