// Loops. One over a tuple is unrolled; any other becomes an IR loop.
//
// The types at an IR loop's head depend on its body, and the body's on the head. So the body is
// checked against a guess, and again with a wider one until they agree. Promotion only widens, so
// that ends, nearly always after one or two looks.
#include <fmt/core.h>

#include <algorithm>

#include "frontend/check/check.hpp"
#include "frontend/limits.hpp"

namespace clyth::frontend {
namespace {

using Role = ir::Variable::Role;
using Work = ir::Callback<void()>;

/// The same numbers as run-time values of their types.
Value loosen(Context& ctx, const Value& value, const std::string& name) {
  if (value.is(Kind::Number)) {
    return Value::number(ctx.function.read(home(ctx, name, held_type(ctx, value))), value.weak);
  }
  if (!value.is_sequence()) return value;
  std::vector<Value> items;
  for (const Value& item : value.items()) {
    items.push_back(loosen(ctx, item, child_name(value, name, items.size())));
  }
  return value.with_items(std::move(items));
}

/// The first guess: whatever the loop assigns will change, but keep its type.
Locals guess_head(Context& ctx, const Locals& entry, const ast::Scope::Flow& flow) {
  Locals head = merge_locals(ctx, {&entry}, &flow.live_at_head);
  for (std::size_t local = 0; local < head.size(); ++local) {
    if (!flow.bound_inside[local] || head[local].state == Binding::State::Conflict) continue;
    head[local].value = loosen(ctx, head[local].value, std::string(ctx.scope->locals[local]));
  }
  return head;
}

bool same_locals(const Locals& a, const Locals& b) {
  return std::ranges::equal(a, b, [](const Binding& x, const Binding& y) {
    return x.state == y.state && identical(x.value, y.value);
  });
}

/// A private array made in a loop has one storage, where Python makes a new one each time round.
void refuse_carried_arrays(Context& ctx, const Edge& edge, const Locals& head, ir::VarId first) {
  for (std::size_t local = 0; local < head.size(); ++local) {
    if (head[local].state == Binding::State::Unbound) continue;
    map_leaves(edge.locals[local].value, "", [&](const ExprPtr& leaf, const std::string&) {
      if (leaf->type->is_array() && ctx.newest_storage[leaf->index] > first) {
        not_yet(ctx.span, "arrays that are made in one iteration and used in the next",
                fmt::format("make '{}' before the loop, and copy elements into it",
                            ctx.scope->locals[local]));
      }
      return leaf;
    });
  }
}

/// Checks the body of an IR loop, which `iterate` emits. Leaves the locals as they are at its head.
ir::Body check_iterations(Context& ctx, const ast::Stmt& node, ir::Label label, Work iterate) {
  const ast::Scope::Flow& flow = ctx.scope->flow.at(&node);
  std::vector<Edge> entry;
  leave(ctx, entry);
  const auto first_variable = static_cast<ir::VarId>(ctx.function.variables.size());
  const std::size_t depth = ctx.loops.size() - 1;
  const std::size_t returns = ctx.returns.size();
  const std::size_t warnings = ctx.warnings.size();
  const std::size_t doubts = ctx.doubts.size();
  ctx.loops[depth].next = label;

  for (Locals head = guess_head(ctx, entry[0].locals, flow);;) {
    ir::Body body;
    {
      const Override out(ctx.out, &body);
      const Override conditions(ctx.conditions, ctx.conditions + 1);
      ctx.locals = head;
      ctx.reachable = true;
      check_path(ctx, iterate);
      leave(ctx, ctx.loops[depth].continues);
    }
    Loop& loop = ctx.loops[depth];
    std::vector<const Locals*> states{&head};
    for (const Edge& edge : loop.continues) states.push_back(&edge.locals);
    Locals wider = merge_locals(ctx, states, &flow.live_at_head);
    if (same_locals(wider, head)) {
      route(ctx, entry[0], head);
      for (const Edge& edge : loop.continues) {
        refuse_carried_arrays(ctx, edge, head, first_variable);
        route(ctx, edge, head);
      }
      ctx.locals = std::move(head);
      ctx.reachable = true;
      return body;
    }
    head = std::move(wider);
    loop.breaks.clear();
    loop.continues.clear();
    ctx.returns.resize(returns);
    ctx.warnings.resize(warnings);
    ctx.doubts.resize(doubts);
  }
}

/// Checks one unrolled iteration, which `continue` leaves.
void check_unrolled_body(Context& ctx, const ast::Stmt& node, ast::Body body) {
  const std::size_t depth = ctx.loops.size() - 1;
  ir::Block block{ctx.function.add_label()};
  ctx.loops[depth].next = block.label;
  ctx.loops[depth].unrolled = true;
  {
    const Override out(ctx.out, &block.body);
    check_body(ctx, body);
    leave(ctx, ctx.loops[depth].continues);
  }
  if (!block.body.empty()) emit(ctx, std::move(block));
  join(ctx, std::exchange(ctx.loops[depth].continues, {}), &ctx.scope->flow.at(&node).live_at_head);
}

/// Emits `if (!test) leave the loop normally`, as an edge into `finished`.
void exit_unless(Context& ctx, const ExprPtr& test, ir::Label label, std::vector<Edge>& finished) {
  if (ir::is_constant(*test, 1)) return;
  ir::If stmt{ir::unary(ir::Op::Not, test)};
  Locals locals = ctx.locals;
  {
    const Override out(ctx.out, &stmt.then);
    leave(ctx, finished);
    emit(ctx, ir::Jump{label});
  }
  emit(ctx, std::move(stmt));
  ctx.locals = std::move(locals);
  ctx.reachable = !test->is_constant();
}

void unroll(Context& ctx, const ast::For& node, const Operand& iterable, std::size_t most) {
  if (most > kMostUnrolled && !ctx.evaluating()) {
    fail(iterable.span,
         fmt::format("this loop would be unrolled {} times, and the limit is {}", most,
                     kMostUnrolled),
         "loop over range(len(...)) and index instead");
  }
  const ExprPtr length = keep(ctx, length_of(ctx, iterable), "length");
  ir::Block block{ctx.function.add_label()};
  std::vector<Edge> finished;
  {
    const Override out(ctx.out, &block.body);
    for (std::int64_t i = 0; i < static_cast<std::int64_t>(most) && ctx.reachable; ++i) {
      const Step step(ctx, node.span);
      const ExprPtr position = ir::index_constant(i);
      exit_unless(ctx, ir::binary(ir::Op::Less, position, length), block.label, finished);
      if (!ctx.reachable) break;
      check_path(ctx, [&] {
        assign(ctx, *node.target, {item_at(ctx, iterable, position), iterable.span});
      });
      check_unrolled_body(ctx, node, node.body);
    }
    leave(ctx, finished);
  }
  if (!block.body.empty()) emit(ctx, std::move(block));
  join(ctx, finished, &ctx.scope->flow.at(&node).live_at_head);
}

void check_counted(Context& ctx, const ast::For& node, const Operand& iterable) {
  const bool is_range = iterable.value.is(Kind::Range);
  const auto bounds = iterable.value.items();
  ir::For loop{ctx.function.add_label()};
  loop.start = is_range ? bounds[0].expr : ir::index_constant(0);
  loop.stop = is_range ? bounds[1].expr : keep(ctx, length_of(ctx, iterable), "length");
  loop.step = is_range ? bounds[2].expr : ir::index_constant(1);

  // The user's variable is the counter itself, unless the loop changes it or it outlives the loop.
  const ast::Scope::Flow& flow = ctx.scope->flow.at(&node);
  const auto* name = node.target->as<ast::Name>();
  const int local = name != nullptr ? ctx.scope->find(name->id) : -1;
  const bool is_counter = is_range && local >= 0 && !flow.bound_inside[local] &&
                          !flow.live_at_head[local] && !flow.live_after[local];
  loop.counter = ctx.function.add_variable(is_counter ? std::string(name->id) : "index",
                                           loop.start->type, Role::Named);
  const ExprPtr counter = ctx.function.read(loop.counter);

  loop.body = check_iterations(ctx, node, loop.label, [&] {
    if (is_counter) {
      ctx.locals[local] = {Binding::State::Bound, Value::integer(counter)};
    } else {
      const Value item = is_range ? Value::integer(counter) : item_at(ctx, iterable, counter);
      assign(ctx, *node.target, {item, iterable.span});
    }
    check_body(ctx, node.body);
  });
  emit(ctx, std::move(loop));
}

void check_conditional(Context& ctx, const ast::While& node) {
  ir::While loop{ctx.function.add_label(), ir::boolean(true)};
  std::vector<Edge> finished;
  loop.body = check_iterations(ctx, node, loop.label, [&] {
    finished.clear();
    exit_unless(ctx, condition(ctx, *node.test), loop.label, finished);
    check_body(ctx, node.body);
  });
  emit(ctx, std::move(loop));
  join(ctx, finished, nullptr);
}

void run_while(Context& ctx, const ast::While& node) {
  while (ctx.reachable) {
    const ExprPtr test = condition(ctx, *node.test);
    if (!test->is_constant()) fail(node.test->span, "this cannot be worked out at compile time");
    if (test->value.integer == 0) return;
    check_unrolled_body(ctx, node, node.body);
  }
}

/// `reversed(range(1, n))` as a range, so that the user's variable is the loop's counter.
Value count_down(const Value& iterable) {
  if (!iterable.is(Kind::Iterator) || iterable.text() != "reversed") return iterable;
  const Value& range = iterable.items()[0];
  if (!range.is(Kind::Range) || range.items()[2].constant_integer() != 1) return iterable;
  const std::optional<Int128> start = range.items()[0].constant_integer();
  if (!start || *start == ir::lowest(Scalar::Int64)) return iterable;
  const ExprPtr end = ir::binary(ir::Op::Max, range.items()[1].expr, range.items()[0].expr);
  return range.with_items({Value::integer(ir::exact(ir::Op::Sub, end, ir::index_constant(1))),
                           Value::integer(*start - 1), Value::integer(Int128{-1})});
}

/// Puts a loop and its `else` in the block that `break` leaves.
void check_loop(Context& ctx, const ast::Stmt& node, ast::Body orelse, Work check_iterating) {
  ir::Block block{ctx.function.add_label()};
  std::vector<Edge> exits;
  {
    const Override out(ctx.out, &block.body);
    ctx.loops.push_back({block.label});
    check_path(ctx, check_iterating);
    exits = std::move(ctx.loops.back().breaks);
    ctx.loops.pop_back();
    if (ctx.loops.empty() && !ctx.doubts.empty()) throw CompileError(ctx.doubts.front());
    check_body(ctx, orelse);
    leave(ctx, exits);
  }
  if (!block.body.empty()) emit(ctx, std::move(block));
  join(ctx, exits, &ctx.scope->flow.at(&node).live_after);
}

}  // namespace

void check_for(Context& ctx, const ast::For& node) {
  if (node.is_async) outside_subset(node.span, "'async for'", "use a plain 'for'");
  Operand iterable = operand(ctx, *node.iter);
  check_usable(iterable);
  iterable.value = count_down(iterable.value);
  iterable.value = keep(ctx, iterable.value, iterable.value.is(Kind::Range) ? "" : "item");
  std::optional<std::size_t> most = unrolled_length(ctx, iterable);
  if (!most && ctx.evaluating()) {
    most = to_constant_index(ctx, {Value::integer(length_of(ctx, iterable)), iterable.span},
                             "the length of a loop");
  }
  check_loop(ctx, node, node.orelse, [&] {
    most ? unroll(ctx, node, iterable, *most) : check_counted(ctx, node, iterable);
  });
}

void check_while(Context& ctx, const ast::While& node) {
  check_loop(ctx, node, node.orelse,
             [&] { ctx.evaluating() ? run_while(ctx, node) : check_conditional(ctx, node); });
}

void check_jump(Context& ctx, const ast::Stmt& node) {
  const bool is_break = node.kind == ast::Kind::Break;
  if (ctx.loops.empty()) {
    fail(node.span, fmt::format("'{}' outside a loop", is_break ? "break" : "continue"));
  }
  Loop& loop = ctx.loops.back();
  leave(ctx, is_break ? loop.breaks : loop.continues);
  if (ctx.evaluating()) return;
  emit(ctx, is_break ? ir::Jump{loop.exit} : ir::Jump{loop.next, !loop.unrolled});
}

}  // namespace clyth::frontend
