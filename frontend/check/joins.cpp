// Where paths meet. merge.cpp decides what the values become there, and transfer.cpp adds the code
// that takes them there to the end of each path.
#include <fmt/core.h>

#include <algorithm>

#include "frontend/check/check.hpp"

namespace clyth::frontend {
namespace {

struct Arm {
  ir::Body body;
  std::optional<Value> value;  ///< Empty if the arm raises.
  Locals locals;
};

Arm evaluate_arm(Context& ctx, ir::Callback<Value()> work, const Locals& before, Span span) {
  Arm arm;
  const Override out(ctx.out, &arm.body);
  const Override conditions(ctx.conditions, ctx.conditions + 1);
  check_path(ctx, [&] { arm.value = settle(ctx, work(), span); });
  arm.locals = std::exchange(ctx.locals, before);
  ctx.reachable = true;
  return arm;
}

Value merge_or_fail(Context& ctx, const Value& a, const Value& b, Span span) {
  std::optional<Value> merged = merge_values(ctx, a, b);
  if (!merged) {
    fail(span, fmt::format("this is {} on one path and {} on another", describe(a), describe(b)),
         merge_hint(a, b));
  }
  return std::move(*merged);
}

Value in_temporaries(Context& ctx, const Value& merged) {
  return place(merged, "chosen", [&](const ir::Type* type, const std::string& name) {
    return ctx.function.read(ctx.function.add_variable(name, type, ir::Variable::Role::Temporary));
  });
}

}  // namespace

void leave(Context& ctx, std::vector<Edge>& edges, Value value) {
  if (!ctx.reachable) return;
  const ir::Label slot = ctx.function.add_label();
  const Span span = ctx.locate(ctx.span);
  if (!ctx.evaluating()) ctx.out->push_back({ir::Block{slot, {}}, span});
  edges.push_back({slot, std::move(ctx.locals), std::move(value), span});
  ctx.reachable = false;
}

void jump(Context& ctx, Exits& exits, Value value) {
  if (!ctx.reachable) return;
  leave(ctx, exits.edges, std::move(value));
  if (!ctx.evaluating()) emit(ctx, ir::Jump{exits.label, exits.is_continue});
}

void join(Context& ctx, const std::vector<Edge>& edges, const ast::LocalSet* live) {
  ctx.reachable = !edges.empty();
  if (edges.empty()) return;
  if (edges.size() == 1) {
    ctx.locals = edges.front().locals;
    ctx.locals.truncate(ctx.slots.size());
    return;
  }
  std::vector<const Locals*> states;
  states.reserve(edges.size());
  for (const Edge& edge : edges) states.push_back(&edge.locals);
  ctx.locals = merge_locals(ctx, states, live);
  for (const Edge& edge : edges) route(ctx, edge, ctx.locals);
}

Value join_values(Context& ctx, const std::vector<Edge>& edges, Span span) {
  if (edges.size() == 1) return edges.front().value;
  Value merged = edges.front().value;
  for (const Edge& edge : edges) merged = merge_or_fail(ctx, merged, edge.value, span);
  Value result = in_temporaries(ctx, merged);
  for (const Edge& edge : edges) {
    const Override out(ctx.out, &ctx.patches[edge.slot]);
    transfer(ctx, {edge.value, span}, result);
  }
  return result;
}

Value choose(Context& ctx, const ExprPtr& test, ir::Callback<Value()> if_true,
             ir::Callback<Value()> if_false, Span span) {
  if (test->is_constant()) return test->value.integer != 0 ? if_true() : if_false();

  const Locals before = ctx.locals;
  Arm yes = evaluate_arm(ctx, if_true, before, span);
  Arm no = evaluate_arm(ctx, if_false, before, span);
  if (!yes.value || !no.value) {
    emit(ctx, ir::If{test, std::move(yes.body), std::move(no.body)});
    if (!yes.value && !no.value) throw PathEnded{};
    Arm& only = yes.value ? yes : no;
    ctx.locals = std::move(only.locals);
    return *only.value;
  }

  const Value merged = merge_or_fail(ctx, *yes.value, *no.value, span);
  Value result = in_temporaries(ctx, merged);
  // `:=`, or a method that changes its instance.
  const bool binds =
      yes.locals.first_difference(before) >= 0 || no.locals.first_difference(before) >= 0;
  std::vector<Edge> edges;
  for (Arm* arm : {&yes, &no}) {
    const Override out(ctx.out, &arm->body);
    transfer(ctx, {*arm->value, span}, result);
    if (!binds) continue;
    ctx.locals = std::move(arm->locals);
    ctx.reachable = true;
    leave(ctx, edges);
  }
  if (binds) join(ctx, edges, nullptr);

  const auto is_move = [](const Arm& arm) {
    return arm.body.size() == 1 && arm.body[0].as<ir::Assign>() != nullptr;
  };
  if (result.is(Kind::Number) && is_placeholder(*merged.expr) && is_move(yes) && is_move(no)) {
    return Value::number(
        ir::select(test, yes.body[0].as<ir::Assign>()->value, no.body[0].as<ir::Assign>()->value),
        result.weak);
  }
  if (!yes.body.empty() || !no.body.empty()) {
    emit(ctx, ir::If{test, std::move(yes.body), std::move(no.body)});
  }
  return result;
}

}  // namespace clyth::frontend
