// Running a Python function's body, as an IR function of its own or in place.
#include <fmt/core.h>

#include <algorithm>

#include "frontend/check/specializer.hpp"
#include "frontend/view.hpp"

namespace clyth::frontend {
namespace {

using State = Binding::State;

void check_definition(const Closure& closure) {
  if (const auto* def = closure.node->as<ast::FunctionDef>(); def != nullptr && def->is_async) {
    outside_subset(def->name_span, "'async def'", "make it a plain function");
  }
  const auto parameters = closure.parameters();
  for (const ast::Parameter& parameter : parameters) {
    if (&*std::ranges::find(parameters, parameter.name, &ast::Parameter::name) != &parameter) {
      fail(parameter.span,
           fmt::format("duplicate argument '{}' in function definition", parameter.name));
    }
  }
}

/// Shows an error in the library's code at the user's call.
[[noreturn]] void relocate(const CompileError& error, const Frame& frame, Span call) {
  std::vector<Diagnostic> diagnostics = error.diagnostics();
  const std::string& file = frame.tree->source->name();
  for (Diagnostic& diagnostic : diagnostics) {
    if (diagnostic.location.file == file) diagnostic.location = call.location();
    std::erase_if(diagnostic.notes, [&](const Note& note) { return note.location.file == file; });
  }
  throw CompileError(std::move(diagnostics));
}

void check_in_frame(Context& ctx, Frame& frame, const Value& function,
                    std::span<const Value> arguments, Span span, ir::Callback<void()> check) {
  const Closure& closure = function.closure();
  const Step step(span);
  ctx.frames.push_back(&frame);
  const std::unique_ptr<Context, void (*)(Context*)> pop(&ctx,
                                                         [](Context* c) { c->frames.pop_back(); });
  SlotScope slots(ctx);
  open_frame(ctx, frame, function, arguments);
  const Override current(ctx.frame, &frame);
  const Override in_index(ctx.in_index, false);
  const Override here(ctx.span, span);
  if (!frame.stands_for) {
    return ctx.specializer.within_call(closure, span, check, &frame.consumer_failed);
  }
  try {
    check();
  } catch (const CompileError& error) {
    relocate(error, frame, span);
  }
}

}  // namespace

void open_frame(Context& ctx, Frame& frame, const Value& function,
                std::span<const Value> arguments) {
  const Closure& closure = function.closure();
  check_definition(closure);
  ctx.specializer.use_source(closure.tree->source);
  frame.tree = closure.tree;
  frame.globals = closure.globals;
  frame.visible = closure.globals.get();
  frame.node = closure.node;
  frame.owner = closure.owner;
  frame.scope = &ctx.specializer.scope_of(*closure.node);
  frame.base = static_cast<int>(ctx.slots.size());
  for (std::size_t i = 0; i < frame.scope->locals.size(); ++i) {
    const std::string name(frame.scope->locals[i]);
    Binding binding;
    if (i < arguments.size()) binding = {State::Bound, arguments[i]};
    if (frame.scope->cells[i]) {
      const Value unbound =
          Value::of(Kind::Lost, fmt::format("'{}' may be read before it is assigned", name));
      binding = {
          State::Bound,
          fresh(Value::of(Kind::Cell, std::vector{i < arguments.size() ? arguments[i] : unbound}))};
    }
    ctx.add_slot({name, &frame, frame.serial}, std::move(binding));
  }
  frame.self = ctx.add_slot({"", nullptr, ++ctx.specializer.serials}, {State::Bound, function});
}

void check_return(Context& ctx, Value value, Span span) {
  Frame& frame = *ctx.frame;
  if (frame.consumer != nullptr) return jump(ctx, *frame.returns);
  if (!frame.pauses.empty())
    return jump(ctx, *frame.returns, Value::of(Kind::Tuple, {Value(), Value()}));
  if (&frame != &ctx.root) {
    return jump(ctx, *frame.returns,
                value.has(Kind::Fused) ? refresh(ctx, value, span) : lend(ctx, value, span));
  }
  bool cannot_leave = false;
  walk(value, [&](const Value& part) {
    cannot_leave = cannot_leave || (part.is(Kind::Fused) && !can_be_kept(part));
  });
  if (cannot_leave && !ctx.specializer.calls.empty()) throw MustRunInPlace{};
  value = close_over(ctx, value, span);
  // A function that has been stored in one of the caller's objects leaves too.
  for (std::size_t slot = 0; slot < ctx.slots.size() && !ctx.changed_parameters.empty(); ++slot) {
    if (ctx.slots[slot].frame != nullptr || !ctx.locals[slot].value.has_identity()) continue;
    ctx.locals[slot].value = close_over(ctx, ctx.locals[slot].value, span);
  }
  leave(ctx, frame.returns->edges, std::move(value));
}

void check_frame(Context& ctx) {
  const ast::Node& node = *ctx.frame->node;
  const auto* def = node.as<ast::FunctionDef>();
  if (def == nullptr) {
    const ast::Expr& body = *node.to<ast::Lambda>().body;
    const Override span(ctx.span, node.span);
    return check_path(ctx, [&] { check_return(ctx, evaluate(ctx, body), body.span); });
  }
  check_body(ctx, def->body);
  const Override span(ctx.span, def->name_span);
  if (ctx.reachable) check_path(ctx, [&] { check_return(ctx, {}, def->name_span); });
}

Value run_in_place(Context& ctx, Frame& frame, const Value& function,
                   std::span<const Value> arguments, Span span, ir::Callback<void()> check) {
  const Closure& closure = function.closure();
  span = ctx.locate(span);
  if (closure.open) frame.parent = &frame_of(ctx, closure, span);
  if (closure.is_library()) frame.stands_for = span;
  frame.serial = ++ctx.specializer.serials;
  // The caller may assign to its variables while a generator still needs their old values.
  std::vector<Value> kept;
  for (const Value& argument : arguments) {
    kept.push_back(keep(ctx, argument, std::string(closure.parameters()[kept.size()].name)));
  }
  const Value self = keep(ctx, function, "");

  const Identity first = new_identity();
  const auto changes = static_cast<std::ptrdiff_t>(ctx.changes.size());
  ir::Block block{ctx.function.add_label()};
  Exits returns(ctx, block.label);
  frame.returns = &returns;
  {
    const Override out(ctx.out, &block.body);
    check_in_frame(ctx, frame, self, kept, span, check);
  }
  if (!block.body.empty()) emit(ctx, std::move(block), span);
  // The caller can have no older copy of what the function has made.
  const auto is_own = [&](const Context::Change& made) { return made.value.id > first; };
  ctx.changes.erase(std::remove_if(ctx.changes.begin() + changes, ctx.changes.end(), is_own),
                    ctx.changes.end());
  Value result = returns.edges.empty() ? Value() : join_values(ctx, returns.edges, span);
  join(ctx, returns.edges, nullptr);
  return result;
}

Value call_inline(Context& ctx, const Value& function, std::span<const Value> arguments,
                  Span span) {
  Frame frame;
  const Value result =
      run_in_place(ctx, frame, function, arguments, span, [&] { check_frame(ctx); });
  if (!ctx.reachable) throw PathEnded{};
  return take_back(ctx, result);
}

}  // namespace clyth::frontend
