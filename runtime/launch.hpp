// The launch path, for callers that have no Kernel at hand.
#pragma once

#include <span>

#include "clyth/kernel.hpp"

namespace clyth::runtime {

/// Borrows all that it is given. A copy of the plan goes to `plan`, unless that is null.
Event launch(const Queue& queue, const KernelDefinition& kernel, const Geometry& geometry,
             std::span<const detail::Operand> operands, std::span<const Event> after,
             Plan* plan = nullptr);
Event launch(const Queue& queue, const KernelDefinition& kernel, const Geometry& geometry,
             std::span<const Argument> arguments, std::span<const Event> after,
             Plan* plan = nullptr);

}  // namespace clyth::runtime
