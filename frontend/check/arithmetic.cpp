// Python's and NumPy's arithmetic, in terms of the IR's.
#include <fmt/core.h>

#include <algorithm>
#include <limits>

#include "frontend/check/check.hpp"
#include "frontend/library/numbers.hpp"
#include "frontend/limits.hpp"
#include "ir/evaluate.hpp"

namespace clyth::frontend {
namespace {

using ast::Operator;
using ir::Op;

/// The IR operation that an operator is, where it is no more than that.
Op plain_operation(Operator op) {
  switch (op) {
    case Operator::Add: return Op::Add;
    case Operator::Sub: return Op::Sub;
    case Operator::Mult: return Op::Mul;
    case Operator::Div: return Op::Divide;
    case Operator::FloorDiv: return Op::FloorDivide;
    case Operator::Mod: return Op::Modulo;
    case Operator::BitAnd: return Op::BitAnd;
    case Operator::BitOr: return Op::BitOr;
    case Operator::BitXor: return Op::BitXor;
    case Operator::LShift: return Op::ShiftLeft;
    case Operator::RShift: return Op::ShiftRight;
    default: return Op::Power;
  }
}

bool is_bitwise(Operator op) {
  return op == Operator::BitAnd || op == Operator::BitOr || op == Operator::BitXor;
}

bool is_shift(Operator op) { return op == Operator::LShift || op == Operator::RShift; }

[[noreturn]] void refuse_operands(Operator op, const Operand& a, const Operand& b, Span span,
                                  std::string hint = {}) {
  fail(span,
       fmt::format("unsupported operand types for {}: {} and {}", ast::spelling(op),
                   describe(a.value), describe(b.value)),
       std::move(hint));
}

/// `a op b` on Python's unbounded integers. False if 128 bits cannot hold it.
bool fold_exactly(Operator op, Int128 a, Int128 b, Int128& result) {
  constexpr int kBits = 127;
  switch (op) {
    case Operator::Add: return !__builtin_add_overflow(a, b, &result);
    case Operator::Sub: return !__builtin_sub_overflow(a, b, &result);
    case Operator::Mult: return !__builtin_mul_overflow(a, b, &result);
    case Operator::FloorDiv: result = ir::floor_divide(a, b); return true;
    case Operator::Mod: result = ir::floor_modulo(a, b); return true;
    case Operator::BitAnd: result = a & b; return true;
    case Operator::BitOr: result = a | b; return true;
    case Operator::BitXor: result = a ^ b; return true;
    case Operator::RShift: result = a >> std::min<Int128>(b, kBits); return true;
    case Operator::LShift:
      result = 0;
      return a == 0 || (b < kBits && !__builtin_mul_overflow(a, Int128{1} << b, &result));
    default: break;
  }
  if (a >= -1 && a <= 1 && b > 0) b = 2 - b % 2;
  for (result = 1; b > 0; --b) {
    if (__builtin_mul_overflow(result, a, &result)) return false;
  }
  return true;
}

void require_nonzero(Context& ctx, const ExprPtr& divisor, Operator op, Span span) {
  require(ctx, ir::binary(Op::NotEqual, divisor, ir::constant(divisor->type, 0)), span,
          "ZeroDivisionError",
          op == Operator::Div        ? "division by zero"
          : op == Operator::FloorDiv ? "integer division or modulo by zero"
                                     : "integer modulo by zero");
}

void require_not_negative(Context& ctx, const ExprPtr& value, Span span, std::string_view message) {
  if (is_unsigned(value->type->scalar())) return;
  require(ctx, ir::binary(Op::GreaterEqual, value, ir::constant(value->type, 0)), span,
          "ValueError", message);
}

Value fold_integers(Context& ctx, Operator op, Int128 a, Int128 b, Span span) {
  const ExprPtr sign = ir::index_constant(b < 0 ? -1 : b > 0 ? 1 : 0);
  if (is_shift(op)) require_not_negative(ctx, sign, span, "negative shift count");
  if (op == Operator::Div || op == Operator::FloorDiv || op == Operator::Mod) {
    require_nonzero(ctx, sign, op, span);
  }
  if (op == Operator::Div) return Value::number(Number::python_float(ir::true_divide(a, b)));
  Int128 result = 0;
  // The most negative value is left out too, so that negation is always safe.
  if (!fold_exactly(op, a, b, result) || result == Int128{1} << 127) {
    fail(span, "this integer needs more than 128 bits", "use a float");
  }
  return Value::integer(result);
}

Value sequence_operation(Context& ctx, Operator op, const Operand& a, const Operand& b, Span span) {
  std::vector<Value> items;
  const auto add = [&](const Value& sequence) {
    if (items.size() + sequence.items().size() > kMostItems) {
      fail(span, fmt::format("a tuple or list can have at most {} items", kMostItems),
           "pass an array to the kernel");
    }
    items.insert(items.end(), sequence.items().begin(), sequence.items().end());
  };
  if (op == Operator::Add && a.value.kind == b.value.kind) {
    add(a.value);
    add(b.value);
  } else if (op == Operator::Mult) {
    if (!a.value.is_sequence()) return sequence_operation(ctx, op, b, a, span);
    const Value sequence = keep(ctx, a.value);
    const std::int64_t times = to_constant_index(ctx, b, "the number of repeats");
    for (std::int64_t i = 0; i < times && sequence.children; ++i) add(sequence);
  } else {
    refuse_operands(op, a, b, span, "tuples are not vectors; use float2, float3 or float4");
  }
  const Value result = Value::of(a.value.kind, std::move(items));
  return result.is(Kind::List) ? fresh(keep(ctx, result)) : result;
}

Value other_operation(Context& ctx, Operator op, const Operand& a, const Operand& b, Span span) {
  const auto either = [&](Kind kind) { return a.value.is(kind) || b.value.is(kind); };
  if (op == Operator::BitOr && ctx.evaluating() &&
      (either(Kind::Type) || either(Kind::Class) || either(Kind::None))) {
    return Value::of(Kind::Opaque, std::string("a union of types"));
  }
  check_usable(a);
  check_usable(b);
  if (op == Operator::Mult && a.value.is(Kind::Type) &&
      b.value.constant_integer().value_or(-1) >= 0) {
    TypeSpec array = a.value.type();  // as in `ctypes.c_float * 3`
    std::vector<std::int64_t> shape = array.shape.value_or(std::vector<std::int64_t>());
    shape.insert(shape.begin(), to_constant_index(ctx, b, "a length"));
    array.shape = std::move(shape);
    return Value::of(Kind::Type, std::move(array));
  }
  if (!either(Kind::String) && (a.value.is_sequence() || b.value.is_sequence())) {
    return sequence_operation(ctx, op, a, b, span);
  }
  if (op == Operator::Add && a.value.is(Kind::String) && b.value.is(Kind::String) &&
      a.value.text().size() + b.value.text().size() <= kMostItems) {
    return Value::of(Kind::String, a.value.text() + b.value.text());
  }
  const bool formats = op == Operator::Mod && a.value.is(Kind::String);
  refuse_operands(op, a, b, span, formats ? "use an f-string" : "");
}

ExprPtr repeated_product(Context& ctx, const ExprPtr& base, Int128 exponent) {
  if (exponent == 0) return ir::constant(base->type, 1);
  const ExprPtr factor = reuse(ctx, base, "base");
  ExprPtr product = factor;
  for (Int128 i = 1; i < exponent; ++i) product = ir::binary(Op::Mul, product, factor);
  return product;
}

/// Each multiplication rounds, so longer products would leave the error bound of `pow`.
constexpr int kLongestProduct = 4;

ExprPtr float_power(Context& ctx, const ExprPtr& base, const ExprPtr& exponent) {
  const ExprPtr& scalar =
      exponent->op == Op::Vector && exponent->operands.size() == 1 ? (*exponent)[0] : exponent;
  if (scalar->is_constant() && !base->is_constant()) {
    const double power = scalar->value.real;
    for (int n = 0; n <= kLongestProduct; ++n) {
      if (power == n) return repeated_product(ctx, base, n);
    }
    if (power == -1) return ir::binary(Op::Divide, ir::constant(base->type, 1), base);
    if (power == 0.5) {
      // `pow` differs from `sqrt` at minus zero and minus infinity.
      const ExprPtr x = reuse(ctx, base, "base");
      const double infinity = std::numeric_limits<double>::infinity();
      return ir::select(ir::binary(Op::Equal, x, ir::float_constant(x->type, -infinity)),
                        ir::float_constant(x->type, infinity),
                        ir::unary(Op::Abs, ir::intrinsic("sqrt", {x})));
    }
  }
  return ir::intrinsic("pow", {base, exponent});
}

ExprPtr integer_power(Context& ctx, const ExprPtr& base, ExprPtr exponent, Span span) {
  exponent = reuse(ctx, exponent, "exponent");
  require_not_negative(ctx, exponent, span, "Integers to negative integer powers are not allowed.");
  const Int128 power = ir::constant_integer(*exponent).value_or(kLongestProduct + 1);
  if (power <= kLongestProduct) return repeated_product(ctx, base, power);
  return ir::binary(Op::Power, base, exponent);
}

/// OpenCL takes the count modulo the width, where Python and NumPy shift every bit out.
ExprPtr shift(Context& ctx, Op op, const ExprPtr& value, ExprPtr count, bool weak, Span span) {
  count = reuse(ctx, count, "count");
  if (weak) require_not_negative(ctx, count, span, "negative shift count");
  const ir::Type* type = value->type;
  const int width = 8 * size_of(type->scalar());
  const ExprPtr in_range = ir::binary(Op::Below, count, ir::constant(type, width));
  if (op == Op::ShiftRight && is_signed(type->scalar())) {
    return ir::binary(op, value, ir::select(in_range, count, ir::constant(type, width - 1)));
  }
  return ir::select(in_range, ir::binary(op, value, count), ir::constant(type, 0));
}

/// Applies an operator to operands that already have the result's type.
ExprPtr apply(Context& ctx, Operator op, ExprPtr a, ExprPtr b, bool weak, Span span) {
  const ir::Type* type = a->type;
  if (is_complex(type->scalar())) return complex_operation(ctx, op, a, b, weak, span);
  if (op == Operator::Pow && type->is(Scalar::Float16)) {
    // A power that becomes several multiplications still rounds once.
    const auto widen = [](const ExprPtr& e) { return ir::convert(e, Scalar::Float32); };
    return ir::convert(float_power(ctx, widen(a), widen(b)), type);
  }
  const bool is_real = is_float(type->scalar());
  const bool is_native = op == Operator::Add || op == Operator::Sub || op == Operator::Mult ||
                         op == Operator::Div || is_bitwise(op) || (op == Operator::Pow && is_real);
  if (type->is_vector() && (!is_native || (is_static(*a) && is_static(*b)))) {
    a = reuse(ctx, a);
    b = reuse(ctx, b);
    std::vector<ExprPtr> lanes;
    lanes.reserve(type->lanes());
    for (int i = 0; i < type->lanes(); ++i) {
      lanes.push_back(apply(ctx, op, ir::lane(a, i), ir::lane(b, i), false, span));
    }
    return ir::vector(type, std::move(lanes));
  }
  if (op == Operator::Pow) return is_real ? float_power(ctx, a, b) : integer_power(ctx, a, b, span);
  if (is_shift(op)) return shift(ctx, plain_operation(op), a, b, weak, span);
  if (weak && !is_real && (op == Operator::FloorDiv || op == Operator::Mod)) {
    b = reuse(ctx, b, "divisor");
    require_nonzero(ctx, b, op, span);
  }
  return ir::binary(plain_operation(op), a, b);
}

/// Python's bools count as integers, and NumPy's mostly do not.
void adjust_for_bools(Operator& op, TypeSpec& type, const Operand& a, const Operand& b, Span span) {
  if (is_bitwise(op)) return;
  if (type.weak) {
    type.dtype.scalar = Scalar::Int64;
  } else if (op == Operator::Add || op == Operator::Mult) {
    op = op == Operator::Add ? Operator::BitOr : Operator::BitAnd;
  } else if (op == Operator::Sub) {
    refuse_operands(op, a, b, span, "NumPy refuses this too; use ^, or convert with int(...)");
  } else {
    type.dtype.scalar = Scalar::Int8;
  }
}

void adjust_for_complex(const Context& ctx, Operator op, TypeSpec& type, const Operand& a,
                        const Operand& b, Span span) {
  if (op == Operator::FloorDiv || op == Operator::Mod || is_bitwise(op) || is_shift(op)) {
    refuse_operands(op, a, b, span,
                    op == Operator::BitXor ? "use ** for a power" : "take its .real or .imag");
  }
  if (complex_takes_over(ctx, a.value, b.value)) type.weak = ctx.real() == Scalar::Float64;
}

Value divide_weak_integers(Context& ctx, const Operand& a, const Operand& b, Span span) {
  const ir::Type* type = ir::number_type(Scalar::Int64);
  const ExprPtr dividend = cast(ctx, a, type, Cast::Operand);
  const ExprPtr divisor = reuse(ctx, cast(ctx, b, type, Cast::Operand), "divisor");
  require_nonzero(ctx, divisor, Operator::Div, span);
  if (ctx.real() == Scalar::Float64) {
    return Value::number(ir::binary(Op::Ratio, dividend, divisor), true);
  }
  return Value::number(
      ir::binary(Op::Divide, ir::convert(dividend, ctx.real()), ir::convert(divisor, ctx.real())),
      true);
}

}  // namespace

Value binary_operation(Context& ctx, Operator op, const Operand& left, const Operand& right,
                       Span span) {
  if (!left.value.is_numeric() || !right.value.is_numeric()) {
    std::optional<Value> result = overloaded_binary(ctx, op, left, right, span);
    return result ? std::move(*result) : other_operation(ctx, op, refresh(ctx, left), right, span);
  }
  if (op == Operator::MatMult) refuse_operands(op, left, right, span, "use clrt.dot for vectors");
  TypeSpec type = common_type(ctx, left, right, span);
  Scalar& scalar = type.dtype.scalar;
  if (scalar == Scalar::Bool) adjust_for_bools(op, type, left, right, span);

  const std::optional<Int128> a = left.value.constant_integer();
  const std::optional<Int128> b = right.value.constant_integer();
  if (op == Operator::Div && ctx.in_index && a && b && *b != 0 && *a % *b == 0) {
    warn(ctx, span, "'/' gives a float in Python 3, which cannot be an index",
         "use // to divide integers");
    return Value::integer(*a / *b);
  }
  if (type.weak && scalar == Scalar::Int64) {
    if (op == Operator::Pow && b.value_or(0) < 0) {
      scalar = ctx.real();
    } else if (a && b) {
      return fold_integers(ctx, op, *a, *b, span);
    } else if (op == Operator::Div) {
      return divide_weak_integers(ctx, left, right, span);
    }
  }
  if (op == Operator::Div && !is_inexact(scalar)) scalar = ctx.real();
  if (is_complex(scalar)) adjust_for_complex(ctx, op, type, left, right, span);
  if (is_float(scalar) && (is_bitwise(op) || is_shift(op))) {
    refuse_operands(op, left, right, span,
                    op == Operator::BitXor ? "use ** for a power" : "convert it with int(...)");
  }
  if (part_of(scalar) == Scalar::Float64 && !type.weak) warn_of_double(ctx, left, right, span);
  if (type.weak && is_static(left.value) && is_static(right.value)) {
    scalar = ir::weak_type(scalar, Scalar::Float64);
  }

  const ir::Type* result = ir::number_type(type.dtype);
  ExprPtr x = cast(ctx, left, result, Cast::Operand);
  ExprPtr y = cast(ctx, right, result, Cast::Operand);
  return Value::number(apply(ctx, op, std::move(x), std::move(y), type.weak, span), type.weak);
}

Value unary_operation(Context& ctx, ast::UnaryOperator op, const Operand& operand, Span span) {
  if (!operand.value.is_numeric()) {
    if (std::optional<Value> result = overloaded_unary(ctx, op, operand, span))
      return std::move(*result);
  }
  check_number(operand, fmt::format("unary {}", ast::spelling(op)));
  const Value& value = operand.value;
  const ir::ScalarType type = scalar_type(ctx, value);
  const bool inverts = op == ast::UnaryOperator::Invert;
  const bool negates = op == ast::UnaryOperator::USub;
  if (type == ir::ScalarType{Scalar::Bool, false} && inverts) {
    return Value::number(ir::unary(Op::Not, value.expr), false);
  }
  if (type == ir::ScalarType{Scalar::Bool, false} || (inverts && is_inexact(type.scalar))) {
    fail(span, fmt::format("bad operand type for unary {}: {}", ast::spelling(op), describe(value)),
         "convert it with int(...)");
  }
  if (const auto integer = value.constant_integer(); integer && type.weak) {
    return Value::integer(inverts ? ~*integer : negates ? -*integer : *integer);
  }
  ExprPtr expr = type.scalar == Scalar::Bool ? ir::convert(value.expr, Scalar::Int64) : value.expr;
  if (inverts || negates) expr = ir::unary(inverts ? Op::Invert : Op::Negate, expr);
  return Value::number(expr, type.weak);
}

}  // namespace clyth::frontend
