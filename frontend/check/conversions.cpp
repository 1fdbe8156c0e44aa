// Turning one type of number into another, implicitly or by calling a type.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>

#include "frontend/check/check.hpp"
#include "ir/evaluate.hpp"

namespace clyth::frontend {
namespace {

using ir::Op;

ExprPtr cast_constant(const Operand& operand, Int128 value, Scalar to, bool must_fit) {
  if (must_fit && is_integer(to) && (value < ir::lowest(to) || value > ir::highest(to))) {
    const bool is_big = operand.value.is(Kind::BigInt) && to == Scalar::Int64;
    fail(operand.span,
         fmt::format("Python integer {} is out of bounds for {}", to_string(value), name_of(to)),
         is_big ? "an int has 64 bits; convert the other operand with uint64(...)"
                : "convert the other operand to a wider type, or this one explicitly to wrap it");
  }
  return ir::constant(ir::make_number(to, value));
}

void require_fit(Context& ctx, const ExprPtr& value, Scalar to, Span span) {
  const Scalar from = value->type->scalar();
  ExprPtr fits = ir::boolean(true);
  if (ir::lowest(from) < ir::lowest(to)) {
    fits = ir::binary(Op::GreaterEqual, value, ir::constant(value->type, ir::lowest(to)));
  }
  if (ir::highest(from) > ir::highest(to)) {
    fits = ir::binary(Op::And, fits,
                      ir::binary(Op::LessEqual, value, ir::constant(value->type, ir::highest(to))));
  }
  require(ctx, fits, span, "OverflowError",
          fmt::format("Python integer {{}} out of bounds for {}", name_of(to)), {value});
}

ExprPtr cast_scalar(Context& ctx, const Operand& operand, Scalar to, Cast mode) {
  const Value& value = operand.value;
  const bool must_fit =
      mode != Cast::Explicit && (value.weak || (mode == Cast::Store && is_signed(to)));
  if (const auto integer = value.constant_integer()) {
    return cast_constant(operand, *integer, to, must_fit);
  }
  ExprPtr expr = value.expr;
  const Scalar from = expr->type->scalar();
  if (is_complex(from) && !is_complex(to) && to != Scalar::Bool) {
    fail(operand.span, fmt::format("cannot convert {} to a real number", describe(value)),
         "take its .real, .imag or abs(...)");
  }
  if (must_fit && is_integer(from) && is_integer(to) && !ir::holds(to, from)) {
    expr = reuse(ctx, expr, "value");
    require_fit(ctx, expr, to, operand.span);
  }
  return ir::convert(expr, to);
}

ExprPtr build_vector(Context& ctx, const ir::Type* type, const std::vector<Operand>& parts,
                     Cast mode, Span span) {
  std::vector<ExprPtr> lanes;
  int count = 0;
  for (const Operand& part : parts) {
    check_number(part, type->name());
    const int width = held_type(ctx, part.value)->lanes();
    lanes.push_back(cast(ctx, part, ir::number_type(type->scalar(), width), mode));
    count += width;
  }
  if (count != type->lanes() && count != 1) {
    fail(span,
         fmt::format("{} has {} lanes, and this gives {}", type->name(), type->lanes(), count));
  }
  return ir::vector(type, std::move(lanes));
}

Value parse_float(const Operand& text) {
  const std::string& digits = text.value.text();
  char* end = nullptr;
  const double value = std::strtod(digits.c_str(), &end);
  if (digits.empty() || *end != '\0' || digits.find_first_of("xX(") != std::string::npos) {
    fail(text.span, fmt::format("could not convert string to float: '{}'", digits));
  }
  return Value::number(Number::python_float(value));
}

Value construct_weak(Context& ctx, Scalar scalar, const Operand& argument) {
  const std::optional<Number> number = argument.value.constant_number();
  if (is_inexact(scalar) || is_complex(scalar_type(ctx, argument.value).scalar)) {
    const Scalar to =
        ir::weak_type(scalar, is_static(argument.value) ? Scalar::Float64 : ctx.real());
    return Value::number(cast_scalar(ctx, argument, to, Cast::Explicit), true);
  }
  if (const auto integer = argument.value.constant_integer()) return Value::integer(*integer);
  if (number) {
    if (!(std::fabs(number->real) < 0x1p126)) {
      fail(argument.span, fmt::format("cannot convert {} to an integer", number->str()));
    }
    return Value::integer(static_cast<Int128>(number->real));
  }
  return Value::integer(ir::convert(argument.value.expr, Scalar::Int64));
}

Value construct_complex(Context& ctx, const TypeSpec& type, const Operand& real,
                        const Operand& imag) {
  const bool is_constant = is_static(real.value) && is_static(imag.value);
  const ir::Type* part = ir::number_type(!type.weak    ? part_of(type.dtype.scalar)
                                         : is_constant ? Scalar::Float64
                                                       : ctx.real());
  ExprPtr x = cast(ctx, real, part, Cast::Explicit);
  return Value::number(ir::complex(std::move(x), cast(ctx, imag, part, Cast::Explicit)), type.weak);
}

void check_lanes(DType type, Span span) {
  if (type.lanes == 1 || type.scalar <= Scalar::Float64) return;
  fail(span, fmt::format("there are no vectors of {}", name_of(type.scalar)),
       is_complex(type.scalar) ? "take the lanes one by one"
                               : "convert the scalar with float32(...)");
}

std::string quoted(const Operand& operand) {
  constexpr std::size_t kLongest = 40;
  const std::string_view text = operand.span.text();
  const bool fits = text.size() <= kLongest && text.find('\n') == std::string_view::npos;
  return fits ? fmt::format("'{}'", text) : "an operand";
}

}  // namespace

ir::ScalarType scalar_type(const Context& ctx, const Value& number) {
  if (number.is(Kind::BigInt)) return {Scalar::Int64, true};
  const Scalar scalar = number.expr->type->scalar();
  return {number.weak && is_inexact(scalar) ? ir::weak_type(scalar, ctx.real()) : scalar,
          number.weak};
}

const ir::Type* held_type(const Context& ctx, const Value& number) {
  return number.is_vector() ? number.expr->type : ir::number_type(scalar_type(ctx, number).scalar);
}

Value as_python_number(const Value& number) {
  const Scalar scalar = number.expr->type->scalar();
  if (const std::optional<Int128> known = number.constant_integer(); known && is_integer(scalar))
    return Value::integer(*known);
  const Scalar held = is_integer(scalar)          ? Scalar::Int64
                      : scalar == Scalar::Float16 ? Scalar::Float32
                                                  : scalar;
  return Value::number(ir::convert(number.expr, held), true);
}

void check_number(const Operand& operand, std::string_view user) {
  if (operand.value.is_numeric()) return;
  check_usable(operand);
  const bool is_call = operand.span.text().ends_with(')');
  std::string hint;
  if (operand.value.is_array()) {
    hint = "index it, or reduce it with np.sum(...) or the like";
  } else if (operand.value.is(Kind::None) && is_call) {
    hint = "does the function lack a 'return'?";
  } else if (operand.value.is(Kind::Function)) {
    hint = "call it";
  }
  fail(operand.span,
       fmt::format("{} needs a number, and this is {}", user, describe(operand.value)),
       std::move(hint));
}

ExprPtr cast(Context& ctx, const Operand& operand, const ir::Type* type, Cast mode) {
  check_lanes(type->dtype, operand.span);
  if (type->is_vector() && operand.value.is_sequence()) {
    std::vector<Operand> parts;
    for (const Value& item : operand.value.items()) parts.push_back({item, operand.span});
    return build_vector(ctx, type, parts, mode, operand.span);
  }
  if (operand.value.is(Kind::Union)) {
    return dispatch(
               ctx, operand,
               [&](const Operand& one) { return Value::number(cast(ctx, one, type, mode), false); })
        .expr;
  }
  if (!operand.value.is_numeric()) {
    const std::optional<Value> number =
        overloaded_number(ctx, operand, is_inexact(type->scalar()) ? "__float__" : "__int__");
    if (number && number->is_numeric()) return cast(ctx, {*number, operand.span}, type, mode);
    check_number(operand, type->name());
  }
  if (!operand.value.is_vector()) {
    return ir::convert(cast_scalar(ctx, operand, type->scalar(), mode), type);
  }
  if (operand.value.expr->type->lanes() != type->lanes()) {
    fail(operand.span,
         fmt::format("cannot convert {} to {}", describe(operand.value), type->name()),
         "pick lanes with .x, .xy or [k]");
  }
  return ir::convert(operand.value.expr, type);
}

Value construct(Context& ctx, const TypeSpec& type, const std::vector<Operand>& arguments,
                Span span) {
  if (type.shape) fail(span, fmt::format("the array type {} cannot be called", type.name()));
  if (arguments.empty()) return construct(ctx, type, {{Value::integer(Int128{0}), span}}, span);
  const ir::Type* target = ir::number_type(type.dtype);
  const Operand& argument = arguments[0];
  if (target->is_vector()) {
    return Value::number(arguments.size() == 1
                             ? cast(ctx, argument, target, Cast::Explicit)
                             : build_vector(ctx, target, arguments, Cast::Explicit, span),
                         false);
  }
  const bool has_parts = is_complex(target->scalar());
  if (has_parts && arguments.size() == 2)
    return construct_complex(ctx, type, argument, arguments[1]);
  if (arguments.size() > 1) {
    fail(span, fmt::format("{}() takes {}", type.name(),
                           has_parts ? "one or two arguments" : "one argument"));
  }
  if (target->is(Scalar::Bool)) return Value::number(truth(ctx, argument), type.weak);
  if (argument.value.is(Kind::String) && is_float(target->scalar())) {
    return construct(ctx, type, {{parse_float(argument), argument.span}}, span);
  }
  if (type.weak && argument.value.is_scalar())
    return construct_weak(ctx, target->scalar(), argument);
  if (!argument.value.is_numeric()) check_number(argument, type.name() + "()");
  return Value::number(cast(ctx, argument, target, Cast::Explicit), false);
}

ExprPtr truth(Context& ctx, const Operand& operand) {
  const Value& value = operand.value;
  check_usable(operand);
  if (!value.is_numeric()) {
    if (ExprPtr result = overloaded_truth(ctx, operand)) return result;
  }
  if (value.is_vector()) {
    fail(operand.span, fmt::format("the truth of this {} is ambiguous", describe(value)),
         "use clrt.any(...) or clrt.all(...) of a comparison");
  }
  if (is_run_time_slice(value)) return truth(ctx, {value.items()[0], operand.span});
  switch (value.kind) {
    case Kind::None: return ir::boolean(false);
    case Kind::String: return ir::boolean(!value.text().empty());
    case Kind::Tuple:
    case Kind::List: return ir::boolean(!value.items().empty());
    case Kind::Range: return truth(ctx, {Value::integer(length_of(ctx, operand)), operand.span});
    case Kind::Array:
    case Kind::Fused:
    case Kind::Outline:
      fail(operand.span, "the truth of an array is ambiguous",
           "use .any() or .all(), or test its .size");
    case Kind::Number:
      if (value.expr->type->is(Scalar::Bool)) return value.expr;
      if (is_complex(value.expr->type->scalar())) {
        return ir::convert(reuse(ctx, value.expr, "z"), Scalar::Bool);
      }
      return ir::binary(Op::NotEqual, value.expr, ir::constant(value.expr->type, 0));
    default: return ir::boolean(true);
  }
}

ExprPtr to_index(Context& ctx, const Operand& operand, std::string_view role) {
  const Value& value = operand.value;
  check_usable(operand);
  if (!value.is_numeric()) {
    if (const std::optional<Value> number = overloaded_number(ctx, operand, "__index__"))
      return to_index(ctx, {*number, operand.span}, role);
  }
  const ir::ScalarType type = value.is_scalar() ? scalar_type(ctx, value) : ir::ScalarType{};
  if (!value.is_scalar() || is_inexact(type.scalar) ||
      type == ir::ScalarType{Scalar::Bool, false}) {
    const bool divides = operand.span.text().find('/') != std::string_view::npos;
    fail(operand.span, fmt::format("{} must be an integer, and this is {}", role, describe(value)),
         !value.is_scalar() ? ""
         : divides          ? "use // to divide integers"
                            : "convert it with int(...)");
  }
  if (type.scalar == Scalar::UInt64) {
    // Wrapping would turn a huge index into a valid negative one.
    const ExprPtr most = ir::constant(value.expr->type, ir::highest(Scalar::Int64));
    return ir::convert(ir::binary(Op::Min, value.expr, most), Scalar::Int64);
  }
  return cast_scalar(ctx, operand, Scalar::Int64, Cast::Operand);
}

std::int64_t to_constant_index(Context& ctx, const Operand& operand, std::string_view role) {
  const ExprPtr index = to_index(ctx, operand, role);
  if (!index->is_constant()) {
    fail(operand.span, fmt::format("{} must be known at compile time", role),
         "use a literal, a module constant, or a parameter named in @clyth.const");
  }
  return index->value.integer;
}

bool complex_takes_over(const Context& ctx, const Value& left, const Value& right) {
  return left.weak && scalar_type(ctx, right) == ir::ScalarType{Scalar::Float64, false};
}

TypeSpec common_type(Context& ctx, const Operand& a, const Operand& b, Span span) {
  const int a_lanes = held_type(ctx, a.value)->lanes();
  const int b_lanes = held_type(ctx, b.value)->lanes();
  if (a_lanes != b_lanes && a_lanes != 1 && b_lanes != 1) {
    fail(span,
         fmt::format("{} and {} have different numbers of lanes", describe(a.value),
                     describe(b.value)),
         "pick lanes with .xy or .xyz");
  }
  const ir::ScalarType type =
      ir::promote(scalar_type(ctx, a.value), scalar_type(ctx, b.value), ctx.real());
  const DType common{type.scalar, std::max(a_lanes, b_lanes)};
  check_lanes(common, span);
  return {common, type.weak};
}

void warn_of_double(Context& ctx, const Operand& a, const Operand& b, Span span) {
  const auto is_sized_double = [&](const Operand& o) {
    return !o.value.weak && part_of(scalar_type(ctx, o.value).scalar) == Scalar::Float64;
  };
  if (is_sized_double(a) || is_sized_double(b)) return;
  const ir::ScalarType first = scalar_type(ctx, a.value);
  const bool blames_first = !first.weak && !is_inexact(first.scalar);
  const Operand& culprit = blames_first ? a : b;
  const bool has_parts = is_complex(first.scalar) || is_complex(scalar_type(ctx, b.value).scalar);
  warn(
      ctx, span,
      fmt::format("this is {}, because {} is {} and meets {}", has_parts ? "complex128" : "float64",
                  quoted(culprit), describe(culprit.value), describe((blames_first ? b : a).value)),
      "convert it with float32(...), or with float64(...) if doubles are meant");
}

}  // namespace clyth::frontend
