#pragma once

#include "ir/program.hpp"

namespace clyth::codegen {

/// Makes structs of the variables, parameters and results that are the parts of one instance,
/// union or tuple. A parameter whose new state is a result is marked as passed by reference.
void form_structs(ir::Program& program);

}  // namespace clyth::codegen
