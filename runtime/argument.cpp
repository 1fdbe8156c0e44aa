#include "clyth/argument.hpp"

#include <algorithm>
#include <utility>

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

}  // namespace clyth
