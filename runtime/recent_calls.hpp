// A kernel's latest calls. The next one takes the plan of the most similar, and has only as much of
// it made again as the differences call for.
#pragma once

#include <memory>
#include <span>

#include "clyth/argument.hpp"
#include "driver/planned_call.hpp"
#include "driver/shelf.hpp"
#include "runtime/enqueue.hpp"
#include "runtime/stream.hpp"

namespace clyth::runtime {

struct RecentCalls;

/// The plan for one launch, which is this thread's alone while this lives.
class PlanLoan final : public Planner {
 public:
  /// Reports the compiler's warnings. Throws as KernelDefinition::plan does, and then the earlier
  /// calls are forgotten.
  PlanLoan(const KernelDefinition& kernel, const Stream& stream, Operands operands,
           const Geometry& geometry);
  PlanLoan(const PlanLoan&) = delete;
  PlanLoan& operator=(const PlanLoan&) = delete;
  ~PlanLoan();

  [[nodiscard]] const Plan& plan() const override { return call_->plan; }
  [[nodiscard]] Program& program() override;
  void plan_for_groups_of(std::size_t most) override;
  [[nodiscard]] const std::string& kernel_name() const override { return kernel_.name(); }
  [[nodiscard]] std::string argument_name(std::size_t argument) const override {
    return name_of_argument(call_->arguments, kernel_.parameters(), argument);
  }

 private:
  void make_plan(const Target& target);

  const KernelDefinition& kernel_;
  driver::Shelf& shelf_;
  const Stream& stream_;
  std::unique_ptr<RecentCalls> recent_;
  driver::PlannedCall* call_ = nullptr;
};

}  // namespace clyth::runtime
