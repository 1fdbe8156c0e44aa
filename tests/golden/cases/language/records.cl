// OpenCL C 1.2, translated from Python by clyth. Arrays are contiguous, in C order.
// Indices are not checked.

typedef struct {
  uchar alive;
  uchar padding[7];
  ulong age;
  float at[3];
  uchar padding_2[4];
} particles_record;

typedef struct {
  int int_;
} body_record;

typedef struct __attribute__((packed, aligned(2))) {
  ushort length_;
  body_record body[2];
} packets_record;

// drift, from records.py:12
//   particles      {alive: bool_, age: float64 at 8, at: float32[3]; 32 bytes}[:], read and written
//   packets        {length: uint16, body: {int: int32}[2]}[:], read and written
//   wind_0         float32
//   wind_1         float32[:], read
//   particles_len  particles.shape[0]
//   packets_len    packets.shape[0]
//   wind_1_len     wind[1].shape[0]
// Launch with global_work_size = particles.shape[0]
kernel void drift(global particles_record* particles, global packets_record* packets, float wind_0,
    global const float* wind_1, long particles_len, long packets_len, long wind_1_len) {
  long i = get_global_id(0);
  float strength = wind_0;
  if (particles[i].alive != 0) {
    for (int k = 0; k < 3; k++) {
      particles[i].at[k] += strength * wind_1[k];
    }
    packets[i].body[1].int_ = packets[i].length_;
  }
}
