// NumPy's element-wise functions, on scalars. Their results are NumPy's scalars even where the
// arguments are Python's own numbers.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "frontend/library/algorithms.hpp"
#include "frontend/library/library.hpp"
#include "frontend/library/numbers.hpp"

namespace clyth::frontend {
namespace {

using ast::Comparison;
using ast::Operator;
using ir::Op;

// Arguments are sized and of one type, unless the function says otherwise.
constexpr std::string_view kSource = R"(
def np_sign(x):
    return type(x)(1) if x > 0 else type(x)(-1) if x < 0 else abs(x)

def np_reciprocal(n):
    return n if n == 1 or n == -1 else type(n)(0)

def np_fmod(a, b):
    rest = a % b
    return rest - b if rest != 0 and (a < 0) != (b < 0) else rest

def magnitude(n):
    return -np.uint64(n) if n < 0 else np.uint64(n)

def unsigned_gcd(a, b):
    while b != 0:
        a, b = b, a % b
    return a

def np_gcd(a, b):
    return type(a)(unsigned_gcd(magnitude(a), magnitude(b)))

def np_lcm(a, b):
    x, y = magnitude(a), magnitude(b)
    return type(a)(x // unsigned_gcd(x, y) * y)

def np_heaviside(x, at_zero):
    return at_zero if x == 0 else type(x)(x > 0) if x == x else x

def np_logaddexp(x, y):
    gap = type(x)(0) if x == y else abs(x - y)
    return np.maximum(x, y) + np.log1p(np.exp(-gap))

def np_logaddexp2(x, y):
    gap = type(x)(0) if x == y else abs(x - y)
    return np.maximum(x, y) + np.log1p(np.exp2(-gap)) * (1 / math.log(2))

def np_sinc(x):
    x *= np.pi
    if x == 0:
        x = type(x)(np.finfo(x).eps)
    return np.sin(x) / x

def np_nextafter(x, y):  # of float16
    if x == y or x != x or y != y:
        return y if x == x else x
    if x == 0:
        return np.copysign(np.finfo(x).smallest_subnormal, y)
    bits = x.view(np.uint16)
    return (bits + 1 if (x < y) == (x > 0) else bits - 1).view(np.float16)

def np_spacing(x):
    away = -np.inf if x < 0 and type(x) is not np.float16 else np.inf
    return np.nextafter(x, type(x)(away)) - x if np.isfinite(x) else x - x

def np_nan_to_num(x, nan, above, below):
    return nan if x != x else above if x == np.inf else below if x == -np.inf else x

def np_isclose(a, b, rtol, atol, equal_nan):  # any of these may be weak
    if equal_nan and np.isnan(a) and np.isnan(b):
        return True
    return bool(a == b or (np.isfinite(b) and abs(a - b) <= atol + rtol * abs(b)))
)";

using Operands = std::vector<Operand>;

Value run(const NativeCall& call, const std::vector<Value>& values) {
  static Algorithms algorithms("numpy", kSource);
  for (const Value& value : values) {
    if (value.is_vector()) check_real(call, {value, call.span}, false);
  }
  return algorithms.run(call.ctx, fmt::format("np_{}", call.name), values, call.span);
}

const Operands& numbers(const NativeCall& call, std::size_t count) {
  for (const Operand& x : call.positional(count, count)) {
    check_number(x, fmt::format("{}()", call.name));
  }
  return call.arguments.positional;
}

const Operands& reals(const NativeCall& call, std::size_t count) {
  for (const Operand& x : call.positional(count, count)) check_real(call, x);
  return call.arguments.positional;
}

DType result_type(const NativeCall& call, const Operands& given) {
  Operand all = given[0];
  for (const Operand& next : given) {
    const TypeSpec type = common_type(call.ctx, all, next, call.span);
    all.value = Value::number(ir::constant(ir::number_type(type.dtype), 0), type.weak);
  }
  return held_type(call.ctx, all.value)->dtype;
}

std::vector<Value> convert_all(const NativeCall& call, const Operands& given, DType type) {
  std::vector<Value> values;
  values.reserve(given.size());
  for (const Operand& x : given) {
    values.push_back(sized(cast(call.ctx, x, ir::number_type(type), Cast::Operand)));
  }
  return values;
}

std::vector<Value> promote_all(const NativeCall& call, const Operands& given) {
  return convert_all(call, given, result_type(call, given));
}

/// For a function that has no loop for bools.
std::vector<Value> promote_past_bool(const NativeCall& call, const Operands& given) {
  const DType type = result_type(call, given);
  return convert_all(call, given, type.scalar == Scalar::Bool ? DType{Scalar::Int8} : type);
}

/// The arguments in the smallest float or complex type that holds each.
std::vector<Value> to_inexact(const NativeCall& call, const Operands& given) {
  DType type = result_type(call, given);
  const bool has_weak = std::ranges::any_of(given, [](const Operand& x) { return x.value.weak; });
  ir::ScalarType least{Scalar::Float16};
  for (const Operand& x : given) {
    least = ir::promote(least, {has_weak ? type.scalar : x.value.expr->type->scalar()},
                        call.ctx.real());
  }
  type.scalar = least.scalar;
  return convert_all(call, given, type);
}

/// Applies `f` to floats. NumPy computes in float32 for float16, and rounds once.
Value in_floats(const NativeCall& call, const Operands& given,
                ir::Callback<Value(const std::vector<Value>&)> f) {
  std::vector<Value> values = to_inexact(call, given);
  const ir::Type* type = values[0].expr->type;
  if (!type->is(Scalar::Float16)) return sized(ir::convert(f(values).expr, type));
  for (Value& value : values) value.expr = ir::convert(value.expr, Scalar::Float32);
  return sized(ir::convert(f(values).expr, type));
}

/// Operands that Python's operators treat as NumPy's functions do.
Operands ufunc_operands(const NativeCall& call, std::size_t count) {
  Operands given = numbers(call, count);
  if (std::ranges::all_of(given, [](const Operand& x) { return x.value.weak; })) {
    const std::vector<Value> values = promote_all(call, given);
    for (std::size_t i = 0; i < count; ++i) given[i].value = values[i];
  } else if (given[0].value.weak && is_complex(scalar_type(call.ctx, given[0].value).scalar)) {
    given[0].value = promote_all(call, given)[0];  // or `complex` would take a float64 itself
  }
  return given;
}

template <Operator op>
Value operation(const NativeCall& call) {
  const Operands x = ufunc_operands(call, 2);
  return binary_operation(call.ctx, op, x[0], x[1], call.span);
}

template <Comparison op>
Value comparison(const NativeCall& call) {
  const Operands x = ufunc_operands(call, 2);
  return compare(call.ctx, op, x[0], x[1], call.span);
}

template <ast::UnaryOperator op>
Value unary(const NativeCall& call) {
  return unary_operation(call.ctx, op, ufunc_operands(call, 1)[0], call.span);
}

Value through_builtin(const NativeCall& call) {
  const bool divides = call.name == "divmod";
  const Arguments arguments{ufunc_operands(call, divides ? 2 : 1), {}, call.span};
  return frontend::call(
      call.ctx, {provided(divides ? "builtins.divmod" : "builtins.abs"), call.span}, arguments);
}

Value logical(const NativeCall& call) {
  const Operands& given = numbers(call, call.name == "logical_not" ? 1 : 2);
  const ExprPtr first = truth(call.ctx, given[0]);
  if (given.size() == 1) return sized(ir::unary(Op::Not, first));
  const Op op = call.name == "logical_and"  ? Op::And
                : call.name == "logical_or" ? Op::Or
                                            : Op::BitXor;
  return sized(ir::binary(op, first, truth(call.ctx, given[1])));
}

Value elementary(const NativeCall& call) {
  const ExprPtr x = to_inexact(call, numbers(call, 1))[0].expr;
  if (!is_complex(x->type->scalar())) return sized(ir::intrinsic(opencl_spelling(call.name), {x}));
  const ExprPtr result = complex_function(call.ctx, call.name, x, call.span);
  if (!result) check_real(call, call.only());
  return sized(result);
}

Value of_two_floats(const NativeCall& call) {
  const std::vector<Value> x = to_inexact(call, reals(call, 2));
  return sized(ir::intrinsic(opencl_spelling(call.name), {x[0].expr, x[1].expr}));
}

Value algorithm_of_two_floats(const NativeCall& call) {
  return in_floats(call, reals(call, 2), [&](const auto& x) { return run(call, x); });
}

Value whole_part(const NativeCall& call) {
  Value x = make_sized(call.ctx, reals(call, 1)[0]);
  if (!is_float(x.expr->type->scalar())) return x;
  return sized(ir::intrinsic(call.name == "fix" ? "trunc" : call.name, {x.expr}));
}

Value test(const NativeCall& call) {
  return sized(classify(call.ctx, call.name, numbers(call, 1)[0].value));
}

Value test_sign(const NativeCall& call) {
  check_real(call, call.only(), false);
  const Value x = make_sized(call.ctx, call.only());
  const ir::Type* type = x.expr->type;
  const bool is_real = is_float(type->scalar());
  if (call.name == "signbit") {
    const Value sign =
        is_real ? sized(ir::intrinsic("copysign", {ir::constant(type, 1), x.expr})) : x;
    return call_provided(call, "numpy.less", {sign, Value::integer(Int128{0})});
  }
  if (!is_real) return sized(ir::boolean(false));
  const double infinity = call.name == "isposinf" ? INFINITY : -INFINITY;
  return sized(ir::binary(Op::Equal, x.expr, ir::float_constant(type, infinity)));
}

/// The factor is rounded in the type that it is used in.
Value change_angle(const NativeCall& call) {
  return in_floats(call, reals(call, 1), [&](const std::vector<Value>& x) {
    const ir::Type* type = x[0].expr->type;
    ExprPtr from = ir::float_constant(ir::number_type(type->scalar()), std::numbers::pi);
    ExprPtr to = ir::constant(from->type, 180);
    if (call.name == "radians" || call.name == "deg2rad") std::swap(from, to);
    return sized(
        ir::binary(Op::Mul, x[0].expr, ir::convert(ir::binary(Op::Divide, to, from), type)));
  });
}

/// The greater or the lesser of two numbers of one type, or NaN if either is.
Value extreme_of(Context& ctx, bool is_max, const Value& first, const Value& second) {
  const Scalar scalar = first.expr->type->scalar();
  if (!is_float(scalar)) {
    const Op op = scalar == Scalar::Bool ? (is_max ? Op::Or : Op::And) : is_max ? Op::Max : Op::Min;
    return sized(ir::binary(op, first.expr, second.expr));
  }
  const ExprPtr a = reuse(ctx, first.expr);
  const ExprPtr b = reuse(ctx, second.expr);
  if (b->is_constant() && !std::isnan(b->value.real)) {
    return sized(ir::select(ir::binary(is_max ? Op::LessEqual : Op::GreaterEqual, a, b), b, a));
  }
  const ExprPtr better = ir::select(ir::binary(is_max ? Op::Greater : Op::Less, a, b), a, b);
  return sized(ir::select(ir::binary(Op::NotEqual, a, a), a, better));
}

Value extreme(const NativeCall& call) {
  const std::vector<Value> x = promote_all(call, reals(call, 2));
  if (call.name[0] == 'f' && is_float(x[0].expr->type->scalar())) {
    return sized(ir::intrinsic(call.name, {x[0].expr, x[1].expr}));
  }
  return extreme_of(call.ctx, call.name == "maximum" || call.name == "fmax", x[0], x[1]);
}

Value clip(const NativeCall& call) {
  const auto given = call.bind({"a", "a_min", "a_max", "min", "max"}, 1);
  check_real(call, *given[0]);
  Operands all{{make_sized(call.ctx, *given[0]), given[0]->span}};
  const Scalar own = all[0].value.expr->type->scalar();
  std::vector<bool> is_lower;
  for (std::size_t i = 1; i < given.size(); ++i) {
    if (given[i] == nullptr || given[i]->value.is(Kind::None)) continue;
    Operand& bound = all.emplace_back(*given[i]);
    check_real(call, bound);
    is_lower.push_back(i % 2 == 1);
    // Python's int may lie beyond the type on the side where it then clips nothing.
    if (is_integer(own) &&
        scalar_type(call.ctx, bound.value) == ir::ScalarType{Scalar::Int64, true} &&
        (is_lower.back() || own != Scalar::UInt64)) {
      bound.value = call_provided(
          call, is_lower.back() ? "builtins.max" : "builtins.min",
          {bound.value, Value::integer(is_lower.back() ? ir::lowest(own) : ir::highest(own))});
    }
  }
  std::vector<Value> x = promote_all(call, all);
  for (const bool lower : {true, false}) {
    for (std::size_t i = 1; i < x.size(); ++i) {
      if (is_lower[i - 1] == lower) x[0] = extreme_of(call.ctx, lower, x[0], x[i]);
    }
  }
  return x[0];
}

Value where(const NativeCall& call) {
  const Operands& given = numbers(call, 3);
  const ExprPtr condition = truth(call.ctx, given[0]);
  const ir::Type* type = ir::number_type(result_type(call, {given[1], given[2]}));
  ExprPtr if_true = cast(call.ctx, given[1], type, Cast::Operand);
  return sized(
      ir::select(condition, std::move(if_true), cast(call.ctx, given[2], type, Cast::Operand)));
}

Value sign(const NativeCall& call) {
  const Value x = ufunc_operands(call, 1)[0].value;
  if (x.expr->type->is(Scalar::Bool)) {
    fail(call.only().span, "sign() needs a number, and this is a bool", "convert it with int(...)");
  }
  if (!is_complex(x.expr->type->scalar())) return run(call, {x});
  return sized(complex_function(call.ctx, "sign", x.expr, call.span));
}

Value square(const NativeCall& call) {
  const Operand x{keep(call.ctx, promote_past_bool(call, numbers(call, 1))[0], "x"), call.span};
  return binary_operation(call.ctx, Operator::Mult, x, x, call.span);
}

Value reciprocal(const NativeCall& call) {
  const Value x = promote_past_bool(call, numbers(call, 1))[0];
  if (!is_inexact(x.expr->type->scalar())) return run(call, {x});
  return call_provided(call, "numpy.divide", {Value::integer(Int128{1}), x});
}

Value float_power(const NativeCall& call) {
  DType type = result_type(call, numbers(call, 2));
  type.scalar = ir::promote({type.scalar}, {call.ctx.real()}, call.ctx.real()).scalar;
  return call_provided(call, "numpy.power", convert_all(call, numbers(call, 2), type));
}

Value remainder_toward_zero(const NativeCall& call) {
  const std::vector<Value> x = promote_past_bool(call, reals(call, 2));
  if (!is_float(x[0].expr->type->scalar())) return run(call, x);
  return sized(ir::intrinsic("fmod", {x[0].expr, x[1].expr}));
}

void check_integers(const NativeCall& call, const Value& promoted) {
  if (is_integer(promoted.expr->type->scalar())) return;
  fail(call.span, fmt::format("{}() needs integers, and this is {}", call.name, describe(promoted)),
       "convert the arguments to one integer type");
}

Value gcd_or_lcm(const NativeCall& call) {
  const std::vector<Value> x = promote_all(call, numbers(call, 2));
  check_integers(call, x[0]);
  return run(call, x);
}

Value bitwise_count(const NativeCall& call) {
  check_real(call, call.only(), false);
  const Value x = promote_past_bool(call, numbers(call, 1))[0];
  check_integers(call, x);
  return sized(ir::convert(call_provided(call, "scalar.bit_count", {x}).expr, Scalar::UInt8));
}

Value next_after(const NativeCall& call) {
  const std::vector<Value> x = to_inexact(call, reals(call, 2));
  if (x[0].expr->type->is(Scalar::Float16)) return run(call, x);
  return sized(call_provided(call, "math.nextafter", x).expr);
}

Value spacing(const NativeCall& call) { return run(call, to_inexact(call, reals(call, 1))); }

Value scale(const NativeCall& call) {
  const Operands& given = reals(call, 2);
  return in_floats(call, {given[0]}, [&](const std::vector<Value>& x) {
    return call_provided(call, "math.ldexp", {x[0], given[1].value});
  });
}

Value split(const NativeCall& call) {
  Value second;
  Value first = in_floats(call, reals(call, 1), [&](const std::vector<Value>& x) {
    const Value pair = call_provided(call, fmt::format("math.{}", call.name), x);
    second = pair.items()[1];
    return pair.items()[0];
  });
  const Scalar scalar = call.name == "frexp" ? Scalar::Int32 : first.expr->type->scalar();
  return Value::of(Kind::Tuple, {std::move(first), sized(ir::convert(second.expr, scalar))});
}

/// A number as its product with Python's float makes it.
Value times_float(const NativeCall& call, const Operand& x) {
  const Operand factor{Value::number(Number::python_float(1)), call.span};
  return promote_all(call, {x, factor})[0];
}

Value sinc(const NativeCall& call) { return run(call, {times_float(call, numbers(call, 1)[0])}); }

Value nan_to_num(const NativeCall& call) {
  const auto given = call.bind({"x", "copy", "nan", "posinf", "neginf"}, 1);
  check_number(*given[0], "nan_to_num()");
  const ExprPtr x = reuse(call.ctx, make_sized(call.ctx, *given[0]).expr, "x");
  if (!is_inexact(x->type->scalar())) return sized(x);
  const ir::Type* type = ir::number_type(part_of(x->type->scalar()));
  const Value info = call_provided(call, "numpy.finfo", {sized(x)});
  Namespace& limits = info.names();
  std::vector<Value> values{
      {}, sized(ir::constant(type, 0)), *limits.find("max"), *limits.find("min")};
  for (std::size_t i = 1; i < values.size(); ++i) {
    const Operand* chosen = given[i + 1];
    if (chosen == nullptr || chosen->value.is(Kind::None)) continue;
    values[i] = sized(cast(call.ctx, *chosen, type, Cast::Operand));
  }
  const auto mend = [&](Op which) {
    values[0] = sized(ir::part(which, x));
    return run(call, values).expr;
  };
  const ExprPtr real = mend(Op::Real);
  return sized(is_complex(x->type->scalar()) ? ir::complex(real, mend(Op::Imag)) : real);
}

Value is_close(const NativeCall& call) {
  const auto given = call.bind({"a", "b", "rtol", "atol", "equal_nan"}, 2);
  std::vector<Value> values{{},
                            {},
                            Value::number(Number::python_float(1e-5)),
                            Value::number(Number::python_float(1e-8)),
                            Value::boolean(false)};
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (given[i] == nullptr) continue;
    i < 2 ? check_number(*given[i], "isclose()") : check_real(call, *given[i]);
    values[i] = given[i]->value;
  }
  // Converted here, they draw no warning about float64 from a line that the user cannot see.
  const bool is_weak = values[1].weak;
  values[1] = Value::number(times_float(call, *given[1]).expr, is_weak);
  values[0] = promote_all(call, {*given[0], {values[1], given[1]->span}})[0];
  return sized(run(call, values).expr);
}

Value part(const NativeCall& call) {
  const Operand& x = numbers(call, 1)[0];
  if (x.value.is_vector()) check_real(call, x, false);
  return *scalar_attribute(call.ctx, x, call.name, call.span);
}

Value conjugated(const NativeCall& call) {
  return sized(conjugate(call.ctx, promote_past_bool(call, numbers(call, 1))[0].expr));
}

Value angle(const NativeCall& call) {
  const auto given = call.bind({"z", "deg"}, 1);
  check_number(*given[0], "angle()");
  const ExprPtr z = reuse(call.ctx, make_sized(call.ctx, *given[0]).expr, "z");
  const Value imag =
      is_complex(z->type->scalar()) ? sized(ir::part(Op::Imag, z)) : Value::integer(Int128{0});
  const ExprPtr radians =
      call_provided(call, "numpy.arctan2", {imag, sized(ir::part(Op::Real, z))}).expr;
  if (given[1] == nullptr) return sized(radians);
  const ExprPtr factor = ir::select(truth(call.ctx, *given[1]),
                                    ir::float_constant(radians->type, 180 / std::numbers::pi),
                                    ir::constant(radians->type, 1));
  return sized(ir::binary(Op::Mul, radians, factor));
}

Value test_imaginary(const NativeCall& call) {
  const ExprPtr imag = ir::part(Op::Imag, make_sized(call.ctx, numbers(call, 1)[0]).expr);
  return sized(ir::binary(call.name == "isreal" ? Op::Equal : Op::NotEqual, imag,
                          ir::constant(imag->type, 0)));
}

}  // namespace

