#pragma once

#include <string>
#include <vector>

#include "ir/program.hpp"

namespace clyth::codegen::classes {

/// The structs that a program uses, inner ones first, with a hint for each one's name. A class's
/// most complete layout has its name, and the others add how they differ: `Vec_double`, `Vec_xy`.
std::vector<std::pair<const ir::Type*, std::string>> name_types(const ir::Program& program);

}  // namespace clyth::codegen::classes
