// OpenCL C 1.2, translated from Python by clyth. Arrays are contiguous, in C order.
// Indices are not checked.

static long largest(global const float* line, long line_shape1, long line_at1, long line_count) {
  long best = 0;
  for (long k = 0; k < line_count; k++) {
    float value = line[k * 2 * line_shape1 + line_at1];
    if (value > line[best * 2 * line_shape1 + line_at1]) {
      best = k;
    }
  }
  return best;
}

static long largest_2(global const float* line, long line_shape1, long line_at) {
  long best = 0;
  for (long k = 0; k < line_shape1; k++) {
    float value = line[line_at * line_shape1 + k];
    if (value > line[line_at * line_shape1 + best]) {
      best = k;
    }
  }
  return best;
}

// lines, from views.py:16
//   places         int32[:, 2], written
//   has_gap        int32[:], written
//   table          float32[:, :], read
//   places_shape0  places.shape[0]
//   places_shape1  places.shape[1]
//   has_gap_len    has_gap.shape[0]
//   table_shape0   table.shape[0]
//   table_shape1   table.shape[1]
// Launch with global_work_size = places.shape[0]
kernel void lines(global int* places, global int* has_gap, global const float* table,
    long places_shape0, long places_shape1, long has_gap_len, long table_shape0,
    long table_shape1) {
  long i = get_global_id(0);
  long result = largest(table, table_shape1, i, (table_shape0 + 1) / 2);
  places[i * 2] = (int)largest_2(table, table_shape1, i);
  places[i * 2 + 1] = (int)result;
  bool chosen = false;
  for (long index = 0; index < table_shape1 - 1; index++) {
    if (table[i * table_shape1 + (1 + index)] == 0.0f) {
      chosen = true;
      break;
    }
  }
  has_gap[i] = chosen;
}
