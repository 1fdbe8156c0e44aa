#include "ir/expr.hpp"

#include <algorithm>
#include <array>
#include <cassert>

#include "ir/evaluate.hpp"
#include "ir/record.hpp"
#include "ir/text.hpp"

namespace clyth::ir {
namespace {

ExprPtr make(Expr expr);

bool computes_in_half(const Expr& expr) {
  const bool computes = (expr.op >= Op::Negate && expr.op < Op::Select) || expr.op == Op::Intrinsic;
  return computes && !expr.operands.empty() && expr[0]->type->is(Scalar::Float16);
}

ExprPtr compute_in_single(Expr expr) {
  const Type* result = expr.type;
  if (result->is(Scalar::Float16)) expr.type = number_type(Scalar::Float32);
  for (ExprPtr& operand : expr.operands) {
    if (operand->type->is(Scalar::Float16)) operand = convert(operand, Scalar::Float32);
  }
  return convert(make(std::move(expr)), result);
}

/// Makes the node, or its value when every operand is a constant.
ExprPtr make(Expr expr) {
  if (computes_in_half(expr)) return compute_in_single(std::move(expr));
  constexpr std::size_t kMostOperands = 3;
  const auto& operands = expr.operands;
  if (!operands.empty() && operands.size() <= kMostOperands && expr.type->is_scalar() &&
      std::ranges::all_of(operands, [](const ExprPtr& e) { return e->is_constant(); })) {
    std::array<Number, kMostOperands> values;
    for (std::size_t i = 0; i < operands.size(); ++i) values[i] = operands[i]->value;
    if (auto value = apply(expr, {values.data(), operands.size()})) return constant(*value);
  }
  return std::make_shared<const Expr>(std::move(expr));
}

/// The operand that an integer or logical operation leaves unchanged, or null.
ExprPtr identity(Op op, const ExprPtr& a, const ExprPtr& b) {
  if (!a->type->is_scalar() || is_inexact(a->type->scalar())) return nullptr;
  const auto neutral = [&](Int128 value, bool commutes) -> ExprPtr {
    if (is_constant(*b, value)) return a;
    return commutes && is_constant(*a, value) ? b : nullptr;
  };
  const auto absorbing = [&](Int128 value) -> ExprPtr {
    if (is_constant(*a, value)) return a;
    return is_constant(*b, value) ? b : nullptr;
  };
  switch (op) {
    case Op::Add:
    case Op::BitOr:
    case Op::BitXor: return neutral(0, true);
    case Op::Sub:
    case Op::ShiftLeft:
    case Op::ShiftRight: return neutral(0, false);
    case Op::Quotient:
    case Op::FloorDivide: return neutral(1, false);
    case Op::Mul:
    case Op::And: {
      ExprPtr result = neutral(1, true);
      return result ? result : absorbing(0);
    }
    case Op::Or: {
      ExprPtr result = neutral(0, true);
      return result ? result : absorbing(1);
    }
    case Op::WrapIndex: return constant_integer(*a).value_or(-1) >= 0 ? a : nullptr;
    default: return nullptr;
  }
}

const Type* result_type(Op op, const Type* operand) {
  if (is_comparison(op) || op == Op::Below) return mask_type(operand);
  if (op == Op::Ratio || op == Op::Order) return number_type(Scalar::Float64);
  return operand;
}

ExprPtr make_binary(Op op, ExprPtr left, ExprPtr right, bool no_wrap) {
  assert(left->type == right->type || op == Op::Order);
  if (ExprPtr result = identity(op, left, right)) return result;
  if (is_comparison(op) && is_complex(left->type->scalar())) {
    return binary(op == Op::Equal ? Op::And : Op::Or,
                  binary(op, part(Op::Real, left), part(Op::Real, right)),
                  binary(op, part(Op::Imag, left), part(Op::Imag, right)));
  }
  if (op == Op::Add && left->type->is_integer()) {
    // Unrolled loops would otherwise leave `i + -1` where the user would write `i - 1`.
    const Int128 addend = constant_integer(*right).value_or(0);
    if (addend < 0 && -addend <= highest(left->type->scalar())) {
      return make_binary(Op::Sub, std::move(left), constant(right->type, -addend), no_wrap);
    }
  }
  const Type* type = result_type(op, left->type);
  return make({.op = op,
               .type = type,
               .operands = {std::move(left), std::move(right)},
               .no_wrap = no_wrap});
}

/// A conversion from or to a complex type, in terms of the parts. Null if it is best left whole.
ExprPtr convert_parts(const ExprPtr& operand, Scalar to) {
  if (to == Scalar::Bool) return binary(Op::NotEqual, operand, constant(operand->type, 0));
  if (!is_complex(to)) return convert(part(Op::Real, operand), to);
  if (is_complex(operand->type->scalar()) && operand->op != Op::Complex) return nullptr;
  return complex(convert(part(Op::Real, operand), part_of(to)),
                 convert(part(Op::Imag, operand), part_of(to)));
}

}  // namespace

ExprPtr constant(Number value) {
  value.weak = false;
  return std::make_shared<const Expr>(Expr{.type = number_type(value.scalar), .value = value});
}

ExprPtr constant(const Type* type, Int128 value) {
  ExprPtr scalar = constant(make_number(type->scalar(), value));
  return type->is_vector() ? vector(type, {std::move(scalar)}) : scalar;
}

ExprPtr float_constant(const Type* type, double value) {
  return convert(constant(Number::python_float(value)), type);
}

ExprPtr index_constant(std::int64_t value) { return constant(Number::python_int(value)); }

ExprPtr boolean(bool value) { return constant(Number::python_bool(value)); }

ExprPtr leaf(Op op, const Type* type, int index) {
  return make({.op = op, .type = type, .index = index});
}

ExprPtr query(Query which, int dimension) {
  return make(
      {.op = Op::Query, .type = number_type(Scalar::Int64), .index = dimension, .query = which});
}

ExprPtr measure(Op op, ExprPtr array, int axis) {
  assert(array->type->is_array());
  if (op == Op::Extent && array->type->shape[axis] != kDynamic) {
    return index_constant(array->type->shape[axis]);
  }
  return make({.op = op,
               .type = number_type(Scalar::Int64),
               .operands = {std::move(array)},
               .index = axis});
}

ExprPtr load(ExprPtr array, const std::vector<ExprPtr>& indices) {
  assert(array->type->rank() == static_cast<int>(indices.size()));
  return load_field(std::move(array), indices, {});
}

ExprPtr load_field(ExprPtr array, const std::vector<ExprPtr>& indices, std::string path) {
  const DType element = array->type->dtype;
  const DType number = path.empty() ? element : fields_on(element, path).back()->dtype;
  // Legalization takes the address of a whole record, for which a byte stands.
  Expr expr{
      .op = Op::Load, .type = number_type(number.scalar, number.lanes), .text = std::move(path)};
  expr.operands.reserve(indices.size() + 1);
  expr.operands.push_back(std::move(array));
  expr.operands.insert(expr.operands.end(), indices.begin(), indices.end());
  return make(std::move(expr));
}

ExprPtr convert(ExprPtr operand, const Type* type) {
  const Type* from = operand->type;
  if (from == type) return operand;
  if (from->is_scalar() && type->is_vector()) {
    return vector(type, {convert(std::move(operand), type->scalar())});
  }
  assert(from->lanes() == type->lanes());
  if (is_complex(from->scalar()) || is_complex(type->scalar())) {
    if (ExprPtr result = convert_parts(operand, type->scalar())) return result;
  }
  if (operand->op == Op::Vector && (*operand)[0]->type->is_scalar() &&
      operand->operands.size() == 1) {
    return convert((*operand)[0], type);
  }
  if (operand->op == Op::Convert) {
    const Scalar source = (*operand)[0]->type->scalar();
    const Scalar middle = from->scalar();
    const bool low_bits_only = !is_float(source) && is_integer(middle) &&
                               is_integer(type->scalar()) &&
                               size_of(type->scalar()) <= size_of(middle);
    // An integer that went through a float stays so: out of range, the two casts differ.
    const bool lossless =
        holds(middle, source) && (is_float(middle) == is_float(source) || is_float(type->scalar()));
    if (low_bits_only || lossless) return convert((*operand)[0], type);
  }
  return make({.op = Op::Convert, .type = type, .operands = {std::move(operand)}});
}

ExprPtr convert(ExprPtr operand, Scalar scalar) {
  const Type* type = number_type(scalar, operand->type->lanes());
  return convert(std::move(operand), type);
}

ExprPtr bitcast(ExprPtr operand, const Type* type) {
  if (operand->op == Op::Bitcast) return bitcast((*operand)[0], type);
  if (operand->type == type) return operand;
  return make({.op = Op::Bitcast, .type = type, .operands = {std::move(operand)}});
}

ExprPtr as_word(ExprPtr value) {
  const Scalar scalar = value->type->scalar();
  if (is_float(scalar)) {
    value = bitcast(value, number_type(scalar == Scalar::Float32 ? Scalar::UInt32 : Scalar::Int64));
  }
  return convert(std::move(value), Scalar::Int64);
}

ExprPtr complex(ExprPtr real, ExprPtr imag) {
  assert(real->type == imag->type);
  if (real->op == Op::Real && imag->op == Op::Imag && same(*(*real)[0], *(*imag)[0])) {
    return (*real)[0];
  }
  const Type* type = number_type(complex_of(real->type->scalar()));
  return make({.op = Op::Complex, .type = type, .operands = {std::move(real), std::move(imag)}});
}

ExprPtr part(Op which, ExprPtr operand) {
  const Scalar scalar = operand->type->scalar();
  if (!is_complex(scalar)) return which == Op::Real ? operand : constant(operand->type, 0);
  if (operand->op == Op::Complex) return (*operand)[which == Op::Real ? 0 : 1];
  if (operand->op == Op::Convert) return convert(part(which, (*operand)[0]), part_of(scalar));
  return make(
      {.op = which, .type = number_type(part_of(scalar)), .operands = {std::move(operand)}});
}

ExprPtr unary(Op op, ExprPtr operand) {
  const Type* type = operand->type;
  if (op == Op::Abs && is_complex(type->scalar())) {
    return intrinsic("hypot", {part(Op::Real, operand), part(Op::Imag, operand)});
  }
  if (op == Op::Not) {
    if (operand->op == Op::Not) return (*operand)[0];
    // With NaN about, only equality has an opposite.
    const bool equality = operand->op == Op::Equal || operand->op == Op::NotEqual;
    if (is_comparison(operand->op) && (equality || !is_float((*operand)[0]->type->scalar()))) {
      return binary(negated(operand->op), (*operand)[0], (*operand)[1]);
    }
  }
  return make({.op = op, .type = type, .operands = {std::move(operand)}});
}

ExprPtr binary(Op op, ExprPtr left, ExprPtr right) {
  // Unrolled loops would otherwise leave `i + 1 - 2`.
  const auto offset = [](Op sum, const ExprPtr& term) -> std::optional<Int128> {
    const std::optional<Int128> value =
        term->type->is_integer() ? constant_integer(*term) : std::nullopt;
    if (!value || (sum != Op::Add && sum != Op::Sub)) return std::nullopt;
    return sum == Op::Add ? *value : -*value;
  };
  if (const auto outer = offset(op, right); outer && left->operands.size() == 2 && !left->no_wrap) {
    if (const auto inner = offset(left->op, (*left)[1])) {
      return make_binary(Op::Add, (*left)[0], constant(left->type, *inner + *outer), false);
    }
  }
  return make_binary(op, std::move(left), std::move(right), false);
}

ExprPtr exact(Op op, ExprPtr left, ExprPtr right) {
  return make_binary(op, std::move(left), std::move(right), true);
}

ExprPtr select(ExprPtr condition, ExprPtr if_true, ExprPtr if_false) {
  assert(if_true->type == if_false->type);
  if (condition->is_constant()) return condition->value.integer != 0 ? if_true : if_false;
  const Type* type = if_true->type;
  if (type->is(Scalar::Bool)) {
    if (is_constant(*if_false, 0)) return binary(Op::And, condition, if_true);
    if (is_constant(*if_true, 1)) return binary(Op::Or, condition, if_false);
    if (is_constant(*if_true, 0)) return binary(Op::And, unary(Op::Not, condition), if_false);
    if (is_constant(*if_false, 1)) return binary(Op::Or, unary(Op::Not, condition), if_true);
  }
  return make({.op = Op::Select,
               .type = type,
               .operands = {std::move(condition), std::move(if_true), std::move(if_false)}});
}

ExprPtr vector(const Type* type, std::vector<ExprPtr> parts) {
  if (parts.size() == 1 && parts[0]->type == type) return parts[0];
  return make({.op = Op::Vector, .type = type, .operands = std::move(parts)});
}

ExprPtr swizzle(ExprPtr operand, std::string lanes) {
  if (operand->op == Op::Swizzle) {
    for (char& which : lanes) which = operand->text[which];
    return swizzle((*operand)[0], std::move(lanes));
  }
  if (operand->op == Op::Vector && lanes.size() == 1) {
    int which = operand->operands.size() == 1 ? 0 : static_cast<unsigned char>(lanes[0]);
    for (const ExprPtr& part : operand->operands) {
      if (which < part->type->lanes()) return lane(part, which);
      which -= part->type->lanes();
    }
  }
  const Type* type = number_type(operand->type->scalar(), static_cast<int>(lanes.size()));
  return make({.op = Op::Swizzle,
               .type = type,
               .operands = {std::move(operand)},
               .text = std::move(lanes)});
}

ExprPtr lane(ExprPtr operand, int which) {
  if (operand->type->is_scalar()) return operand;
  return swizzle(std::move(operand), std::string(1, static_cast<char>(which)));
}

ExprPtr insert(ExprPtr into, ExprPtr value, std::string lanes) {
  const Type* type = into->type;
  return make({.op = Op::Insert,
               .type = type,
               .operands = {std::move(into), std::move(value)},
               .text = std::move(lanes)});
}

ExprPtr intrinsic(const Builtin& builtin, const Type* type, std::vector<ExprPtr> operands) {
  return make(
      {.op = Op::Intrinsic, .type = type, .operands = std::move(operands), .builtin = &builtin});
}

ExprPtr intrinsic(std::string_view name, std::vector<ExprPtr> operands) {
  const Type* type = operands[0]->type;
  return intrinsic(*find_builtin(name), type, std::move(operands));
}

ExprPtr address(ExprPtr place, const Type* pointer) {
  return make({.op = Op::Address, .type = pointer, .operands = {std::move(place)}});
}

ExprPtr call(int function, const Type* type, std::vector<ExprPtr> operands) {
  return make({.op = Op::Call, .type = type, .operands = std::move(operands), .index = function});
}

ExprPtr external(std::string name, const Type* type, std::vector<ExprPtr> operands) {
  return make(
      {.op = Op::External, .type = type, .operands = std::move(operands), .text = std::move(name)});
}

ExprPtr pointer(const Expr& element, bool is_written) {
  return make({.op = Op::Pointer,
               .type = array_type(element.type->dtype, element[0]->type->space, {kDynamic}),
               .operands = element.operands,
               .index = is_written ? 1 : 0});
}

ExprPtr offset(const Expr& element) {
  return make({.op = Op::Offset, .type = number_type(Scalar::Int64), .operands = element.operands});
}

ExprPtr verbatim(std::string text) {
  return make({.op = Op::Verbatim, .type = void_type(), .text = std::move(text)});
}

ExprPtr member(ExprPtr whole, int index) {
  const Type* type = whole->type->members[index].type;
  if (whole->op == Op::Struct) {
    const std::size_t given = whole->text.find(static_cast<char>(index));
    if (given != std::string::npos) return (*whole)[given];
  }
  return make({.op = Op::Member, .type = type, .operands = {std::move(whole)}, .index = index});
}

ExprPtr make_struct(const Type* type, const std::vector<ExprPtr>& members) {
  Expr result{.op = Op::Struct, .type = type};
  for (std::size_t i = 0; i < members.size(); ++i) {
    if (!members[i]) continue;
    result.operands.push_back(members[i]);
    result.text += static_cast<char>(i);
  }
  return make(std::move(result));
}

ExprPtr rebuild(const ExprPtr& expr, std::vector<ExprPtr> operands) {
  if (operands == expr->operands) return expr;
  const auto keep = [&](const ExprPtr& result) {
    if (result->is_constant() || !expr->fits_int32) return result;
    return with_proofs(result, result->no_wrap, true);
  };
  switch (expr->op) {
    case Op::Extent: return keep(measure(expr->op, operands[0], expr->index));
    case Op::Convert: return keep(convert(operands[0], expr->type));
    case Op::Bitcast: return keep(bitcast(operands[0], expr->type));
    case Op::Complex: return complex(operands[0], operands[1]);
    case Op::Real:
    case Op::Imag: return part(expr->op, operands[0]);
    case Op::Not: return unary(expr->op, operands[0]);
    case Op::Select: return keep(select(operands[0], operands[1], operands[2]));
    case Op::Swizzle: return swizzle(operands[0], expr->text);
    case Op::Member: return member(operands[0], expr->index);
    default: break;
  }
  if (expr->op >= Op::Add && expr->op <= Op::Below) {
    return keep(make_binary(expr->op, operands[0], operands[1], expr->no_wrap));
  }
  Expr copy = *expr;
  copy.operands = std::move(operands);
  return make(std::move(copy));
}

ExprPtr with_proofs(const ExprPtr& expr, bool no_wrap, bool fits_int32) {
  if (expr->no_wrap == no_wrap && expr->fits_int32 == fits_int32) return expr;
  Expr copy = *expr;
  copy.no_wrap = no_wrap;
  copy.fits_int32 = fits_int32;
  return std::make_shared<const Expr>(std::move(copy));
}

bool is_comparison(Op op) { return op >= Op::Equal && op <= Op::GreaterEqual; }

Op negated(Op comparison) {
  switch (comparison) {
    case Op::Equal: return Op::NotEqual;
    case Op::NotEqual: return Op::Equal;
    case Op::Less: return Op::GreaterEqual;
    case Op::LessEqual: return Op::Greater;
    case Op::Greater: return Op::LessEqual;
    default: return Op::Less;
  }
}

Op mirrored(Op comparison) {
  switch (comparison) {
    case Op::Less: return Op::Greater;
    case Op::LessEqual: return Op::GreaterEqual;
    case Op::Greater: return Op::Less;
    case Op::GreaterEqual: return Op::LessEqual;
    default: return comparison;
  }
}

bool same(const Expr& a, const Expr& b) {
  if (&a == &b) return true;
  return a.op == b.op && a.type == b.type && a.index == b.index && a.query == b.query &&
         a.value == b.value && a.builtin == b.builtin && a.text == b.text &&
         a.linkage == b.linkage &&
         std::ranges::equal(a.operands, b.operands,
                            [](const ExprPtr& x, const ExprPtr& y) { return same(*x, *y); });
}

std::optional<Int128> constant_integer(const Expr& expr) {
  if (!expr.is_constant() || is_inexact(expr.value.scalar)) return std::nullopt;
  return integer_of(expr.value);
}

bool is_constant(const Expr& expr, Int128 value) { return constant_integer(expr) == value; }

bool is_atom(const Expr& expr) {
  const bool is_part = expr.op == Op::Swizzle || expr.op == Op::Real || expr.op == Op::Imag;
  if (expr.op == Op::Extent || is_part) return is_atom(*expr[0]);
  return expr.operands.empty() && expr.op != Op::Call && expr.op != Op::Intrinsic;
}

}  // namespace clyth::ir
