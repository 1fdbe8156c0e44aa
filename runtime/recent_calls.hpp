// A kernel's latest calls. The next one takes the plan of the most similar, and has only as much of
// it made again as the differences call for.
#pragma once

#include <memory>
#include <span>

#include "clyth/argument.hpp"
#include "driver/planned_call.hpp"
#include "driver/shelf.hpp"
#include "runtime/stream.hpp"

namespace clyth::runtime {

using Operands = std::span<const detail::Operand>;

struct RecentCalls;

/// The plan for one launch, which is this thread's alone while this lives.
class PlanLoan {
 public:
  /// Reports the compiler's warnings. Throws as KernelDefinition::plan does, and then the earlier
  /// calls are forgotten.
  PlanLoan(const KernelDefinition& kernel, const Stream& stream, Operands operands,
           const Geometry& geometry);
  PlanLoan(const PlanLoan&) = delete;
  PlanLoan& operator=(const PlanLoan&) = delete;
  ~PlanLoan();

  [[nodiscard]] const driver::PlannedCall& call() const { return *call_; }
  /// Of the plan's variant, which must not be null. Built if it must be.
  [[nodiscard]] Program& program();
  /// For a driver that has turned down the plan's work-group.
  void plan_for_groups_of(std::size_t most);

 private:
  void make_plan(const Target& target);

  driver::Shelf& shelf_;
  const Stream& stream_;
  std::unique_ptr<RecentCalls> recent_;
  driver::PlannedCall* call_ = nullptr;
};

}  // namespace clyth::runtime
