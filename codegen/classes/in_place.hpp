// A call that changes an instance gives its new state, in a new variable. Where the old state is
// no longer needed, the call can change that instead, as it does in Python.
#pragma once

#include <set>

#include "ir/walk.hpp"

namespace clyth::codegen::classes {

/// The position of the operand that a call's result updates, or -1.
using Updated = ir::Callback<int(const ir::Expr& call, std::size_t result)>;

/// Replaces the reads of such variables by the operand. Gives the variables, which stay targets.
std::set<ir::VarId> update_in_place(ir::Function& function, Updated updated);

/// Whether an expression reads any part of a variable, or of a member of one.
bool reads_place(const ir::Expr& expr, const ir::Expr& place);

}  // namespace clyth::codegen::classes
