#pragma once

#include <string>
#include <vector>

#include "ir/evaluate.hpp"
#include "ir/ranges/polynomial.hpp"

namespace clyth::ir {

/// What the optimizer asked about the launch that it compiled for, and the answers that it got.
///
/// The code is right for any launch that meets the conditions that held. It is the code that a
/// launch would get for itself if the others fail for it too.
struct LaunchConditions {
  struct Condition {
    Polynomial value;
    Interval range;
    bool held = false;
  };
  /// The host's expression for each symbol in the conditions, from symbol one on.
  std::vector<ExprPtr> symbols;
  std::vector<Condition> conditions;

  enum class Fit : std::uint8_t { Wrong, Right, Best };
  [[nodiscard]] Fit fit(const LaunchValues& launch) const;
  /// The conditions that held, as "global_size[0] <= len(x)". `name_of` names an argument.
  [[nodiscard]] std::vector<std::string> describe(Callback<std::string(int)> name_of) const;
};

}  // namespace clyth::ir
