// NumPy's .npy format, versions 1 to 3.
#pragma once

#include <string>

#include "tools/formats/host_array.hpp"

namespace clyth::tools {

/// Throws FileError, which names `path`.
HostArray decode_npy(std::string bytes, const std::string& path);

std::string encode_npy(const HostArray& array);

}  // namespace clyth::tools
