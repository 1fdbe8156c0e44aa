// Kernels as a C++ header, for a program that is to run them without the compiler.
#pragma once

#include <span>
#include <string_view>

#include "clyth/compiler.hpp"

namespace clyth {

/// Whether it is a name such as "kernels" or "app::gpu".
bool is_cpp_namespace(std::string_view name);

/// `Translation::source` is a header with a typed function for each kernel, and its OpenCL C for
/// CPUs and for GPUs. It needs `clyth::launcher` of this release. Throws CompileError.
Translation precompile(std::span<const TranslationUnit> units, std::string_view name_space);

}  // namespace clyth
