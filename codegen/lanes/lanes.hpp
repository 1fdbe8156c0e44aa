// Running several work-items as the lanes of one. These passes come after lower_arrays, when an
// access is a pointer and an offset. Each leaves alone what it does not know or would not speed up.
#pragma once

#include <cstdint>

#include "ir/program.hpp"

namespace clyth::codegen {

/// For CPUs: runs each loop over work-items in OpenCL vectors. `lanes` is 2, 4, 8 or 16 to insist
/// on that width, or zero to choose. Gives the width that it used, or one. `row` is the usual
/// length of those loops if they are over a work-group, and otherwise zero. One needs no lanes.
int vectorize(ir::Program& program, int lanes, int row);

/// The indices that one work-item of a GPU takes.
struct Coarsening {
  int lanes = 1;
  int axis = 0;     ///< The hardware's dimension along which they lie.
  int spacing = 1;  ///< From one to the next. As many neighbouring work-items fill the gaps.

  bool operator==(const Coarsening&) const = default;
};

/// A spacing at which the work-items that run in step still make whole memory transactions.
inline constexpr int kWaveSpacing = 64;

struct CoarseningOptions {
  int lanes = 0;  ///< As for `vectorize`.
  int axis = 0;
  int spacing = 0;       ///< Zero to choose.
  bool aligned = false;  ///< Every array starts where its widest vector could.
};

/// For GPUs: gives each work-item of a mapped kernel several indices, and interleaves their
/// statements, so that all their loads are under way at once.
Coarsening coarsen(ir::Program& program, const CoarseningOptions& options);

}  // namespace clyth::codegen
