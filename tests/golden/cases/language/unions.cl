// OpenCL C 1.2, translated from Python by clyth. Arrays are contiguous, in C order.
// Indices are not checked.

typedef struct {
  float width, height;
} Rectangle;

typedef struct {
  float radius;
} Circle;

typedef struct {
  int kind;
  Rectangle rectangle;
  Circle circle;
} OneOf_Rectangle_Circle;

typedef struct {
  int kind;
  float value;
} Optional_float;

static Rectangle Rectangle_init(float width, float height) {
  return (Rectangle){width, height};
}

static Circle Circle_init(float radius) {
  return (Circle){radius};
}

static OneOf_Rectangle_Circle make_shape(float a, float b) {
  if (a <= 0.0f) {
    return (OneOf_Rectangle_Circle){0};
  }
  float self_radius = 0;
  int chosen_kind;
  Rectangle rectangle = {0};
  if (b > 0.0f) {
    rectangle = Rectangle_init(a, b);
    chosen_kind = 0;
  } else {
    self_radius = Circle_init(a).radius;
    chosen_kind = 1;
  }
  return (OneOf_Rectangle_Circle){chosen_kind == 1 ? 2 : 1, rectangle, {self_radius}};
}

static Optional_float root(float x) {
  return (Optional_float){x >= 0.0f ? 1 : 0, sqrt(x)};
}

static float Rectangle_area(Rectangle self) {
  return self.width * self.height;
}

static float Circle_area(Circle self) {
  return 3.1415927f * (self.radius * self.radius);
}

// areas, from unions.py:36
//   out           float32[:], written
//   sizes         float32[:, 2], read
//   out_len       out.shape[0]
//   sizes_shape0  sizes.shape[0]
//   sizes_shape1  sizes.shape[1]
// Launch with global_work_size = sizes.shape[0]
kernel void areas(global float* out, global const float* sizes, long out_len, long sizes_shape0,
    long sizes_shape1) {
  long i = get_global_id(0);
  OneOf_Rectangle_Circle shape = make_shape(sizes[i * 2], sizes[i * 2 + 1]);
  if (shape.kind != 0) {
    Optional_float side = root((shape.kind == 1 ? Rectangle_area(shape.rectangle) :
        Circle_area(shape.circle)) - 1.0f);
    out[i] = side.kind == 0 ? 0.0f : side.value;
  }
}
