// What Kernel::tune takes and gives.
#pragma once

#include <chrono>
#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "clyth/compiler.hpp"

namespace clyth {

/// One set of choices that a search tried.
struct Trial {
  Choices choices;
  std::chrono::nanoseconds time{};  ///< The median on the device.
  std::string problem;              ///< Why it could not run, if it could not.

  /// One line, such as "   0.412 ms  TILE=16 lanes=4".
  [[nodiscard]] std::string str() const;
};

struct TuneOptions {
  /// Values to try for `const` parameters that the call leaves out, or for "local_work_size". Any
  /// of them must give a right result. Each is a literal: a Python number, string, tuple or type.
  std::vector<std::pair<std::string, std::vector<Constant>>> values;
  /// Called after each trial. Throwing from it ends the search, and nothing is remembered.
  std::function<void(const Trial&)> progress;
};

struct TuneResult {
  Trial best;
  /// The compiler's own choices, with the first listed values that run. It is timed beside `best`.
  Trial baseline;
  bool saved = false;  ///< Whether the winner is on disk, for later processes.

  /// One line.
  [[nodiscard]] std::string str() const;
};

}  // namespace clyth
