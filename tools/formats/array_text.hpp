#pragma once

#include <string>
#include <string_view>

#include "tools/formats/host_array.hpp"

namespace clyth::tools {

/// "name = [1, 2, 3]\n", laid out as NumPy does. Past 1000 elements, only the edges are shown.
std::string array_text(std::string_view name, const HostArray& array);

}  // namespace clyth::tools
