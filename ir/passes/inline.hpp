// Puts a callee's statements in place of a call.
#pragma once

#include "ir/program.hpp"

namespace clyth::ir {

/// Appends them to `out`. With a `shortcut`, every Return but the last jumps there, and assigns
/// nothing.
void inline_call(const Invoke& invoke, Span span, const Function& callee, Function& caller,
                 Body& out, Label shortcut = -1);

/// As in `hit = f(); if hit is not None: ...`: only `next` reads the call's results, and it does
/// nothing after any of the callee's early returns. Those can then jump past it, rather than have
/// it test again what the callee has just found.
bool early_returns_skip(const Program& program, const Function& caller, const Stmt& stmt,
                        const Stmt& next);

}  // namespace clyth::ir
