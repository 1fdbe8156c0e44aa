#include <fmt/core.h>

#include <algorithm>

#include "frontend/check/arrays.hpp"
#include "frontend/check/generators.hpp"
#include "frontend/check/messages.hpp"
#include "frontend/check/objects.hpp"
#include "frontend/check/specializer.hpp"
#include "frontend/library/library.hpp"
#include "frontend/library/native.hpp"

namespace clyth::frontend {
namespace {

/// Whether a function only goes through its argument, to the end, so that a list comprehension
/// passed to it is as good as a generator expression, and may have a length that only run time
/// knows.
bool drains(const Value& callee) {
  return callee.is(Kind::Native) &&
         has_word("builtins.sum builtins.min builtins.max math.prod", callee.text());
}

/// The number of positional arguments that a call must have, if there is just one.
std::optional<std::size_t> arity_of(const Value& callee) {
  const auto less = [](std::optional<std::size_t> count, std::size_t given) {
    return count && *count >= given ? std::optional(*count - given) : std::nullopt;
  };
  if (callee.is(Kind::Type) && callee.type().dtype.lanes > 1) return callee.type().dtype.lanes;
  if (callee.is(Kind::Bound)) return less(arity_of(callee.items()[0]), callee.items().size() - 1);
  if (callee.is(Kind::Class)) {
    const std::optional<Member> init = find_member(callee.cls(), "__init__");
    if (init && init->value.is(Kind::Function)) return less(arity_of(init->value), 1);
    const auto& fields = callee.cls()->fields;
    const auto is_required = [](const Class::Field& field) {
      return field.init && !field.fallback && !field.keyword_only;
    };
    return std::ranges::all_of(fields, is_required) ? std::optional(fields.size()) : std::nullopt;
  }
  if (!callee.is(Kind::Function) || !callee.closure().defaulted.empty()) return std::nullopt;
  const auto parameters = callee.closure().parameters();
  const auto is_positional = [](const ast::Parameter& p) {
    return p.form <= ast::Parameter::Form::Normal;
  };
  return std::ranges::all_of(parameters, is_positional) ? std::optional(parameters.size())
                                                        : std::nullopt;
}

[[noreturn]] void fail_in_call(const Closure& callee, Span span, std::string message,
                               std::string hint) {
  Diagnostic error = ir::error_at(span, std::move(message), std::move(hint));
  if (!callee.is_library())
    error.notes.push_back(
        {fmt::format("'{}' is defined here", callee.name()), callee.span().location()});
  throw CompileError(std::move(error));
}

Value call_function(Context& ctx, const Value& open, const Arguments& arguments) {
  // What runs in place sees the caller's variables and expressions as they are.
  const bool is_generator = ctx.specializer.scope_of(*open.closure().node).first_yield != nullptr;
  const bool is_library = open.closure().is_library();
  const auto cannot_be_kept = [](const Operand& argument) {
    return argument.value.is(Kind::Fused) && !can_be_kept(argument.value);
  };
  const bool is_inline =
      is_library || (!is_generator && std::ranges::any_of(arguments.positional, cannot_be_kept));
  const auto pass = [&](const Value& value, Span span) {
    if (!is_library && !(is_inline && cannot_be_kept({value, span})))
      return is_inline || is_generator ? settle(ctx, value, span) : lend(ctx, value, span);
    check_current(ctx, {value, span});
    return refresh(ctx, value, span);
  };
  const Value function = pass(open, arguments.span);
  const Closure& closure = function.closure();
  if (closure.declaration.kernel) {
    fail_in_call(closure, arguments.span,
                 fmt::format("'{}' is a kernel, which only the host can launch", closure.name()),
                 "move its body to a plain function, and call that");
  }
  std::vector<Value> given;
  std::vector<std::string_view> keywords;
  for (const Operand& argument : arguments.positional) {
    given.push_back(pass(argument.value, argument.span));
  }
  const auto parameters = closure.parameters();
  const bool collects =
      !parameters.empty() && parameters.back().form == ast::Parameter::Form::Keywords;
  Layout other_names;
  std::vector<Value> others;
  for (const auto& [name, argument] : arguments.keywords) {
    const auto parameter = std::ranges::find(parameters, name, &ast::Parameter::name);
    const bool is_named =
        parameter != parameters.end() && (parameter->form == ast::Parameter::Form::Normal ||
                                          parameter->form == ast::Parameter::Form::KeywordOnly);
    if (collects && !is_named) {
      others.push_back(pass(argument.value, argument.span));
      other_names.fields.push_back(name);
    } else {
      given.push_back(pass(argument.value, argument.span));
      keywords.emplace_back(name);
    }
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
    } else if (parameter.form == ast::Parameter::Form::Keywords) {
      values.push_back(
          Value{.kind = Kind::Keywords, .payload = std::make_shared<const Layout>(other_names)}
              .with_items(others));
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
  if (is_generator) return make_generator(function, std::move(values));
  return is_inline ? call_inline(ctx, function, values, arguments.span)
                   : ctx.specializer.call(ctx, function, values, arguments.span);
}

void add_keywords(Arguments& arguments, const ast::Keyword& keyword, const Operand& given) {
  const auto add = [&](std::string_view name, const Value& value) {
    if (std::ranges::count(arguments.keywords, name, &Arguments::Keyword::name) > 0) {
      fail(keyword.span,
           fmt::format("the call has multiple values for keyword argument '{}'", name));
    }
    arguments.keywords.push_back({std::string(name), {value, given.span}});
  };
  if (!keyword.name.empty()) return add(keyword.name, given.value);
  if (!given.value.is(Kind::Keywords))
    outside_subset(keyword.span, "dicts", "name each keyword argument");
  for (std::size_t i = 0; i < given.value.items().size(); ++i)
    add(given.value.layout()->fields[i], given.value.items()[i]);
}

Value call_bound(Context& ctx, const Operand& callee, const Arguments& arguments) {
  const auto items = callee.value.items();
  const std::vector<std::string>& names = callee.value.layout()->fields;
  Arguments all{{}, arguments.keywords, arguments.span};
  for (const Value& item : items.subspan(1, items.size() - 1 - names.size()))
    all.positional.push_back({item, callee.span});
  all.positional.insert(all.positional.end(), arguments.positional.begin(),
                        arguments.positional.end());
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (std::ranges::count(arguments.keywords, names[i], &Arguments::Keyword::name) > 0) continue;
    all.keywords.push_back({names[i], {items[items.size() - names.size() + i], callee.span}});
  }
  return call(ctx, {items[0], callee.span}, all);
}

/// One of NumPy's functions of scalars, on arrays.
Value call_elementwise(Context& ctx, const Value& function, const Arguments& arguments) {
  std::vector<Value> options;
  std::vector<std::string> names;
  for (const auto& [name, option] : arguments.keywords) {
    options.push_back(keep(ctx, option.value));
    names.push_back(name);
  }
  return map_arrays(ctx, make_bound(function, std::move(options), std::move(names)),
                    arguments.positional, arguments.span);
}

/// A function or a type that the compiler provides. None of those is ever given a union.
Value call_provided(Context& ctx, const Operand& callee, Arguments arguments) {
  const bool is_native = callee.value.is(Kind::Native);
  const std::string_view name = is_native ? std::string_view(callee.value.text()) : "";
  if (is_native && !is_native_function(name)) {
    if (const Value written = written_function(name); written.is(Kind::Function))
      return call_function(ctx, written, arguments);
  }
  const bool takes_numbers = !is_native || name.starts_with("math.") || name.starts_with("numpy.");
  std::vector<Operand*> all;
  for (Operand& argument : arguments.positional) all.push_back(&argument);
  for (Arguments::Keyword& keyword : arguments.keywords) all.push_back(&keyword.operand);
  for (Operand* argument : all) {
    *argument = refresh(ctx, *argument);
    if (argument->value.is(Kind::Union) && !name.starts_with("dataclasses.") &&
        !name.starts_with("_clyth.")) {
      return dispatch(ctx, Operand(*argument), [&](const Operand& one) {
        *argument = one;
        return call_provided(ctx, callee, arguments);
      });
    }
    const bool is_bool = !is_native && callee.value.type().dtype.scalar == Scalar::Bool;
    if (!takes_numbers || is_bool || !argument->value.is(Kind::Object)) continue;
    if (name.starts_with("numpy.") && !class_of(argument->value)->is_int) continue;
    if (has_word("math.floor math.ceil math.trunc", is_native ? name : "?")) {
      const std::optional<Value> method =
          find_method(argument->value, fmt::format("__{}__", name.substr(name.find('.') + 1)));
      if (method) return call(ctx, *method, {}, arguments.span);
    }
    const bool is_int = !is_native && is_integer(callee.value.type().dtype.scalar);
    argument->value = overloaded_number(ctx, *argument, is_int ? "__int__" : "__float__")
                          .value_or(argument->value);
  }
  const auto has_axes = [](const Operand& argument) {
    return argument.value.is_array() || is_array_like(argument.value);
  };
  if (is_native) {
    const bool maps = name.starts_with("numpy.") &&
                      is_elementwise(name.substr(name.find('.') + 1)) &&
                      std::ranges::any_of(arguments.positional, has_axes);
    return maps ? call_elementwise(ctx, callee.value, arguments)
                : call_native(ctx, callee, arguments);
  }
  const TypeSpec& type = callee.value.type();
  if (!arguments.keywords.empty())
    fail(arguments.keywords[0].operand.span,
         fmt::format("{}() takes no keyword arguments", type.name()));
  if (type.dtype.record != nullptr)
    fail(callee.span, "a record dtype cannot be called", "use np.zeros(n, dtype)");
  if (arguments.positional.size() == 1 && arguments.positional[0].value.is_array()) {
    Operand& array = arguments.positional[0];
    if (type.dtype.lanes > 1 && array.value.rank() == 1 && array.value.dtype().lanes == 1) {
      array.value = Value::of(Kind::Tuple, items_of(ctx, array, type.dtype.lanes));
    } else if (!type.weak || array.value.rank() == 0) {
      return map_arrays(ctx, callee.value, {array}, arguments.span);
    }
  }
  return construct(ctx, type, arguments.positional, arguments.span);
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
  if (!node.args.empty() && node.args[0]->kind == ast::Kind::ListComp && drains(callee.value) &&
      !ctx.evaluating()) {
    arguments.positional.push_back({generator_expression(ctx, *node.args[0]), node.args[0]->span});
    for (Operand& other : evaluate_all(ctx, node.args.subspan(1)))
      arguments.positional.push_back(std::move(other));
  } else {
    const bool has_star = std::ranges::count(node.args, ast::Kind::Starred, &ast::Expr::kind) > 0;
    arguments.positional = evaluate_all(
        ctx, node.args, has_star && node.keywords.empty() ? arity_of(callee.value) : std::nullopt);
  }
  for (const ast::Keyword& keyword : node.keywords) {
    add_keywords(arguments, keyword, operand(ctx, *keyword.value));
  }
  return call(ctx, callee, arguments);
}

Value call(Context& ctx, const Operand& callee, const Arguments& arguments) {
  const Step step(arguments.span);
  check_usable(callee);
  switch (callee.value.kind) {
    case Kind::Function: return call_function(ctx, callee.value, arguments);
    case Kind::Native:
    case Kind::Type: return call_provided(ctx, callee, arguments);
    case Kind::Decorator: return decorate(callee.value.declaration(), arguments);
    case Kind::Bound: return call_bound(ctx, callee, arguments);
    case Kind::Class: return instantiate(ctx, callee.value.cls(), arguments);
    case Kind::Union:
      return dispatch(ctx, callee, [&](const Operand& one) { return call(ctx, one, arguments); });
    default:
      if (const std::optional<Value> method = find_method(callee.value, "__call__"))
        return call(ctx, {*method, callee.span}, arguments);
      fail(callee.span, fmt::format("{} cannot be called", describe(callee.value)),
           callee.value.is(Kind::Array) || callee.value.is_sequence() ? "index it with [...]" : "");
  }
}

}  // namespace clyth::frontend
