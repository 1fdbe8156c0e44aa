#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <vector>

#include "frontend/value.hpp"

namespace clyth::frontend {

/// What a local variable holds at one point.
struct Binding {
  enum class State : std::uint8_t {
    Unbound,
    Bound,
    Maybe,     ///< Bound on some paths. A flag tells at run time.
    Conflict,  ///< Bound to values that cannot merge. `value` is a tuple of two of them.
  };
  State state = State::Unbound;
  Value value;
};

/// A binding for each slot, unbound until it is written.
///
/// Every branch copies these, and a generated function has thousands of variables. So they are
/// held in pages, which copies share until one writes. A reference is good until the next copy.
class Locals {
 public:
  const Binding& operator[](std::size_t slot) const;
  Binding& operator[](std::size_t slot);
  /// Unbinds the slots from `size` on.
  void truncate(std::size_t size);

  /// The slots that are not unbound, in order.
  [[nodiscard]] std::vector<int> in_use() const;
  /// The first slot in which two states differ, or -1.
  [[nodiscard]] int first_difference(const Locals& other) const;

 private:
  static constexpr std::size_t kPageSize = 16;
  using Page = std::array<Binding, kPageSize>;

  [[nodiscard]] const Page* page(std::size_t index) const;

  std::vector<std::shared_ptr<Page>> pages_;  ///< Null where all is unbound.
};

}  // namespace clyth::frontend
