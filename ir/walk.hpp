// Traversals that every analysis and pass shares.
#pragma once

#include <concepts>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

#include "ir/program.hpp"

namespace clyth::ir {

/// A non-owning reference to a callable: std::function without the allocation or the header.
template <class Signature>
class Callback;
template <class R, class... Args>
class Callback<R(Args...)> {
 public:
  template <class F>
    requires(!std::same_as<std::remove_cvref_t<F>, Callback> && std::invocable<const F&, Args...>)
  Callback(const F& f)
      : target_(&f), call_([](const void* target, Args... args) -> R {
          return (*static_cast<const F*>(target))(std::forward<Args>(args)...);
        }) {}
  R operator()(Args... args) const { return call_(target_, std::forward<Args>(args)...); }

 private:
  const void* target_;
  R (*call_)(const void*, Args...);
};

/// For an exhaustive std::visit.
template <class... Handlers>
struct Cases : Handlers... {
  using Handlers::operator()...;
};
template <class... Handlers>
Cases(Handlers...) -> Cases<Handlers...>;

/// A statement's own expressions, without those of the statements in it.
void for_each_expr(Stmt& stmt, Callback<void(ExprPtr&)> visit);
void for_each_expr(const Stmt& stmt, Callback<void(const ExprPtr&)> visit);
/// The bodies directly in a statement.
void for_each_body(Stmt& stmt, Callback<void(Body&)> visit);
void for_each_body(const Stmt& stmt, Callback<void(const Body&)> visit);
/// The variables that a statement itself assigns.
void for_each_target(const Stmt& stmt, Callback<void(VarId)> visit);

/// Every statement at any depth, outer ones first.
void walk(Body& body, Callback<void(Stmt&)> visit);
void walk(const Body& body, Callback<void(const Stmt&)> visit);
void walk(const Stmt& stmt, Callback<void(const Stmt&)> visit);
/// Every node of an expression, or of every expression in a body.
void walk_exprs(const Expr& expr, Callback<void(const Expr&)> visit);
void walk_exprs(const Body& body, Callback<void(const Expr&)> visit);

bool any_node(const Expr& expr, Callback<bool(const Expr&)> test);
bool any_stmt(const Stmt& stmt, Callback<bool(const Stmt&)> test);
bool any_stmt(const Body& body, Callback<bool(const Stmt&)> test);
bool reads(const Expr& expr, VarId variable);

using Rewriter = Callback<ExprPtr(const ExprPtr&)>;
/// `expr` with `f` applied to its direct operands.
ExprPtr map_operands(const ExprPtr& expr, Rewriter f);
/// Applies `f` to every node, operands first. It returns its argument to leave a node alone.
/// Where a rebuilt node folds to one of its operands, `f` sees that operand a second time.
ExprPtr rewrite(const ExprPtr& expr, Rewriter f);
void rewrite(Body& body, Rewriter f);

/// Replaces each statement at any depth, inner ones first, by what `f` appends to the body.
void expand(Body& body, Callback<void(Stmt&&, Body&)> f);
void append(Body& body, Body more);

/// Whether control can reach the end.
bool falls_through(const Body& body);
bool falls_through(const Stmt& stmt);
/// A loop's or block's label, or -1.
Label label_of(const Stmt& stmt);
/// The variables that a statement, or any in it, assigns. Sorted, each once.
std::vector<VarId> assigned_in(const Stmt& stmt);
/// The Return that ends a function, if it has no other.
const Return* only_return(const Function& function);
/// The functions that the kernel reaches, each after all that it calls.
std::vector<int> callees_first(const Program& program);

}  // namespace clyth::ir
