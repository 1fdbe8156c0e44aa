// Launch conditions, as people read them.
#include <fmt/core.h>

#include "ir/dump.hpp"
#include "ir/ranges/conditions.hpp"

namespace clyth::ir {

std::vector<std::string> LaunchConditions::describe(Callback<std::string(int)> name_of) const {
  const auto side = [&](const Polynomial& value, int sign) {
    std::string text;
    for (const Polynomial::Term& term : value.terms()) {
      const Int128 factor = term.factor * sign;
      if (factor < 0) continue;
      std::string product = factor == 1 ? "" : fmt::format("{}", factor);
      for (const SymbolId id : term.symbols) {
        if (id != 0) product += (product.empty() ? "" : " * ") + dump(*symbols[id - 1], name_of);
      }
      text += (text.empty() ? "" : " + ") + product;
    }
    const Int128 constant = value.constant() * sign;
    if (text.empty()) return fmt::format("{}", constant > 0 ? constant : 0);
    return constant > 0 ? fmt::format("{} + {}", text, constant) : text;
  };
  std::vector<std::string> lines;
  for (const auto& [value, range, held] : conditions) {
    if (!held) continue;
    lines.push_back(range.high == kUnbounded
                        ? fmt::format("{} <= {}", side(value, -1), side(value, 1))
                        : fmt::format("{} <= {} <= {}", range.low, side(value, 1), range.high));
  }
  return lines;
}

}  // namespace clyth::ir
