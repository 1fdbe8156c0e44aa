// The launch path. A plan decides everything, and this carries it out.
#pragma once

#include <cstddef>
#include <span>
#include <string>

#include "clyth/argument.hpp"
#include "runtime/programs.hpp"

namespace clyth::runtime {

using Operands = std::span<const detail::Operand>;

/// Holds the plan for one launch.
class Planner {
 public:
  /// Stays where it is when it is made again.
  [[nodiscard]] virtual const Plan& plan() const = 0;
  /// Of the plan's variant, which must not be null. Built if it must be.
  [[nodiscard]] virtual Program& program() = 0;
  /// For a driver that has turned down the plan's work-group.
  virtual void plan_for_groups_of(std::size_t most) = 0;

  [[nodiscard]] virtual const std::string& kernel_name() const = 0;
  [[nodiscard]] virtual std::string argument_name(std::size_t argument) const = 0;

 protected:
  ~Planner() = default;
};

/// `operands` are the plan's call arguments.
Event enqueue(const Queue& queue, Planner& planner, Operands operands,
              std::span<const Event> after);

}  // namespace clyth::runtime
