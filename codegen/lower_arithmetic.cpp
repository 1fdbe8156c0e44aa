// C differs from the IR in that signed overflow is undefined, types narrower than `int` are
// promoted, and division truncates.
#include <fmt/core.h>

#include "codegen/legalize.hpp"
#include "codegen/print_expr.hpp"
#include "ir/analysis/effects.hpp"
#include "ir/promotion.hpp"
#include "ir/walk.hpp"

namespace clyth::codegen {
namespace {

using namespace ir;

const Type* unsigned_type(const Type* type) {
  return number_type(integer_type(size_of(type->scalar()), false), type->lanes());
}

bool is_promoted(const Type* type) { return type->is_scalar() && size_of(type->scalar()) < 4; }

ExprPtr helper(std::string_view name, const Type* result, std::vector<ExprPtr> operands) {
  const std::string type = c_type(*operands[0]->type);
  return external(fmt::format("py_{}_{}", name, type), result, std::move(operands));
}

/// Sees the same bits as another integer type, or the low ones of them.
ExprPtr recast(const ExprPtr& value, const Type* type) {
  const bool is_splat = value->op == Op::Vector && value->operands.size() == 1;
  return type->is_scalar() || is_splat ? convert(value, type) : bitcast(value, type);
}

ExprPtr apply_in(const Expr& expr, const Type* type) {
  const ExprPtr a = recast(expr[0], type);
  if (expr.operands.size() == 1) return unary(expr.op, a);
  return binary(expr.op, a, recast(expr[1], type));
}

bool may_overflow(const Expr& expr) {
  const bool grows = expr.op == Op::Add || expr.op == Op::Sub || expr.op == Op::Mul ||
                     expr.op == Op::Negate || expr.op == Op::ShiftLeft;
  return grows && !expr.no_wrap;
}

/// The `x` in `-x` or `0 - x`, also once that is done without a sign. Otherwise null.
ExprPtr negated_operand(const Expr& expr) {
  if (expr.op == Op::Convert && expr[0]->type == unsigned_type(expr.type)) {
    const ExprPtr inner = negated_operand(*expr[0]);
    return inner ? convert(inner, expr.type) : nullptr;
  }
  const bool negates = expr.op == Op::Negate || (expr.op == Op::Sub && is_constant(*expr[0], 0));
  return negates ? expr.operands.back() : nullptr;
}

ExprPtr lower_integer(const ExprPtr& expr);
ExprPtr lower_operation(const ExprPtr& expr);

/// Computes in `int`, as C would, and converts back.
ExprPtr promote_and_lower(const Expr& expr) {
  const bool is_large =
      expr.op == Op::ShiftLeft || (expr.op == Op::Mul && expr.type->is(Scalar::UInt16));
  ExprPtr wide = apply_in(expr, number_type(is_large ? Scalar::UInt32 : Scalar::Int32));
  if (negated_operand(expr) && expr.type->is(Scalar::Int16)) {
    // NVIDIA's compiler narrows a plain negation to 16 bits, and then fails to wrap -(-32768).
    wide = intrinsic("mul24", {wide->operands.back(), constant(wide->type, -1)});
  }
  if (wide->op == expr.op) wide = lower_integer(with_proofs(wide, true, false));
  return convert(wide, expr.type);
}

ExprPtr lower_integer(const ExprPtr& expr) {
  const Type* type = expr->type;
  if (is_promoted(type)) return promote_and_lower(*expr);
  const bool has_sign = is_signed(type->scalar());
  const Type* bits = unsigned_type(type);
  switch (expr->op) {
    case Op::Abs:
      // Some drivers take `abs` of the most negative number to be undefined.
      if (!expr->no_wrap) return helper("abs", type, expr->operands);
      return recast(intrinsic(*find_builtin("abs"), bits, expr->operands), type);
    case Op::Min: return intrinsic("min", expr->operands);
    case Op::Max: return intrinsic("max", expr->operands);
    case Op::FloorDivide: return helper("floordiv", type, expr->operands);
    case Op::Modulo: return helper("mod", type, expr->operands);
    case Op::WrapIndex: return helper("wrap", type, expr->operands);
    case Op::Power:
      return convert(helper("pow", bits, {convert((*expr)[0], bits), convert((*expr)[1], bits)}),
                     type);
    case Op::ShiftRight:
      if (const ExprPtr negated =
              type->is(Scalar::Int32) ? negated_operand(*(*expr)[0]) : nullptr) {
        // NVIDIA's assembler can turn `(-x >> n) + y` into `-(x >> n) + y`. This form has no minus.
        const ExprPtr less = lower_operation(binary(Op::Sub, negated, constant(type, 1)));
        return unary(Op::Invert, binary(Op::ShiftRight, less, (*expr)[1]));
      }
      break;
    case Op::Quotient:
    case Op::Remainder:
      // Unsigned division is faster, and the driver cannot see that the signs are known.
      return type->is(Scalar::Int32) ? convert(apply_in(*expr, bits), type) : expr;
    default: break;
  }
  return has_sign && may_overflow(*expr) ? recast(apply_in(*expr, bits), type) : expr;
}

ExprPtr lower_atomic(const Expr& atomic) {
  const Type* element = atomic.type;
  const Type* array = (*atomic[0])[0]->type;
  std::vector<ExprPtr> operands = atomic.operands;
  operands[0] = address(operands[0], array_type(element->dtype, array->space, {kDynamic}));
  const std::string_view operation =
      atomic.builtin->name.substr(std::string_view("atomic_").size());
  std::string name =
      fmt::format("{}_{}", size_of(element->scalar()) == 4 ? "atomic" : "atom", operation);
  if (is_float(element->scalar())) {
    name = fmt::format("py_atomic_{}_{}_{}", operation,
                       array->space == Space::Local ? "local" : "global",
                       opencl_name(element->scalar()));
  }
  return external(std::move(name), element, std::move(operands));
}

/// Without cl_khr_fp16 a float16 can only be loaded and stored, so it is held as its bits.
ExprPtr convert_half(const ExprPtr& value, const Type* type) {
  if (value->type->is(Scalar::Float16)) {
    return lower_operation(
        convert(helper("fromhalf", number_type(Scalar::Float32), {value}), type));
  }
  const bool is_real = is_float(value->type->scalar());
  return helper("tohalf", type, {is_real ? value : convert(value, Scalar::Float32)});
}

ExprPtr lower_operation(const ExprPtr& expr) {
  const Type* type = expr->type;
  if (expr->op == Op::Convert &&
      (type->is(Scalar::Float16) || (*expr)[0]->type->is(Scalar::Float16))) {
    return convert_half((*expr)[0], type);
  }
  if (is_builtin(*expr, BuiltinEffect::Atomic)) return lower_atomic(*expr);
  if (expr->op == Op::Convert && type->is(Scalar::Bool)) {
    return binary(Op::NotEqual, (*expr)[0], constant((*expr)[0]->type, 0));
  }
  if (expr->op == Op::Below) {
    const Type* bits = unsigned_type((*expr)[0]->type);
    return binary(Op::Less, convert((*expr)[0], bits), convert((*expr)[1], bits));
  }
  if (expr->op == Op::Intrinsic && expr->builtin->name == "pow" && type->is_scalar()) {
    const Expr& exponent = *(*expr)[1];
    if (exponent.op == Op::Convert && holds(Scalar::Int64, exponent[0]->type->scalar())) {
      return helper("pown", type, {(*expr)[0], convert(exponent[0], Scalar::Int64)});
    }
  }
  if (expr->op == Op::Intrinsic && expr->builtin->name == "mad_sat" &&
      type->scalar() == Scalar::Int64) {
    return helper("madsat", type, expr->operands);
  }
  if (expr->op == Op::Ratio) return helper("truediv", type, expr->operands);
  if (expr->op == Op::Order) return helper("order", type, expr->operands);
  if (expr->op < Op::Negate || expr->op > Op::WrapIndex || expr->op == Op::Not) return expr;
  if (type->is(Scalar::Bool)) {
    const Op logical = expr->op == Op::BitAnd  ? Op::And
                       : expr->op == Op::BitOr ? Op::Or
                                               : Op::NotEqual;
    return binary(logical, (*expr)[0], (*expr)[1]);
  }
  if (!is_inexact(type->scalar())) return lower_integer(expr);
  if (expr->op == Op::Abs) return intrinsic("fabs", expr->operands);
  if (expr->op == Op::FloorDivide) return helper("floordiv", type, expr->operands);
  if (expr->op == Op::Modulo) return helper("mod", type, expr->operands);
  return expr;
}

/// Counts the iterations first, which works for any step and cannot overflow.
void count_iterations(For& loop, Span span, Function& function, Body& out) {
  const Type* count = number_type(Scalar::UInt64);
  const VarId first = function.add_variable("first", loop.start->type, Variable::Role::Named);
  const VarId total = function.add_variable("iterations", count, Variable::Role::Named);
  const VarId done = function.add_variable("iteration", count, Variable::Role::Named);
  const auto wide = [](const ExprPtr& e) { return convert(e, Scalar::Int64); };
  out.push_back({Assign{first, loop.start}, span});
  out.push_back(
      {Assign{total, helper("range_length", count,
                            {wide(function.read(first)), wide(loop.stop), wide(loop.step)})},
       span});
  const ExprPtr distance =
      binary(Op::Mul, convert(function.read(done), loop.step->type), loop.step);
  loop.body.insert(loop.body.begin(),
                   {Assign{loop.counter, binary(Op::Add, function.read(first), distance)}, span});
  loop = {loop.label,         done,          constant(count, 0),   function.read(total),
          constant(count, 1), For::Form::Up, std::move(loop.body), loop.unroll};
}

}  // namespace

void round_divisions(Program& program) {
  for (const int index : callees_first(program)) {
    rewrite(program.functions[index].body, [](const ExprPtr& expr) {
      const bool is_root = expr->op == Op::Intrinsic && expr->builtin->name == "sqrt";
      const std::string_view name = is_root                       ? "sqrt"
                                    : expr->op == Op::Divide      ? "divide"
                                    : expr->op == Op::FloorDivide ? "floordiv_rounded"
                                                                  : "";
      if (name.empty() || expr->type->scalar() != Scalar::Float32) return expr;
      return helper(name, expr->type, expr->operands);
    });
  }
}

void lower_arithmetic(Program& program) {
  for (const int index : callees_first(program)) {
    Function& function = program.functions[index];
    expand(function.body, [&](Stmt&& stmt, Body& out) {
      auto* loop = stmt.as<For>();
      if (loop != nullptr && loop->form == For::Form::General)
        count_iterations(*loop, stmt.span, function, out);
      out.push_back(std::move(stmt));
    });
    rewrite(function.body, [](const ExprPtr& expr) { return lower_operation(expr); });
  }
}

}  // namespace clyth::codegen
