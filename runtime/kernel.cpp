#include "clyth/kernel.hpp"

#include <algorithm>
#include <utility>

#include "runtime/errors.hpp"
#include "runtime/launch.hpp"
#include "runtime/winners.hpp"

namespace clyth {
namespace {

using Arguments = std::span<const Argument>;

bool is_flat(Arguments arguments) {
  return std::ranges::all_of(arguments, [](const Argument& one) { return one.items.empty(); });
}

}  // namespace

std::vector<Argument> flatten(Arguments arguments) {
  std::vector<Argument> all(arguments.begin(), arguments.end());
  for (std::size_t i = 0; i < all.size(); ++i) {
    for (Argument& item : std::exchange(all[i].items, {})) all.push_back(std::move(item));
  }
  return all;
}

std::vector<CallArgument> describe(Arguments arguments) {
  if (!is_flat(arguments)) return describe(flatten(arguments));
  std::vector<CallArgument> described;
  described.reserve(arguments.size());
  for (const Argument& argument : arguments) {
    std::visit(
        [&]<class T>(const T& value) {
          if constexpr (std::is_same_v<T, Array> || std::is_same_v<T, Image>) {
            described.push_back({argument.keyword, value.layout()});
          } else {
            described.push_back({argument.keyword, value});
          }
        },
        argument.value);
  }
  return described;
}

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
