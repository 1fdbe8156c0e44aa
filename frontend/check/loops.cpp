// Loops. One over a tuple is unrolled; any other becomes an IR loop, if its body allows.
//
// The types at an IR loop's head depend on its body, and the body's on the head. So the body is
// checked against a guess, and again with a wider one until they agree. Promotion only widens, so
// that ends, nearly always after one or two looks.
#include <fmt/core.h>

#include <algorithm>

#include "frontend/check/arrays.hpp"
#include "frontend/check/generators.hpp"
#include "frontend/check/specializer.hpp"
#include "frontend/library/library.hpp"
#include "frontend/limits.hpp"

namespace clyth::frontend {
namespace {

using Role = ir::Variable::Role;
using Flow = ast::Scope::Flow;

const ast::LocalSet* live_at_head(const Flow* flow) {
  return flow != nullptr ? &flow->live_at_head : nullptr;
}

/// The same numbers as run-time values of their types.
Value loosen(Context& ctx, int slot, const Value& value, const std::string& name) {
  if (value.is(Kind::Number)) {
    return Value::number(ctx.function.read(home(ctx, slot, name, held_type(ctx, value))),
                         value.weak);
  }
  if (!value.is(Kind::Tuple)) return value;
  std::size_t position = 0;
  return map_items(value, [&](const Value& item) {
    return loosen(ctx, slot, item, child_name(value, name, position++));
  });
}

/// The first guess: whatever the loop assigns will change, but keep its type.
Locals guess_head(Context& ctx, const Locals& entry, const Flow* flow) {
  Locals head = merge_locals(ctx, {&entry}, live_at_head(flow));
  for (const Frame* frame : ctx.frames) {
    const Flow* own = frame == ctx.frame ? flow : frame->waiting;
    if (own == nullptr) continue;
    for (const int local : own->bound_inside.members()) {
      const int slot = frame->base + local;
      if (head[slot].state == Binding::State::Conflict) continue;
      head[slot].value = loosen(ctx, slot, head[slot].value, ctx.slots[slot].name);
    }
  }
  return head;
}

/// What a look at a loop's body adds to the context, which must go if another look follows.
class Mark {
 public:
  explicit Mark(Context& ctx)
      : ctx_(ctx),
        warnings_(ctx.warnings.size()),
        doubts_(ctx.doubts.size()),
        changes_(ctx.changes.size()),
        calls_(ctx.specializer.calls.size()) {
    for (const Frame* frame : ctx.frames) in_consumer_.push_back(frame->consumer_failed);
    for (const Exits* exits : ctx.exits) edges_.push_back(exits->edges.size());
  }

  void rewind() const {
    for (std::size_t i = 0; i < edges_.size(); ++i) ctx_.exits[i]->edges.resize(edges_[i]);
    ctx_.warnings.resize(warnings_);
    ctx_.doubts.resize(doubts_);
    ctx_.changes.resize(changes_);
    // An error leaves these as they were where it happened.
    ctx_.specializer.calls.resize(calls_);
    for (std::size_t i = 0; i < in_consumer_.size(); ++i)
      ctx_.frames[i]->consumer_failed = in_consumer_[i];
  }

