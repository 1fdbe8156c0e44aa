// A variant, with what the driver needs to choose it, launch it and explain it.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "clyth/plan.hpp"
#include "codegen/lanes/lanes.hpp"
#include "codegen/legalize.hpp"
#include "ir/passes/passes.hpp"
#include "ir/ranges/conditions.hpp"

namespace clyth::driver {

/// What is tested directly at each launch, without asking the optimizer.
struct LaunchKind {
  int dimensions = 1;
  codegen::Layout layout = codegen::Layout::Strided;
  bool small = false;
  bool no_offset = false;
  bool unaliased = false;
  bool aligned = false;
  bool is_cpu = false;
  bool exact_divide_sqrt = false;
  bool general = true;
  /// Where a CPU is to run each group as one work-item: as in Serialization and Recipe.
  std::int64_t group_capacity = 0;
  int row = 0;

  bool operator==(const LaunchKind&) const = default;
};

struct Compiled {
  LaunchKind kind;
  ir::LaunchConditions conditions;
  std::optional<ir::Mapping> mapping;
  std::shared_ptr<const Variant> variant;
  std::vector<ir::Variable> parameters;
  codegen::Requirements requirements;
  codegen::Coarsening coarsening;
  bool is_serialized = false;
  ir::Program ranged;  ///< As range analysis left it.
};

}  // namespace clyth::driver
