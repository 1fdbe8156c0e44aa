// The math module.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>
#include <tuple>

#include "frontend/library/library.hpp"
#include "frontend/library/numbers.hpp"

namespace clyth::frontend {
namespace {

using ir::Op;

/// Arguments, converted to the float type that a function computes in.
struct Floats {
  std::vector<ExprPtr> values;
  bool weak = true;

  [[nodiscard]] Value result(ExprPtr expr) const { return Value::number(std::move(expr), weak); }
  [[nodiscard]] ExprPtr constant(double value) const {
    return ir::float_constant(values[0]->type, value);
  }
};

Floats convert_all(const NativeCall& call, DType type, bool weak) {
  Floats floats{.weak = weak};
  for (const Operand& x : call.arguments.positional) {
    floats.values.push_back(cast(call.ctx, x, ir::number_type(type), Cast::Operand));
  }
  return floats;
}

/// `math` gives Python's float, except that float32 stays float32.
Floats math_arguments(const NativeCall& call, std::size_t least, std::size_t most) {
  std::optional<Scalar> sized;
  int lanes = 1;
  bool all_static = true;
  for (const Operand& x : call.positional(least, most)) {
    check_real(call, x);
    const ir::Type* type = held_type(call.ctx, x.value);
    if (!x.value.weak && is_float(type->scalar()) && !type->is(Scalar::Float16)) {
      sized = std::max(type->scalar(), sized.value_or(Scalar::Float32));
    }
    lanes = std::max(lanes, type->lanes());
    all_static = all_static && is_static(x.value);
  }
  const Scalar scalar = sized.value_or(all_static ? Scalar::Float64 : call.ctx.real());
  const bool weak =
      lanes == 1 && (!sized || (scalar == Scalar::Float64 && scalar == call.ctx.real()));
  return convert_all(call, {scalar, lanes}, weak);
}

/// For a function that takes no vectors, and uses its arguments more than once.
Floats scalar_arguments(const NativeCall& call, std::size_t count) {
  Floats floats = math_arguments(call, count, count);
  check_real(call, {floats.result(floats.values[0]), call.span}, false);
  for (ExprPtr& value : floats.values) value = reuse(call.ctx, value, "x");
  return floats;
}

ExprPtr holds(std::string_view test, const ExprPtr& x) {
  return ir::intrinsic(*ir::find_builtin(test), ir::mask_type(x->type), {x});
}

ExprPtr next_float(const ExprPtr& from, const ExprPtr& to) {
  if (!from->is_constant() || !to->is_constant()) return ir::intrinsic("nextafter", {from, to});
  const double a = from->value.real;
  const double b = to->value.real;
  return ir::float_constant(from->type,
                            from->type->is(Scalar::Float64)
                                ? std::nextafter(a, b)
                                : std::nextafter(static_cast<float>(a), static_cast<float>(b)));
}

template <std::size_t count>
Value math_builtin(const NativeCall& call) {
  const Floats x = math_arguments(call, count, count);
  return x.result(ir::intrinsic(opencl_spelling(call.name), x.values));
}

Value test(const NativeCall& call) {
  const Operand& x = call.only();
  check_real(call, x);
  const ExprPtr result = classify(call.ctx, call.name, x.value);
  return Value::number(result, result->type->is_scalar());
}

Value logarithm(const NativeCall& call) {
  const Floats x = math_arguments(call, 1, 2);
  ExprPtr result = ir::intrinsic("log", {x.values[0]});
  if (x.values.size() == 2) {
    result = ir::binary(Op::Divide, result, ir::intrinsic("log", {x.values[1]}));
  }
  return x.result(result);
}

Value euclidean_norm(Context& ctx, const Floats& x) {
  ExprPtr result = x.values.size() == 1 ? ir::unary(Op::Abs, x.values[0]) : x.values[0];
  for (const ExprPtr& next : std::span(x.values).subspan(1)) {
    result = ir::intrinsic("hypot", {reuse(ctx, result), next});
  }
  return x.result(result);
}

Value hypotenuse(const NativeCall& call) {
  return euclidean_norm(call.ctx, math_arguments(call, 1, kAnyNumber));
}

Value change_angle(const NativeCall& call) {
  constexpr double kHalfTurn = 180;
  const Floats x = math_arguments(call, 1, 1);
  const double factor =
      call.name == "degrees" ? kHalfTurn / std::numbers::pi : std::numbers::pi / kHalfTurn;
  return x.result(ir::binary(Op::Mul, x.values[0], x.constant(factor)));
}

Value round_to_int(const NativeCall& call) {
  Operand x = call.only();
  check_real(call, x);
  if (is_float(scalar_type(call.ctx, x.value).scalar)) {
    x.value.expr = ir::intrinsic(call.name, {x.value.expr});
  }
  return construct(call.ctx, {{Scalar::Int64}, true}, {x}, call.span);
}

Value scale_by_power_of_two(const NativeCall& call) {
  const auto& given = call.positional(2, 2);
  const Arguments first{{given[0]}, {}, call.span};
  const Floats x = math_arguments({call.ctx, call.name, first, call.span}, 1, 1);
  constexpr std::int64_t kBeyondAnyFloat = 1 << 16;
  ExprPtr exponent = to_index(call.ctx, given[1], "the exponent");
  exponent = ir::binary(Op::Max, exponent, ir::index_constant(-kBeyondAnyFloat));
  exponent = ir::binary(Op::Min, exponent, ir::index_constant(kBeyondAnyFloat));
  if (x.values[0]->is_constant() && exponent->is_constant()) {
    return x.result(
        x.constant(std::ldexp(x.values[0]->value.real, static_cast<int>(exponent->value.integer))));
  }
  return x.result(ir::intrinsic("ldexp", {x.values[0], ir::convert(exponent, Scalar::Int32)}));
}

Value is_close(const NativeCall& call) {
  Context& ctx = call.ctx;
  const Arguments all{closeness_arguments(call), {}, call.span};
  const Floats x = scalar_arguments({ctx, call.name, all, call.span}, all.positional.size());
  const auto [a, b, relative, absolute] =
      std::tie(x.values[0], x.values[1], x.values[2], x.values[3]);
  const ExprPtr larger =
      keep(ctx, ir::intrinsic("fmax", {ir::unary(Op::Abs, a), ir::unary(Op::Abs, b)}), "larger");
  const ExprPtr allowed = ir::intrinsic("fmax", {ir::binary(Op::Mul, relative, larger), absolute});
  const ExprPtr is_near =
      ir::binary(Op::LessEqual, ir::unary(Op::Abs, ir::binary(Op::Sub, a, b)), allowed);
  return Value::number(ir::binary(Op::Or, ir::binary(Op::Equal, a, b),
                                  ir::binary(Op::And, holds("isfinite", larger), is_near)),
                       true);
}

Value distance(const NativeCall& call) {
  Context& ctx = call.ctx;
  const auto& given = call.positional(2, 2);
  Arguments all{.span = call.span};
  for (const Operand& point : given) {
    for (Value& item : items_of(ctx, point))
      all.positional.push_back({std::move(item), point.span});
  }
  const std::size_t count = all.positional.size() / 2;
  if (!ir::same(*length_of(ctx, given[0]), *length_of(ctx, given[1]))) {
    fail(call.span, "both points must have the same number of dimensions");
  }
  if (count == 0) return Value::number(Number::python_float(0));
  Floats x = scalar_arguments({ctx, call.name, all, call.span}, 2 * count);
  for (std::size_t i = 0; i < count; ++i)
    x.values[i] = ir::binary(Op::Sub, x.values[i], x.values[count + i]);
  x.values.resize(count);
  return euclidean_norm(ctx, x);
}

Value split_fraction(const NativeCall& call) {
  const Floats floats = scalar_arguments(call, 1);
  const ExprPtr& x = floats.values[0];
  const ExprPtr whole = keep(call.ctx, ir::intrinsic("trunc", {x}), "whole");
  const ExprPtr rest =
      ir::select(holds("isinf", x), floats.constant(0), ir::binary(Op::Sub, x, whole));
  return Value::of(Kind::Tuple,
                   {floats.result(ir::intrinsic("copysign", {rest, x})), floats.result(whole)});
}

Value split_exponent(const NativeCall& call) {
  const Floats floats = scalar_arguments(call, 1);
  const ExprPtr& x = floats.values[0];
  if (x->is_constant()) {
    int power = 0;
    const double mantissa = std::frexp(x->value.real, &power);
    return Value::of(Kind::Tuple, {floats.result(floats.constant(mantissa)),
                                   Value::integer(Int128{std::isfinite(mantissa) ? power : 0})});
  }
  const ir::Type* type = ir::number_type(Scalar::Int32);
  const ExprPtr is_ordinary =
      ir::binary(Op::And, holds("isfinite", x), ir::binary(Op::NotEqual, x, floats.constant(0)));
  const ExprPtr below = ir::intrinsic(*ir::find_builtin("ilogb"), type, {x});
  const ExprPtr power =
      keep(call.ctx,
           ir::select(is_ordinary, ir::binary(Op::Add, below, ir::constant(type, 1)),
                      ir::constant(type, 0)),
           "exponent");
  return Value::of(Kind::Tuple,
                   {floats.result(ir::intrinsic("ldexp", {x, ir::unary(Op::Negate, power)})),
                    Value::integer(ir::convert(power, Scalar::Int64))});
}

/// The gap to the next float away from zero, or for the largest float to the one before it.
Value unit_in_last_place(const NativeCall& call) {
  const Floats floats = scalar_arguments(call, 1);
  const ExprPtr x = keep(call.ctx, ir::unary(Op::Abs, floats.values[0]), "magnitude");
  const ExprPtr infinity = floats.constant(std::numeric_limits<double>::infinity());
  const ExprPtr above = keep(call.ctx, next_float(x, infinity), "above");
  const ExprPtr back = ir::binary(Op::Sub, x, next_float(x, floats.constant(0)));
  return floats.result(ir::select(holds("isinf", above), back, ir::binary(Op::Sub, above, x)));
}

Value next_after(const NativeCall& call) {
  const Floats x = math_arguments(call, 2, 2);
  return x.result(next_float(x.values[0], x.values[1]));
}

}  // namespace

Value call_provided(const NativeCall& call, std::string_view name,
                    const std::vector<Value>& values) {
  Arguments arguments{.span = call.span};
  for (const Value& value : values) arguments.positional.push_back({value, call.span});
  return call_native(call.ctx, {provided(name), call.span}, arguments);
}

Value make_sized(Context& ctx, const Operand& x) {
  return sized(cast(ctx, x, held_type(ctx, x.value), Cast::Operand));
}

void check_real(const NativeCall& call, const Operand& x, bool takes_vectors) {
  check_number(x, fmt::format("{}()", call.name));
  if (x.value.is_vector() && !takes_vectors) {
    fail(call.span, fmt::format("{}() takes no vectors", call.name), "call it for each lane");
  }
  if (!is_complex(scalar_type(call.ctx, x.value).scalar)) return;
  const bool has_twin = std::ranges::any_of(
      cmath_functions(), [&](const Native& native) { return has_word(native.names, call.name); });
  fail(x.span,
       fmt::format("{}() needs a real number, and this is {}", call.name, describe(x.value)),
       has_twin ? fmt::format("use cmath.{}", call.name) : "take its .real, .imag or abs(...)");
}

ExprPtr classify(Context& ctx, std::string_view test, const Value& x) {
  const Scalar scalar = scalar_type(ctx, x).scalar;
  if (!is_inexact(scalar)) return ir::boolean(test == "isfinite");
  if (is_float(scalar)) return holds(test, x.expr);
  const ExprPtr z = reuse(ctx, x.expr, "z");
  return ir::binary(test == "isfinite" ? Op::And : Op::Or, holds(test, ir::part(Op::Real, z)),
                    holds(test, ir::part(Op::Imag, z)));
}

std::string opencl_spelling(std::string_view name) {
  if (name == "gamma") return "tgamma";
  return name.starts_with("arc") ? "a" + std::string(name.substr(3)) : std::string(name);
}

std::vector<Operand> closeness_arguments(const NativeCall& call) {
  if (call.arguments.positional.size() > 2)
    fail(call.span, "isclose() takes its tolerances as keywords");
  const auto given = call.bind({"a", "b", "rel_tol", "abs_tol"}, 2);
  const auto tolerance = [&](const Operand* chosen, double otherwise) {
    if (chosen == nullptr)
      return Operand{Value::number(Number::python_float(otherwise)), call.span};
    check_real(call, *chosen, false);
    Operand bound{keep(call.ctx, chosen->value, "tolerance"), chosen->span};
    const Operand zero{Value::integer(Int128{0}), call.span};
    const Value is_negative = compare(call.ctx, ast::Comparison::Lt, bound, zero, call.span);
    require(call.ctx, ir::unary(Op::Not, is_negative.expr), call.span, "ValueError",
            "tolerances must be non-negative");
    return bound;
  };
  constexpr double kUsualTolerance = 1e-9;
  return {*given[0], *given[1], tolerance(given[2], kUsualTolerance), tolerance(given[3], 0)};
}

std::span<const Native> math_functions() {
  static constexpr Native kFunctions[] = {
      {"sqrt cbrt exp exp2 expm1 log2 log10 log1p sin cos tan asin acos atan sinh cosh tanh asinh "
       "acosh atanh erf erfc gamma lgamma fabs",
       math_builtin<1>},
      {"atan2 pow fmod copysign remainder", math_builtin<2>},
      {"fma", math_builtin<3>},
      {"log", logarithm},
      {"hypot", hypotenuse},
      {"floor ceil trunc", round_to_int},
      {"isnan isinf isfinite", test},
      {"degrees radians", change_angle},
      {"ldexp", scale_by_power_of_two},
      {"frexp", split_exponent},
      {"modf", split_fraction},
      {"nextafter", next_after},
      {"ulp", unit_in_last_place},
      {"isclose", is_close},
      {"dist", distance},
  };
  return kFunctions;
}

}  // namespace clyth::frontend