std::span<const Native> elementwise_functions() {
  using ast::UnaryOperator;
  static constexpr Native kFunctions[] = {
      {"sqrt cbrt exp exp2 expm1 log log2 log10 log1p sin cos tan arcsin arccos arctan asin acos "
       "atan sinh cosh tanh arcsinh arccosh arctanh asinh acosh atanh fabs rint",
       elementary},
      {"arctan2 atan2 hypot copysign", of_two_floats},
      {"heaviside logaddexp logaddexp2", algorithm_of_two_floats},
      {"add", operation<Operator::Add>},
      {"subtract", operation<Operator::Sub>},
      {"multiply", operation<Operator::Mult>},
      {"divide true_divide", operation<Operator::Div>},
      {"floor_divide", operation<Operator::FloorDiv>},
      {"mod remainder", operation<Operator::Mod>},
      {"power pow", operation<Operator::Pow>},
      {"bitwise_and", operation<Operator::BitAnd>},
      {"bitwise_or", operation<Operator::BitOr>},
      {"bitwise_xor", operation<Operator::BitXor>},
      {"left_shift bitwise_left_shift", operation<Operator::LShift>},
      {"right_shift bitwise_right_shift", operation<Operator::RShift>},
      {"equal", comparison<Comparison::Eq>},
      {"not_equal", comparison<Comparison::NotEq>},
      {"less", comparison<Comparison::Lt>},
      {"less_equal", comparison<Comparison::LtE>},
      {"greater", comparison<Comparison::Gt>},
      {"greater_equal", comparison<Comparison::GtE>},
      {"negative", unary<UnaryOperator::USub>},
      {"positive", unary<UnaryOperator::UAdd>},
      {"invert bitwise_not bitwise_invert", unary<UnaryOperator::Invert>},
      {"abs absolute divmod", through_builtin},
      {"logical_and logical_or logical_xor logical_not", logical},
      {"floor ceil trunc fix", whole_part},
      {"round around", numpy_round},
      {"isnan isinf isfinite", test},
      {"signbit isposinf isneginf", test_sign},
      {"degrees radians rad2deg deg2rad", change_angle},
      {"maximum minimum fmax fmin", extreme},
      {"clip", clip},
      {"where", where},
      {"sign", sign},
      {"square", square},
      {"reciprocal", reciprocal},
      {"float_power", float_power},
      {"fmod", remainder_toward_zero},
      {"gcd lcm", gcd_or_lcm},
      {"bitwise_count", bitwise_count},
      {"nextafter", next_after},
      {"spacing", spacing},
      {"ldexp", scale},
      {"frexp modf", split},
      {"sinc", sinc},
      {"nan_to_num", nan_to_num},
      {"isclose", is_close},
      {"real imag", part},
      {"conj conjugate", conjugated},
      {"angle", angle},
      {"isreal iscomplex", test_imaginary},
  };
  return kFunctions;
}

bool is_elementwise(std::string_view name) {
  return std::ranges::any_of(elementwise_functions(),
                             [&](const Native& native) { return has_word(native.names, name); });
}

}  // namespace clyth::frontend
