#include "frontend/check/messages.hpp"

#include <fmt/core.h>

#include "frontend/check/specializer.hpp"
#include "frontend/library/library.hpp"

namespace clyth::frontend {
namespace {

/// Adds an exception's argument to its message. Run-time numbers are filled in when it is raised.
void add_to_message(Context& ctx, const ast::Expr& node, ir::Fault& fault,
                    std::vector<ExprPtr>& values) {
  if (const auto* joined = node.as<ast::JoinedStr>()) {
    for (const ast::Expr* part : joined->values) add_to_message(ctx, *part, fault, values);
    return;
  }
  const auto* field = node.as<ast::FormattedValue>();
  if (field != nullptr && (field->format_spec != nullptr || field->conversion != 0)) {
    not_yet(node.span, "conversions and format specifications in f-strings", "write a bare {name}");
  }
  const Value value = evaluate(ctx, field != nullptr ? *field->value : node);
  if (value.is(Kind::String)) {
    fault.message.back() += value.text();
  } else if (const auto number = value.constant_number()) {
    fault.message.back() += number->str();
  } else if (is_static(value)) {
    fault.message.back() += represent(value);
  } else if (!value.is_scalar()) {
    fail(node.span, fmt::format("a message cannot show a run-time {}", describe(value)),
         "show its numbers one by one");
  } else if (values.size() < ir::kMostFaultValues) {
    values.push_back(value.expr);
    fault.message.emplace_back();
  } else {
    fail(node.span,
         fmt::format("a message can show at most {} run-time scalars", ir::kMostFaultValues));
  }
}

[[noreturn]] void raise_exception(Context& ctx, std::string name, const ast::Expr* message,
                                  Span span) {
  ir::Fault fault{std::move(name), {""}, span};
  std::vector<ExprPtr> values;
  if (message != nullptr) add_to_message(ctx, *message, fault, values);
  raise(ctx, std::move(fault), std::move(values));
}

}  // namespace

void check_raise(Context& ctx, const ast::Raise& node) {
  if (node.exception == nullptr) fail(node.span, "there is no exception to raise again");
  const auto* with_message = node.exception->as<ast::Call>();
  const ast::Expr& type = with_message != nullptr ? *with_message->func : *node.exception;
  const Operand exception = operand(ctx, type);
  check_usable(exception);
  const std::string_view name = exception_name(exception.value);
  if (name.empty()) {
    fail(type.span, fmt::format("cannot raise {}", describe(exception.value)),
         "raise one of Python's own exceptions, such as ValueError");
  }
  const ast::Expr* message = nullptr;
  if (with_message != nullptr) {
    if (with_message->args.size() > 1 || !with_message->keywords.empty()) {
      fail(with_message->span, "an exception in a kernel takes one message", "use an f-string");
    }
    if (!with_message->args.empty()) message = with_message->args[0];
  }
  raise_exception(ctx, std::string(name), message, node.span);
}

void check_assert(Context& ctx, const ast::Assert& node) {
  const ExprPtr test = condition(ctx, *node.test);
  if (!ctx.specializer.settings.asserts) return;
  choose(
      ctx, test, [] { return Value(); },
      [&]() -> Value { raise_exception(ctx, "AssertionError", node.message, node.span); },
      node.span);
}

Value evaluate_print(Context& ctx, const Operand& callee, const ast::Call& /*node*/) {
  if (!ctx.specializer.settings.skips_debugging) check_callable(callee);
  return {};
}

Value evaluate_fstring(Context& /*ctx*/, const ast::JoinedStr& node) {
  outside_subset(node.span, "f-strings here", "they work as the message of assert and raise");
}

}  // namespace clyth::frontend
