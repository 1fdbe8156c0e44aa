#pragma once

#include "ir/program.hpp"

namespace clyth::codegen::lanes {

/// Thrown where code cannot run in lanes. It then stays as it is.
struct Declined {};

/// One iteration of a loop over work-items, in the few forms that widening knows.
///
/// It is a Block with variables and labels of its own. It has no calls, each array has one axis,
/// each While is endless, and no operand that could touch memory or trap is conditional. A Return
/// follows only the recording of a fault. Private arrays have room for every lane.
struct Flattened {
  ir::Body body;
  ir::VarId first_variable = 0;  ///< Those before it are the same in every iteration.
  ir::VarId counter = 0;         ///< Stands for the loop's.
  ir::VarId lane = 0;            ///< The lane's number.
  std::int64_t private_bytes = 0;
};

/// Adds variables and labels to the kernel, and changes nothing else. Throws Declined.
Flattened flatten(ir::Program& program, const ir::For& loop, int lanes);

/// Whether the operation itself may run only where the program runs it.
bool is_unsafe(const ir::Expr& expr);
/// Whether the statement records a fault.
bool raises(const ir::Stmt& stmt);

}  // namespace clyth::codegen::lanes
