// OpenCL C 1.2, translated from Python by clyth. Arrays are contiguous, in C order.
// Indices are not checked.

// bounce, from vectors.py:7
//   position      float4[:], read and written
//   velocity      float3[:], read and written
//   colour        uchar4[:], written
//   dt            float32
//   position_len  position.shape[0]
//   velocity_len  velocity.shape[0]
//   colour_len    colour.shape[0]
// Launch with global_work_size = velocity.shape[0]
kernel void bounce(global float4* position, global float* velocity, global uchar4* colour, float dt,
    long position_len, long velocity_len, long colour_len) {
  long i = get_global_id(0);
  float3 v = vload3(i, velocity);
  float3 p = position[i].xyz + v * dt;
  if (any(p < 0.0f)) {
    v.y = -v.y;
  }
  position[i] = (float4)(p, length(v));
  vstore3(v, i, velocity);
  colour[i].w = 255;
}
