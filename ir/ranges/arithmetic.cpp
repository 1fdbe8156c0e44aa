// Range analysis of integer operations.
#include <algorithm>

#include "ir/ranges/analyzer.hpp"

namespace clyth::ir {
namespace {

/// The least power of two that is greater than a value that is not negative.
Int128 power_above(Int128 value) {
  Int128 power = 1;
  while (power <= value) power <<= 1;
  return power;
}

}  // namespace

Analyzed RangeAnalyzer::result(const ExprPtr& expr, Polynomial value) {
  const bool fits = size_of(expr->type->scalar()) > size_of(Scalar::Int32) &&
                    !expr->is_constant() && fits_int32(value);
  return {fits ? with_proofs(expr, expr->no_wrap, true) : expr, know(std::move(value))};
}

Analyzed RangeAnalyzer::checked_result(const ExprPtr& expr, const Polynomial& value) {
  const Interval range = Interval::of(expr->type->scalar());
  if (value.is_valid() && (expr->no_wrap || lies_in(value, range))) {
    return result(with_proofs(expr, true, expr->fits_int32), value);
  }
  return result(expr, unknown(range));
}

ExprPtr RangeAnalyzer::express(const Polynomial& value, Callback<ExprPtr(SymbolId)> expr_of) {
  const Interval fitting = Interval::of(Scalar::Int64);
  const Type* type = number_type(Scalar::Int64);
  if (!value.is_valid() || !fitting.contains(value.constant())) return nullptr;
  ExprPtr sum = constant(type, 0);
  Polynomial so_far;
  for (const Polynomial::Term& term : value.terms()) {
    if (!fitting.contains(term.factor)) return nullptr;
    ExprPtr product = constant(type, term.factor);
    Polynomial part = term.factor;
    for (const SymbolId id : term.symbols) {
      if (id == 0) continue;
      part = part * Polynomial::symbol(id);
      const ExprPtr factor = expr_of(id);
      if (!factor || !fitting.contains(prover_.symbol(id).range)) return nullptr;
      if (!fitting.contains(prover_.bounds(part))) return nullptr;
      product = binary(Op::Mul, product, convert(factor, type));
    }
    so_far = so_far + part;
    if (!fitting.contains(prover_.bounds(so_far))) return nullptr;
    sum = binary(Op::Add, sum, product);
  }
  if (!fitting.contains(prover_.bounds(value))) return nullptr;
  return binary(Op::Add, sum, constant(type, value.constant()));
}

ExprPtr RangeAnalyzer::express_test(const Polynomial& value, Callback<ExprPtr(SymbolId)> expr_of) {
  const Polynomial greater = value.positive_part();
  const ExprPtr high = express(greater, expr_of);
  const ExprPtr low = express(greater - value, expr_of);
  return high && low ? binary(Op::LessEqual, low, high) : nullptr;
}

Polynomial RangeAnalyzer::derive(Op op, const Polynomial& a, const Polynomial& b, Symbol symbol) {
  const SymbolId key = a.is_constant() ? 0 : a.terms()[0].symbols[0];
  for (auto [entry, end] = derived_.equal_range(key); entry != end; ++entry) {
    const Derived& known = entry->second;
    if (known.op == op && known.a == a && known.b == b) return known.value;
  }
  if (options_.launch != nullptr && prover_.is_fixed(a) && prover_.is_fixed(b)) {
    const auto host_of = [&](SymbolId id) { return prover_.symbol(id).host; };
    const ExprPtr x = express(a, host_of);
    const ExprPtr y = express(b, host_of);
    // Host expressions are trees, so those built on one another must not grow without end.
    constexpr int kMostNodes = 64;
    int nodes = 0;
    if (x && y) {
      symbol.host = binary(op, x, y);
      if (any_node(*symbol.host, [&](const Expr&) { return ++nodes > kMostNodes; })) {
        symbol.host = nullptr;
      }
    }
  }
  Polynomial value = prover_.add_symbol(std::move(symbol));
  derived_.emplace(key, Derived{op, a, b, value});
  return value;
}

/// `a // b`, where the path has shown that `b` is positive.
Polynomial RangeAnalyzer::quotient(const Polynomial& a, const Polynomial& b) {
  if (b == 1) return a;
  const Interval dividend = prover_.bounds(a);
  const Interval divisor = prover_.bounds(b);
  // The interval must hold on other paths too, where the divisor may be anything.
  const Int128 magnitude = std::max(-dividend.low, dividend.high);
  Interval range{-magnitude, magnitude};
  if (divisor.low >= 0) range = dividend.hull({0, 0});
  if (divisor.low > 0 && magnitude < kUnbounded) {
    range = {floor_divide(dividend.low, dividend.low < 0 ? divisor.low : divisor.high),
             floor_divide(dividend.high, dividend.high < 0 ? divisor.high : divisor.low)};
  }
  Polynomial whole = derive(Op::FloorDivide, a, b, {range});
  if (b.is_constant()) {
    prover_.learn({a - whole * b, whole * b + b - 1 - a});
  } else if (prover_.proves(a)) {
    prover_.learn({whole, a - whole, a - whole * b});
  }
  return whole;
}

Polynomial RangeAnalyzer::extreme(Op op, const Polynomial& a, const Polynomial& b) {
  const Interval x = prover_.bounds(a);
  const Interval y = prover_.bounds(b);
  const bool is_min = op == Op::Min;
  const Interval range = is_min ? Interval{std::min(x.low, y.low), std::min(x.high, y.high)}
                                : Interval{std::max(x.low, y.low), std::max(x.high, y.high)};
  const Polynomial picks_a = is_min ? b - a : a - b;
  Polynomial value = derive(op, a, b, {range, nullptr, {{a, {picks_a}}, {b, {-picks_a}}}});
  prover_.learn(is_min ? Facts{a - value, b - value} : Facts{value - a, value - b});
  return value;
}

Analyzed RangeAnalyzer::analyze_wrap(const Analyzed& index, const Analyzed& length, bool is_index) {
  const Polynomial& i = index.known->value;
  const Polynomial& n = length.known->value;
  if (secures({i})) return index;
  if (prover_.proves(-i - 1)) {
    return result(exact(Op::Add, length.expr, index.expr), i + n);
  }
  if (is_index && options_.no_negative_indices && !n.is_constant()) {
    prover_.learn(i);
    return index;
  }
  const Interval x = prover_.bounds(i);
  const Interval negative = Interval{x.low, -1} + prover_.bounds(n);
  return result(binary(Op::WrapIndex, index.expr, length.expr),
                derive(Op::WrapIndex, i, n,
                       {negative.hull({0, x.high}), nullptr, {{i, {i}}, {i + n, {-i - 1}}}}));
}

Analyzed RangeAnalyzer::analyze_division(const ExprPtr& expr, const Analyzed& a,
                                         const Analyzed& b) {
  const Polynomial& x = a.known->value;
  const Polynomial& y = b.known->value;
  const Type* type = expr->type;
  const bool is_rest = expr->op == Op::Modulo || expr->op == Op::Remainder;
  const bool is_plain = expr->op == Op::Quotient || expr->op == Op::Remainder;
  if (!is_plain && !prover_.secures(std::array{y - 1}, nullptr)) {
    return result(rebuild(expr, {a.expr, b.expr}), unknown(Interval::of(type->scalar())));
  }

  const Int128 divisor = y.is_constant() ? y.constant() : 0;
  const bool is_power_of_two = divisor > 0 && (divisor & (divisor - 1)) == 0;
  // An index that is at most one period out needs no division.
  const bool may_reduce = is_rest && !is_power_of_two && !is_plain && x.terms().size() <= 2;
  if (may_reduce && prover_.secures(std::array{y - 1 - x, x + y}, nullptr)) {
    return analyze_wrap(a, b, false);
  }
  const bool is_positive = is_plain || prover_.secures(std::array{x}, nullptr);
  ExprPtr rewritten;
  if (may_reduce && is_positive && is_signed(type->scalar()) &&
      prover_.secures(std::array{y + y - 1 - x}, nullptr)) {
    const ExprPtr over = result(exact(Op::Sub, a.expr, b.expr), x - y).expr;
    rewritten = binary(Op::WrapIndex, over, b.expr);
  } else if (is_positive) {
    rewritten = binary(is_rest ? Op::Remainder : Op::Quotient, a.expr, b.expr);
  } else if (is_power_of_two) {
    const int count = __builtin_ctzll(static_cast<std::uint64_t>(divisor));
    rewritten = is_rest ? binary(Op::BitAnd, a.expr, constant(type, divisor - 1))
                        : binary(Op::ShiftRight, a.expr, constant(type, count));
  } else {
    rewritten = rebuild(expr, {a.expr, b.expr});
  }
  if (!is_rest) return result(rewritten, quotient(x, y));

  const Interval range = Interval{0, 0}.hull(prover_.bounds(y) + Interval{-1, -1});
  const Polynomial rest = derive(Op::Modulo, x, y, {range});
  prover_.learn({rest, y - 1 - rest});
  if (is_positive) prover_.learn(x - rest);
  return result(rewritten, rest);
}

Analyzed RangeAnalyzer::analyze_bits(const ExprPtr& expr, const Polynomial& a,
                                     const Polynomial& b) {
  const Interval whole = Interval::of(expr->type->scalar());
  const Interval x = prover_.bounds(a).intersection(whole);
  const Interval y = prover_.bounds(b).intersection(whole);
  const Int128 power = power_above(std::max({x.high, y.high, -x.low - 1, -y.low - 1}));
  Interval range = Interval{x.low >= 0 && y.low >= 0 ? 0 : -power, power - 1}.intersection(whole);
  Facts masks;
  for (const Polynomial* mask : {&a, &b}) {
    if (expr->op != Op::BitAnd || !prover_.proves(*mask)) continue;
    range = range.intersection({0, prover_.bounds(*mask).high});
    masks.push_back(*mask);
  }
  const Polynomial value = unknown(range);
  for (const Polynomial& mask : masks) prover_.learn(mask - value);
  return result(expr, value);
}

Analyzed RangeAnalyzer::analyze_integer(const ExprPtr& expr) {
  Analyzed a = analyze(expr->operands.front());
  const bool is_binary = expr->operands.size() == 2;
  Analyzed b = is_binary ? analyze((*expr)[1]) : a;
  const Polynomial& x = a.known->value;
  const Polynomial& y = b.known->value;
  const ExprPtr rebuilt = is_binary ? rebuild(expr, {a.expr, b.expr}) : rebuild(expr, {a.expr});
  if (rebuilt->is_constant()) return analyze(rebuilt);
  if (rebuilt == a.expr && is_binary) return a;
  if (rebuilt == b.expr && is_binary) return b;

  const Interval whole = Interval::of(expr->type->scalar());
  const bool has_constant_count = y.is_constant() && Interval{0, 63}.contains(y.constant());
  switch (expr->op) {
    case Op::Convert: return result(rebuilt, lies_in(x, whole) ? x : unknown(whole));
    case Op::Negate: return checked_result(rebuilt, -x);
    case Op::Invert: return checked_result(rebuilt, -x - 1);
    case Op::Add: return checked_result(rebuilt, x + y);
    case Op::Sub: return checked_result(rebuilt, x - y);
    case Op::Mul: return checked_result(rebuilt, x * y);
    case Op::Abs: return prover_.proves(x) ? a : checked_result(rebuilt, extreme(Op::Max, x, -x));
    case Op::Min:
    case Op::Max:
      if (prover_.proves(y - x)) return expr->op == Op::Min ? a : b;
      if (prover_.proves(x - y)) return expr->op == Op::Min ? b : a;
      return result(rebuilt, extreme(expr->op, x, y));
    case Op::WrapIndex: return analyze_wrap(a, b, true);
    case Op::FloorDivide:
    case Op::Modulo:
    case Op::Quotient:
    case Op::Remainder: return analyze_division(expr, a, b);
    case Op::BitAnd:
    case Op::BitOr:
    case Op::BitXor: return analyze_bits(rebuilt, x, y);
    case Op::ShiftLeft:
      if (!has_constant_count) break;
      return checked_result(rebuilt, x * (Int128{1} << y.constant()));
    case Op::ShiftRight: {
      if (has_constant_count) return result(rebuilt, quotient(x, Int128{1} << y.constant()));
      const Polynomial value = unknown(prover_.bounds(x).hull({0, 0}).intersection(whole));
      if (prover_.proves(x)) prover_.learn({value, x - value});
      return result(rebuilt, value);
    }
    default: break;
  }
  return result(rebuilt, unknown(whole));
}

}  // namespace clyth::ir
