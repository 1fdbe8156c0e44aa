#include "frontend/frontend.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "frontend/check/specializer.hpp"
#include "frontend/library/library.hpp"

namespace clyth::frontend {
namespace {

[[noreturn]] void refuse_constant(Span span) {
  fail(span, "this cannot be worked out at compile time", "compute it inside the kernel");
}

Value finish_constant(Context& ctx, const Value& value, Span span) {
  Value settled = settle(ctx, value, span);
  if (!ctx.function.body.empty()) refuse_constant(span);
  return settled;
}

/// A built-in that the host lacks stays an expression, which only a kernel's body can use.
Value for_host(const Value& value, Span span) {
  if (!is_static(value)) refuse_constant(span);
  return freeze(value, "");
}

}  // namespace

Specialization specialize(const Value& kernel, std::span<const Value> arguments,
                          Settings settings) {
  return Specializer(settings, false).specialize_kernel(kernel, arguments);
}

Value evaluate_constant(const ast::Expr& node, std::shared_ptr<const ast::Tree> tree,
                        Namespace& visible, std::shared_ptr<Namespace> globals) {
  Specializer specializer({}, true);
  Context ctx(specializer, std::move(tree), std::move(globals));
  ctx.root.visible = &visible;
  ctx.span = node.span;
  return finish_constant(ctx, evaluate(ctx, node), node.span);
}

Value evaluate_text(std::string_view text, std::string origin, std::shared_ptr<Namespace> names) {
  const auto tree = ast::parse_expression(ast::decode_source(std::move(origin), std::string(text)));
  if (!tree->errors.empty()) throw CompileError(tree->errors);
  const ast::Expr& node = *tree->body.front()->to<ast::ExprStmt>().value;
  Namespace& visible = *names;
  return for_host(evaluate_constant(node, tree, visible, std::move(names)), node.span);
}

Value call_constant(const Value& function, const std::vector<Value>& arguments, Span span) {
  Specializer specializer({}, true);
  Context ctx(specializer, nullptr, nullptr);
  ctx.span = span;
  Arguments given{.span = span};
  for (const Value& argument : arguments) given.positional.push_back({argument, span});
  return for_host(finish_constant(ctx, call(ctx, {function, span}, given), span), span);
}

std::optional<TypeSpec> annotation_of(const Closure& function, const ast::Parameter& parameter) {
  Value value;
  if (function.annotations) {
    for (const auto& [name, annotation] : *function.annotations) {
      if (name == parameter.name) value = annotation;
    }
  } else if (parameter.annotation != nullptr) {
    value = evaluate_constant(*parameter.annotation, function.tree, *function.globals,
                              function.globals);
  }
  if (value.is(Kind::String)) {
    const std::string text = value.text();
    with_note(
        [&] {
          return Note{"in this annotation", parameter.span.location()};
        },
        [&] { value = evaluate_text(text, "<annotation>", function.globals); });
  }
  if (value.is(Kind::Type)) return value.type();
  refuse_missing_type({value, parameter.span});
  return std::nullopt;  // `np.ndarray` or `Callable` says nothing that the compiler can use
}

std::optional<Value> default_of(const Value& function, const ast::Parameter& parameter) {
  const auto& names = function.closure().defaulted;
  const auto found = std::ranges::find(names, parameter.name);
  if (found == names.end()) return std::nullopt;
  return function.items()[found - names.begin()];
}

Matching match_arguments(const Closure& function, std::size_t positional,
                         std::span<const std::string_view> keywords) {
  using Form = ast::Parameter::Form;
  const auto parameters = function.parameters();
  Matching result{std::vector<int>(parameters.size(), Matching::kMissing)};

  std::size_t slots = 0;
  while (slots < parameters.size() && parameters[slots].form <= Form::Normal) ++slots;
  result.variadic_start = std::min(slots, positional);
  for (std::size_t i = 0; i < result.variadic_start; ++i) result.arguments[i] = static_cast<int>(i);
  const bool is_variadic = slots < parameters.size() && parameters[slots].form == Form::Variadic;
  if (positional > slots && !is_variadic) {
    result.error =
        fmt::format("{}() takes {} positional argument{} but {} {} given", function.name(), slots,
                    slots == 1 ? "" : "s", positional, positional == 1 ? "was" : "were");
    return result;
  }

  for (std::size_t k = 0; k < keywords.size(); ++k) {
    const auto found = std::ranges::find_if(parameters, [&](const ast::Parameter& p) {
      return p.name == keywords[k] && (p.form == Form::Normal || p.form == Form::KeywordOnly);
    });
    if (found == parameters.end()) {
      std::vector<std::string> names;
      for (const ast::Parameter& p : parameters) {
        if (p.name != keywords[k]) names.emplace_back(p.name);
      }
      result.error =
          function.is_library()
              ? fmt::format("{}() takes no argument '{}' in kernels", function.name(), keywords[k])
              : fmt::format("{}() got an unexpected keyword argument '{}'", function.name(),
                            keywords[k]);
      result.hint = ir::did_you_mean(keywords[k], names);
      return result;
    }
    int& slot = result.arguments[found - parameters.begin()];
    if (slot != Matching::kMissing) {
      result.error =
          fmt::format("{}() got multiple values for argument '{}'", function.name(), keywords[k]);
      return result;
    }
    slot = static_cast<int>(positional + k);
  }
  return result;
}

}  // namespace clyth::frontend
