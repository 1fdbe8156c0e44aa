// The operations that OpenCL has for vectors. A vector of the program, such as a float3, is taken
// apart into components, each of which becomes a vector of the lanes.
#include <fmt/core.h>

#include <algorithm>

#include "codegen/lanes/prelude.hpp"
#include "codegen/lanes/widener.hpp"

namespace clyth::codegen::lanes {
namespace {

using namespace ir;

/// Costs are counted for registers of this many bytes.
constexpr double kRegister = 32;

bool has_vector_form(const Expr& expr, const std::vector<Wide>& operands) {
  const bool on_bools = operands[0].type->is(Scalar::Bool);
  const bool keeps_components = count_components(*expr.type) == count_components(*operands[0].type);
  switch (expr.op) {
    case Op::Convert: return keeps_components;
    case Op::Not:
    case Op::And:
    case Op::Or:
    case Op::BitAnd:
    case Op::BitOr:
    case Op::BitXor:
    case Op::Equal:
    case Op::NotEqual:
    case Op::Select: return true;
    case Op::Bitcast: return !on_bools && keeps_components;
    // A lane that is not running could hold a divisor of zero.
    case Op::Quotient:
    case Op::Remainder: return operands[1].is_uniform();
    case Op::FloorDivide:
    case Op::Modulo: return expr.type->is_integer() && constant_integer(*expr[1]).value_or(0) > 0;
    case Op::Negate:
    case Op::Abs:
    case Op::Invert:
    case Op::Add:
    case Op::Sub:
    case Op::Mul:
    case Op::Divide:
    case Op::ShiftLeft:
    case Op::ShiftRight:
    case Op::Min:
    case Op::Max:
    case Op::WrapIndex:
    case Op::Below: return !on_bools;
    default: return is_comparison(expr.op) && !on_bools;
  }
}

ExprPtr sum_of_products(const std::vector<ExprPtr>& a, const std::vector<ExprPtr>& b) {
  ExprPtr sum = binary(Op::Mul, a[0], b[0]);
  for (std::size_t c = 1; c < a.size(); ++c)
    sum = binary(Op::Add, sum, binary(Op::Mul, a[c], b[c]));
  return sum;
}

}  // namespace

/// What a built-in gives for vectors of the lanes, or null if it does not work element by element.
const Type* Widener::intrinsic_type(const Expr& expr) const {
  const Builtin& builtin = *expr.builtin;
  // A scalar `select` tests for zero, and a vector's tests the top bit.
  if (builtin.section == "Geometric functions" || builtin.section == "Vector functions" ||
      builtin.name == "any" || builtin.name == "all" ||
      (builtin.name == "select" && expr.type->is_scalar())) {
    return nullptr;
  }
  // For vectors in PoCL 3.1, the remainders can hang, and the powers of doubles are wrong.
  const bool is_power = builtin.name.starts_with("pow") || builtin.name == "rootn";
  if (builtin.name == "fmod" || builtin.name == "remainder" ||
      (is_power && expr.type->scalar() == Scalar::Float64)) {
    return nullptr;
  }
  for (const Overload& overload : overloads_of(builtin)) {
    const auto takes = [&](const ExprPtr& operand, DType parameter) {
      return parameter == DType{operand->type->scalar(), layout_.lanes};
    };
    if (overload.result && std::ranges::equal(expr.operands, overload.parameters, takes))
      return number_type(*overload.result);
  }
  return nullptr;
}

/// The operation on one component of each operand.
ExprPtr Widener::operate(const Expr& expr, const Parts& operands) const {
  const Type* type = packed_type(*expr.type);
  const ExprPtr& a = operands.front();
  const ExprPtr& b = operands.back();
  switch (expr.op) {
    case Op::Convert:
      if (expr.type->is(Scalar::Bool))
        return convert(binary(Op::NotEqual, a, constant(a->type, 0)), type);
      return convert(
          expr[0]->type->is(Scalar::Bool) ? binary(Op::BitAnd, a, constant(a->type, 1)) : a, type);
    case Op::Bitcast: return bitcast(a, type);
    case Op::Not: return unary(Op::Invert, a);
    // To LLVM, `&` would spread an undefined value from a lane that the first operand rules out.
    case Op::And: return select(a, b, constant(type, 0));
    case Op::Or: return select(a, constant(type, -1), b);
    case Op::Select:
      return select(a->type->is_scalar() ? a : convert(a, mask_type(type)), operands[1], b);
    case Op::WrapIndex:
      return select(binary(Op::Less, a, constant(type, 0)), binary(Op::Add, a, b), a);
    case Op::FloorDivide:
    case Op::Modulo: {
      // For a negative x, `x // d` is `~(~x // d)`.
      const ExprPtr sign = convert(binary(Op::Less, a, constant(type, 0)), type);
      const ExprPtr whole =
          binary(Op::BitXor, binary(Op::Quotient, binary(Op::BitXor, a, sign), b), sign);
      return expr.op == Op::Modulo ? binary(Op::Sub, a, binary(Op::Mul, whole, b)) : whole;
    }
    case Op::Below: {
      const Type* bits = number_type(
          size_of(a->type->scalar()) == 8 ? Scalar::UInt64 : Scalar::UInt32, layout_.lanes);
      return convert(binary(Op::Less, convert(a, bits), convert(b, bits)), type);
    }
    case Op::Intrinsic:
      if (const std::string_view name = expr.builtin->name;
          type->scalar() == Scalar::Float32 && (name == "sin" || name == "cos" || name == "tan")) {
        return external(fmt::format("{}periodic_{}_{}", kPrefix, name, layout_.lanes), type, {a});
      }
      return convert(intrinsic(*expr.builtin, intrinsic_type(expr), operands), type);
    default: return operands.size() == 1 ? unary(expr.op, a) : convert(binary(expr.op, a, b), type);
  }
}

std::optional<Wide> Widener::rearrange(const Expr& expr, const std::vector<Wide>& operands) {
  if (expr.op == Op::Real || expr.op == Op::Imag)
    return packed(expr.type, {components_of(operands[0])[expr.op == Op::Real ? 0 : 1]});
  if (expr.op != Op::Vector && expr.op != Op::Swizzle && expr.op != Op::Insert &&
      expr.op != Op::Complex)
    return std::nullopt;
  Parts all;
  for (const Wide& operand : operands) {
    for (const ExprPtr& component : components_of(operand)) all.push_back(keep(component));
  }
  const int size = count_components(*expr.type);
  Parts result;
  for (int c = 0; c < size; ++c) {
    const std::size_t inserted = expr.op == Op::Insert ? expr.text.find(static_cast<char>(c)) : 0;
    std::size_t from = expr.op == Op::Swizzle ? expr.text[c] : c;
    if (expr.op == Op::Insert && inserted != std::string::npos) from = size + inserted;
    // One scalar stands for all the components that are left.
    result.push_back(all[std::min(from, all.size() - 1)]);
  }
  return packed(expr.type, std::move(result));
}

std::optional<Wide> Widener::geometric(const Expr& expr, const std::vector<Wide>& operands) {
  const std::string_view name = expr.op == Op::Intrinsic ? expr.builtin->name : "";
  if (name != "dot" && name != "cross" && name != "length" && name != "distance")
    return std::nullopt;
  const auto components = [&](const Wide& w) {
    return kept(packed(w.type, components_of(w))).parts;
  };
  Parts a = components(operands[0]);
  const Parts b = operands.size() == 2 ? components(operands[1]) : a;
  charge(4.0 * static_cast<double>(a.size()));
  if (name == "dot") return packed(expr.type, {sum_of_products(a, b)});
  if (name == "cross") {
    Parts result(a.size(), constant(a[0]->type, 0));
    for (int c = 0; c < 3; ++c) {
      result[c] = binary(Op::Sub, binary(Op::Mul, a[(c + 1) % 3], b[(c + 2) % 3]),
                         binary(Op::Mul, a[(c + 2) % 3], b[(c + 1) % 3]));
    }
    return packed(expr.type, std::move(result));
  }

  // A length must not overflow or underflow on the way. Where the squares could, `hypot` is used.
  const Type* type = a[0]->type;
  ExprPtr careful;
  ExprPtr is_zero = constant(mask_type(type), -1);
  for (std::size_t c = 0; c < a.size(); ++c) {
    if (name == "distance") a[c] = keep(binary(Op::Sub, a[c], b[c]));
    careful = c == 0 ? unary(Op::Abs, a[c]) : intrinsic("hypot", {careful, a[c]});
    is_zero = binary(Op::BitAnd, is_zero, binary(Op::Equal, a[c], constant(type, 0)));
  }
  const ExprPtr square = keep(sum_of_products(a, a), "square");
  // NaN counts as moderate, since `hypot` would let an infinity outweigh it.
  const ExprPtr is_moderate =
      unary(Op::Invert, binary(Op::BitOr, binary(Op::Less, square, float_constant(type, 0x1p-100)),
                               binary(Op::Greater, square, float_constant(type, 0x1p100))));
  const ExprPtr is_safe = keep(binary(Op::BitOr, is_moderate, is_zero), "is_safe");
  const ExprPtr length = keep(intrinsic("sqrt", {square}), "length");
  emit(If{any_lane(unary(Op::Invert, is_safe)),
          {{Assign{length->index, select(is_safe, length, careful)}}}});
  return packed(expr.type, {length});
}

std::optional<Wide> Widener::in_vectors(const ExprPtr& expr, const std::vector<Wide>& operands) {
  if (std::optional<Wide> result = rearrange(*expr, operands)) return result;
  if (std::optional<Wide> result = geometric(*expr, operands)) return result;
  if (expr->op == Op::Intrinsic ? intrinsic_type(*expr) == nullptr
                                : !has_vector_form(*expr, operands)) {
    return std::nullopt;
  }
  const int size = count_components(*expr->type);
  std::vector<Parts> all;
  for (const Wide& operand : operands) {
    const bool stays_scalar =
        expr->op == Op::Select && all.empty() && operand.is_uniform() && operand.type->is_scalar();
    all.push_back(stays_scalar ? operand.parts : components_of(operand));
    const bool is_reused =
        expr->op == Op::WrapIndex || expr->op == Op::FloorDivide || expr->op == Op::Modulo;
    if (is_reused || std::ssize(all.back()) < size) all.back()[0] = keep(all.back()[0]);
  }
  Parts results;
  for (int c = 0; c < size; ++c) {
    Parts own;
    for (const Parts& components : all) own.push_back(components[components.size() == 1 ? 0 : c]);
    results.push_back(operate(*expr, own));
  }

  // No processor divides vectors of integers, unless a constant makes that a multiplication.
  const bool is_serial =
      (expr->op == Op::Quotient || expr->op == Op::Remainder) && !(*expr)[1]->is_constant();
  const double registers = std::max(1.0, all.back()[0]->type->dtype.size() / kRegister);
  charge(cost_of(*expr) * size * (is_serial ? layout_.lanes : registers));
  if (is_library_call(*expr) || size > 1) findings_.hinders_driver = true;
  return packed(expr->type, std::move(results));
}

}  // namespace clyth::codegen::lanes
