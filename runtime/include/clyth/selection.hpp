// Finding and keeping the elements that are not zero, as NumPy's functions of these names do.
// Each blocks until it knows the size of its result, which is a new array. Indices are int64.
#pragma once

#include "clyth/array.hpp"

namespace clyth {

/// Python's `values[mask]`, for arrays of one shape.
Array extract(const Array& mask, const Array& values);
/// Positions in the flattened array.
Array flatnonzero(const Array& array);
/// A row for each such element, with its index along each axis.
Array argwhere(const Array& array);

}  // namespace clyth
