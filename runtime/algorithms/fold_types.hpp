// What the compiler and the host work out about a fold before any kernel is chosen.
#pragma once

#include <cstdint>

#include "runtime/algorithms/folds.hpp"

namespace clyth::algorithms {

/// `kernels/folds.py` says what a kind and a state are.
struct FoldTypes {
  Constant kind;
  Constant state;   ///< A dtype, or tuples of them.
  Constant result;  ///< Likewise.
  std::int64_t state_bytes;
  bool commutes;
};

/// One of Python's integers in `fold.initial` that the elements' type cannot hold becomes an int64.
FoldTypes settle_types(const Source& source, Fold& fold);

}  // namespace clyth::algorithms
