// Makes the benchmark's data and compares its outputs on the device, where 2^28 elements take
// milliseconds. It is plain OpenCL C so that the compiler under test does not judge itself.

// A counter-based generator: multiplies and xor-shifts until every bit depends on every other.
uint random_bits(uint seed, uint index) {
  ulong x = (((ulong)seed << 32) | index) * 0x9e3779b97f4a7c15UL;
  x = (x ^ (x >> 32)) * 0xd6e8feb86659fd93UL;
  x = (x ^ (x >> 32)) * 0xd6e8feb86659fd93UL;
  return (uint)(x >> 32);
}

kernel void random_floats(global float* out, uint size, uint seed, float low, float high) {
  uint i = get_global_id(0);
  if (i < size) out[i] = low + (high - low) * (random_bits(seed, i) >> 8) * 0x1p-24f;
}

kernel void random_bytes(global uchar* out, uint size, uint seed, uint limit) {
  uint i = get_global_id(0);
  if (i < size) out[i] = random_bits(seed, i) % limit;
}

kernel void banded_columns(global int* columns, global const int* starts, int rows, uint seed,
                           int band) {
  int row = get_global_id(0);
  if (row >= rows) return;
  int first = max(row - band, 0), last = min(row + band, rows - 1);
  for (int k = starts[row]; k < starts[row + 1]; k++)
    columns[k] = first + random_bits(seed, k) % (last - first + 1);
}

// A NaN on either side counts as a difference.
kernel void compare_floats(global uint* differences, global const float* actual,
                           global const float* expected, uint size, float absolute,
                           float relative) {
  uint i = get_global_id(0);
  if (i < size && !(fabs(actual[i] - expected[i]) <= absolute + relative * fabs(expected[i])))
    atomic_inc(differences);
}

kernel void compare_bytes(global uint* differences, global const uchar* actual,
                          global const uchar* expected, uint size) {
  uint i = get_global_id(0);
  if (i < size && actual[i] != expected[i]) atomic_inc(differences);
}
