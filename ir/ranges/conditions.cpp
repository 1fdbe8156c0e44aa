#include "ir/ranges/conditions.hpp"

#include <array>

namespace clyth::ir {

LaunchConditions::Fit LaunchConditions::fit(const LaunchValues& launch) const {
  constexpr std::size_t kUsual = 32;
  std::array<Int128, kUsual> few;  // NOLINT(*-member-init): this runs at every launch
  std::vector<Int128> many(symbols.size() > kUsual ? symbols.size() : 0);
  Int128* values = many.empty() ? few.data() : many.data();
  for (std::size_t i = 0; i < symbols.size(); ++i) {
    values[i] = integer_of(evaluate(*symbols[i], launch));
  }
  Fit result = Fit::Best;
  for (const Condition& condition : conditions) {
    const bool holds = condition.range.contains(condition.value.bounds([&](SymbolId id) {
      return Interval{values[id - 1], values[id - 1]};
    }));
    if (condition.held && !holds) return Fit::Wrong;
    if (holds && !condition.held) result = Fit::Right;
  }
  return result;
}

}  // namespace clyth::ir
