// OpenCL C 1.2, translated from Python by clyth. Arrays are contiguous, in C order.
// Indices are not checked.

static int py_local_count(void) {
  return get_local_size(0) * get_local_size(1) * get_local_size(2);
}

static int py_local_index(void) {
  return (get_local_id(2) * get_local_size(1) + get_local_id(1)) * get_local_size(0) +
      get_local_id(0);
}

#pragma clang diagnostic error "-Wincompatible-pointer-types"
int first_bit(int x) { return x & -x; }


// normalize_rows, from collectives.py:9
//   a         float32[:], read and written
//   bits      int32[:], read and written
//   a_len     a.shape[0]
//   bits_len  bits.shape[0]
// Launch with global_work_size = a.shape[0]
// Round the global size up to whole work-groups.
kernel void normalize_rows(global float* a, global int* bits, long a_len, long bits_len) {
  float second = 0;
  local float scratch[256];
  long i = get_global_id(0);
  float sine = sincos(a[i], &second);
  float cosine = second;
  int local_index = py_local_index();
  int local_count = py_local_count();
  float value = cosine;
  float total = 0.0f;
  int first = 0;
  while (first < local_count) {
    int at = local_index - first;
    int chunk = min(local_count - first, 256);
    if (first > 0 && at == 0) {
      value = value > total ? value : total;
    }
    if (at >= 0 && at < chunk) {
      scratch[at] = value;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    int span = 1;
    while (span < chunk) {
      int left = 2 * span * local_index;
      if (left + span < chunk) {
        float t = scratch[left];
        float t_2 = scratch[left + span];
        scratch[left] = t_2 > t ? t_2 : t;
      }
      barrier(CLK_LOCAL_MEM_FENCE);
      span *= 2;
    }
    total = scratch[0];
    barrier(CLK_LOCAL_MEM_FENCE);
    first += 256;
  }
  a[i] = sine / total;
  int result = first_bit(bits[i]);
  bits[i] = result;
}
