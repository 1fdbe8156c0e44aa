// Text that a kernel shows: the messages of `raise` and `assert`, and what it prints.
#pragma once

#include "frontend/check/check.hpp"

namespace clyth::frontend {

void check_raise(Context& ctx, const ast::Raise& node);
void check_assert(Context& ctx, const ast::Assert& node);
/// A call of `print`, whose arguments may be text that only run time knows.
Value evaluate_print(Context& ctx, const Operand& callee, const ast::Call& node);
/// An f-string anywhere else, which must come out as a compile-time string.
Value evaluate_fstring(Context& ctx, const ast::JoinedStr& node);

}  // namespace clyth::frontend