 private:
  Context& ctx_;
  std::vector<std::size_t> edges_;
  std::size_t warnings_;
  std::size_t doubts_;
  std::size_t changes_;
  std::size_t calls_;
  std::vector<bool> in_consumer_;
};

/// Checks the body of an IR loop, which `work` emits. Leaves the locals as they are at its head.
ir::Body check_iterations(Context& ctx, const Site& site, ir::Label label,
                          ir::Callback<void(Exits&)> work) {
  std::vector<Edge> entry;
  leave(ctx, entry);
  Exits continues(ctx, label, true);
  const Mark mark(ctx);
  LoopHead state{static_cast<ir::VarId>(ctx.function.variables.size()), new_identity()};
  Locals head = guess_head(ctx, entry[0].locals, site.flow);
  for (int look = 1;; ++look) {
    ir::Body body;
    {
      const Override out(ctx.out, &body);
      const Override conditions(ctx.conditions, ctx.conditions + 1);
      const Override loops(ctx.loops, ctx.loops + 1);
      ctx.locals = head;
      ctx.reachable = true;
      check_path(ctx, [&] { work(continues); });
      leave(ctx, continues.edges);
    }
    std::vector<const Locals*> states{&head};
    for (const Edge& edge : continues.edges) states.push_back(&edge.locals);
    const std::size_t aliases = ctx.aliases.size();
    Locals wider = merge_locals(ctx, states, live_at_head(site.flow), &state);
    const int changed = wider.first_difference(head);
    if (changed < 0 && aliases == ctx.aliases.size()) {
      route(ctx, entry[0], head);
      for (const Edge& edge : continues.edges) route(ctx, edge, head);
      for (const int slot : head.in_use()) check_current(ctx, {head[slot].value, site.span});
      if (ctx.loops == 0 && !ctx.doubts.empty()) throw CompileError(ctx.doubts.front());
      ctx.locals = std::move(head);
      ctx.reachable = true;
      return body;
    }
    if (look >= kMostLooks && changed >= 0) {
      fail(site.span,
           fmt::format("'{}' has a new type each time round this loop", ctx.slots[changed].name),
           "a structure that grows needs a private array and a count");
    }
    head = std::move(wider);
    mark.rewind();
  }
}

/// Emits `if (!test) leave the loop normally`. `narrowing` is the condition that `test` is of.
void exit_unless(Context& ctx, const ExprPtr& test, Exits& finished,
                 const ast::Expr* narrowing = nullptr) {
  if (ir::is_constant(*test, 1)) return;
  if (test->is_constant()) return jump(ctx, finished);
  ir::If stmt{ir::unary(ir::Op::Not, test)};
  Locals locals = ctx.locals;
  {
    const Override out(ctx.out, &stmt.then);
    if (narrowing != nullptr) Narrowing(ctx, *narrowing, false);
    jump(ctx, finished);
  }
  emit(ctx, std::move(stmt));
  ctx.locals = std::move(locals);
  ctx.reachable = true;
  if (narrowing != nullptr) Narrowing(ctx, *narrowing, true);
}

/// What a loop goes through. A slot holds it if the loop's body could change it.
class Source {
 public:
  Source(Context& ctx, SlotScope& slots, const Operand& iterable)
      : ctx_(ctx),
        kept_{keep(ctx, iterable.value, iterable.value.is(Kind::Range) ? "" : "item"),
              iterable.span} {
    if (kept_.value.has_identity()) slot_ = slots.pin(kept_.value, "items");
  }

  [[nodiscard]] Operand get() const {
    if (slot_ < 0) return kept_;
    if (ctx_.locals[slot_].state != Binding::State::Bound) {
      fail(kept_.span, "the loop gives the items of this other types on some paths");
    }
    return {ctx_.locals[slot_].value, kept_.span};
  }

