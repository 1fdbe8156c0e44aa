// What a kernel remembers for each device: the choices that won a search, by the types of the
// arrays.
#pragma once

#include <cstdint>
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

/// Rises with each search, after which `winner_for` may answer differently.
std::uint64_t searches_so_far();

}  // namespace clyth::runtime
