// What can be known about names from syntax alone.
#pragma once

#include <functional>
#include <unordered_map>
#include <vector>

#include "frontend/syntax/ast.hpp"
#include "frontend/syntax/local_set.hpp"

namespace clyth::ast {

/// The variables of one FunctionDef or Lambda.
///
/// Comprehension targets belong to their comprehension and appear nowhere here.
struct Scope {
  /// The parameters in order, then every other name that the body binds, in source order.
  std::vector<Identifier> locals;
  /// Names that the body, or a function or comprehension in it, reads from outside the function.
  std::vector<Identifier> free;
  /// Locals that a `:=` binds, and which can therefore change in the middle of an expression.
  LocalSet walrus_targets;
  /// Locals that a nested function declares `nonlocal`.
  LocalSet cells;
  /// Locals that the body binds or deletes.
  LocalSet rebound;
  /// The first `yield`, which makes the function a generator, or null.
  const Expr* first_yield = nullptr;

  /// Liveness at an If, For or While. A local is live if some path reads it before it binds it.
  /// One that a nested function, lambda or generator expression reads is live everywhere.
  struct Flow {
    LocalSet live_after;    ///< After the whole statement, its `else` included.
    LocalSet live_at_head;  ///< Loops: before each test for another iteration.
    LocalSet bound_inside;  ///< Loops: bound or deleted by the body or a `while`'s test.
  };
  std::unordered_map<const Stmt*, Flow> flow;

  /// The index in `locals`, or -1.
  [[nodiscard]] int find(Identifier name) const;

  std::unordered_map<Identifier, int> index;
};

Scope analyze_scope(const Node& function);

/// Visits each name that a statement binds or deletes in the scope where it stands, with the node
/// that does so: a target's Name, a NamedExpr, a pattern, or else the statement itself. Looks into
/// compound statements, but not into functions and classes.
void for_each_binding(const Stmt& stmt, const std::function<void(Identifier, const Node&)>& visit);

}  // namespace clyth::ast
