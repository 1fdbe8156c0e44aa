// The math module, and the part of NumPy that works on scalars.
#include <fmt/core.h>

#include <algorithm>
#include <numbers>

#include "frontend/library/library.hpp"
#include "frontend/library/native.hpp"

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
    check_number(x, fmt::format("{}()", call.name));
    const ir::Type* type = held_type(call.ctx, x.value);
    if (!x.value.weak && is_float(type->scalar())) {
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

TypeSpec numpy_type(const NativeCall& call, std::size_t count) {
  const auto& given = call.positional(count, count);
  for (const Operand& x : given) check_number(x, fmt::format("{}()", call.name));
  return common_type(call.ctx, given.front(), given.back(), call.span);
}

/// NumPy gives the smallest float type that holds the arguments.
Floats numpy_arguments(const NativeCall& call, std::size_t count) {
  DType type = numpy_type(call, count).dtype;
  if (size_of(type.scalar) == 1) {
    fail(call.span, fmt::format("NumPy computes {}() of {} in float16", call.name, type.name()),
         "convert the argument with float32(...)");
  }
  if (!is_float(type.scalar)) {
    type.scalar = ir::promote({type.scalar}, {Scalar::Float32}, call.ctx.real()).scalar;
  }
  return convert_all(call, type, false);
}

std::string_view opencl_spelling(std::string_view name, std::string& storage) {
  if (name == "gamma") return "tgamma";
  if (!name.starts_with("arc")) return name;
  return storage = "a" + std::string(name.substr(3));
}

Value apply_builtin(const NativeCall& call, const Floats& x) {
  std::string storage;
  return x.result(ir::intrinsic(opencl_spelling(call.name, storage), x.values));
}

template <std::size_t count>
Value math_builtin(const NativeCall& call) {
  return apply_builtin(call, math_arguments(call, count, count));
}

template <std::size_t count>
Value numpy_builtin(const NativeCall& call) {
  return apply_builtin(call, numpy_arguments(call, count));
}

template <bool is_numpy>
Value classify(const NativeCall& call) {
  const Operand& x = call.only();
  check_number(x, fmt::format("{}()", call.name));
  if (!is_float(scalar_type(call.ctx, x.value).scalar)) {
    return Value::number(ir::boolean(call.name == "isfinite"), !is_numpy);
  }
  return Value::number(ir::intrinsic(*ir::find_builtin(call.name),
                                     ir::mask_type(x.value.expr->type), {x.value.expr}),
                       !is_numpy && !x.value.is_vector());
}

Value logarithm(const NativeCall& call) {
  const Floats x = math_arguments(call, 1, 2);
  ExprPtr result = ir::intrinsic("log", {x.values[0]});
  if (x.values.size() == 2) {
    result = ir::binary(Op::Divide, result, ir::intrinsic("log", {x.values[1]}));
  }
  return x.result(result);
}

Value hypotenuse(const NativeCall& call) {
  const Floats x = math_arguments(call, 2, kAnyNumber);
  ExprPtr result = x.values[0];
  for (const ExprPtr& next : std::span(x.values).subspan(1)) {
    result = ir::intrinsic("hypot", {reuse(call.ctx, result), next});
  }
  return x.result(result);
}

Value change_angle(const NativeCall& call, const Floats& x) {
  constexpr double kHalfTurn = 180;
  const bool to_degrees = call.name == "degrees" || call.name == "rad2deg";
  const double factor = to_degrees ? kHalfTurn / std::numbers::pi : std::numbers::pi / kHalfTurn;
  return x.result(ir::binary(Op::Mul, x.values[0], x.constant(factor)));
}

Value math_angle(const NativeCall& call) { return change_angle(call, math_arguments(call, 1, 1)); }
Value numpy_angle(const NativeCall& call) { return change_angle(call, numpy_arguments(call, 1)); }

Operand round_if_float(const NativeCall& call) {
  Operand x = call.only();
  check_number(x, fmt::format("{}()", call.name));
  if (is_float(scalar_type(call.ctx, x.value).scalar)) {
    x.value.expr = ir::intrinsic(call.name, {x.value.expr});
  }
  return x;
}

Value round_to_int(const NativeCall& call) {
  return construct(call.ctx, {{Scalar::Int64}, true}, {round_if_float(call)}, call.span);
}

Value make_sized(Context& ctx, const Operand& x) {
  return Value::number(cast(ctx, x, held_type(ctx, x.value), Cast::Operand), false);
}

Value numpy_round(const NativeCall& call) { return make_sized(call.ctx, round_if_float(call)); }

Value scale_by_power_of_two(const NativeCall& call) {
  const auto& given = call.positional(2, 2);
  const Arguments first{{given[0]}, {}, call.span};
  const Floats x = math_arguments({call.ctx, call.name, first, call.span}, 1, 1);
  constexpr std::int64_t kBeyondAnyFloat = 1 << 16;
  ExprPtr exponent = to_index(call.ctx, given[1], "the exponent");
  exponent = ir::binary(Op::Max, exponent, ir::index_constant(-kBeyondAnyFloat));
  exponent = ir::binary(Op::Min, exponent, ir::index_constant(kBeyondAnyFloat));
  return x.result(ir::intrinsic("ldexp", {x.values[0], ir::convert(exponent, Scalar::Int32)}));
}

Value greatest_common_divisor(const NativeCall& call) {
  Context& ctx = call.ctx;
  const auto& given = call.positional(2, 2);
  ExprPtr a = ir::unary(Op::Abs, to_index(ctx, given[0], "an argument of gcd()"));
  ExprPtr b = ir::unary(Op::Abs, to_index(ctx, given[1], "an argument of gcd()"));
  while (b->is_constant() && b->value.integer != 0) {
    a = std::exchange(b, reuse(ctx, ir::binary(Op::Modulo, a, b)));
  }
  if (b->is_constant()) return Value::integer(a);

  const auto start = [&](const char* name, const ExprPtr& value) {
    const ir::VarId id = ctx.function.add_variable(name, value->type, ir::Variable::Role::Named);
    emit(ctx, ir::Assign{id, value});
    return ctx.function.read(id);
  };
  a = start("gcd", a);
  b = start("other", b);
  ir::While loop{ctx.function.add_label(), ir::binary(Op::NotEqual, b, ir::index_constant(0))};
  {
    const Override out(ctx.out, &loop.body);
    const ExprPtr rest = keep(ctx, ir::binary(Op::Modulo, a, b), "rest");
    emit(ctx, ir::Assign{a->index, b});
    emit(ctx, ir::Assign{b->index, rest});
  }
  emit(ctx, std::move(loop));
  return Value::integer(a);
}

Value product(const NativeCall& call) {
  Operand total{Value::integer(Int128{1}), call.span};
  for (const Value& item : items_of(call.ctx, call.only())) {
    total.value =
        keep(call.ctx,
             binary_operation(call.ctx, ast::Operator::Mult, total, {item, call.span}, call.span),
             "product");
  }
  return total.value;
}

/// `np.maximum` and `np.minimum` hand NaN on, and `np.fmax` and `np.fmin` drop it.
Value numpy_extreme(const NativeCall& call) {
  const DType type = numpy_type(call, 2).dtype;
  const Floats x = convert_all(call, type, false);
  const bool is_max = call.name == "maximum" || call.name == "fmax";
  if (type.scalar == Scalar::Bool) {
    return x.result(ir::binary(is_max ? Op::Or : Op::And, x.values[0], x.values[1]));
  }
  if (!is_float(type.scalar)) {
    return x.result(ir::binary(is_max ? Op::Max : Op::Min, x.values[0], x.values[1]));
  }
  if (call.name[0] == 'f') return apply_builtin(call, x);
  const ExprPtr a = reuse(call.ctx, x.values[0]);
  const ExprPtr b = reuse(call.ctx, x.values[1]);
  const ExprPtr better = ir::select(ir::binary(is_max ? Op::Greater : Op::Less, a, b), a, b);
  return x.result(ir::select(ir::binary(Op::NotEqual, a, a), a, better));
}

Value numpy_absolute(const NativeCall& call) {
  const Value result =
      frontend::call(call.ctx, {provided("builtins.abs"), call.span}, call.arguments);
  return make_sized(call.ctx, {result, call.span});
}

Value numpy_array(const NativeCall& call) {
  const bool is_full = call.name == "full";
  const auto given =
      is_full ? call.bind({"shape", "fill_value", "dtype"}, 2) : call.bind({"shape", "dtype"}, 1);
  const Operand fill =
      is_full ? *given[1] : Operand{Value::integer(Int128{call.name == "ones" ? 1 : 0}), call.span};
  check_number(fill, "full()");
  DType element = is_full ? held_type(call.ctx, fill.value)->dtype : DType{call.ctx.real()};
  if (given.back() != nullptr) element = to_dtype(call.ctx, *given.back());
  return allocate(call, ir::Space::Private, *given[0], element,
                  call.name == "empty" ? nullptr : &fill);
}

}  // namespace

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
      {"isnan isinf isfinite", classify<false>},
      {"degrees radians", math_angle},
      {"ldexp", scale_by_power_of_two},
      {"gcd", greatest_common_divisor},
      {"prod", product},
  };
  return kFunctions;
}

std::span<const Native> numpy_functions() {
  static constexpr Native kFunctions[] = {
      {"sqrt cbrt exp exp2 expm1 log log2 log10 log1p sin cos tan arcsin arccos arctan sinh cosh "
       "tanh arcsinh arccosh arctanh fabs rint",
       numpy_builtin<1>},
      {"arctan2 hypot copysign", numpy_builtin<2>},
      {"floor ceil trunc", numpy_round},
      {"isnan isinf isfinite", classify<true>},
      {"degrees radians rad2deg deg2rad", numpy_angle},
      {"maximum minimum fmax fmin", numpy_extreme},
      {"abs absolute", numpy_absolute},
      {"zeros ones empty full", numpy_array},
  };
  return kFunctions;
}

}  // namespace clyth::frontend
