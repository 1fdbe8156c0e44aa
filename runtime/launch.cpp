#include "runtime/launch.hpp"

#include <algorithm>
#include <array>
#include <vector>

#include "runtime/calls.hpp"
#include "runtime/recent_calls.hpp"

namespace clyth::runtime {

using detail::Operand;

Event launch(const Queue& queue, const KernelDefinition& kernel, const Geometry& geometry,
             Operands operands, std::span<const Event> after, Plan* plan) {
  require_unforked();
  PlanLoan loan(kernel, queue.stream(), operands, geometry);
  Event event = enqueue(queue, loan, operands, after);
  if (plan != nullptr) *plan = loan.plan();
  return event;
}

Event launch(const Queue& queue, const KernelDefinition& kernel, const Geometry& geometry,
             std::span<const Argument> arguments, std::span<const Event> after, Plan* plan) {
  if (std::ranges::any_of(arguments, [](const Argument& one) { return !one.items.empty(); }))
    return launch(queue, kernel, geometry, flatten(arguments), after, plan);
  constexpr std::size_t kUsual = 12;
  std::array<Operand, kUsual> few;
  std::vector<Operand> many(arguments.size() > kUsual ? arguments.size() : 0);
  const std::span operands(many.empty() ? few.data() : many.data(), arguments.size());
  std::ranges::transform(arguments, operands.begin(),
                         [](const Argument& argument) { return Operand(argument); });
  return launch(queue, kernel, geometry, Operands(operands), after, plan);
}

}  // namespace clyth::runtime
