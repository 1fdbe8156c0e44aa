// OpenCL C 1.2, translated from Python by clyth. Arrays are contiguous, in C order.
// Indices are not checked.

static long py_abs_long(long a) { return a < (long)0 ? as_long(-as_ulong(a)) : a; }

// Rounds down. Over zero it is zero, as in NumPy.
static long py_floordiv_long(long a, long b) {
  if (b == 0) return 0;
  if (b == -1) return (long)-(ulong)a;
  long quotient = a / b;
  return quotient * b != a && (a < 0) != (b < 0) ? quotient - 1 : quotient;
}

// Has the divisor's sign. Over zero it is zero, as in NumPy.
static long py_mod_long(long a, long b) {
  if (b == 0 || b == -1) return 0;
  long rest = a % b;
  return rest != 0 && (rest < 0) != (b < 0) ? rest + b : rest;
}

static uint mix_(uint h) {
  h = (h ^ (h >> 16u)) * 73244475;
  return h ^ (h >> 16u);
}

static long gcd(long a, long b) {
  while (b != 0) {
    long next_b = py_mod_long(a, b);
    a = b;
    b = next_b;
  }
  return py_abs_long(a);
}

// arithmetic, from integers.py:14
//   hashes      uint32[:], written
//   out         int64[:, 3], written
//   n           int
//   hashes_len  hashes.shape[0]
//   out_shape0  out.shape[0]
//   out_shape1  out.shape[1]
// Launch with global_work_size = hashes.shape[0]
kernel void arithmetic(global uint* hashes, global long* out, long n, long hashes_len,
    long out_shape0, long out_shape1) {
  long i = get_global_id(0);
  hashes[i] = mix_((uint)i);
  out[i * 3] = py_floordiv_long(i - 5, n);
  out[i * 3 + 1] = py_mod_long(i - 5, n);
  out[i * 3 + 2] = (long)((ulong)gcd(i, n) + (1UL << (ulong)(int)(i % 8)));
}
