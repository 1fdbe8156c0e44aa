// Range analysis, and the rewriting that it allows.
#pragma once

#include "ir/program.hpp"
#include "ir/ranges/conditions.hpp"

namespace clyth::ir {

/// Sizes, offsets and `int` arguments up to this leave room for small sums in 32 bits.
inline constexpr std::int64_t kSmall = (std::int64_t{1} << 31) - (1 << 24);
/// No array or launch is larger, so sums of sizes never overflow 64 bits.
inline constexpr std::int64_t kLargest = std::int64_t{1} << 48;

struct RangeOptions {
  /// The launch to compile for. What it meets may be assumed, as conditions. May be null.
  const LaunchValues* launch = nullptr;
  bool small = false;      ///< Extents, and global sizes with their offsets, are at most kSmall.
  bool no_offset = false;  ///< The global offset is zero.
  int dimensions = 0;      ///< Of the launch. Zero if unknown.
  bool checked = true;     ///< False if the checks will be dropped, and so prove nothing.
  bool no_negative_indices = false;  ///< Takes run-time indices into arrays not to be negative.
};

/// Removes the checks, negative-index fix-ups and floor corrections that cannot matter, and marks
/// what cannot overflow and what fits 32 bits. Functions are copied for each call that is analyzed.
LaunchConditions apply_ranges(Program& program, const RangeOptions& options);

}  // namespace clyth::ir
