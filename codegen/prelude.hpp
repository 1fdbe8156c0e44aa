// The OpenCL C functions that give Python's meaning to what C lacks. A file gets those that it
// calls.
#pragma once

#include <string>
#include <string_view>

namespace clyth::codegen {

inline constexpr std::string_view kPreludePrefix = "py_";

/// The definition of a function such as "py_floordiv_int".
std::string prelude_function(std::string_view name);

}  // namespace clyth::codegen
