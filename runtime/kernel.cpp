#include "clyth/kernel.hpp"

#include "runtime/errors.hpp"
#include "runtime/launch.hpp"
#include "runtime/winners.hpp"

namespace clyth {
namespace {

using Arguments = std::span<const Argument>;

}  // namespace

Plan Kernel::plan(Arguments arguments) const {
  const std::vector<CallArgument> described = describe(arguments);
  Plan made = runtime::winner_for(definition_, queue_.device(), described)
                  .plan(described, geometry_, queue_.device().info().target);
  for (const Diagnostic& warning : made.warnings) runtime::warn(warning);
  return made;
}

std::string Kernel::explain(Arguments arguments) const {
  const std::vector<CallArgument> described = describe(arguments);
  return runtime::winner_for(definition_, queue_.device(), described)
      .explain(described, geometry_, queue_.device().info().target);
}

Launch Kernel::launch(Arguments arguments, std::span<const Event> after) const {
  Launch launch;
  launch.event = runtime::launch(queue_, definition_, geometry_, arguments, after, &launch.plan);
  return launch;
}

Event Kernel::start(Arguments arguments, std::span<const Event> after) const {
  return runtime::launch(queue_, definition_, geometry_, arguments, after);
}

Event Kernel::start_plain(std::span<const detail::Operand> operands) const {
  return runtime::launch(queue_, definition_, geometry_, operands, {});
}

}  // namespace clyth
