// NumPy 2's type promotion, as pure functions.
#pragma once

#include "clyth/dtype.hpp"

namespace clyth::ir {

/// A scalar type. When `weak` it is Python's bool (Bool), int (Int64), float (the `real` type) or
/// complex (two of those).
struct ScalarType {
  Scalar scalar = Scalar::Int64;
  bool weak = false;
  bool operator==(const ScalarType&) const = default;
};

/// `numpy.result_type`. Where NumPy makes float64 out of operands that are not float64, such as
/// int32 with float32 or uint8 with 0.5, the result is `real`.
ScalarType promote(ScalarType a, ScalarType b, Scalar real);

/// The type in which Python's own number of this kind is held at run time.
Scalar weak_type(Scalar kind, Scalar real);

/// The integer type of a size in bytes.
Scalar integer_type(int size, bool is_signed);

}  // namespace clyth::ir
