// Defining functions, and capturing their variables.
//
// A nested function is "open" while the frame that defined it runs, and reads that frame's
// variables as they are when it is called. It captures their values only to leave the IR function.
#include <fmt/core.h>

#include <algorithm>

#include "frontend/check/check.hpp"
#include "frontend/check/specializer.hpp"

namespace clyth::frontend {
namespace {

struct Closing {
  Span span;
  bool is_loan = false;
  std::vector<const ast::Node*> under_way;
};

bool is_running(const Context& ctx, int serial) {
  return std::ranges::count(ctx.frames, serial, &Frame::serial) > 0;
}

/// Asked before a value is rebuilt, since that copies the parts that it shares.
bool any_closure(const Value& value, bool (*test)(const Closure&)) {
  if (!value.has(Kind::Function)) return false;
  return (value.is(Kind::Function) && test(value.closure())) ||
         std::ranges::any_of(value.items(), [&](const Value& v) { return any_closure(v, test); });
}

Value close_functions(Context& ctx, const Value& value, Closing& closing) {
  if (!any_closure(value, [](const Closure& c) { return c.open; })) return value;
  Value inner =
      map_items(value, [&](const Value& item) { return close_functions(ctx, item, closing); });
  if (!value.is(Kind::Function) || !value.closure().open) return inner;

  Closure closure = value.closure();
  if (std::ranges::count(closing.under_way, closure.node) > 0) {
    fail(closing.span,
         fmt::format("'{}' captures something that refers back to it", closure.name()),
         "move the functions to the module's top level, and pass what they need");
  }
  closing.under_way.push_back(closure.node);
  const Frame& frame = frame_of(ctx, closure, closing.span);
  std::vector<Value> items(inner.items().begin(), inner.items().end());
  closure.open = false;
  std::vector<ast::Identifier> names = std::exchange(closure.wanted, {});
  if (names.empty()) names = ctx.specializer.scope_of(*closure.node).free;
  for (const ast::Identifier name : names) {
    const std::optional<Variable> found = find_variable(ctx, frame, name, closing.span);
    if (!found) continue;
    closure.captured.push_back(name);
    // A cell is shared for good, so nothing need be taken back.
    const bool is_lent = found->lender != 0 && !found->value.is(Kind::Cell);
    if (is_lent && (closing.is_loan || !is_running(ctx, found->lender))) {
      closure.borrowed.emplace_back(name, found->lender);
    }
    items.push_back(identical(found->value, value)
                        ? Value{Kind::Itself}
                        : close_functions(ctx, settle(ctx, found->value, closing.span), closing));
  }
  closing.under_way.pop_back();
  return Value::function(std::move(closure), std::move(items));
}

/// Python evaluates annotations at the `def`, where they see a factory's parameters. Only a
/// kernel's matter, so a failure is left for annotation_of to meet again and report.
void evaluate_annotations(Context& ctx, Closure& closure) {
  const std::size_t calls = ctx.specializer.calls.size();
  try {
    std::vector<std::pair<std::string, Value>> annotations;
    for (const ast::Parameter& parameter : closure.parameters()) {
      if (parameter.annotation == nullptr) continue;
      annotations.emplace_back(parameter.name, evaluate(ctx, *parameter.annotation));
    }
    closure.annotations = std::move(annotations);
  } catch (const CompileError&) {
    ctx.specializer.calls.resize(calls);
  }
}

}  // namespace

Frame& frame_of(const Context& ctx, const Closure& closure, Span span) {
  const auto found = std::ranges::find(ctx.frames, closure.frame, &Frame::serial);
  if (found == ctx.frames.end()) {
    fail(span,
         fmt::format("'{}' is used after the generator that defined it has ended", closure.name()),
         "yield its arguments instead, or call it inside the loop");
  }
  return **found;
}

Value define_function(Context& ctx, const ast::Node& node) {
  const Frame& frame = *ctx.frame;
  Closure closure{frame.tree, &node, frame.globals};
  closure.open = frame.scope != nullptr || !frame.comprehension.empty();
  closure.frame = frame.serial;
  closure.owner = frame.owner;
  std::vector<Value> defaults;
  for (const ast::Parameter& parameter : closure.parameters()) {
    if (parameter.default_value == nullptr) continue;
    closure.defaulted.push_back(parameter.name);
    defaults.push_back(settle(ctx, evaluate(ctx, *parameter.default_value), parameter.span));
  }
  const auto* def = node.as<ast::FunctionDef>();
  if (ctx.evaluating() && def != nullptr && (closure.open || !def->decorators.empty())) {
    evaluate_annotations(ctx, closure);
  }
  return Value::function(std::move(closure), std::move(defaults));
}

Value define_decorated(Context& ctx, const ast::FunctionDef& node) {
  std::vector<Operand> decorators = evaluate_all(ctx, node.decorators);
  Value function = define_function(ctx, node);
  for (; !decorators.empty(); decorators.pop_back()) {
    const Span span = decorators.back().span;
    function = call(ctx, decorators.back(), {{{function, node.name_span}}, {}, span});
  }
  return function;
}

Value close_over(Context& ctx, const Value& value, Span span) {
  Closing closing{span, false};
  return close_functions(ctx, settle(ctx, value, span), closing);
}

Value lend(Context& ctx, const Value& value, Span span) {
  Closing closing{span, true};
  return close_functions(ctx, settle(ctx, value, span), closing);
}

Value take_back(const Context& ctx, const Value& result) {
  if (!any_closure(result, [](const Closure& c) { return !c.borrowed.empty(); })) return result;
  Value inner = map_items(result, [&](const Value& item) { return take_back(ctx, item); });
  if (!result.is(Kind::Function) || result.closure().borrowed.empty()) return inner;

  Closure closure = result.closure();
  std::vector<Value> items(inner.items().begin(), inner.items().end());
  for (const auto& loan : result.closure().borrowed) {
    if (!is_running(ctx, loan.second)) continue;
    const auto name = std::ranges::find(closure.captured, loan.first);
    items.erase(items.end() - (closure.captured.end() - name));
    closure.captured.erase(name);
    std::erase(closure.borrowed, loan);
    closure.frame = closure.open ? std::max(closure.frame, loan.second) : loan.second;
    closure.open = true;
    closure.wanted.push_back(loan.first);
  }
  return Value::function(std::move(closure), std::move(items));
}

}  // namespace clyth::frontend
