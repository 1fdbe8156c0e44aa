// Selection of elements that are computed on demand. Each Source has one index.
#pragma once

#include "runtime/algorithms/library.hpp"

namespace clyth::algorithms {

/// The `values`, which have this type, where `mask` is not zero. Blocks, to learn their number.
Array extract(const Source& mask, const Source& values, DType dtype);
/// A row for each element that is not zero: its index in an array of this shape, which has axes.
Array argwhere(const Source& mask, const Shape& shape);

}  // namespace clyth::algorithms
