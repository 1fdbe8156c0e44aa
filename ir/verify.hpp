#pragma once

#include <string_view>

#include "ir/program.hpp"

namespace clyth::ir {

/// Checks the rules in expr.hpp and program.hpp. A program that breaks one is the compiler's
/// fault: the CompileError says so, and names the pass that made it.
void verify(const Program& program, std::string_view pass);

}  // namespace clyth::ir
