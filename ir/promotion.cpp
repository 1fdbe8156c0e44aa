#include "ir/promotion.hpp"

#include <algorithm>
#include <utility>

namespace clyth::ir {
namespace {

int category(Scalar s) {
  if (s == Scalar::Bool) return 0;
  return is_integer(s) ? 1 : 2;
}

Scalar promote_sized(Scalar a, Scalar b, Scalar real) {
  if (category(a) < category(b)) std::swap(a, b);
  if (b == Scalar::Bool) return a;
  if (is_float(a)) {
    if (is_float(b)) return std::max(a, b);
    return a == Scalar::Float64 || size_of(b) <= 2 ? a : real;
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
  return {is_float(b.scalar) ? real : Scalar::Int64, false};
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
