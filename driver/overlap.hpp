// Which of a launch's arrays share memory.
#pragma once

#include <cstddef>
#include <vector>

#include "driver/kernel_facts.hpp"
#include "driver/launch_arguments.hpp"
#include "ir/ranges/polynomial.hpp"

namespace clyth::driver {

/// The units of its buffer that an array can touch, from the first to one past the last.
ir::Interval reach_of(const ArrayView& view);
/// Whether the bytes that the two span meet. Their elements may still lie apart.
bool overlap(const ArrayView& a, const ArrayView& b);
/// Whether they have the same elements at the same indices.
bool coincide(const ArrayView& a, const ArrayView& b);

/// Throws ArgumentError if the kernel was compiled on the assumption that its arrays lie apart, and
/// one that it writes may share elements with another.
void require_apart(const KernelFacts& kernel, const Usage& usage, const LaunchArguments& arguments,
                   const Plan& plan);

}  // namespace clyth::driver
