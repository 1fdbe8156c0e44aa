// How a kernel uses the ids of its work-items.
#pragma once

#include <array>
#include <vector>

#include "ir/program.hpp"

namespace clyth::ir {

inline constexpr int kMostDimensions = 3;

struct WorkItemUse {
  /// One more than the highest dimension of any id that it asks for.
  int dimensions = 0;
  /// For each dimension, the host's expression for the extent of the first global array axis, in
  /// source order, that its global id indexes directly. Null if there is none. An axis that every
  /// work-item also indexes past its id comes last, since its extent is sure to raise.
  std::array<ExprPtr, kMostDimensions> extents;
  /// For each dimension, how much of the memory traffic runs along its global id.
  std::array<int, kMostDimensions> along_memory{};
  /// For each, whether its id runs along the rows of an array with several axes.
  std::array<bool, kMostDimensions> along_rows{};
  /// About barriers that only some work-items may reach.
  std::vector<Diagnostic> warnings;
};

WorkItemUse analyze_work_items(const Program& program);

}  // namespace clyth::ir
