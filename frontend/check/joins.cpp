// Where paths meet. A value keeps its structure; numbers that differ take their promoted type and
// move to a variable, by code added at the end of each path.
#include <fmt/core.h>

#include <algorithm>

#include "frontend/check/check.hpp"

namespace clyth::frontend {
namespace {

using State = Binding::State;

constexpr int kPlaceholder = -1;

ExprPtr placeholder(const ir::Type* type) { return ir::leaf(ir::Op::Argument, type, kPlaceholder); }

bool is_placeholder(const ir::Expr& expr) {
  return expr.op == ir::Op::Argument && expr.index == kPlaceholder;
}

std::optional<Value> merge_numbers(Context& ctx, const Value& a, const Value& b) {
  const int lanes = std::max(held_type(ctx, a)->lanes(), held_type(ctx, b)->lanes());
  if (a.is_vector() && b.is_vector() && a.expr->type->lanes() != b.expr->type->lanes()) {
    return std::nullopt;
  }
  const ir::ScalarType type = ir::promote(scalar_type(ctx, a), scalar_type(ctx, b), ctx.real());
  return Value::number(placeholder(ir::number_type(type.scalar, lanes)), type.weak);
}

Binding merge_bindings(Context& ctx, const Binding& a, const Binding& b) {
  if (a.state == State::Conflict) return a;
  if (b.state == State::Conflict) return b;
  const State state = a.state == b.state ? a.state : State::Maybe;
  if (a.state == State::Unbound) return {state, b.value};
  if (b.state == State::Unbound) return {state, a.value};
  std::optional<Value> merged = merge_values(ctx, a.value, b.value);
  if (!merged) return {State::Conflict, Value::of(Kind::Tuple, {a.value, b.value})};
  return {state, std::move(*merged)};
}

struct Arm {
  ir::Body body;
  std::optional<Value> value;  ///< Empty if the arm raises.
};

Arm evaluate_arm(Context& ctx, ir::Callback<Value()> work, std::vector<Edge>* edges) {
  Arm arm;
  const Override out(ctx.out, &arm.body);
  const Override conditions(ctx.conditions, ctx.conditions + 1);
  ctx.reachable = true;
  check_path(ctx, [&] { arm.value = work(); });
  if (edges != nullptr) leave(ctx, *edges);
  return arm;
}

}  // namespace

std::optional<Value> merge_values(Context& ctx, const Value& a, const Value& b) {
  if (identical(a, b)) return a;
  if (a.is_numeric() && b.is_numeric()) return merge_numbers(ctx, a, b);
  if (!same_head(a, b)) return std::nullopt;
  Value result = a;
  if (a.is(Kind::Array) && !ir::same(*a.expr, *b.expr)) {
    if (a.expr->type != b.expr->type) return std::nullopt;
    result.expr = placeholder(a.expr->type);
  }
  std::vector<Value> items;
  for (const Value& item : a.items()) {
    std::optional<Value> merged = merge_values(ctx, item, b.items()[items.size()]);
    if (!merged) return std::nullopt;
    items.push_back(std::move(*merged));
  }
  return result.with_items(std::move(items));
}

std::string merge_hint(const Value& a, const Value& b) {
  if (a.is(Kind::None) || b.is(Kind::None)) {
    return "values that are None on some paths are not supported yet; use a flag or a sentinel";
  }
  if (a.is(Kind::Function) || a.is(Kind::Native)) {
    return "which function is called must be known at compile time; call one in each branch";
  }
  return "numbers are promoted where paths meet, but anything else must have one type and length";
}

Value place(const Value& merged, const std::string& name,
            ir::Callback<ExprPtr(const ir::Type*, const std::string&)> make) {
  return map_leaves(merged, name, [&](const ExprPtr& leaf, const std::string& leaf_name) {
    return is_placeholder(*leaf) ? make(leaf->type, leaf_name) : leaf;
  });
}

void transfer(Context& ctx, const Operand& from, const Value& to,
              ir::Callback<void(const ExprPtr&, ExprPtr)> move) {
  if (to.expr && !(from.value.expr && ir::same(*from.value.expr, *to.expr))) {
    move(to.expr,
         to.is(Kind::Array) ? from.value.expr : cast(ctx, from, to.expr->type, Cast::Operand));
  }
  if (from.value.children == to.children) return;
  for (std::size_t i = 0; i < to.items().size(); ++i) {
    transfer(ctx, {from.value.items()[i], from.span}, to.items()[i], move);
  }
}

void leave(Context& ctx, std::vector<Edge>& edges, Value value) {
  if (!ctx.reachable) return;
  const ir::Label slot = ctx.function.add_label();
  if (!ctx.evaluating()) ctx.out->push_back({ir::Block{slot, {}}, ctx.span});
  edges.push_back({slot, std::move(ctx.locals), std::move(value), ctx.span});
  ctx.reachable = false;
}

Locals merge_locals(Context& ctx, const std::vector<const Locals*>& states,
                    const ast::LocalSet* live) {
  Locals merged(states.front()->size());
  for (std::size_t local = 0; local < merged.size(); ++local) {
    if (live != nullptr && !(*live)[local]) continue;
    Binding binding = (*states.front())[local];
    for (std::size_t i = 1; i < states.size(); ++i) {
      binding = merge_bindings(ctx, binding, (*states[i])[local]);
    }
    binding.value = place(binding.value, std::string(ctx.scope->locals[local]),
                          [&](const ir::Type* type, const std::string& name) {
                            return ctx.function.read(home(ctx, name, type));
                          });
    merged[local] = std::move(binding);
  }
  return merged;
}

void route(Context& ctx, const Edge& edge, const Locals& target) {
  ir::Body moves;
  const Override out(ctx.out, &moves);
  const Override span(ctx.span, edge.span);
  for (int local = 0; local < std::ssize(target); ++local) {
    const Binding& from = edge.locals[local];
    const Binding& to = target[local];
    if (to.state == State::Unbound || to.state == State::Conflict) continue;
    if (to.state == State::Maybe && from.state != State::Maybe) {
      assign_variable(ctx, bound_flag(ctx, local), ir::boolean(from.state == State::Bound));
    }
    if (from.state == State::Unbound) continue;
    ir::Body converted;
    with_note(
        [&] {
          return Note{fmt::format("'{}' becomes {} where paths meet", ctx.scope->locals[local],
                                  describe(to.value)),
                      edge.span.location()};
        },
        [&] {
          const Override inner(ctx.out, &converted);
          transfer(ctx, {from.value, edge.span}, to.value, [&](const ExprPtr& leaf, ExprPtr value) {
            assign_variable(ctx, leaf->index, std::move(value));
          });
        });
    if (from.state == State::Maybe && !converted.empty()) {
      emit(ctx, ir::If{ctx.function.read(bound_flag(ctx, local)), std::move(converted), {}});
    } else {
      ir::append(moves, std::move(converted));
    }
  }
  if (!moves.empty()) ctx.patches[edge.slot] = std::move(moves);
}

void join(Context& ctx, const std::vector<Edge>& edges, const ast::LocalSet* live) {
  ctx.reachable = !edges.empty();
  if (edges.empty()) return;
  if (edges.size() == 1) {
    ctx.locals = edges.front().locals;
    return;
  }
  std::vector<const Locals*> states;
  states.reserve(edges.size());
  for (const Edge& edge : edges) states.push_back(&edge.locals);
  ctx.locals = merge_locals(ctx, states, live);
  for (const Edge& edge : edges) route(ctx, edge, ctx.locals);
}

Value choose(Context& ctx, const ExprPtr& test, ir::Callback<Value()> if_true,
             ir::Callback<Value()> if_false, Span span) {
  if (test->is_constant()) return test->value.integer != 0 ? if_true() : if_false();

  // Only `:=` changes a variable in the middle of an expression.
  const bool may_bind =
      ctx.scope != nullptr && std::ranges::count(ctx.scope->walrus_targets, true) > 0;
  std::vector<Edge> edges;
  const Locals before = may_bind ? ctx.locals : Locals();
  Arm yes = evaluate_arm(ctx, if_true, may_bind ? &edges : nullptr);
  if (may_bind) ctx.locals = before;
  Arm no = evaluate_arm(ctx, if_false, may_bind ? &edges : nullptr);
  if (may_bind) join(ctx, edges, nullptr);
  ctx.reachable = true;

  if (!yes.value || !no.value) {
    emit(ctx, ir::If{test, std::move(yes.body), std::move(no.body)});
    if (!yes.value && !no.value) throw PathEnded{};
    return yes.value ? *yes.value : *no.value;
  }
  const std::optional<Value> merged = merge_values(ctx, *yes.value, *no.value);
  if (!merged) {
    fail(span,
         fmt::format("this is {} on one path and {} on another", describe(*yes.value),
                     describe(*no.value)),
         merge_hint(*yes.value, *no.value));
  }

  Value result = place(*merged, "t", [&](const ir::Type* type, const std::string& name) {
    return ctx.function.read(ctx.function.add_variable(name, type, ir::Variable::Role::Temporary));
  });
  for (Arm* arm : {&yes, &no}) {
    const Override out(ctx.out, &arm->body);
    transfer(ctx, {*arm->value, span}, result, [&](const ExprPtr& to, ExprPtr from) {
      assign_variable(ctx, to->index, std::move(from));
    });
  }
  const auto is_move = [](const Arm& arm) {
    return arm.body.size() == 1 && arm.body[0].as<ir::Assign>() != nullptr;
  };
  if (result.is(Kind::Number) && is_placeholder(*merged->expr) && is_move(yes) && is_move(no)) {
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
