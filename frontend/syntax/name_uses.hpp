// What a piece of code does with names, as a list in the order of evaluation.
#pragma once

#include <vector>

#include "frontend/syntax/scopes.hpp"

namespace clyth::ast {

struct NameUse {
  enum class Kind : std::uint8_t {
    Read,
    Capture,     ///< Used by code that runs at some later time: a nested function or generator.
    GlobalRead,  ///< Read by a nested function that declares it global.
    Bind,
    MaybeBind,  ///< Under a condition, as in `a and (b := c)`.
    Delete,
    Annotate,  ///< `x: int` makes a local and gives it no value.
    DeclareGlobal,
    DeclareNonlocal,
    Share,  ///< Declared `nonlocal` by a nested function. It is captured too.
  };
  Kind kind;
  Identifier name;
  const Node* node;

  [[nodiscard]] bool changes() const {
    return kind == Kind::Bind || kind == Kind::MaybeBind || kind == Kind::Delete;
  }
};

/// Appends the uses in the scope where `node` stands, including those of its blocks. The bodies of
/// nested functions and classes are left out.
void collect_uses(const Node& node, std::vector<NameUse>& uses);
/// The same for an expression that is assigned to.
void collect_target_uses(const Expr& target, std::vector<NameUse>& uses);

/// Fills in `scope.flow`. The `captured` locals are live everywhere.
void analyze_liveness(Body body, const LocalSet& captured, Scope& scope);

}  // namespace clyth::ast
