// Sorting, searching and counting, as NumPy's functions of these names do. Results are new arrays
// in C order, and indices are int64.
#pragma once

#include <cstdint>

#include "clyth/array.hpp"

namespace clyth {

struct SortOptions {
  int axis = -1;
  bool descending = false;
};

/// Equal elements keep their order, and NaN is last, in either direction.
Array sort(const Array& array, const SortOptions& options = {});
Array argsort(const Array& array, const SortOptions& options = {});

enum class Side : std::uint8_t { Left, Right };

/// Where each of `values` would go in `sorted`, which has one axis and the same type.
Array searchsorted(const Array& sorted, const Array& values, Side side = Side::Left);

/// How often each integer from 0 occurs, or the float64 sum of its weights. Both block, to learn
/// the greatest.
Array bincount(const Array& bins, std::int64_t min_length = 0);
Array bincount(const Array& bins, const Array& weights, std::int64_t min_length = 0);

}  // namespace clyth
