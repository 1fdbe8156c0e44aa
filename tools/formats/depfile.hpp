#pragma once

#include <string>
#include <vector>

namespace clyth::tools {

/// A rule that says what `target` is made from, as Make, Ninja and CMake read it. Throws FileError
/// for a path with a line break, which they cannot.
std::string encode_depfile(const std::string& target, const std::vector<std::string>& sources);

}  // namespace clyth::tools
