// Why OpenCL's loader finds no driver, or not the one that the user expects.
#pragma once

#include <vector>

#include "clyth/diagnostic.hpp"

namespace clyth::tools {

/// Warnings about the drivers that are registered and cannot be loaded, or the reverse. If no
/// device works, they also say where the loader has looked.
std::vector<Diagnostic> examine_drivers(bool has_devices);

}  // namespace clyth::tools
