// The compiler's passes, in order.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "codegen/lanes/lanes.hpp"
#include "codegen/legalize.hpp"
#include "driver/definition.hpp"
#include "ir/passes/passes.hpp"
#include "ir/ranges/ranges.hpp"

namespace clyth::driver {

/// A kernel checked for one set of argument types and compile-time values.
struct Checked : Usage {
  ir::Program program;
  std::vector<Diagnostic> warnings;
};

Checked check(const KernelDefinition::State& kernel, std::span<const frontend::Value> signature,
              bool checked);

/// What may be assumed, and what form the result must have.
struct Recipe {
  ir::RangeOptions ranges;
  codegen::ArrayOptions arrays;
  std::optional<ir::Mapping> mapping;
  /// What to try for a cooperative kernel. `optimize` clears it if that cannot be done.
  std::optional<ir::Serialization> serialization;
  int row = 0;  ///< For codegen::vectorize.
  /// The signature is the declared one, so the host computes nothing and nothing is left out.
  bool ahead_of_time = false;
  bool for_gpu = false;
  bool rounds_divisions = false;  ///< They must be exact, and the device's own are not.
  int reported_ids = 0;           ///< How many of a failing work-item's ids are recorded.
  Tuning tuning{.lanes = 1};
  bool aligned = false;           ///< As in codegen::CoarseningOptions, and the first id is zero.
  ir::Program* ranged = nullptr;  ///< Gets a copy of what range analysis leaves.
};

/// Optimizes a copy of the program.
ir::Program optimize(const Checked& checked, Recipe& recipe, ir::LaunchConditions& conditions);

struct Legal {
  ir::Program program;
  std::vector<codegen::Site> sites;
  codegen::Requirements requirements;
  std::vector<std::shared_ptr<const ir::Text>> prints;
  codegen::Coarsening coarsening;  ///< On a CPU, only its lanes mean anything.
};

Legal legalize(ir::Program program, const Recipe& recipe);

/// The options for clBuildProgram.
std::string build_options(FloatMode fp, bool exact_divide_sqrt);
std::vector<FaultSite> describe_sites(const Legal& legal);

}  // namespace clyth::driver
