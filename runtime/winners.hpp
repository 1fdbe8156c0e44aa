// What a kernel remembers for each device: the choices that won a search, by the types of the
// arrays, and the plans of its latest calls.
#pragma once

#include <cstdint>
#include <memory>
#include <span>

#include "clyth/argument.hpp"
#include "clyth/compiler.hpp"
#include "clyth/device.hpp"

namespace clyth::runtime {

/// The kernel with the choices that won for such a call, or else the kernel itself.
KernelDefinition winner_for(const KernelDefinition& kernel, const Device& device,
                            std::span<const CallArgument> arguments);

/// Whether the value would be the same after a trip through the disk.
bool can_be_remembered(const Constant& value);

/// Says whether later processes will know too.
bool remember_winner(const KernelDefinition& kernel, const Device& device,
                     std::span<const CallArgument> arguments, const Choices& choices);

/// Looks for the plan of an earlier call with the same numbers, layouts and sizes. It borrows all
/// that it is given.
class Repeat {
 public:
  Repeat(const KernelDefinition& kernel, const Device& device, std::span<const Argument> arguments,
         const Geometry& geometry);

  /// Null if there was no such call.
  [[nodiscard]] const Plan* plan() const { return plan_.get(); }
  /// Keeps this call's plan for the next.
  void keep(Plan plan) const;

 private:
  const KernelDefinition& kernel_;
  const Device& device_;
  std::span<const Argument> arguments_;
  const Geometry& geometry_;
  std::uint64_t generation_;
  std::shared_ptr<const Plan> plan_;
};

}  // namespace clyth::runtime
