// The launch rules: which indices a call runs, and on which work-items.
#pragma once

#include "codegen/lanes/lanes.hpp"
#include "driver/kernel_facts.hpp"
#include "driver/launch_arguments.hpp"
#include "ir/passes/passes.hpp"

namespace clyth::driver {

/// Fills in Plan::geometry from the call, the kernel's `bind`s and its arrays, and checks it
/// against the device. Throws ArgumentError.
void settle_geometry(const KernelFacts& kernel, const Usage& usage, const Geometry& given,
                     const Target& target, LaunchArguments& arguments, Plan& plan);

/// Which of a free kernel's dimensions goes on each of the hardware's.
std::array<int, ir::kMostDimensions> order_dimensions(const Usage& usage, int dimensions);

/// Fills in the arguments of clEnqueueNDRangeKernel, and the chunks of a mapped kernel. `group`
/// is that of the Tuning.
void lay_out_work_items(const std::optional<ir::Mapping>& mapping,
                        const codegen::Coarsening& coarsening, const Shape& group,
                        const Target& target, LaunchArguments& arguments, Plan& plan);

/// Changes a launch to one work-item for each of its groups. See ir::serialize_groups.
void make_groups_work_items(Plan& plan);

}  // namespace clyth::driver
