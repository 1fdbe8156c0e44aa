#include <fmt/core.h>

#include "frontend/check/generators.hpp"
#include "frontend/check/messages.hpp"
#include "frontend/check/objects.hpp"

namespace clyth::frontend {
namespace {

void check_if(Context& ctx, const ast::If& node) {
  ir::If stmt{condition(ctx, *node.test)};
  if (stmt.condition->is_constant()) {
    return check_body(ctx, stmt.condition->value.integer != 0 ? node.body : node.orelse);
  }
  std::vector<Edge> edges;
  std::vector<Narrowing> narrowings;
  const Locals before = ctx.locals;
  for (const bool outcome : {true, false}) {
    const Override out(ctx.out, outcome ? &stmt.then : &stmt.orelse);
    const Override conditions(ctx.conditions, ctx.conditions + 1);
    ctx.locals = before;
    ctx.reachable = true;
    narrowings.emplace_back(ctx, *node.test, outcome);
    check_body(ctx, outcome ? node.body : node.orelse);
    leave(ctx, edges);
  }
  for (std::size_t i = 0; edges.size() == 2 && i < 2; ++i) narrowings[i].undo(edges[i].locals);
  emit(ctx, std::move(stmt));
  join(ctx, edges, &ctx.frame->scope->flow.at(&node).live_after);
}

void check_delete(Context& ctx, const ast::Delete& node) {
  for (const ast::Expr* target : node.targets) {
    const auto* name = target->as<ast::Name>();
    if (name == nullptr)
      outside_subset(target->span, "'del' of anything but a variable", "assign None to it");
    delete_name(ctx, name->id, name->span);
  }
}

void check_def(Context& ctx, const ast::FunctionDef& node) {
  bind_name(ctx, node.name, define_decorated(ctx, node), node.name_span);
}

void check_expression(Context& ctx, const ast::Expr& node) {
  if (node.kind == ast::Kind::Yield || node.kind == ast::Kind::YieldFrom)
    return check_yield(ctx, node);
  const Value value = evaluate(ctx, node);
  if (node.kind != ast::Kind::Call &&
      (value.is(Kind::Native) || value.is(Kind::Function) || value.is(Kind::Bound))) {
    warn(ctx, node.span, fmt::format("{} is not called, so this does nothing", describe(value)),
         "add (...)");
  }
}

void check_statement(Context& ctx, const ast::Stmt& node) {
  using enum ast::Kind;
  switch (node.kind) {
    case Assign: return check_assign(ctx, node.to<ast::Assign>());
    case AugAssign: return check_augmented(ctx, node.to<ast::AugAssign>());
    case AnnAssign: {
      const auto& annotated = node.to<ast::AnnAssign>();  // Python ignores the annotation
      if (annotated.value != nullptr)
        assign(ctx, *annotated.target, operand(ctx, *annotated.value));
      return;
    }
    case ExprStmt: return check_expression(ctx, *node.to<ast::ExprStmt>().value);
    case If: return check_if(ctx, node.to<ast::If>());
    case For: return check_for(ctx, node.to<ast::For>());
    case While: return check_while(ctx, node.to<ast::While>());
    case Break:
    case Continue: return check_jump(ctx, node);
    case Return: {
      const ast::Expr* value = node.to<ast::Return>().value;
      return check_return(ctx, value != nullptr ? evaluate(ctx, *value) : Value(),
                          value != nullptr ? value->span : node.span);
    }
    case Raise: return check_raise(ctx, node.to<ast::Raise>());
    case Assert:
      check_assert(ctx, node.to<ast::Assert>());
      Narrowing(ctx, *node.to<ast::Assert>().test, true);
      return;
    case Delete: return check_delete(ctx, node.to<ast::Delete>());
    case FunctionDef: return check_def(ctx, node.to<ast::FunctionDef>());
    case ClassDef:
      return bind_name(ctx, node.to<ast::ClassDef>().name,
                       define_class(ctx, node.to<ast::ClassDef>()), node.span);
    case Pass:
    case Nonlocal: return;
    case Global:
      outside_subset(node.span, "'global'",
                     "a global can be read without it; to keep a result, store it in an array");
    case Try: outside_subset(node.span, "'try'", "test for the failing case with 'if'");
    case With: outside_subset(node.span, "'with'", "move it to the host code");
    case Match: outside_subset(node.span, "'match'", "use 'if' and 'elif'");
    case Import:
    case ImportFrom: outside_subset(node.span, "'import'", "move it to the top of the file");
    default: outside_subset(node.span, "this statement", {});
  }
}

}  // namespace

void check_path(Context& ctx, ir::Callback<void()> work) {
  try {
    work();
  } catch (const PathEnded&) {
    ctx.reachable = false;
  }
}

void check_body(Context& ctx, ast::Body body) {
  for (const ast::Stmt* stmt : body) {
    if (!ctx.reachable) return;
    const Step step(stmt->span);
    const Override span(ctx.span, stmt->span);
    const Override changes(ctx.frame->first_change, ctx.changes.size());
    check_path(ctx, [&] { check_statement(ctx, *stmt); });
    // With no caller in the middle of an expression, only slots hold values, and those are current.
    if (ctx.frames.size() == 1) ctx.changes.resize(ctx.frame->first_change);
  }
}

}  // namespace clyth::frontend
