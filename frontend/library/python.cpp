// Python's built-in functions, and the operator module.
#include <fmt/core.h>

#include <algorithm>

#include "frontend/check/arrays.hpp"
#include "frontend/check/generators.hpp"
#include "frontend/check/objects.hpp"
#include "frontend/library/library.hpp"
#include "frontend/library/numbers.hpp"

namespace clyth::frontend {
namespace {

using ast::Operator;
using ir::Op;

Value make_range(const NativeCall& call) {
  std::vector<Value> parts;
  for (const Operand& part : call.positional(1, 3)) {
    parts.push_back(Value::integer(to_index(call.ctx, part, "a range's bound")));
  }
  if (parts.size() == 1) parts.insert(parts.begin(), Value::integer(Int128{0}));
  if (parts.size() == 2) parts.push_back(Value::integer(Int128{1}));
  ExprPtr& step = parts[2].expr;
  step = reuse(call.ctx, step, "step");
  require(call.ctx, ir::binary(Op::NotEqual, step, ir::index_constant(0)), call.span, "ValueError",
          "range() arg 3 must not be zero");
  return Value::of(Kind::Range, std::move(parts));
}

Value make_iterator(const NativeCall& call, std::vector<Value> items,
                    std::optional<Value> start = {}) {
  for (Value& source : items) {
    length_of(call.ctx, {source, call.span});
    spend(call.ctx, {source, call.span});
    if (source.is(Kind::Iterator)) source.id = 0;
  }
  if (start) items.push_back(std::move(*start));
  return fresh(Value::of(Kind::Iterator, std::string(call.name)).with_items(std::move(items)));
}

/// Calls the library's Python function of the same name.
Value call_written(const NativeCall& call, const Arguments& arguments) {
  return frontend::call(
      call.ctx, {written_function(fmt::format("builtins.{}", call.name)), call.span}, arguments);
}

bool has_positions(const Operand& iterable) {
  return !iterable.value.is(Kind::Generator) && !iterable.value.is(Kind::Union);
}

/// Whether the call is of a few items that can simply be written out.
bool has_few_items(const NativeCall& call) {
  constexpr Int128 kFew = 64;
  if (call.arguments.positional.empty()) return true;
  const Operand& iterable = call.arguments.positional[0];
  if (iterable.value.is_sequence()) return true;
  if (!has_positions(iterable) || iterable.value.is(Kind::Object) || iterable.value.is(Kind::Class))
    return false;
  return ir::constant_integer(*length_of(call.ctx, iterable)).value_or(kFew + 1) <= kFew;
}

std::optional<Value> call_special(const NativeCall& call, std::string_view name) {
  const auto& given = call.arguments.positional;
  const std::optional<Value> method =
      given.empty() ? std::nullopt : find_method(given[0].value, name);
  if (!method) return std::nullopt;
  return frontend::call(call.ctx, *method, {given.begin() + 1, given.end()}, call.span);
}

Value enumerate(const NativeCall& call) {
  const auto given = call.bind({"iterable", "start"}, 1);
  const Operand source = to_iterable(call.ctx, *given[0]);
  const ExprPtr start =
      given[1] != nullptr ? to_index(call.ctx, *given[1], "'start'") : ir::index_constant(0);
  if (!has_positions(source))
    return call_written(call, {{source, {Value::integer(start), call.span}}, {}, call.span});
  return make_iterator(call, {source.value}, Value::integer(start));
}

Value zip(const NativeCall& call) {
  Context& ctx = call.ctx;
  bool is_strict = false;
  for (const auto& [name, operand] : call.arguments.keywords) {
    if (name != "strict") fail(operand.span, fmt::format("zip() takes no argument '{}'", name));
    is_strict = to_constant_index(ctx, operand, "'strict'") != 0;
  }
  std::vector<Operand> iterables;
  for (const Operand& source : call.arguments.positional)
    iterables.push_back(to_iterable(ctx, source));
  if (!std::ranges::all_of(iterables, has_positions)) {
    Arguments arguments{std::move(iterables), {}, call.span};
    arguments.keywords.push_back({"strict", {Value::boolean(is_strict), call.span}});
    return call_written(call, arguments);
  }
  std::vector<Value> sources;
  for (const Operand& source : iterables) {
    const ExprPtr length = length_of(ctx, source);
    sources.push_back(source.value);
    if (!is_strict || sources.size() == 1) continue;
    require(ctx, ir::binary(Op::Equal, length, length_of(ctx, iterables[0])), source.span,
            "ValueError", "zip() arguments have different lengths");
  }
  return make_iterator(call, std::move(sources));
}

Value reversed(const NativeCall& call) {
  if (std::optional<Value> result = call_special(call, "__reversed__")) return std::move(*result);
  const Operand source =
      call.only().value.is(Kind::Class) ? to_iterable(call.ctx, call.only()) : call.only();
  if ((source.value.is(Kind::Iterator) && !is_run_time_slice(source.value)) ||
      source.value.is(Kind::Flat) || source.value.is(Kind::Generator)) {
    fail(source.span, fmt::format("{} is not reversible", describe(source.value)),
         "make a tuple of it first");
  }
  return make_iterator(call, {source.value});
}

Value length(const NativeCall& call) {
  if (const std::optional<Value> result = call_special(call, "__len__")) {
    return Value::integer(to_index(call.ctx, {*result, call.span}, "a length"));
  }
  if (call.only().value.is(Kind::Class))
    return Value::integer(length_of(call.ctx, to_iterable(call.ctx, call.only())));
  if ((call.only().value.is(Kind::Iterator) && !is_run_time_slice(call.only().value)) ||
      call.only().value.is(Kind::Generator)) {
    fail(call.span, fmt::format("{} has no len()", describe(call.only().value)));
  }
  return Value::integer(length_of(call.ctx, call.only()));
}

Value collect(const NativeCall& call) {
  const auto& given = call.positional(0, 1);
  std::vector<Value> items = given.empty() ? std::vector<Value>() : items_of(call.ctx, given[0]);
  return call.name == "tuple" ? Value::of(Kind::Tuple, std::move(items))
                              : fresh(Value::of(Kind::List, std::move(items)));
}

Value make_slice(const NativeCall& call) {
  std::vector<Value> parts;
  for (const Operand& part : call.positional(1, 3)) parts.push_back(part.value);
  if (parts.size() == 1) parts.insert(parts.begin(), Value());
  parts.resize(3);
  return Value::of(Kind::Slice, std::move(parts));
}

Value absolute(const NativeCall& call) {
  const Operand& x = call.only();
  if (std::optional<Value> result = call_special(call, "__abs__")) return std::move(*result);
  if (x.value.is_array()) return map_arrays(call.ctx, provided("builtins.abs"), {x}, call.span);
  check_number(x, "abs()");
  if (const auto integer = x.value.constant_integer(); integer && x.value.weak) {
    return Value::integer(*integer < 0 ? -*integer : *integer);
  }
  const Scalar scalar = x.value.expr->type->scalar();
  if (scalar == Scalar::Bool && x.value.weak) {
    return Value::integer(ir::convert(x.value.expr, Scalar::Int64));
  }
  if (scalar == Scalar::Bool || is_unsigned(scalar)) return x.value;
  return Value::number(ir::unary(Op::Abs, x.value.expr), x.value.weak);
}

/// Python keeps the first of the two unless the second is strictly better, which settles NaN.
Value better_of(const NativeCall& call, const Operand& first, const Operand& second) {
  Context& ctx = call.ctx;
  const bool is_min = call.name == "min";
  if (first.value.is_vector() || second.value.is_vector()) {
    fail(call.span, fmt::format("{}() cannot order vectors", call.name),
         fmt::format("use clrt.{} to take it lane by lane", call.name));
  }
  if (first.value.is(Kind::Number) && second.value.is(Kind::Number)) {
    const TypeSpec type = common_type(ctx, first, second, call.span);
    const Scalar scalar = type.dtype.scalar;
    const auto fits = [&](const Value& v) {
      const std::optional<Int128> known = v.constant_integer();
      if (known) return *known >= ir::lowest(scalar) && *known <= ir::highest(scalar);
      return ir::holds(scalar, v.expr->type->scalar());
    };
    if (is_integer(scalar) && fits(first.value) && fits(second.value) &&
        !(is_static(first.value) && is_static(second.value))) {
      return Value::number(
          ir::binary(is_min ? Op::Min : Op::Max, ir::convert(first.value.expr, scalar),
                     ir::convert(second.value.expr, scalar)),
          type.weak);
    }
  }
  const Operand a{keep(ctx, first.value), first.span};
  const Operand b{keep(ctx, second.value), second.span};
  const Value wins =
      compare(ctx, is_min ? ast::Comparison::Lt : ast::Comparison::Gt, b, a, call.span);
  return choose(
      ctx, truth(ctx, {wins, call.span}), [&] { return b.value; }, [&] { return a.value; },
      call.span);
}

Value extreme(const NativeCall& call) {
  const bool is_plain = call.arguments.keywords.empty() &&
                        (call.arguments.positional.size() > 1 || has_few_items(call));
  if (!is_plain) return call_written(call, call.arguments);
  std::vector<Operand> candidates = call.positional(1, kAnyNumber);
  if (candidates.size() == 1) {
    const Operand iterable = candidates[0];
    candidates.clear();
    for (Value& item : items_of(call.ctx, iterable)) {
      candidates.push_back({std::move(item), iterable.span});
    }
    if (candidates.empty()) fail(call.span, fmt::format("{}() of an empty sequence", call.name));
  }
  Operand best = candidates[0];
  for (const Operand& next : std::span(candidates).subspan(1)) {
    best = {keep(call.ctx, better_of(call, best, next), std::string(call.name)), call.span};
  }
  return best.value;
}

Value sum(const NativeCall& call) {
  if (!has_few_items(call)) return call_written(call, call.arguments);
  const auto given = call.bind({"iterable", "start"}, 1);
  Operand total = given[1] != nullptr ? *given[1] : Operand{Value::integer(Int128{0}), call.span};
  for (const Value& item : items_of(call.ctx, *given[0])) {
    total.value = keep(
        call.ctx,
        binary_operation(call.ctx, Operator::Add, total, {item, given[0]->span}, call.span), "sum");
  }
  return total.value;
}

Value any_or_all(const NativeCall& call) {
  if (!has_few_items(call) || call.only().value.has(Kind::Object))
    return call_written(call, call.arguments);
  const bool is_all = call.name == "all";
  ExprPtr result = ir::boolean(is_all);
  for (const Value& item : items_of(call.ctx, call.only())) {
    result = ir::binary(is_all ? Op::And : Op::Or, reuse(call.ctx, result),
                        truth(call.ctx, {item, call.only().span}));
  }
  return Value::number(result, true);
}

Value round(const NativeCall& call) {
  if (std::optional<Value> result = call_special(call, "__round__")) return std::move(*result);
  const auto& given = call.positional(1, 2);
  if (given.size() == 2) return round_to_digits(call);
  Operand x = given[0];
  check_number(x, "round()");
  if (is_float(scalar_type(call.ctx, x.value).scalar)) {
    x.value.expr = ir::intrinsic("rint", {x.value.expr});
  }
  return construct(call.ctx, {{Scalar::Int64}, true}, {x}, call.span);
}

Value divmod(const NativeCall& call) {
  const auto& given = call.positional(2, 2);
  const Operand a{keep(call.ctx, given[0].value), given[0].span};
  const Operand b{keep(call.ctx, given[1].value), given[1].span};
  Value quotient = binary_operation(call.ctx, Operator::FloorDiv, a, b, call.span);
  Value rest = binary_operation(call.ctx, Operator::Mod, a, b, call.span);
  return Value::of(Kind::Tuple, {std::move(quotient), std::move(rest)});
}

Value power(const NativeCall& call) {
  const auto& given = call.positional(2, 3);
  if (given.size() == 3) return modular_power(call);
  return binary_operation(call.ctx, Operator::Pow, given[0], given[1], call.span);
}

bool is_instance(const Context& ctx, const Value& value, const Operand& type) {
  const Value& wanted = type.value;
  if (is_run_time_slice(value))
    fail(type.span, "a slice of a run-time length can only be indexed and iterated");
  if (wanted.is(Kind::Class))
    return class_of(value) && class_of(value)->derives_from(*wanted.cls());
  if (wanted.is(Kind::Tuple)) {
    return std::ranges::any_of(wanted.items(), [&](const Value& one) {
      return is_instance(ctx, value, {one, type.span});
    });
  }
  const ir::ScalarType own = value.is_scalar() ? scalar_type(ctx, value) : ir::ScalarType{};
  if (wanted.is(Kind::Type) && !wanted.type().shape) {
    const TypeSpec& spec = wanted.type();
    if (value.is(Kind::Object) && class_of(value)->is_int)
      return is_instance(ctx, value.items()[0], type);
    if (!value.is_numeric()) return false;
    if (!spec.weak) return !value.weak && value.expr->type->dtype == spec.dtype;
    if (value.is_vector()) return false;
    // In Python a bool is an int, and NumPy's float64 is a float.
    if (is_complex(spec.dtype.scalar))
      return own.weak ? is_complex(own.scalar) : own.scalar == Scalar::Complex128;
    if (is_float(spec.dtype.scalar)) {
      return own.weak ? is_float(own.scalar) : own.scalar == Scalar::Float64;
    }
    return own.weak && (own.scalar == Scalar::Bool || own.scalar == spec.dtype.scalar);
  }
  const std::string name = wanted.is(Kind::Native) ? wanted.text() : "";
  if (name == "builtins.tuple") return value.is(Kind::Tuple);
  if (name == "builtins.list") return value.is_list();
  if (name == "builtins.object") return true;
  if (name == "builtins.slice") return value.is(Kind::Slice);
  if (name == "numpy.number" || name == "numpy.generic")
    return value.is_scalar() && !own.weak &&
           (name == "numpy.generic" || own.scalar != Scalar::Bool);
  if (name == "builtins.str") return value.is(Kind::String);
  if (name == "numpy.ndarray") return value.is_array();
  if (name == "numpy.integer") return value.is_scalar() && !own.weak && is_integer(own.scalar);
  if (name == "numpy.floating") return value.is_scalar() && !own.weak && is_float(own.scalar);
  check_usable(type);
  fail(type.span, fmt::format("isinstance() cannot test for {}", describe(wanted)));
}

Value isinstance(const NativeCall& call) {
  const auto& given = call.positional(2, 2);
  check_usable(given[0]);
  return Value::boolean(is_instance(call.ctx, given[0].value, given[1]));
}

Value type_of(const NativeCall& call) {
  const Value& value = call.only().value;
  if (const ClassPtr type = class_of(value)) return class_value(type);
  check_number(call.only(), "type()");
  DType dtype = held_type(call.ctx, value)->dtype;
  if (value.weak) dtype.scalar = ir::weak_type(dtype.scalar, Scalar::Float64);
  return Value::of(Kind::Type, TypeSpec{dtype, value.weak});
}

template <Operator op>
Value apply_operator(const NativeCall& call) {
  const auto& given = call.positional(2, 2);
  return binary_operation(call.ctx, op, given[0], given[1], call.span);
}

template <ast::Comparison op>
Value apply_comparison(const NativeCall& call) {
  const auto& given = call.positional(2, 2);
  return compare(call.ctx, op, given[0], given[1], call.span);
}

template <ast::UnaryOperator op>
Value apply_unary(const NativeCall& call) {
  return unary_operation(call.ctx, op, call.only(), call.span);
}

}  // namespace

std::span<const Native> python_functions() {
  static constexpr Native kFunctions[] = {
      {"range", make_range},
      {"len", length},
      {"enumerate", enumerate},
      {"zip", zip},
      {"reversed", reversed},
      {"tuple list", collect},
      {"iter", [](const NativeCall& call) { return to_generator(call.ctx, call.only()); }},
      {"slice", make_slice},
      {"abs", absolute},
      {"min max", extreme},
      {"sum", sum},
      {"any all", any_or_all},
      {"round", round},
      {"divmod", divmod},
      {"pow", power},
      {"isinstance", isinstance},
      {"type", type_of},
  };
  return kFunctions;
}

std::span<const Native> operator_functions() {
  using ast::Comparison;
  static constexpr Native kFunctions[] = {
      {"add", apply_operator<Operator::Add>},
      {"sub", apply_operator<Operator::Sub>},
      {"mul", apply_operator<Operator::Mult>},
      {"truediv", apply_operator<Operator::Div>},
      {"floordiv", apply_operator<Operator::FloorDiv>},
      {"mod", apply_operator<Operator::Mod>},
      {"pow", apply_operator<Operator::Pow>},
      {"and_", apply_operator<Operator::BitAnd>},
      {"or_", apply_operator<Operator::BitOr>},
      {"xor", apply_operator<Operator::BitXor>},
      {"lshift", apply_operator<Operator::LShift>},
      {"rshift", apply_operator<Operator::RShift>},
      {"eq", apply_comparison<Comparison::Eq>},
      {"ne", apply_comparison<Comparison::NotEq>},
      {"lt", apply_comparison<Comparison::Lt>},
      {"le", apply_comparison<Comparison::LtE>},
      {"gt", apply_comparison<Comparison::Gt>},
      {"ge", apply_comparison<Comparison::GtE>},
      {"neg", apply_unary<ast::UnaryOperator::USub>},
      {"pos", apply_unary<ast::UnaryOperator::UAdd>},
      {"invert", apply_unary<ast::UnaryOperator::Invert>},
      {"matmul", apply_operator<Operator::MatMult>},
      {"abs", absolute},
  };
  return kFunctions;
}

}  // namespace clyth::frontend
