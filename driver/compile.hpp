// Makes one variant of a kernel.
#pragma once

#include "driver/compiled.hpp"
#include "driver/launch_arguments.hpp"
#include "driver/pipeline.hpp"

namespace clyth::driver {

/// For launches of this kind. If it `asks`, it may also assume conditions that `arguments` meet.
Compiled compile(const KernelDefinition::State& kernel, const Checked& checked,
                 const LaunchKind& kind, const LaunchArguments& arguments, bool asks);

}  // namespace clyth::driver
