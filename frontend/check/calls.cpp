#include <fmt/core.h>

#include "frontend/check/check.hpp"
#include "frontend/check/messages.hpp"
#include "frontend/check/specializer.hpp"
#include "frontend/library/library.hpp"

namespace clyth::frontend {
namespace {

/// Whether a function takes every item of its argument at once, so that a generator expression
/// passed to it is as good as a list.
bool drains(const Value& callee) {
  if (!callee.is(Kind::Native)) return false;
  const std::string& name = callee.text();
  return name == "builtins.sum" || name == "builtins.min" || name == "builtins.max" ||
         name == "builtins.tuple" || name == "builtins.list" || name == "math.prod";
}

[[noreturn]] void fail_in_call(const Closure& callee, Span span, std::string message,
                               std::string hint) {
  Diagnostic error = ir::error_at(span, std::move(message), std::move(hint));
  error.notes.push_back(
      {fmt::format("'{}' is defined here", callee.name()), callee.span().location()});
  throw CompileError(std::move(error));
}

Value call_function(Context& ctx, const Value& open, const Arguments& arguments) {
  const Value function = lend(ctx, open, arguments.span);
  const Closure& closure = function.closure();
  if (closure.declaration.kernel) {
    fail_in_call(closure, arguments.span,
                 fmt::format("'{}' is a kernel, which only the host can launch", closure.name()),
                 "move its body to a plain function, and call that");
  }
  std::vector<Value> given;
  std::vector<std::string_view> keywords;
  for (const Operand& argument : arguments.positional) {
    given.push_back(lend(ctx, argument.value, argument.span));
  }
  for (const auto& [name, argument] : arguments.keywords) {
    given.push_back(lend(ctx, argument.value, argument.span));
    keywords.emplace_back(name);
  }
  for (const ast::Parameter& parameter : closure.parameters()) {
    if (parameter.form != ast::Parameter::Form::Keywords) continue;
    fail_in_call(closure, arguments.span,
                 fmt::format("kernels cannot use '**{}', which is a dict", parameter.name),
                 "name each keyword parameter");
  }
  Matching matching = match_arguments(closure, arguments.positional.size(), keywords);
  if (!matching.error.empty()) {
    fail_in_call(closure, arguments.span, std::move(matching.error), std::move(matching.hint));
  }

  std::vector<Value> values;
  for (const ast::Parameter& parameter : closure.parameters()) {
    const int index = matching.arguments[values.size()];
    if (parameter.form == ast::Parameter::Form::Variadic) {
      const auto rest = std::span(given).first(arguments.positional.size());
      const auto extra = rest.subspan(matching.variadic_start);
      values.push_back(Value::of(Kind::Tuple, std::vector(extra.begin(), extra.end())));
    } else if (index != Matching::kMissing) {
      values.push_back(given[index]);
    } else if (std::optional<Value> fallback = default_of(function, parameter)) {
      values.push_back(std::move(*fallback));
    } else {
      fail_in_call(closure, arguments.span,
                   fmt::format("{}() is missing its argument '{}'", closure.name(), parameter.name),
                   {});
    }
  }
  return take_back(ctx, ctx.specializer.call(ctx, function, values, arguments.span));
}

}  // namespace

Value evaluate_call(Context& ctx, const ast::Call& node) {
  const Operand callee = operand(ctx, *node.func);
  // A refusal of the callee says more than one of its arguments would.
  check_usable(callee);
  if (callee.value.is(Kind::Native)) {
    const std::string& name = callee.value.text();
    if (name == "builtins.print") return evaluate_print(ctx, callee, node);
    if (name == "builtins.breakpoint" && ctx.specializer.settings.skips_debugging) return {};
    check_callable(callee);
  }

  const Override in_index(ctx.in_index, false);
  Arguments arguments{.span = node.span};
  const auto* generator = node.args.empty() ? nullptr : node.args[0]->as<ast::GeneratorExp>();
  const bool is_used_once = ctx.evaluating() && callee.value.is(Kind::Native);
  if (generator != nullptr && (drains(callee.value) || is_used_once)) {
    arguments.positional = evaluate_all(ctx, node.args.subspan(1));
    arguments.positional.insert(
        arguments.positional.begin(),
        {comprehend(ctx, *generator->element, generator->generators), generator->span});
  } else {
    arguments.positional = evaluate_all(ctx, node.args);
  }
  for (const ast::Keyword& keyword : node.keywords) {
    if (keyword.name.empty()) {
      outside_subset(keyword.span, "'**' in a call", "name each keyword argument");
    }
    arguments.keywords.push_back({std::string(keyword.name), operand(ctx, *keyword.value)});
  }
  return call(ctx, callee, arguments);
}

Value call(Context& ctx, const Operand& callee, const Arguments& arguments) {
  check_usable(callee);
  switch (callee.value.kind) {
    case Kind::Function: return call_function(ctx, callee.value, arguments);
    case Kind::Native: return call_native(ctx, callee, arguments);
    case Kind::Decorator: return decorate(callee.value.declaration(), arguments);
    case Kind::Type:
      if (!arguments.keywords.empty()) {
        fail(arguments.keywords[0].operand.span,
             fmt::format("{}() takes no keyword arguments", callee.value.type().name()));
      }
      return construct(ctx, callee.value.type(), arguments.positional, arguments.span);
    default:
      fail(callee.span, fmt::format("{} cannot be called", describe(callee.value)),
           callee.value.is(Kind::Array) || callee.value.is_sequence() ? "index it with [...]" : "");
  }
}

}  // namespace clyth::frontend
