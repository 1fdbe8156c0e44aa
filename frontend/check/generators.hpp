// Generators and stored iterators.
//
// A loop over a generator that has not started runs it in place, inside out: the loop's body is
// checked at each `yield`. That costs nothing, and `break` is a jump out of the generator's loops.
//
// `next` must leave a generator half way. It then is a state machine: a Paused holds the variables
// at one `yield`, and paths that leave it at different ones make a Union of them.
#pragma once

#include "frontend/check/check.hpp"

namespace clyth::frontend {

/// A Generator that has yet to call its function.
Value make_generator(const Value& function, std::vector<Value> arguments);
bool has_started(const Value& generator);
/// Visits the items of a generator that has not started.
void run_generator(Context& ctx, const Operand& generator, const Site& site, Visitor visit);
/// Python's `iter`.
Value to_generator(Context& ctx, const Operand& iterable);
/// Takes the next item, and gives it in a tuple of one, or None if there is none.
Value advance(Context& ctx, const Operand& iterator);

void check_yield(Context& ctx, const ast::Expr& node);
/// Whether a statement has a `yield` of its function in it.
bool yields(const ast::Node& node);
/// Checks what follows the `yield` at which the current frame resumes, in a body that holds it.
void resume_body(Context& ctx, ast::Body body, const ast::Expr& paused_at);

// loops.cpp
/// Visits each item that is left in the Generator that a slot holds.
void drain(Context& ctx, int slot, const Site& site, Visitor visit);
/// Checks what follows a `yield` in the body of a `for` or a `while`.
void resume_loop(Context& ctx, const ast::Stmt& loop, const ast::Expr& paused_at);

}  // namespace clyth::frontend