 private:
  Context& ctx_;
  Operand kept_;
  int slot_ = -1;
};

void unroll(Context& ctx, const Source& source, const Site& site, std::size_t most, Visitor visit) {
  if (most > kMostUnrolled && !ctx.evaluating()) {
    fail(source.get().span,
         fmt::format("this loop would be unrolled {} times, and the limit is {}", most,
                     kMostUnrolled),
         "loop over range(len(...)) and index instead");
  }
  const ExprPtr length = keep(ctx, length_of(ctx, source.get()), "length");
  const std::size_t budget = ctx.frame->unrolls;
  const Override unrolls(ctx.frame->unrolls,
                         budget < kMostUnrolled ? budget / std::max<std::size_t>(most, 1) : budget);
  ir::Block block{ctx.function.add_label()};
  Exits finished(ctx, block.label);
  {
    const Override out(ctx.out, &block.body);
    for (std::int64_t i = 0; i < static_cast<std::int64_t>(most) && ctx.reachable; ++i) {
      const Step step(site.span);
      const ExprPtr position = ir::index_constant(i);
      exit_unless(ctx, ir::binary(ir::Op::Less, position, length), finished);
      if (!ctx.reachable) break;
      iterate_once(ctx, site.flow,
                   [&](Exits& next) { visit(item_at(ctx, source.get(), position), next); });
    }
    leave(ctx, finished.edges);
  }
  if (!block.body.empty()) emit(ctx, std::move(block));
  join(ctx, finished.edges, live_at_head(site.flow));
}

void check_counted(Context& ctx, const Source& source, const Site& site, Visitor visit) {
  const Operand iterable = source.get();
  const bool is_range = iterable.value.is(Kind::Range);
  const auto bounds = iterable.value.items();
  ir::For loop{ctx.function.add_label()};
  loop.start = is_range ? bounds[0].expr : ir::index_constant(0);
  loop.stop = is_range ? bounds[1].expr : keep(ctx, length_of(ctx, iterable), "count");
  loop.step = is_range ? bounds[2].expr : ir::index_constant(1);
  const bool is_counter = is_range && site.counter >= 0;
  const bool has_name = is_counter && ctx.slots[site.counter].name != "_";
  loop.counter = ctx.function.add_variable(has_name ? ctx.slots[site.counter].name : "index",
                                           loop.start->type, Role::Named);
  ctx.function.variables[loop.counter].is_implicit = !has_name;
  const ExprPtr counter = ctx.function.read(loop.counter);
  loop.body = check_iterations(ctx, site, loop.label, [&](Exits& next) {
    if (is_counter) ctx.locals[site.counter] = {Binding::State::Bound, Value::integer(counter)};
    visit(is_range ? Value::integer(counter) : item_at(ctx, source.get(), counter), next);
  });
  emit(ctx, std::move(loop));
}

/// A short loop is unrolled after all if its body is refused, which may be for want of a
/// compile-time index.
void check_counted_or_unroll(Context& ctx, const Source& source, const Site& site, Visitor visit) {
  constexpr Int128 kMostRetried = 64;
  const Operand iterable = source.get();
  Int128 count = 0;
  if (!iterable.value.is_array()) {
    ir::Body discarded;
    const Override out(ctx.out, &discarded);
    count = ir::constant_integer(*length_of(ctx, iterable)).value_or(0);
  }
  if (count < 1 || count > kMostRetried) return check_counted(ctx, source, site, visit);
  const Mark mark(ctx);
  Locals entry = ctx.locals;
  const std::size_t emitted = ctx.out->size();
  try {
    return check_counted(ctx, source, site, visit);
  } catch (const CompileError&) {
    mark.rewind();
    ctx.out->erase(ctx.out->begin() + static_cast<std::ptrdiff_t>(emitted), ctx.out->end());
    ctx.locals = std::move(entry);
    ctx.reachable = true;
  }
  unroll(ctx, source, site, static_cast<std::size_t>(count), visit);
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

Site site_of(const Context& ctx, const ast::Stmt& loop) {
  const Frame& frame = *ctx.frame;
  return {loop.span, &frame.scope->flow.at(&loop),
          frame.unrolls > 0 && yields(loop) ? frame.unrolls : 0};
}

void check_loop_body(Context& ctx, ast::Body body, Exits& breaks, Exits& next) {
  std::vector<Frame::Loop> loops = ctx.frame->loops;
  loops.push_back({&breaks, &next});
  const Override inner(ctx.frame->loops, std::move(loops));
  check_body(ctx, body);
}

void check_conditional(Context& ctx, const ast::While& node, const Site& site, Exits& breaks) {
  ir::While loop{ctx.function.add_label(), ir::boolean(true)};
  Exits finished(ctx, loop.label);
  loop.body = check_iterations(ctx, site, loop.label, [&](Exits& next) {
    exit_unless(ctx, condition(ctx, *node.test), finished, node.test);
    check_loop_body(ctx, node.body, breaks, next);
  });
  emit(ctx, std::move(loop));
  join(ctx, finished.edges, nullptr);
}

void run_while(Context& ctx, const ast::While& node, const Site& site, Exits& breaks) {
  for (std::size_t count = 0; ctx.reachable; ++count) {
    const ExprPtr test = condition(ctx, *node.test);
    if (!test->is_constant() || (count > kMostUnrolled && !ctx.evaluating())) {
      fail(node.test->span, "when this loop ends must be known at compile time",
           ctx.evaluating()
               ? ""
               : "its items are collected in a tuple or list; use a 'for' loop over them");
    }
    if (test->value.integer == 0) return;
    iterate_once(ctx, site.flow,
                 [&](Exits& next) { check_loop_body(ctx, node.body, breaks, next); });
  }
}

/// Puts a loop and its `else` in the block that `break` leaves.
void check_loop(Context& ctx, const Site& site, ast::Body orelse,
                ir::Callback<void(Exits&)> check_iterating) {
  ir::Block block{ctx.function.add_label()};
  Exits breaks(ctx, block.label);
  {
    const Override out(ctx.out, &block.body);
    check_path(ctx, [&] { check_iterating(breaks); });
    check_body(ctx, orelse);
    leave(ctx, breaks.edges);
  }
  if (!block.body.empty()) emit(ctx, std::move(block));
  join(ctx, breaks.edges, &site.flow->live_after);
}

void check_while_loop(Context& ctx, const ast::While& node, const Site& site, Exits& breaks) {
  const bool unrolls = ctx.evaluating() || site.unrolls >= kMostUnrolled;
  unrolls ? run_while(ctx, node, site, breaks) : check_conditional(ctx, node, site, breaks);
}

/// The iterations that are left of a `for` loop whose generator pauses in it.
void check_paused_for(Context& ctx, const ast::For& node, const Site& site, Exits& breaks) {
  drain(ctx, ctx.frame->iterator_slot(node), site, [&](const Value& item, Exits& next) {
    assign(ctx, *node.target, {item, node.iter->span});
    check_loop_body(ctx, node.body, breaks, next);
  });
}

}  // namespace

void drain(Context& ctx, int slot, const Site& site, Visitor visit) {
  const auto step = [&](Exits& finished, Exits& next) {
    if (ctx.locals[slot].state != Binding::State::Bound)
      fail(site.span, "this generator's variables have types that cannot meet");
    const Operand taken{advance(ctx, {ctx.locals[slot].value, site.span}), site.span};
    const ExprPtr has_more = truth(ctx, taken);
    if (!has_more->is_constant() && site.unrolls >= kMostUnrolled) {
      fail(site.span, "the number of items that this yields must be known at compile time",
           "use a 'for' loop");
    }
    exit_unless(ctx, has_more, finished);
    if (!ctx.reachable) return;
    const auto is_item = [](const Value& value) { return !value.is(Kind::None); };
    visit(
        (taken.value.is(Kind::Union) ? filter_union(taken.value, is_item) : taken.value).items()[0],
        next);
  };
  const ir::Label label = ctx.function.add_label();
  Exits finished(ctx, label);
  if (!ctx.evaluating() && site.unrolls < kMostUnrolled) {
    emit(ctx,
         ir::While{label, ir::boolean(true),
                   check_iterations(ctx, site, label, [&](Exits& next) { step(finished, next); })});
    return join(ctx, finished.edges, nullptr);
  }
  ir::Block block{label};
  {
    const Override out(ctx.out, &block.body);
    while (ctx.reachable) iterate_once(ctx, site.flow, [&](Exits& next) { step(finished, next); });
  }
  if (!block.body.empty()) emit(ctx, std::move(block));
  join(ctx, finished.edges, nullptr);
}

void resume_loop(Context& ctx, const ast::Stmt& loop, const ast::Expr& paused_at) {
  const auto* counted = loop.as<ast::For>();
  const auto* conditional = loop.as<ast::While>();
  const Site site = site_of(ctx, loop);
  check_loop(
      ctx, site, counted != nullptr ? counted->orelse : conditional->orelse, [&](Exits& breaks) {
        iterate_once(ctx, site.flow, [&](Exits& next) {
          std::vector<Frame::Loop> loops = ctx.frame->loops;
          loops.push_back({&breaks, &next});
          const Override inner(ctx.frame->loops, std::move(loops));
          resume_body(ctx, counted != nullptr ? counted->body : conditional->body, paused_at);
        });
        if (!ctx.reachable) return;
        counted != nullptr ? check_paused_for(ctx, *counted, site, breaks)
                           : check_while_loop(ctx, *conditional, site, breaks);
      });
}

void iterate_once(Context& ctx, const Flow* flow, ir::Callback<void(Exits&)> body) {
  ir::Block block{ctx.function.add_label()};
  Exits next(ctx, block.label);
  {
    const Override out(ctx.out, &block.body);
    check_path(ctx, [&] { body(next); });
    leave(ctx, next.edges);
  }
  if (!block.body.empty()) emit(ctx, std::move(block));
  join(ctx, next.edges, live_at_head(flow));
}

void iterate(Context& ctx, const Operand& iterable, const Site& site, Visitor visit) {
  Operand items = to_iterable(ctx, iterable);
  if (items.value.is(Kind::Generator)) {
    if (!has_started(items.value)) return run_generator(ctx, items, site, visit);
    SlotScope slots(ctx);
    return drain(ctx, slots.pin(keep(ctx, items.value, "iterator"), "iterator"), site, visit);
  }
  if (items.value.is(Kind::Union)) {
    const auto each = [&](const Operand& one) {
      iterate(ctx, one, site, visit);
      if (!ctx.reachable) throw PathEnded{};
      return Value();
    };
    return check_path(ctx, [&] { dispatch(ctx, items, each); });
  }
  if (items.value.is(Kind::Flat) && items.value.items()[0].rank() > 1) {
    return iterate(ctx,
                   {call(ctx, written_function("ndarray.elements"),
                         {{items.value.items()[0], items.span}}, items.span),
                    items.span},
                   site, visit);
  }
  if (site.unrolls >= kMostUnrolled && !length_of(ctx, items)->is_constant()) {
    items.value = Value::of(Kind::Tuple, items_of(ctx, items));
  }
  spend(ctx, items);
  items.value = count_down(items.value);
  items.value.id = items.value.is(Kind::Iterator) ? 0 : items.value.id;
  // The library's loops store nothing, so theirs can go through an expression as it is.
  if (!ctx.frame->stands_for || site.unrolls > 0) items.value = settle_if_possible(ctx, items);
  check_current(ctx, items);

  std::optional<std::size_t> most = unrolled_length(ctx, items);
  if (!most && (ctx.evaluating() || site.unrolls > 0)) {
    const Operand length{Value::integer(length_of(ctx, items)), items.span};
    if (ctx.evaluating() ||
        length.value.constant_integer().value_or(kMostItems) <= static_cast<Int128>(site.unrolls)) {
      most = to_constant_index(ctx, length, "the length of a loop");
    }
  }
  SlotScope slots(ctx);
  const Source source(ctx, slots, items);
  most ? unroll(ctx, source, site, *most, visit)
       : check_counted_or_unroll(ctx, source, site, visit);
  check_current(ctx, items);
}

void check_for(Context& ctx, const ast::For& node) {
  if (node.is_async) outside_subset(node.span, "'async for'", "use a plain 'for'");
  const Operand iterable = operand(ctx, *node.iter);
  Site site = site_of(ctx, node);
  if (const int slot = ctx.frame->iterator_slot(node); slot >= 0) {
    const Value iterator = keep(ctx, to_generator(ctx, iterable), "iterator");
    ctx.locals[slot] = {Binding::State::Bound, iterator};
    return check_loop(ctx, site, node.orelse,
                      [&](Exits& breaks) { check_paused_for(ctx, node, site, breaks); });
  }
  // The user's variable is the counter itself, unless the loop changes it or it outlives the loop.
  const auto* name = node.target->as<ast::Name>();
  const int local = name != nullptr ? ctx.frame->scope->find(name->id) : -1;
  const Flow& flow = *site.flow;
  if (local >= 0 && !flow.bound_inside[local] && !flow.live_at_head[local] &&
      !flow.live_after[local]) {
    site.counter = ctx.frame->base + local;
  }
  check_loop(ctx, site, node.orelse, [&](Exits& breaks) {
    iterate(ctx, iterable, site, [&](const Value& item, Exits& next) {
      const bool is_bound = site.counter >= 0 && item.is(Kind::Number) &&
                            ctx.locals[site.counter].value.expr == item.expr;
      if (!is_bound) assign(ctx, *node.target, {item, iterable.span});
      check_loop_body(ctx, node.body, breaks, next);
    });
  });
}

void check_while(Context& ctx, const ast::While& node) {
  const Site site = site_of(ctx, node);
  check_loop(ctx, site, node.orelse,
             [&](Exits& breaks) { check_while_loop(ctx, node, site, breaks); });
}

void check_jump(Context& ctx, const ast::Stmt& node) {
  const bool is_break = node.kind == ast::Kind::Break;
  if (ctx.frame->loops.empty()) {
    fail(node.span, fmt::format("'{}' outside a loop", is_break ? "break" : "continue"));
  }
  const Frame::Loop& loop = ctx.frame->loops.back();
  jump(ctx, is_break ? *loop.breaks : *loop.continues);
}

}  // namespace clyth::frontend
