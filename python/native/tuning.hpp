#pragma once

#include <span>

#include "clyth/kernel.hpp"
#include "python.hpp"

namespace clyth::python {

/// Kernel::tune, for clyth/_tuning.py. `listed` has a tuple of values for each name, and `show` is
/// called with each line of progress.
nb::object tune(const Kernel& kernel, std::span<const Argument> arguments, const nb::dict& listed,
                nb::handle show);

}  // namespace clyth::python
