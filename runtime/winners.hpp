// The choices that won a search, by kernel, device and the types of the arrays.
#pragma once

#include <span>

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

}  // namespace clyth::runtime
