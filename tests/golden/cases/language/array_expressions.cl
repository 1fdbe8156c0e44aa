// OpenCL C 1.2, translated from Python by clyth. Arrays are contiguous, in C order.
// Indices are not checked.

// relax, from array_expressions.py:10
//   points          float32[:, 3], read and written
//   anchors         float32[:, 3], read
//   weights         float32[:, :], read and written
//   rate            float32
//   points_shape0   points.shape[0]
//   points_shape1   points.shape[1]
//   anchors_shape0  anchors.shape[0]
//   anchors_shape1  anchors.shape[1]
//   weights_shape0  weights.shape[0]
//   weights_shape1  weights.shape[1]
// Launch with global_work_size = anchors.shape[0]
kernel void relax(global float* points, global const float* anchors, global float* weights,
    float rate, long points_shape0, long points_shape1, long anchors_shape0, long anchors_shape1,
    long weights_shape0, long weights_shape1) {
  float offset[3];
  long i = get_global_id(0);
  offset[0] = anchors[i * 3] - points[i * 3];
  offset[1] = anchors[i * 3 + 1] - points[i * 3 + 1];
  offset[2] = anchors[i * 3 + 2] - points[i * 3 + 2];
  float total = 0.0f;
  for (int index = 0; index < 3; index++) {
    float offset_item = offset[index];
    total += offset_item * offset_item;
  }
  float distance_ = sqrt(total);
  points[i * 3] += rate * offset[0] / (1.0f + distance_);
  points[i * 3 + 1] += rate * offset[1] / (1.0f + distance_);
  points[i * 3 + 2] += rate * offset[2] / (1.0f + distance_);
  for (long index = 0; index < weights_shape1; index++) {
    float t = weights[i * weights_shape1 + index] * distance_;
    float t_2 = t <= 0.0f ? 0.0f : t;
    weights[i * weights_shape1 + index] = t_2 >= 1.0f ? 1.0f : t_2;
  }
}
