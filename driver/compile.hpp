// Makes one variant of a kernel.
#pragma once

#include "driver/compiled.hpp"
#include "driver/pipeline.hpp"

namespace clyth::driver {

/// For launches of this kind. It may also assume conditions that `launch` meets, unless that is
/// null. `name_of` names an argument.
Compiled compile(const KernelDefinition::State& kernel, const Checked& checked,
                 const LaunchKind& kind, const ir::LaunchValues* launch,
                 ir::Callback<std::string(int)> name_of);

}  // namespace clyth::driver
