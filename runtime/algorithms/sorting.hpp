// Sorting and searching, beneath the functions of C++ and Python.
#pragma once

#include "runtime/algorithms/library.hpp"

namespace clyth::algorithms {

struct RowSort {
  bool descending = false;
  bool positions = false;   ///< Gives the int64 positions of the sorted elements in place of them.
  bool is_scratch = false;  ///< The input may be overwritten, and may become the result.
  int key_bits = 0;         ///< If not zero, the elements are integers from 0 that have this many.
};

/// Sorts a contiguous array along its last axis, and keeps equal elements in their order.
Array sort_rows(const Array& array, const RowSort& how);

/// The elements of a Source with one index, in a new array.
Array gather(const Source& source, DType dtype);

/// Both have one index, and elements of one type.
Array searchsorted(const Source& table, const Source& wanted, bool is_right);

/// `bins` has one index, and elements of this type. There may be no weights.
Array bincount(const Source& bins, DType dtype, const Source* weights, std::int64_t min_length);

}  // namespace clyth::algorithms
