#pragma once

#include <string>

namespace clyth::tools {

/// Whether `source` is OpenCL C 1.2 that draws no serious warning. Findings go to standard error,
/// under `name`. Without `fp64` it is judged for a device that lacks double precision.
bool validate(const std::string& name, const std::string& source, bool fp64);

}  // namespace clyth::tools
