#pragma once

#include <string>

#include "driver/compiled.hpp"
#include "driver/pipeline.hpp"

namespace clyth::driver {

/// The text of KernelDefinition::explain, for a plan that has a variant.
std::string explain_launch(const KernelDefinition::State& kernel, const Checked& checked,
                           const Compiled& compiled, const Plan& plan);

}  // namespace clyth::driver
