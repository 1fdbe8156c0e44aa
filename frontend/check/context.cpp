#include "frontend/check/context.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>

#include "frontend/check/specializer.hpp"
#include "frontend/limits.hpp"

namespace clyth::frontend {
namespace {

std::vector<std::string> split_message(std::string_view message) {
  std::vector<std::string> pieces;
  for (std::size_t at = message.find("{}"); at != std::string_view::npos; at = message.find("{}")) {
    pieces.emplace_back(message.substr(0, at));
    message.remove_prefix(at + 2);
  }
  pieces.emplace_back(message);
  return pieces;
}

std::string fault_text(const ir::Fault& fault, const std::vector<ExprPtr>& values) {
  std::string text = fault.message[0];
  for (std::size_t i = 0; i < values.size(); ++i) {
    text += (values[i]->is_constant() ? values[i]->value.str() : "?") + fault.message[i + 1];
  }
  return text.empty() ? fault.exception : fmt::format("{}: {}", fault.exception, text);
}

/// Whether the user's generator is running, and not waiting at a `yield` for its consumer.
bool is_running_generator(const Frame* frame) {
  const bool runs = frame->consumer != nullptr ? !frame->consumer_failed : !frame->pauses.empty();
  // A list comprehension may be compiled as a generator, and Python's is none.
  return runs && !frame->stands_for && !frame->node->span.text().starts_with('[');
}

}  // namespace

Exits::Exits(Context& ctx, ir::Label target, bool continues)
    : label(target), is_continue(continues), ctx_(ctx) {
  ctx.exits.push_back(this);
}

Exits::~Exits() { std::erase(ctx_.exits, this); }

int Frame::iterator_slot(const ast::Node& pause) const {
  const auto found = std::ranges::find(pauses, &pause);
  return found == pauses.end() ? -1 : self + 1 + static_cast<int>(found - pauses.begin());
}

SlotScope::~SlotScope() {
  ctx_.slots.erase(ctx_.slots.begin() + static_cast<std::ptrdiff_t>(size_), ctx_.slots.end());
  ctx_.locals.truncate(size_);
}

int SlotScope::pin(const Value& value, std::string name) {
  return ctx_.add_slot({std::move(name), nullptr, ++ctx_.specializer.serials},
                       {Binding::State::Bound, value});
}

Context::Context(Specializer& owner, std::shared_ptr<const ast::Tree> source,
                 std::shared_ptr<Namespace> names)
    : specializer(owner), root{std::move(source), names.get(), names} {
  root.serial = ++owner.serials;
}

int Context::add_slot(Slot slot, Binding binding) {
  locals[slots.size()] = std::move(binding);
  slots.push_back(std::move(slot));
  return static_cast<int>(slots.size()) - 1;
}

Span Context::locate(Span where) const {
  for (auto inner = frames.rbegin(); inner != frames.rend(); ++inner) {
    const std::optional<Span>& call = (*inner)->stands_for;
    if (call && where.file == (*inner)->tree->source.get()) return *call;
  }
  return where;
}

Scalar Context::real() const { return specializer.settings.real; }

bool Context::evaluating() const { return specializer.evaluating; }

void fail(Span span, std::string message, std::string hint) {
  throw CompileError(ir::error_at(span, std::move(message), std::move(hint)));
}

void outside_subset(Span span, std::string_view what, std::string hint) {
  fail(span, fmt::format("kernels cannot use {}", what), std::move(hint));
}

void with_note(ir::Callback<Note()> note, ir::Callback<void()> work) {
  try {
    work();
  } catch (const CompileError& error) {
    // Each note copies those before it, and nobody reads hundreds.
    constexpr std::size_t kMostNotes = 32;
    if (error.diagnostics().back().notes.size() >= kMostNotes) throw;
    std::vector<Diagnostic> diagnostics = error.diagnostics();
    std::vector<Note>& notes = diagnostics.back().notes;
    Note added = note();
    // Recursion would repeat the same few lines.
    const auto repeats = [&](const Note& other) { return other.location == added.location; };
    if (added.location.line > 0 && std::ranges::none_of(notes, repeats)) {
      notes.push_back(std::move(added));
    }
    throw CompileError(std::move(diagnostics));
  }
}

void warn(Context& ctx, Span span, std::string message, std::string hint) {
  Diagnostic warning = ir::warning_at(ctx.locate(span), std::move(message), std::move(hint));
  const auto& calls = ctx.specializer.calls;
  std::transform(calls.rbegin(), calls.rend(), std::back_inserter(warning.notes), ir::caller_note);
  ctx.warnings.push_back(std::move(warning));
}

void emit(Context& ctx, ir::Stmt::Node node, Span span) {
  if (!ctx.evaluating() && ++ctx.specializer.statements > kMostStatements) {
    fail(span, fmt::format("the kernel grows past {} statements", kMostStatements),
         "a loop over a tuple or list is unrolled; one over range() is not");
  }
  const auto* invoke = std::get_if<ir::Invoke>(&node);
  const bool stores = std::holds_alternative<ir::Store>(node) ||
                      (invoke != nullptr && invoke->call->op != ir::Op::Call);
  if (stores && ctx.logs_stores) ctx.stores.push_back(0);
  ctx.out->push_back({std::move(node), ctx.locate(span)});
}

ExprPtr keep(Context& ctx, ExprPtr expr, std::string name) {
  if (is_static(*expr)) return expr;
  const bool is_array = expr->type->is_array();
  if (is_array) {
    const ir::Variable::Role role = ctx.function.variables[expr->index].role;
    if (role != ir::Variable::Role::Named) return expr;  // nothing assigns to it again
  }
  const ir::VarId id =
      ctx.function.add_variable(std::move(name), expr->type, ir::Variable::Role::Temporary);
  if (is_array) ctx.newest_storage[id] = ctx.newest_storage[expr->index];
  emit(ctx, ir::Assign{id, std::move(expr)});
  return ctx.function.read(id);
}

Value keep(Context& ctx, const Value& value, const std::string& name) {
  return map_leaves(value, name, [&](const ExprPtr& leaf, const std::string& leaf_name) {
    const bool is_kept = leaf->op == ir::Op::Read &&
                         ctx.function.variables[leaf->index].role == ir::Variable::Role::Temporary;
    return is_kept ? leaf : keep(ctx, leaf, leaf_name);
  });
}

ExprPtr reuse(Context& ctx, ExprPtr expr, std::string name) {
  return ir::is_atom(*expr) ? expr : keep(ctx, std::move(expr), std::move(name));
}

ExprPtr add_storage(Context& ctx, const ir::Type* type) {
  const ir::VarId id = ctx.function.add_variable({}, type, ir::Variable::Role::Storage);
  if (type->space == ir::Space::Private) ctx.newest_storage[id] = id + 1;
  return ctx.function.read(id);
}

void emit_counted(Context& ctx, const ExprPtr& count, ir::Callback<void(const ExprPtr&)> body) {
  ir::For loop{ctx.function.add_label(),
               ctx.function.add_variable("index", count->type, ir::Variable::Role::Named),
               ir::index_constant(0), reuse(ctx, count, "count"), ir::index_constant(1)};
  const Locals before = ctx.locals;
  {
    const Override out(ctx.out, &loop.body);
    const Override conditions(ctx.conditions, ctx.conditions + 1);
    check_path(ctx, [&] { body(ctx.function.read(loop.counter)); });
  }
  ctx.locals = before;
  ctx.reachable = true;
  emit(ctx, std::move(loop));
}

void require(Context& ctx, ExprPtr condition, Span span, std::string exception,
             std::string_view message, std::vector<ExprPtr> values) {
  if (ir::is_constant(*condition, 1)) return;
  span = ctx.locate(span);
  ir::Fault fault{std::move(exception), split_message(message), span};
  if (!condition->is_constant()) {
    const int id = ctx.specializer.add_fault(std::move(fault));
    return emit(ctx, ir::Check{std::move(condition), id, std::move(values)}, span);
  }
  const std::string text = "this always raises " + fault_text(fault, values);
  // A helper may be called under a condition that it does not see.
  const bool is_certain =
      ctx.conditions == 0 && (ctx.evaluating() || ctx.specializer.calls.empty());
  if (is_certain) fail(span, text);
  warn(ctx, span, text);
  raise(ctx, std::move(fault), std::move(values));
}

void raise(Context& ctx, ir::Fault fault, std::vector<ExprPtr> values) {
  if (fault.exception == "StopIteration" && std::ranges::any_of(ctx.frames, is_running_generator)) {
    // Python raises this where the generator is used.
    fault = {"RuntimeError", {"generator raised StopIteration"}, ctx.specializer.calls.back().span};
    values.clear();
  }
  const Span span = fault.span = ctx.locate(fault.span);
  if (ctx.evaluating()) fail(span, "this raises " + fault_text(fault, values));
  const int id = ctx.specializer.add_fault(std::move(fault));
  emit(ctx, ir::Check{ir::boolean(false), id, std::move(values)}, span);
  throw PathEnded{};
}

}  // namespace clyth::frontend
