// OpenCL C 1.2, translated from Python by clyth. Arrays are contiguous, in C order.
// Indices are not checked.

static float py_fromhalf_ushort(ushort bits) { return vload_half(0, (const half*)&bits); }

static ushort py_tohalf_float(float value) {
  ushort bits;
  vstore_half_rte(value, 0, (half*)&bits);
  return bits;
}

static float2 complex_divide(float2 a, float2 b) {
  float norm;
  float x;
  float y;
  if (fabs(b.x) >= fabs(b.y)) {
    float ratio = b.y / b.x;
    norm = b.x + b.y * ratio;
    x = a.x + a.y * ratio;
    y = a.y - a.x * ratio;
  } else {
    float ratio = b.x / b.y;
    norm = b.y + b.x * ratio;
    x = a.x * ratio + a.y;
    y = a.y * ratio - a.x;
  }
  if (b.x == 0.0f && b.y == 0.0f) {
    x = a.x;
    y = a.y;
    norm = fabs(b.x);
  }
  float scale = 1.0f / norm;
  return (float2)(x * scale, y * scale);
}

constant float2 ROOTS[3] = {(float2)(1.0f, 0.0f), (float2)(-0.5f, 0.8660254f),
    (float2)(-0.5f, -0.8660254f)};

// escape, from numbers.py:13
//   counts      int32[:], written
//   points      complex64[:], read and written
//   shift       complex
//   counts_len  counts.shape[0]
//   points_len  points.shape[0]
// Launch with global_work_size = points.shape[0]
kernel void escape(global int* counts, global float2* points, float2 shift, long counts_len,
    long points_len) {
  long i = get_global_id(0);
  float2 c = points[i] + shift;
  float2 z = (float2)(0.0f, 0.0f);
  int n = 0;
  while (n < 100 && hypot(z.x, z.y) < 2.0f) {
    z = (float2)(z.x * z.x - z.y * z.y, z.x * z.y + z.y * z.x) + c;
    n++;
  }
  counts[i] = n;
  points[i] = complex_divide((float2)(z.x, -z.y), ROOTS[(int)((uint)n % 3u)]);
}

static float uniform_float(uint word) {
  return (float)(word >> 8u) * 5.9604645e-08f;
}

static float draw_floats(uint4 words) {
  uint a = words.x;
  return uniform_float(a);
}

static uint4 philox(uint4 counter, uint2 key) {
  uint a = counter.x;
  uint b = counter.y;
  uint c = counter.z;
  uint d = counter.w;
  for (int turn = 0; turn < 10; turn++) {
    uint next_c = mul_hi(3528531795u, a) ^ d ^ key.y;
    uint next_d = 3528531795u * a;
    a = mul_hi(3449720151u, c) ^ b ^ key.x;
    b = 3449720151u * c;
    c = next_c;
    d = next_d;
    key += (uint2)(2654435769u, 3144134277u);
  }
  return (uint4)(a, b, c, d);
}

static uint4 philox4x32(uint4 counter, uint2 key) {
  return philox(counter, key);
}

// dither, from numbers.py:25
//   out      float16[:], written
//   x        float16[:], read
//   gain     float16
//   seed     int
//   out_len  out.shape[0]
//   x_len    x.shape[0]
// Launch with global_work_size = out.shape[0]
kernel void dither(global ushort* out, global const ushort* x, ushort gain, long seed, long out_len,
    long x_len) {
  long i = get_global_id(0);
  float noise = draw_floats(philox4x32((uint4)((uint)i, 0u, (uint)((ulong)i >> 32UL), 0u),
      (uint2)((uint)seed, (uint)((ulong)seed >> 32UL))));
  float t = py_fromhalf_ushort(py_tohalf_float(py_fromhalf_ushort(x[i]) *
      py_fromhalf_ushort(gain))) + noise;
  float t_2 = t <= 0.0f ? 0.0f : t;
  out[i] = py_tohalf_float(t_2 >= 1.0f ? 1.0f : t_2);
}
