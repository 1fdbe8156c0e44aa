// OpenCL C 1.2, translated from Python by clyth. Arrays are contiguous, in C order.
// Indices are not checked.

static float normal_cdf(float x) {
  return 0.5f * (1.0f + erf(x * 0.70710677f));
}

// black_scholes, from kernels.py:109
//   price       float32[:], written
//   spot        float32[:], read
//   strike      float32[:], read
//   years       float32[:], read
//   rate        float32
//   sigma       float32
//   price_len   price.shape[0]
//   spot_len    spot.shape[0]
//   strike_len  strike.shape[0]
//   years_len   years.shape[0]
// Launch with global_work_size = spot.shape[0]
kernel void black_scholes(global float* price, global const float* spot, global const float* strike,
    global const float* years, float rate, float sigma, long price_len, long spot_len,
    long strike_len, long years_len) {
  long i = get_global_id(0);
  float s = spot[i];
  float k = strike[i];
  float t = years[i];
  float spread = sigma * sqrt(t);
  float d1 = (log(s / k) + (rate + 0.5f * (sigma * sigma)) * t) / spread;
  price[i] = s * normal_cdf(d1) - k * exp(-rate * t) * normal_cdf(d1 - spread);
}
