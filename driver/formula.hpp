// Turns a `bind` that depends on the call into expressions, for a launcher that has no compiler.
#pragma once

#include <optional>
#include <span>

#include "driver/definition.hpp"
#include "driver/precompiled.hpp"

namespace clyth::driver {

/// `parameters` are the kernel's, as the front end takes them. The result is one number of the type
/// `scalar` or, without that, a launch's sizes. Throws CompileError.
Formula formula_of(const KernelDefinition::State& kernel, const BoundValue& bound,
                   std::span<const frontend::Value> parameters, std::optional<Scalar> scalar);

}  // namespace clyth::driver
