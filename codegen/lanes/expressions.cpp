// Widening of expressions: each takes the cheapest form that its operands allow.
#include <algorithm>
#include <array>

#include "codegen/lanes/widener.hpp"
#include "ir/walk.hpp"

namespace clyth::codegen::lanes {
namespace {

using namespace ir;
using Kind = Variance::Kind;

constexpr std::int64_t kLargestStride = 1 << 20;
constexpr int kMostEarlyNodes = 32;

/// The operation on the first lane's operands.
Wide on_first_lane(const ExprPtr& expr, const std::vector<Wide>& operands, Variance variance) {
  std::vector<ExprPtr> parts;
  std::vector<ExprPtr> early;
  for (const Wide& operand : operands) {
    parts.push_back(operand.parts[0]);
    if (operand.early) early.push_back(operand.early);
  }
  Wide result{expr->type, variance, {rebuild(expr, std::move(parts))}};
  if (early.size() == operands.size() && expr->type->is_integer() && !is_unsafe(*expr)) {
    // Computed early, it is also computed where the program would not, and may overflow there.
    result.early = rebuild(with_proofs(expr, false, false), std::move(early));
    int nodes = 0;
    if (any_node(*result.early, [&](const Expr&) { return ++nodes > kMostEarlyNodes; }))
      result.early = nullptr;
  }
  return result;
}

/// OpenCL's `pow` need not give the exact powers that legalization does for an integer exponent.
bool is_integer_power(const Expr& expr) {
  return expr.op == Op::Intrinsic && expr.builtin->name == "pow" && expr.type->is_scalar() &&
         expr[1]->op == Op::Convert && !is_float((*expr[1])[0]->type->scalar());
}

/// The arithmetic of an index is nearly free, since a loop steps a pointer instead.
double scalar_cost(const Expr& expr, bool is_index = false) {
  const bool is_free = is_index && expr.op >= Op::Convert && expr.op <= Op::Mul;
  double cost = is_free ? 0 : cost_of(expr);
  for (const ExprPtr& operand : expr.operands)
    cost += scalar_cost(*operand, is_free || expr.op == Op::Load);
  return cost;
}

/// Whether it is `origin` plus or minus a little.
bool is_near(const Expr& value, const Expr& origin) {
  constexpr Int128 kLittle = 8;
  if (value.op != Op::Add && value.op != Op::Sub) return same(value, origin);
  const Int128 distance = constant_integer(*value[1]).value_or(-1);
  return distance >= 0 && distance <= kLittle && is_near(*value[0], origin);
}

bool seems_consecutive(const Expr& expr, const std::vector<Wide>& operands) {
  if (!expr.type->is_integer()) return false;
  switch (expr.op) {
    case Op::Convert:
    case Op::Sub:
    case Op::Modulo:
    case Op::Remainder:
    case Op::WrapIndex: return operands[0].variance.seems_consecutive;
    case Op::Add:
    case Op::Min:
    case Op::Max:
    case Op::Select:
      return std::ranges::any_of(operands, [](auto& w) { return w.variance.seems_consecutive; });
    default: return false;
  }
}

}  // namespace

bool is_library_call(const Expr& expr) {
  constexpr std::array<std::string_view, 12> kInstructions{"ceil", "copysign", "fabs", "floor",
                                                           "fma",  "fmax",     "fmin", "mad",
                                                           "rint", "rsqrt",    "sqrt", "trunc"};
  return expr.op == Op::Intrinsic && expr.builtin->section == "Math functions" &&
         std::ranges::count(kInstructions, expr.builtin->name) == 0;
}

double cost_of(const Expr& expr) {
  if (expr.operands.empty() || expr.op == Op::Swizzle || expr.op == Op::Address) return 0;
  if (is_library_call(expr)) return 40;
  const bool divides = expr.op >= Op::Divide && expr.op <= Op::Order;
  return divides ? 5 : expr.op == Op::Intrinsic ? 3 : 1;
}

std::optional<Wide> Widener::as_linear(const ExprPtr& expr, const std::vector<Wide>& operands) {
  const auto is_unfit = [](const Wide& w) { return w.varies() || !w.type->is_integer(); };
  if (!expr->type->is_integer() || size_of(expr->type->scalar()) < 4 ||
      std::ranges::any_of(operands, is_unfit)) {
    return std::nullopt;
  }
  const Wide& a = operands.front();
  const Wide& b = operands.back();
  const auto factor = [](const Wide& w) {
    return w.is_uniform() ? constant_integer(*w.parts[0]) : std::nullopt;
  };
  bool is_exact = expr->no_wrap && a.variance.is_exact && b.variance.is_exact;
  Int128 stride = a.variance.stride;
  switch (expr->op) {
    case Op::Add: stride += b.variance.stride; break;
    case Op::Sub: stride -= b.variance.stride; break;
    case Op::Negate: stride = -stride; break;
    case Op::Mul:
      if (!factor(a) && !factor(b)) return std::nullopt;
      stride = factor(a) ? *factor(a) * b.variance.stride : stride * *factor(b);
      break;
    case Op::ShiftLeft:
      if (!factor(b) || *factor(b) < 0 || *factor(b) > 20) return std::nullopt;
      stride *= Int128{1} << *factor(b);
      break;
    case Op::Convert:
      is_exact = a.variance.is_exact && holds(expr->type->scalar(), a.type->scalar());
      // Wrapped in the narrower type, the lanes are not evenly spaced in the wider one.
      if (!is_exact && size_of(expr->type->scalar()) > size_of(a.type->scalar()))
        return std::nullopt;
      break;
    default: return std::nullopt;
  }
  if (stride < -kLargestStride || stride > kLargestStride) return std::nullopt;
  const Variance linear{Kind::Linear, static_cast<std::int64_t>(stride), is_exact, stride == 1};
  return on_first_lane(expr, operands, stride == 0 ? Variance() : linear);
}

void Widener::assume(ExprPtr test) {
  if (std::ranges::none_of(assumptions_, [&](const ExprPtr& e) { return same(*e, *test); }))
    assumptions_.push_back(std::move(test));
}

ExprPtr Widener::in_last_lane(const Wide& value) const {
  return binary(Op::Add, value.early,
                constant(value.type, Int128{value.variance.stride} * (layout_.lanes - 1)));
}

Wide Widener::assume_no_wrap(const ExprPtr& expr, const std::vector<Wide>& operands) {
  findings_.hinders_driver = true;
  const Wide& index = operands[0];
  const ExprPtr zero = constant(index.type, 0);
  const ExprPtr first_is_negative = binary(Op::Less, index.early, zero);
  const ExprPtr last_is_negative = binary(Op::Less, in_last_lane(index), zero);
  // A neighbour's index is nearly always in range. Saying so lets lanes share their loads.
  if (is_near(*index.early, *first_)) {
    assume(unary(Op::Not, first_is_negative));
    return index;
  }
  // Range analysis writes `(i + 1) % n` as the wrap of `i + 1 - n`.
  const Expr& written = *(*expr)[0];
  if (written.op == Op::Sub && same(*written[1], *(*expr)[1]) && index.early->op == Op::Sub &&
      is_near(*(*index.early)[0], *first_)) {
    assume(last_is_negative);
    return evaluate(written[0]);
  }
  assume(binary(Op::Equal, first_is_negative, last_is_negative));
  return on_first_lane(expr, operands, index.variance);
}

/// A linear value crosses a bound at most once, so what holds for the two outer lanes holds for
/// all.
std::optional<Wide> Widener::speculate(const ExprPtr& expr, const std::vector<Wide>& operands) {
  const auto is_fit = [](const Wide& w) {
    return !w.varies() && w.variance.is_exact && w.early && w.type->is_integer();
  };
  const bool wraps = expr->op == Op::WrapIndex && operands[1].is_uniform();
  if ((!wraps && !is_comparison(expr->op)) || !std::ranges::all_of(operands, is_fit))
    return std::nullopt;
  if (wraps) return assume_no_wrap(expr, operands);
  const Wide& a = operands[0];
  const Wide& b = operands[1];
  const auto at_both_ends = [&](Op combine, Op op) {
    return binary(combine, binary(op, a.early, b.early),
                  binary(op, in_last_lane(a), in_last_lane(b)));
  };
  if (a.variance.stride != b.variance.stride) {
    assume(expr->op == Op::Equal || expr->op == Op::NotEqual
               ? binary(Op::Or, at_both_ends(Op::And, Op::Less), at_both_ends(Op::And, Op::Greater))
               : at_both_ends(Op::Equal, expr->op));
  }
  return on_first_lane(expr, operands, {});
}

Wide Widener::lane_by_lane(const ExprPtr& expr, const std::vector<Wide>& operands) {
  std::vector<Parts> lanes;
  lanes.reserve(operands.size());
  for (const Wide& operand : operands) lanes.push_back(lanes_of(operand));
  const Parts running = is_unsafe(*expr) && mask() ? lanes_of(evaluate(mask())) : Parts();
  Parts results;
  for (int k = 0; k < layout_.lanes; ++k) {
    Parts own;
    for (const Parts& operand : lanes) own.push_back(operand[k]);
    ExprPtr result;
    if (expr->op == Op::Insert) {
      // It can only be assigned to its own vector.
      const VarId id = kernel_.add_variable("value", expr->type, Variable::Role::Named);
      result = kernel_.read(id);
      emit(Assign{id, own[0]});
      emit(Assign{id, insert(result, own[1], expr->text)});
    } else {
      if (is_integer_power(*expr)) own[1] = convert(own[1], expr->type);
      result = rebuild(expr, std::move(own));
    }
    if (!running.empty()) result = select(running[k], result, constant(expr->type, 0));
    results.push_back(expr->op == Op::External ? keep(result) : result);
  }
  charge(cost_of(*expr) * layout_.lanes);
  return separate(std::move(results));
}

Wide Widener::compute(const ExprPtr& expr) {
  findings_.scalar_cost += scalar_cost(*expr) * scalar_weight_;
  return evaluate(expr);
}

Wide Widener::evaluate(const ExprPtr& original) {
  if (original->op == Op::Read) return read(original->index);
  if (original->op == Op::Load) return load(*original);
  if (original->op == Op::Address) {
    const Expr& element = *(*original)[0];
    if (element.operands.size() != 2 && element.text.empty()) return uniform(original);
    const Access access = locate(element);
    if (access.index.is_uniform())
      return uniform(address(access.at(access.index.parts[0]), original->type));
    Parts pointers = elements_of(access);
    for (ExprPtr& pointer : pointers) pointer = address(pointer, original->type);
    return separate(std::move(pointers));
  }

  // What was proven holds only for the lanes that are running.
  const ExprPtr expr = mask() || is_conditional_ ? with_proofs(original, false, false) : original;
  std::vector<Wide> operands;
  operands.reserve(expr->operands.size());
  const bool was_conditional = is_conditional_;
  for (const ExprPtr& operand : expr->operands) {
    operands.push_back(evaluate(operand));
    const bool chooses = expr->op == Op::And || expr->op == Op::Or || expr->op == Op::Select;
    if (chooses && !operands[0].is_uniform()) is_conditional_ = true;
  }
  is_conditional_ = was_conditional;
  if (std::ranges::all_of(operands, &Wide::is_uniform) && expr->op != Op::Insert) {
    charge(cost_of(*expr));
    return on_first_lane(expr, operands, {});
  }
  if (std::optional<Wide> result = as_linear(expr, operands)) return std::move(*result);
  if (std::optional<Wide> result = speculate(expr, operands)) return std::move(*result);

  std::optional<Wide> result;
  if (is_integer_power(*expr)) {
    operands[1] = evaluate((*(*expr)[1])[0]);
  } else if (layout_.packed) {
    result = in_vectors(expr, operands);
  }
  if (!result) result = lane_by_lane(expr, operands);
  result->variance.seems_consecutive = seems_consecutive(*expr, operands);
  return std::move(*result);
}

}  // namespace clyth::codegen::lanes
