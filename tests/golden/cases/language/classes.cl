// OpenCL C 1.2, translated from Python by clyth. Arrays are contiguous, in C order.
// Indices are not checked.

typedef struct {
  float x, y;
} Vec;

typedef struct {
  uint state;
} Rng;

typedef struct {
  Vec position, velocity;
  Rng rng;
} Walker;

static Walker Walker_init(Vec position, Vec velocity, Rng rng) {
  return (Walker){position, velocity, rng};
}

static Rng Rng_init(uint seed) {
  return (Rng){seed};
}

static float Rng_uniform(Rng* self) {
  uint state = self->state * 1664525 + 1013904223;
  self->state = state;
  return (float)(state >> 8u) / 16777216.0f;
}

static Vec Vec_add(Vec self, Vec other) {
  return (Vec){self.x + other.x, self.y + other.y};
}

static Vec Vec_mul(Vec self, float factor) {
  return (Vec){self.x * factor, self.y * factor};
}

static void Walker_advance(Walker* self, float dt) {
  float result = Rng_uniform(&self->rng);
  float result_2 = Rng_uniform(&self->rng);
  Vec vec = Vec_add(self->velocity, (Vec){result - 0.5f, result_2 - 0.5f});
  self->position = Vec_add(self->position, Vec_mul(vec, dt));
  self->velocity = vec;
}

static float Vec_length(Vec self) {
  return sqrt(self.x * self.x + self.y * self.y);
}

// move, from classes.py:45
//   distances      float32[:], written
//   starts         float32[:, 4], read
//   seeds          uint32[:], read
//   dt             float32
//   steps          int
//   distances_len  distances.shape[0]
//   starts_shape0  starts.shape[0]
//   starts_shape1  starts.shape[1]
//   seeds_len      seeds.shape[0]
// Launch with global_work_size = starts.shape[0]
kernel void move(global float* distances, global const float* starts, global const uint* seeds,
    float dt, long steps, long distances_len, long starts_shape0, long starts_shape1,
    long seeds_len) {
  long i = get_global_id(0);
  float x = starts[i * 4];
  float y = starts[i * 4 + 1];
  float vx = starts[i * 4 + 2];
  float vy = starts[i * 4 + 3];
  Walker walker = Walker_init((Vec){x, y}, (Vec){vx, vy}, Rng_init(seeds[i]));
  for (long index = 0; index < steps; index++) {
    Walker_advance(&walker, dt);
  }
  distances[i] = Vec_length(walker.position);
}
