// Range analysis of leaves, comparisons and logic.
#include <algorithm>

#include "ir/analysis/work_items.hpp"
#include "ir/ranges/analyzer.hpp"

namespace clyth::ir {
namespace {

/// No device has larger work-groups.
constexpr std::int64_t kLargestGroup = 1 << 16;

Known know_truth(std::optional<Facts> if_true, std::optional<Facts> if_false) {
  return std::make_shared<const Knowledge>(
      Knowledge{.if_true = std::move(if_true), .if_false = std::move(if_false)});
}

std::optional<Facts> both(const std::optional<Facts>& a, const std::optional<Facts>& b) {
  if (!a || !b) return std::nullopt;
  Facts all = *a;
  all.insert(all.end(), b->begin(), b->end());
  return all;
}

std::optional<Facts> either(const std::optional<Facts>& a, const std::optional<Facts>& b) {
  if (a && b) return Facts();
  return a ? a : b;
}

/// The facts that make `a op b` true, for an ordering or an equality.
Facts facts_of(Op op, const Polynomial& a, const Polynomial& b) {
  switch (op) {
    case Op::Less: return {b - a - 1};
    case Op::LessEqual: return {b - a};
    case Op::Greater: return {a - b - 1};
    case Op::GreaterEqual: return {a - b};
    default: return {a - b, b - a};
  }
}

}  // namespace

Known RangeAnalyzer::know(Polynomial value) const {
  const Interval range = prover_.bounds_here(value);
  return std::make_shared<const Knowledge>(Knowledge{std::move(value), range});
}

bool RangeAnalyzer::fits_int32(const Polynomial& value) const {
  return Interval::of(Scalar::Int32).contains(prover_.bounds_here(value));
}

Analyzed RangeAnalyzer::decided(bool outcome) {
  static const Analyzed kTrue{boolean(true), know_truth(Facts(), std::nullopt)};
  static const Analyzed kFalse{boolean(false), know_truth(std::nullopt, Facts())};
  return outcome ? kTrue : kFalse;
}

Known RangeAnalyzer::know_nothing(const Type* type) {
  static const Known kEither = know_truth(Facts(), Facts());
  if (type->is(Scalar::Bool)) return kEither;
  if (type->is_integer()) return know(unknown(Interval::of(type->scalar())));
  if (!type->is_array()) return nullptr;
  Knowledge array;
  for (const std::int64_t extent : type->shape) {
    array.extents.push_back(extent == kDynamic ? unknown({0, options_.small ? kSmall : kLargest})
                                               : extent);
  }
  return std::make_shared<const Knowledge>(std::move(array));
}

Known RangeAnalyzer::know_argument(const ExprPtr& host) {
  if (host->type->is_integer()) {
    const Polynomial value = prover_.add_symbol({Interval::of(host->type->scalar()), host});
    if (options_.small && host->type->is(Scalar::Int64)) prover_.confines(value, {-kSmall, kSmall});
    return know(value);
  }
  if (!host->type->is_array()) return know_nothing(host->type);
  Knowledge array;
  for (int axis = 0; axis < host->type->rank(); ++axis) {
    const ExprPtr extent = measure(Op::Extent, host, axis);
    array.extents.push_back(
        extent->is_constant()
            ? extent->value.integer
            : prover_.add_symbol({{0, options_.small ? kSmall : kLargest}, extent}));
  }
  return std::make_shared<const Knowledge>(std::move(array));
}

Known RangeAnalyzer::know_query(Query which, int dimension) {
  const std::int64_t most = options_.small ? kSmall : kLargest;
  const bool is_unused = options_.dimensions != 0 && dimension >= options_.dimensions;
  const auto symbol = [&](Query kind, Interval range, bool is_fixed) {
    const auto [entry, added] = queries_.try_emplace({kind, dimension});
    if (is_unused) range.high = range.low;
    if (added) {
      entry->second = prover_.add_symbol({range, is_fixed ? query(kind, dimension) : nullptr});
    }
    return entry->second;
  };
  const auto below = [&](Query kind, const Polynomial& first, const Polynomial& count) {
    const Int128 last = std::min<Int128>(prover_.bounds(first + count).high, most) - 1;
    Polynomial id = symbol(kind, {0, last}, false);
    prover_.learn({id - first, first + count - 1 - id});
    return id;
  };
  const auto size = [&](Query kind) { return know_query(kind, dimension)->value; };
  switch (which) {
    case Query::GlobalId:
      return know(below(which, size(Query::GlobalOffset), size(Query::GlobalSize)));
    case Query::LocalId: return know(below(which, 0, size(Query::LocalSize)));
    case Query::GroupId: return know(below(which, 0, size(Query::NumGroups)));
    case Query::GlobalOffset: return know(symbol(which, {0, options_.no_offset ? 0 : most}, true));
    case Query::LocalSize: return know(symbol(which, {1, kLargestGroup}, true));
    case Query::WorkDim:
      return know(options_.dimensions != 0 ? options_.dimensions
                                           : symbol(which, {1, kMostDimensions}, true));
    default: return know(symbol(which, {1, most}, true));
  }
}

bool RangeAnalyzer::lies_in(const Polynomial& value, Interval range) {
  const Interval known = prover_.bounds_here(value);
  return (known.low >= range.low || prover_.proves(value - range.low)) &&
         (known.high <= range.high || prover_.proves(range.high - value));
}

bool RangeAnalyzer::secures(std::initializer_list<Polynomial> goals) {
  return prover_.secures(goals, guard_);
}

bool RangeAnalyzer::is_exact_in_double(const Polynomial& value) {
  constexpr Int128 kExact = Int128{1} << 53;
  return lies_in(value, {-kExact, kExact});
}

Analyzed RangeAnalyzer::analyze_logical(const ExprPtr& expr, bool wanted) {
  const bool is_and = expr->op == Op::And;
  Analyzed a = analyze((*expr)[0], wanted && is_and);
  const std::optional<Facts>& goes_on = is_and ? a.known->if_true : a.known->if_false;
  if (!goes_on) return decided(!is_and);
  const std::size_t outer = prover_.mark();
  prover_.learn(*goes_on);
  const Analyzed b = analyze((*expr)[1], wanted);
  prover_.forget(outer);
  const Knowledge& x = *a.known;
  const Knowledge& y = *b.known;
  return {rebuild(expr, {a.expr, b.expr}),
          is_and ? know_truth(both(x.if_true, y.if_true),
                              either(x.if_false, both(x.if_true, y.if_false)))
                 : know_truth(either(x.if_true, both(x.if_false, y.if_true)),
                              both(x.if_false, y.if_false))};
}

Analyzed RangeAnalyzer::analyze_select(const ExprPtr& expr) {
  const Analyzed test = analyze((*expr)[0]);
  if (!test.known) {  // a vector's mask
    return {rebuild(expr, {test.expr, analyze((*expr)[1]).expr, analyze((*expr)[2]).expr})};
  }
  if (!test.known->if_false) return analyze((*expr)[1]);
  if (!test.known->if_true) return analyze((*expr)[2]);
  const std::size_t outer = prover_.mark();
  std::vector<ExprPtr> operands{test.expr};
  std::vector<Known> values;
  std::vector<Path> paths;
  for (const Facts* facts : {&*test.known->if_true, &*test.known->if_false}) {
    prover_.learn(*facts);
    Analyzed arm = analyze((*expr)[operands.size()]);
    operands.push_back(std::move(arm.expr));
    values.push_back(std::move(arm.known));
    paths.push_back({{}, prover_.facts_since(outer)});
    prover_.forget(outer);
  }
  const ExprPtr chosen = rebuild(expr, std::move(operands));
  Known known = meet_values(expr->type, values, paths);
  return expr->type->is_integer() ? result(chosen, known->value)
                                  : Analyzed{chosen, std::move(known)};
}

Analyzed RangeAnalyzer::analyze_comparison(const ExprPtr& expr, bool wanted) {
  if ((*expr)[0]->op == Op::Order) {
    const Analyzed integer = analyze((*(*expr)[0])[0]);
    const ExprPtr real = analyze((*(*expr)[0])[1]).expr;
    return {is_exact_in_double(integer.known->value)
                ? binary(expr->op, convert(integer.expr, real->type), real)
                : binary(expr->op, binary(Op::Order, integer.expr, real), (*expr)[1]),
            know_nothing(expr->type)};
  }
  const Analyzed a = analyze((*expr)[0]);
  const Analyzed b = analyze((*expr)[1]);
  const ExprPtr rebuilt = rebuild(expr, {a.expr, b.expr});
  if (!a.expr->type->is_integer()) return {rebuilt, know_nothing(expr->type)};

  const Polynomial& x = a.known->value;
  const Polynomial& y = b.known->value;
  const auto all_hold = [&](const Facts& goals, bool may_assume) {
    return may_assume
               ? prover_.secures(goals, guard_)
               : std::ranges::all_of(goals, [&](auto& goal) { return prover_.proves(goal); });
  };
  if (expr->op != Op::Equal && expr->op != Op::NotEqual) {
    Facts if_true = facts_of(expr->op, x, y);
    Facts if_false = facts_of(negated(expr->op), x, y);
    if (all_hold(if_true, wanted)) return decided(true);
    if (all_hold(if_false, false)) return decided(false);
    return {rebuilt, know_truth(std::move(if_true), std::move(if_false))};
  }
  const bool is_equality = expr->op == Op::Equal;
  Facts equal = facts_of(Op::Equal, x, y);
  if (all_hold(equal, wanted && is_equality)) return decided(is_equality);
  if (all_hold({x - y - 1}, wanted && !is_equality) || all_hold({y - x - 1}, false)) {
    return decided(!is_equality);
  }
  Facts unequal;
  if (prover_.proves(x - y)) unequal.push_back(x - y - 1);
  if (prover_.proves(y - x)) unequal.push_back(y - x - 1);
  return {rebuilt, is_equality ? know_truth(std::move(equal), std::move(unequal))
                               : know_truth(std::move(unequal), std::move(equal))};
}

Analyzed RangeAnalyzer::analyze_below(const ExprPtr& expr, bool wanted) {
  const Analyzed index = analyze((*expr)[0]);
  const Analyzed length = analyze((*expr)[1]);
  Facts within{length.known->value - 1 - index.known->value, index.known->value};
  if (wanted ? prover_.secures(within, guard_)
             : prover_.proves(within[0]) && prover_.proves(within[1])) {
    return decided(true);
  }
  // Learnt in this order, the two also show that the length is not zero.
  return {rebuild(expr, {index.expr, length.expr}),
          know_truth(Facts{within[1], within[0]}, Facts())};
}

Analyzed RangeAnalyzer::analyze_ratio(const ExprPtr& expr) {
  const Analyzed a = analyze((*expr)[0]);
  const Analyzed b = analyze((*expr)[1]);
  if (is_exact_in_double(a.known->value) && is_exact_in_double(b.known->value)) {
    return {binary(Op::Divide, convert(a.expr, expr->type), convert(b.expr, expr->type))};
  }
  return {rebuild(expr, {a.expr, b.expr})};
}

Analyzed RangeAnalyzer::analyze(const ExprPtr& expr, bool wanted) {
  const Type* type = expr->type;
  switch (expr->op) {
    case Op::Constant:
      if (type->is(Scalar::Bool)) return decided(expr->value.integer != 0);
      return {expr, type->is_integer() ? know(integer_of(expr->value)) : nullptr};
    case Op::Read: {
      if (!frame_->variables[expr->index]) set(expr->index, know_nothing(type));
      const Known known = frame_->variables[expr->index];
      if (type->is(Scalar::Bool) && !(known->if_true && known->if_false)) {
        return decided(known->if_true.has_value());
      }
      return type->is_integer() ? result(expr, known->value) : Analyzed{expr, known};
    }
    case Op::Query: return result(expr, know_query(expr->query, expr->index)->value);
    case Op::Extent: return result(expr, analyze((*expr)[0]).known->extents[expr->index]);
    case Op::And:
    case Op::Or: return analyze_logical(expr, wanted);
    case Op::Not: {
      const Analyzed inner = analyze((*expr)[0]);
      return {unary(Op::Not, inner.expr), know_truth(inner.known->if_false, inner.known->if_true)};
    }
    case Op::Select: return analyze_select(expr);
    case Op::Below: return analyze_below(expr, wanted);
    case Op::Ratio: return analyze_ratio(expr);
    default: break;
  }
  if (is_comparison(expr->op)) return analyze_comparison(expr, wanted);
  const bool is_arithmetic = expr->op >= Op::Convert && expr->op <= Op::WrapIndex;
  if (type->is_integer() && is_arithmetic && expr->op != Op::Bitcast &&
      (*expr)[0]->type->is_integer()) {
    return analyze_integer(expr);
  }
  const ExprPtr rebuilt = map_operands(expr, [&](const ExprPtr& e) { return analyze(e).expr; });
  if (rebuilt->is_constant()) return analyze(rebuilt);
  if (!type->is_integer()) return {rebuilt, know_nothing(type)};
  const bool is_flag = expr->op == Op::Convert && (*expr)[0]->type->is(Scalar::Bool);
  Interval range = Interval::of(is_flag ? Scalar::Bool : type->scalar());
  if (expr->op == Op::Load && (*expr)[0]->op == Op::Table) {
    std::swap(range.low, range.high);
    for (const Number& entry : program_.tables[(*expr)[0]->index].values) {
      range = range.hull({integer_of(entry), integer_of(entry)});
    }
  }
  return result(rebuilt, unknown(range));
}

}  // namespace clyth::ir
