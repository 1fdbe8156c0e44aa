// OpenCL C 1.2, translated from Python by clyth. Arrays are contiguous, in C order.
// Indices are not checked.

// nbody, from kernels.py:59
//   force       float4[:], written
//   bodies      float4[:], read
//   force_len   force.shape[0]
//   bodies_len  bodies.shape[0]
// Launch with global_work_size = bodies.shape[0]
kernel void nbody(global float4* force, global const float4* bodies, long force_len,
    long bodies_len) {
  long i = get_global_id(0);
  float3 here = bodies[i].xyz;
  float3 pull = (float3)(0.0f);
  for (long index = 0; index < bodies_len; index++) {
    float4 other = bodies[index];
    float3 d = other.xyz - here;
    float inverse = rsqrt(dot(d, d) + 0.01f);
    pull += d * (other.w * (inverse * inverse * inverse));
  }
  force[i] = (float4)(pull, 0.0f);
}
