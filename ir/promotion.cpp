#include "ir/promotion.hpp"

#include <algorithm>
#include <utility>

namespace clyth::ir {
namespace {

int category(Scalar s) {
  if (s == Scalar::Bool) return 0;
  if (is_integer(s)) return 1;
  return is_float(s) ? 2 : 3;
}

Scalar promote_sized(Scalar a, Scalar b, Scalar real) {
  if (category(a) < category(b)) std::swap(a, b);
  if (b == Scalar::Bool) return a;
  if (is_complex(a)) return complex_of(promote_sized(part_of(a), part_of(b), real));
  if (is_float(a)) {
    if (is_float(b)) return size_of(a) >= size_of(b) ? a : b;
    if (a == Scalar::Float64 || size_of(b) < size_of(a)) return a;
    return size_of(b) == 2 ? Scalar::Float32 : real;
  }
  if (is_signed(a) == is_signed(b)) return std::max(a, b);
  if (is_unsigned(a)) std::swap(a, b);
  if (size_of(a) > size_of(b)) return a;
  return b == Scalar::UInt64 ? real : integer_type(2 * size_of(b), true);
}

}  // namespace

ScalarType promote(ScalarType a, ScalarType b, Scalar real) {
  if (a.weak && b.weak) return category(a.scalar) >= category(b.scalar) ? a : b;
  if (!a.weak && !b.weak) return {promote_sized(a.scalar, b.scalar, real), false};
  if (a.weak) std::swap(a, b);
  if (category(a.scalar) >= category(b.scalar)) return a;
  return {is_float(a.scalar) ? complex_of(a.scalar) : weak_type(b.scalar, real), false};
}

Scalar weak_type(Scalar kind, Scalar real) {
  if (is_inexact(kind)) return is_complex(kind) ? complex_of(real) : real;
  return kind == Scalar::Bool ? kind : Scalar::Int64;
}

Scalar integer_type(int size, bool is_signed) {
  switch (size) {
    case 1: return is_signed ? Scalar::Int8 : Scalar::UInt8;
    case 2: return is_signed ? Scalar::Int16 : Scalar::UInt16;
    case 4: return is_signed ? Scalar::Int32 : Scalar::UInt32;
    default: return is_signed ? Scalar::Int64 : Scalar::UInt64;
  }
}

}  // namespace clyth::ir
