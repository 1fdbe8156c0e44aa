// A call with its plan, which is brought up to date when the next call is much the same.
#pragma once

#include <memory>
#include <vector>

#include "clyth/compiler.hpp"

namespace clyth::driver {

struct Derivation;

/// For one thread at a time. The kernel must outlive it, and after an exception it is of no use.
class PlannedCall {
 public:
  PlannedCall(const KernelDefinition& kernel, std::vector<CallArgument> given, Geometry sizes);
  PlannedCall(const PlannedCall&) = delete;
  PlannedCall& operator=(const PlannedCall&) = delete;
  ~PlannedCall();

  /// As KernelDefinition::plan, in the memory of the last plan and without matching the arguments
  /// to the parameters again.
  void make_plan(const Target& target);
  /// Replaces a number with another of its type, and computes again only the slots that need it.
  /// False if more of the plan depends on the number, so that `make_plan` must follow.
  bool set_number(std::size_t argument, const Number& number);

  /// Between plans, anything may change in them but their count, their keywords, their kinds, the
  /// types of numbers and the sizes of groups.
  std::vector<CallArgument> arguments;
  Geometry geometry;
  Plan plan;

 private:
  KernelDefinition::State& kernel_;
  std::unique_ptr<Derivation> derivation_;
};

}  // namespace clyth::driver
