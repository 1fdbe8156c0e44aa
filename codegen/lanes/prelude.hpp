#pragma once

#include <string>
#include <string_view>

namespace clyth::codegen::lanes {

inline constexpr std::string_view kPrefix = "py_lanes_";

/// The definition of a function of the lanes. After the prefix, its name has "any" and a type,
/// "periodic" with a function of float32 and the number of lanes, or else an access, the address
/// space, the index type, the scalar and the number of lanes.
std::string definition_of(std::string_view name);

}  // namespace clyth::codegen::lanes
