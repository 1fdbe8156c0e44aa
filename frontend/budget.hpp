// Meters the time, memory and stack that the checker uses, against the bounds in limits.hpp.
//
// The meters belong to the thread. Any code may add to them, and the next step checks them, so
// that a refusal has a line.
#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include "frontend/value.hpp"

namespace clyth::frontend {

/// The work on one kernel or module-level name. One that starts inside another has steps of its
/// own, and shares the other's memory and stack.
class Budget {
 public:
  Budget();
  ~Budget();
  Budget(const Budget&) = delete;
  Budget& operator=(const Budget&) = delete;

 private:
  std::size_t outer_work_;
};

/// One step of work and one level of recursion. Throws CompileError past any limit.
class Step {
 public:
  explicit Step(Span span);
  ~Step();
  Step(const Step&) = delete;
  Step& operator=(const Step&) = delete;
};

/// Counts work that is less than a step: copying or comparing this many items or characters.
void count_work(std::size_t items);
inline constexpr std::size_t kItemsPerStep = 16;

/// Counts as this many items of memory for as long as it lives.
class Held {
 public:
  explicit Held(std::size_t items);
  ~Held();
  Held(const Held&) = delete;
  Held& operator=(const Held&) = delete;

 private:
  std::size_t items_;
};

/// The children of a value, which count as memory for as long as they live.
std::shared_ptr<const std::vector<Value>> hold_items(std::vector<Value> items);

}  // namespace clyth::frontend
