// A Generator's one item is its state: the Bound call that starts it, a Paused, a tuple of an
// iterable and a position in it, or None once it has ended.
#include "frontend/check/generators.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "frontend/check/arrays.hpp"
#include "frontend/check/specializer.hpp"
#include "frontend/limits.hpp"
#include "frontend/object.hpp"

namespace clyth::frontend {
namespace {

using State = Binding::State;

/// The items of a short generator expression are compile-time, as those of a comprehension are.
constexpr std::size_t kMostUnrolledByDefault = 32;

bool holds(const ast::Node& outer, const ast::Node& inner) {
  bool found = &outer == &inner;
  ast::for_each_child(outer, [&](const ast::Node& child) { found = found || holds(child, inner); });
  return found;
}

bool holds(ast::Body body, const ast::Node& inner) {
  return std::ranges::any_of(body, [&](const ast::Stmt* stmt) { return holds(*stmt, inner); });
}

/// The `yield`s of a function, and the `for` loops around them, in source order.
void find_pauses(const ast::Node& node, std::vector<const ast::Node*>& found) {
  ast::for_each_child(node, [&](const ast::Node& child) {
    if (!yields(child)) return;
    if (child.kind == ast::Kind::For || child.kind == ast::Kind::Yield ||
        child.kind == ast::Kind::YieldFrom)
      found.push_back(&child);
    find_pauses(child, found);
  });
}

/// Moves the open closures of one frame to another.
Value reframe(const Value& value, int from, int to) {
  if (!value.has(Kind::Function)) return value;
  Value inner = map_items(value, [&](const Value& item) { return reframe(item, from, to); });
  if (!value.is(Kind::Function) || !value.closure().open || value.closure().frame != from)
    return inner;
  Closure closure = value.closure();
  closure.frame = to;
  return Value::function(std::move(closure), {inner.items().begin(), inner.items().end()});
}

/// Stands for a paused generator's frame, which has another serial each time that it resumes.
int paused_serial(const Frame& frame) { return -1 - static_cast<int>(frame.node->span.begin); }

/// A Paused is the position of its `yield` among Frame::pauses, the function, and then the frame's
/// variables and the iterators of its loops.
Value pause(Context& ctx, const ast::Expr& at) {
  const Frame& frame = *ctx.frame;
  const auto position = std::ranges::find(frame.pauses, &at) - frame.pauses.begin();
  std::vector<Value> items{ctx.locals[frame.self].value};
  for (int slot = frame.base; slot < frame.self; ++slot) {
    const std::string why = fmt::format(
        "'{}' may have no value, or values of different types, when the generator resumes",
        ctx.slots[slot].name);
    items.push_back(ctx.locals[slot].state == State::Bound ? ctx.locals[slot].value
                                                           : Value::of(Kind::Lost, why));
  }
  for (const ast::Node* loop : frame.pauses) {
    const Binding& iterator = ctx.locals[frame.iterator_slot(*loop)];
    if (iterator.state == State::Conflict && holds(*loop, at))
      fail(loop->span, "this loop goes through values of different types");
    items.push_back(iterator.state == State::Bound && holds(*loop, at) ? iterator.value : Value());
  }
  const Value paused =
      Value::of(Kind::Paused, std::to_string(position)).with_items(std::move(items));
  return reframe(paused, frame.serial, paused_serial(frame));
}

void yield(Context& ctx, const Value& value, const ast::Expr& node) {
  Frame& frame = *ctx.frame;
  const Value item = frame.stands_for ? value : settle(ctx, value, node.span);
  if (frame.consumer == nullptr) {
    return jump(
        ctx, *frame.returns,
        Value::of(Kind::Tuple, {Value::of(Kind::Tuple, std::vector{item}), pause(ctx, node)}));
  }
  const Frame::Consumer& consumer = *frame.consumer;
  std::vector<ir::Fault::Caller> calls = ctx.specializer.calls;
  calls.resize(consumer.calls);
  const Override callers(ctx.specializer.calls, std::move(calls));
  const Override current(ctx.frame, consumer.frame);
  const Override here(ctx.span, consumer.span);
  const ast::Scope::Flow* flow = consumer.frame->waiting;
  const Override<const ast::Scope::Flow*> running(consumer.frame->waiting, nullptr);
  frame.consumer_failed = true;
  iterate_once(ctx, flow, [&](Exits& next) { consumer.visit(item, next); });
  frame.consumer_failed = false;
}

void yield_rest(Context& ctx, const ast::Expr& node) {
  drain(ctx, ctx.frame->iterator_slot(node), {node.span},
        [&](const Value& item, Exits&) { yield(ctx, item, node); });
}

void refuse_recursion(const Context& ctx, const Closure& closure, Span span) {
  // A frame's variables may have changed, so the depth is all that shows endless recursion.
  constexpr std::ptrdiff_t kDeepest = 32;
  if (closure.is_library() || std::ranges::count(ctx.frames, closure.node, &Frame::node) < kDeepest)
    return;
  fail(span, fmt::format("the recursion of '{}' does not end at compile time", closure.name()),
       "use a loop, or count down a depth that is a literal or a const parameter");
}

/// Runs a generator to its next `yield`. Gives what `advance` does, and the new state.
Value run_to_yield(Context& ctx, const Operand& state) {
  const bool resumes = state.value.is(Kind::Paused);
  const Value kept = keep(ctx, state.value, "state");
  const Value& function = kept.items()[0];
  refuse_recursion(ctx, function.closure(), state.span);
  Frame frame;
  find_pauses(*function.closure().node, frame.pauses);
  Value result =
      run_in_place(ctx, frame, function,
                   resumes ? std::span<const Value>() : kept.items().subspan(1), state.span, [&] {
                     SlotScope iterators(ctx);
                     for (std::size_t i = 0; i < frame.pauses.size(); ++i)
                       ctx.locals[iterators.pin({}, "iterator")] = {};
                     if (!resumes) return check_frame(ctx);
                     const Value restored = reframe(kept, paused_serial(frame), frame.serial);
                     int slot = frame.base;
                     for (const Value& item : restored.items().subspan(1)) {
                       if (slot == frame.self) ++slot;
                       const bool is_unused = slot > frame.self && item.is(Kind::None);
                       ctx.locals[slot++] = {is_unused ? State::Unbound : State::Bound, item};
                     }
                     resume_body(ctx, frame.node->to<ast::FunctionDef>().body,
                                 frame.pauses[std::stoul(kept.text())]->to<ast::Expr>());
                     check_return(ctx, {}, state.span);
                   });
  if (!ctx.reachable) throw PathEnded{};
  return result;
}

Value take_at_position(Context& ctx, const Operand& state) {
  const Operand source{state.value.items()[0], state.span};
  check_current(ctx, source);
  const ExprPtr position = keep(ctx, state.value.items()[1].expr, "position");
  const ExprPtr has_more = ir::binary(ir::Op::Less, position, length_of(ctx, source));
  const Value taken = choose(
      ctx, has_more,
      [&] { return Value::of(Kind::Tuple, std::vector{item_at(ctx, source, position)}); },
      [] { return Value(); }, state.span);
  const Value next = Value::integer(ir::binary(ir::Op::Add, position, ir::index_constant(1)));
  return Value::of(Kind::Tuple, {taken, state.value.with_items({source.value, next})});
}

}  // namespace

Value make_generator(const Value& function, std::vector<Value> arguments) {
  return fresh(Value::of(Kind::Generator, std::vector{make_bound(function, std::move(arguments))}));
}

bool has_started(const Value& generator) { return !generator.items()[0].is(Kind::Bound); }

void run_generator(Context& ctx, const Operand& generator, const Site& site, Visitor visit) {
  const auto call = generator.value.items()[0].items();
  const Closure& closure = call[0].closure();
  refuse_recursion(ctx, closure, generator.span);
  spend(ctx, generator);
  const Frame::Consumer consumer{ctx.frame, visit, ctx.span, ctx.specializer.calls.size()};
  Frame frame;
  frame.consumer = &consumer;
  frame.unrolls = site.unrolls >= kMostUnrolled       ? site.unrolls
                  : closure.name() == kExpressionName ? kMostUnrolledByDefault
                                                      : 0;
  const Override waiting(ctx.frame->waiting, site.flow);
  run_in_place(ctx, frame, call[0], call.subspan(1), generator.span, [&] { check_frame(ctx); });
}

Value to_generator(Context& ctx, const Operand& iterable) {
  Operand source = to_iterable(ctx, iterable);
  if (source.value.is(Kind::Generator)) return source.value;
  if (source.value.is(Kind::Union))
    return dispatch(ctx, source, [&](const Operand& one) { return to_generator(ctx, one); });
  length_of(ctx, source);
  spend(ctx, source);
  if (source.value.is(Kind::Iterator)) source.value.id = 0;
  const Value state = Value::of(Kind::Tuple, {keep(ctx, settle_if_possible(ctx, source), "items"),
                                              Value::integer(Int128{0})});
  return fresh(Value::of(Kind::Generator, std::vector{state}));
}

Value advance(Context& ctx, const Operand& iterator) {
  if (iterator.value.is(Kind::Union))
    return dispatch(ctx, iterator, [&](const Operand& one) { return advance(ctx, one); });
  const Value generator = to_generator(ctx, iterator);
  const auto step = [&](const Operand& state) {
    Value both = Value::of(Kind::Tuple, {Value(), Value()});
    if (!state.value.is(Kind::None))
      both = state.value.is(Kind::Tuple) ? take_at_position(ctx, state) : run_to_yield(ctx, state);
    return keep(ctx, both, "next");
  };
  const Operand state{generator.items()[0], iterator.span};
  const Value both = state.value.is(Kind::Union) ? dispatch(ctx, state, step) : step(state);
  const Value next = keep(ctx, both.items()[1], "state");
  change(ctx, generator, iterator.span, [&](const Value& old) { return old.with_items({next}); });
  return both.items()[0];
}

void check_yield(Context& ctx, const ast::Expr& node) {
  Frame& frame = *ctx.frame;
  if (&frame == &ctx.root)
    fail(node.span, "a kernel cannot yield", "move this to a generator, and loop over that");
  if (const auto* one = node.as<ast::Yield>())
    return yield(ctx, one->value != nullptr ? evaluate(ctx, *one->value) : Value(), node);
  const Operand source = operand(ctx, *node.to<ast::YieldFrom>().value);
  if (frame.consumer != nullptr) {
    return iterate(ctx, source, {node.span, nullptr, frame.unrolls},
                   [&](const Value& item, Exits&) { yield(ctx, item, node); });
  }
  const Value iterator = keep(ctx, to_generator(ctx, source), "iterator");
  ctx.locals[frame.iterator_slot(node)] = {State::Bound, iterator};
  yield_rest(ctx, node);
}

bool yields(const ast::Node& node) {
  if (node.kind == ast::Kind::Yield || node.kind == ast::Kind::YieldFrom) return true;
  if (node.kind == ast::Kind::FunctionDef || node.kind == ast::Kind::Lambda) return false;
  bool found = false;
  ast::for_each_child(node, [&](const ast::Node& child) { found = found || yields(child); });
  return found;
}

void resume_body(Context& ctx, ast::Body body, const ast::Expr& paused_at) {
  const auto holder =
      std::ranges::find_if(body, [&](const ast::Stmt* stmt) { return holds(*stmt, paused_at); });
  const ast::Stmt& stmt = **holder;
  const Override span(ctx.span, stmt.span);
  const auto* branch = stmt.as<ast::If>();
  const auto* counted = stmt.as<ast::For>();
  const auto* conditional = stmt.as<ast::While>();
  const ast::Body orelse = branch != nullptr        ? branch->orelse
                           : counted != nullptr     ? counted->orelse
                           : conditional != nullptr ? conditional->orelse
                                                    : ast::Body();
  check_path(ctx, [&] {
    if (holds(orelse, paused_at)) {
      resume_body(ctx, orelse, paused_at);
    } else if (branch != nullptr) {
      resume_body(ctx, branch->body, paused_at);
    } else if (stmt.kind != ast::Kind::ExprStmt) {
      resume_loop(ctx, stmt, paused_at);
    } else if (paused_at.kind == ast::Kind::YieldFrom) {
      yield_rest(ctx, paused_at);
    }
  });
  check_body(ctx, {holder + 1, body.end()});
}

}  // namespace clyth::frontend
