// OpenCL C 1.2, translated from Python by clyth. Arrays are contiguous, in C order.
// Indices are not checked.

typedef struct {
  int kind;
  float value;
} Optional_float;

// peaks, from generators.py:20
//   is_peak         bool_[:, :], written
//   rise            float32[:, :], written
//   grid            float32[:, :], read
//   is_peak_shape0  is_peak.shape[0]
//   is_peak_shape1  is_peak.shape[1]
//   rise_shape0     rise.shape[0]
//   rise_shape1     rise.shape[1]
//   grid_shape0     grid.shape[0]
//   grid_shape1     grid.shape[1]
// Launch with global_work_size = (grid.shape[0], grid.shape[1])
kernel void peaks(global uchar* is_peak, global float* rise, global const float* grid,
    long is_peak_shape0, long is_peak_shape1, long rise_shape0, long rise_shape1, long grid_shape0,
    long grid_shape1) {
  long i = get_global_id(0);
  long j = get_global_id(1);
  float height = grid[i * grid_shape1 + j];
  bool chosen = true;
  long min_ = min(i + 2, grid_shape0);
  for (long a = max(i - 1, 0L); a < min_; a++) {
    long min_2 = min(j + 2, grid_shape1);
    bool done = false;
    for (long b = max(j - 1, 0L); b < min_2; b++) {
      if (a != i || b != j) {
        if (!(grid[a * grid_shape1 + b] < height)) {
          chosen = false;
          done = true;
          break;
        }
      }
    }
    if (done) break;
  }
  is_peak[i * is_peak_shape1 + j] = chosen;
  long min_2 = min(i + 2, grid_shape0);
  Optional_float best = {.kind = 0};
  for (long a = max(i - 1, 0L); a < min_2; a++) {
    long min_3 = min(j + 2, grid_shape1);
    for (long b = max(j - 1, 0L); b < min_3; b++) {
      if (a != i || b != j) {
        float item = grid[a * grid_shape1 + b];
        if (best.kind == 0 || item < best.value) {
          best = (Optional_float){1, item};
        }
      }
    }
  }
  rise[i * rise_shape1 + j] = height - (best.kind != 0 ? best.value : height);
}
