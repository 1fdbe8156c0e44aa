#pragma once

#include "clyth/array.hpp"

namespace clyth {

/// Python's `a @ b`, for arrays of one type. Leading axes broadcast, and an array of one axis is a
/// vector. The result is a new array in C order.
Array matmul(const Array& a, const Array& b);

}  // namespace clyth
