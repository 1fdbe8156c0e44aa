// Comparisons. Unlike arithmetic they never narrow an integer: `uint8(1) < 300` is simply true.
#include <fmt/core.h>

#include <cmath>

#include "frontend/check/check.hpp"
#include "frontend/library/numbers.hpp"

namespace clyth::frontend {
namespace {

using ast::Comparison;
using ir::Op;

Op operation_of(Comparison op) {
  return static_cast<Op>(static_cast<int>(Op::Equal) + static_cast<int>(op));
}

/// The result when the left side is known to be less than (-1), equal to or greater than the right.
ExprPtr known_order(Op op, int order) {
  return ir::binary(op, ir::index_constant(order), ir::index_constant(0));
}

ExprPtr compare_with_constant(Op op, const ExprPtr& a, Int128 b) {
  const Scalar scalar = a->type->scalar();
  if (b < ir::lowest(scalar)) return known_order(op, 1);
  if (b > ir::highest(scalar)) return known_order(op, -1);
  return ir::binary(op, a, ir::constant(a->type, b));
}

ExprPtr compare_integers(Context& ctx, Op op, const Value& a, const Value& b) {
  const auto as_integer = [](const ExprPtr& e) {
    return e->type->is(Scalar::Bool) ? ir::convert(e, Scalar::Int32) : e;
  };
  const std::optional<Int128> first = a.constant_integer();
  const std::optional<Int128> second = b.constant_integer();
  if (first && second) return known_order(op, *first < *second ? -1 : *first > *second ? 1 : 0);
  if (second) return compare_with_constant(op, as_integer(a.expr), *second);
  if (first) {
    // Turned back, to keep the user's order: `0 < i`.
    const ExprPtr turned = compare_with_constant(ir::mirrored(op), as_integer(b.expr), *first);
    return turned->is_constant() ? turned : ir::binary(op, (*turned)[1], (*turned)[0]);
  }
  ExprPtr x = as_integer(a.expr);
  const ExprPtr y = as_integer(b.expr);
  const Scalar common =
      ir::promote({x->type->scalar()}, {y->type->scalar()}, Scalar::Float64).scalar;
  if (is_integer(common)) return ir::binary(op, ir::convert(x, common), ir::convert(y, common));

  // No type holds both a uint64 and a signed integer.
  if (x->type->is(Scalar::UInt64)) return compare_integers(ctx, ir::mirrored(op), b, a);
  x = reuse(ctx, x);
  return ir::select(ir::binary(Op::Less, x, ir::constant(x->type, 0)), known_order(op, -1),
                    ir::binary(op, ir::convert(x, Scalar::UInt64), y));
}

/// An integer against a float constant needs no floats: `i < 2.5` is `i <= 2`.
ExprPtr compare_with_real(Context& ctx, Op op, const Value& integer, double real) {
  const double below = std::floor(real);
  if (below != real) {
    if (op == Op::Equal || op == Op::NotEqual) return known_order(op, 1);
    op = op == Op::Less || op == Op::LessEqual ? Op::LessEqual : Op::Greater;
  }
  return compare_integers(ctx, op, integer, Value::integer(static_cast<Int128>(below)));
}

/// An integer against Python's float, where that is not simply a comparison of floats. Or null.
ExprPtr compare_mixed(Context& ctx, Op op, const Value& integer, const Value& real) {
  constexpr double kExact = 0x1p53;
  const std::optional<Number> constant = real.constant_number();
  if (constant && std::fabs(constant->real) < (integer.weak ? 0x1p126 : kExact)) {
    return compare_with_real(ctx, op, integer, constant->real);
  }
  // Python compares its own int and float exactly, even where the int is too long for a double.
  const std::optional<Int128> known = integer.constant_integer();
  if (!integer.weak || ctx.real() != Scalar::Float64 || integer.is(Kind::BigInt) ||
      (known && std::fabs(static_cast<double>(*known)) < kExact)) {
    return nullptr;
  }
  const ExprPtr order = ir::binary(Op::Order, ir::convert(integer.expr, Scalar::Int64),
                                   ir::convert(real.expr, Scalar::Float64));
  return ir::binary(op, order, ir::constant(order->type, 0));
}

Value compare_numbers(Context& ctx, Op op, const Operand& left, const Operand& right, Span span);

Value compare_complex(Context& ctx, Op op, Operand left, Operand right, const TypeSpec& type,
                      Span span) {
  if (op != Op::Equal && op != Op::NotEqual) {
    fail(span, "complex numbers have no order", "compare their .real, .imag or abs(...)");
  }
  const bool is_pythons = type.weak || complex_takes_over(ctx, left.value, right.value);
  for (Operand* side : {&left, &right}) {
    // Python's int stays one, since it is compared exactly.
    if (!type.weak)
      side->value = sized(cast(ctx, *side, ir::number_type(type.dtype), Cast::Operand));
    if (side->value.expr) side->value.expr = reuse(ctx, side->value.expr, "z");
  }
  const auto compare_parts = [&](std::string_view name) {
    return compare_numbers(ctx, op, {*scalar_attribute(ctx, left, name, span), left.span},
                           {*scalar_attribute(ctx, right, name, span), right.span}, span)
        .expr;
  };
  const ExprPtr real = compare_parts("real");
  return Value::number(ir::binary(op == Op::Equal ? Op::And : Op::Or, real, compare_parts("imag")),
                       is_pythons);
}

Value compare_numbers(Context& ctx, Op op, const Operand& left, const Operand& right, Span span) {
  const Value& a = left.value;
  const Value& b = right.value;
  TypeSpec type = common_type(ctx, left, right, span);
  if (is_complex(type.dtype.scalar)) return compare_complex(ctx, op, left, right, type, span);
  const bool a_is_real = is_float(scalar_type(ctx, a).scalar);
  const bool b_is_real = is_float(scalar_type(ctx, b).scalar);
  ExprPtr result;
  if (type.dtype.lanes == 1) {
    if (!a_is_real && !b_is_real) result = compare_integers(ctx, op, a, b);
    if (!a_is_real && b_is_real && b.weak) result = compare_mixed(ctx, op, a, b);
    if (a_is_real && !b_is_real && a.weak) result = compare_mixed(ctx, ir::mirrored(op), b, a);
  }
  if (!result) {
    if (type.weak && is_static(a) && is_static(b)) type.dtype.scalar = Scalar::Float64;
    if (type.dtype.scalar == Scalar::Float64 && !type.weak) warn_of_double(ctx, left, right, span);
    const ir::Type* common = ir::number_type(type.dtype);
    ExprPtr x = cast(ctx, left, common, Cast::Operand);
    result = ir::binary(op, std::move(x), cast(ctx, right, common, Cast::Operand));
  }
  return Value::number(result, type.weak);
}

/// `float` equals the dtype float64 but not the class, and a host's dtype arrives as its class.
ExprPtr are_equal_types(const TypeSpec& a, const TypeSpec& b, Span span) {
  const bool agree = a.dtype == b.dtype && a.shape == b.shape;
  if (agree && a.weak != b.weak && !a.is_dtype && !b.is_dtype) {
    fail(span, fmt::format("{} and {} are different classes with one dtype", a.name(), b.name()),
         "compare classes with 'is'");
  }
  return ir::boolean(agree);
}

ExprPtr are_equal(Context& ctx, const Operand& left, const Operand& right, Span span) {
  const Value& a = left.value;
  const Value& b = right.value;
  if (a.is_numeric() && b.is_numeric()) {
    return truth(ctx, {compare_numbers(ctx, Op::Equal, left, right, span), span});
  }
  if (const std::optional<Value> result =
          overloaded_comparison(ctx, Comparison::Eq, left, right, span))
    return truth(ctx, {*result, span});
  for (const Operand* side : {&left, &right}) {
    check_usable(*side);
    const Value& other = side == &left ? b : a;
    if (side->value.is(Kind::Range) || is_run_time_slice(side->value) ||
        (side->value.is_sequence() && other.is_numeric()) ||
        (side->value.is(Kind::Type) && other.is(Kind::String))) {
      fail(span, fmt::format("cannot compare {} with {}", describe(a), describe(b)));
    }
  }
  if (a.is(Kind::Type) && b.is(Kind::Type)) return are_equal_types(a.type(), b.type(), span);
  if (!a.is_sequence() || a.kind != b.kind || a.items().size() != b.items().size())
    return ir::boolean(identical(a, b));
  ExprPtr all = ir::boolean(true);
  for (std::size_t i = 0; i < a.items().size(); ++i) {
    const ExprPtr next =
        are_equal(ctx, {a.items()[i], left.span}, {b.items()[i], right.span}, span);
    all = ir::binary(Op::And, reuse(ctx, all), next);
  }
  return all;
}

/// Tuples are ordered by their first items that differ.
ExprPtr order_sequences(Context& ctx, Comparison op, const Operand& left, const Operand& right,
                        Span span) {
  const Value a = keep(ctx, left.value);
  const Value b = keep(ctx, right.value);
  ExprPtr result = ir::binary(operation_of(op), ir::index_constant(std::ssize(a.items())),
                              ir::index_constant(std::ssize(b.items())));
  for (std::size_t i = std::min(a.items().size(), b.items().size()); i-- > 0;) {
    const Operand x{a.items()[i], left.span};
    const Operand y{b.items()[i], right.span};
    const ExprPtr later = reuse(ctx, result);
    const ExprPtr equal = are_equal(ctx, x, y, span);
    result = ir::select(equal, later, truth(ctx, {compare(ctx, op, x, y, span), span}));
  }
  return result;
}

ExprPtr is_among(Context& ctx, const Operand& left, const Operand& right, Span span) {
  const Operand item{keep(ctx, left.value), left.span};
  const Value& among = right.value;
  if (among.is(Kind::String) && item.value.is(Kind::String)) {
    return ir::boolean(among.text().find(item.value.text()) != std::string::npos);
  }
  if (among.is(Kind::Range)) {
    const Value range = keep(ctx, among);
    const ExprPtr offset = reuse(
        ctx, ir::binary(Op::Sub, to_index(ctx, item, "an item of a range"), range.items()[0].expr));
    const ExprPtr& step = range.items()[2].expr;
    const ExprPtr on_step =
        ir::binary(Op::Equal, ir::binary(Op::Modulo, offset, step), ir::index_constant(0));
    return ir::binary(Op::And, on_step,
                      ir::binary(Op::Below, ir::binary(Op::FloorDivide, offset, step),
                                 length_of(ctx, {range, right.span})));
  }
  ExprPtr any = ir::boolean(false);
  for (const Value& candidate : items_of(ctx, right)) {
    const ExprPtr next = are_equal(ctx, item, {candidate, right.span}, span);
    any = ir::binary(Op::Or, reuse(ctx, any), next);
  }
  return any;
}

ExprPtr are_same_object(const Operand& left, const Operand& right, Span span) {
  const Value& a = left.value;
  const Value& b = right.value;
  if (a.is_numeric() && b.is_numeric()) {
    if (a.weak && b.weak && a.expr && b.expr && a.expr->type->is(Scalar::Bool) &&
        b.expr->type->is(Scalar::Bool)) {
      return ir::binary(Op::Equal, a.expr, b.expr);
    }
    fail(span, "'is' between numbers depends on how they are stored", "use ==");
  }
  check_usable(left);
  check_usable(right);
  if (a.is(Kind::Type) && b.is(Kind::Type) && a.type().is_dtype != b.type().is_dtype) {
    fail(span, "a dtype is never the same object as a class", "use ==");
  }
  if (a.kind == b.kind && (a.is_array() || a.is_sequence())) {
    fail(span, fmt::format("a kernel cannot tell whether {} is another", describe(a)));
  }
  return ir::boolean(identical(a, b));
}

}  // namespace

Value compare(Context& ctx, Comparison op, const Operand& left, const Operand& right, Span span) {
  const bool is_ordering = op >= Comparison::Lt && op <= Comparison::GtE;
  if (op <= Comparison::GtE && left.value.is_numeric() && right.value.is_numeric()) {
    return compare_numbers(ctx, operation_of(op), left, right, span);
  }
  if (std::optional<Value> own = overloaded_comparison(ctx, op, left, right, span))
    return std::move(*own);
  ExprPtr result;
  if (op == Comparison::Is || op == Comparison::IsNot) {
    result = are_same_object(left, right, span);
  } else if (op == Comparison::In || op == Comparison::NotIn) {
    result = is_among(ctx, left, right, span);
  } else if (!is_ordering) {
    result = are_equal(ctx, left, right, span);
  } else if (left.value.is_sequence() && left.value.kind == right.value.kind) {
    result = order_sequences(ctx, op, left, right, span);
  } else {
    const std::string user = fmt::format("'{}'", ast::spelling(op));
    check_number(left, user);
    check_number(right, user);
  }
  const bool is_negated =
      op == Comparison::NotEq || op == Comparison::IsNot || op == Comparison::NotIn;
  return Value::number(is_negated ? ir::unary(Op::Not, result) : result, true);
}

}  // namespace clyth::frontend
