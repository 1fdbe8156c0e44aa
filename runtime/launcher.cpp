#include "clyth/launcher.hpp"

#include "driver/loaded_kernel.hpp"
#include "runtime/calls.hpp"
#include "runtime/enqueue.hpp"
#include "runtime/stream.hpp"

namespace clyth::detail {
namespace {

class PrecompiledPlanner final : public runtime::Planner {
 public:
  PrecompiledPlanner(const driver::LoadedKernel& kernel, const LaunchOn& on,
                     std::span<const Argument> arguments)
      : kernel_(kernel),
        on_(on),
        arguments_(describe(arguments)),
        plan_(kernel.plan(arguments_, on.geometry, on.queue.device().info().target)) {}

  [[nodiscard]] const Plan& plan() const override { return plan_; }
  [[nodiscard]] runtime::Program& program() override {
    return on_.queue.stream().programs().get(plan_.variant);
  }
  void plan_for_groups_of(std::size_t most) override {
    Target smaller = on_.queue.device().info().target;
    smaller.max_group_size = static_cast<std::int64_t>(most);
    plan_ = kernel_.plan(arguments_, on_.geometry, smaller);
  }
  [[nodiscard]] const std::string& kernel_name() const override { return kernel_.name(); }
  [[nodiscard]] std::string argument_name(std::size_t argument) const override {
    return kernel_.argument_name(argument);
  }

 private:
  const driver::LoadedKernel& kernel_;
  const LaunchOn& on_;
  std::vector<CallArgument> arguments_;
  Plan plan_;
};

}  // namespace

Launcher::Launcher(std::span<const std::int64_t> words, std::span<const std::string_view> texts)
    : kernel_(new driver::LoadedKernel(words, texts)) {}

Event Launcher::launch(const LaunchOn& on, std::span<const Argument> arguments) const {
  runtime::require_unforked();
  PrecompiledPlanner planner(*kernel_, on, arguments);
  const std::vector<Operand> operands(arguments.begin(), arguments.end());
  Event event = runtime::enqueue(on.queue, planner, operands, on.after);
  if (on.plan != nullptr) *on.plan = planner.plan();
  return event;
}

}  // namespace clyth::detail
