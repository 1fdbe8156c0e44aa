#include "ir/ranges/polynomial.hpp"

#include <algorithm>
#include <functional>
#include <utility>

#include "ir/evaluate.hpp"

namespace clyth::ir {
namespace {

bool is_finite(Int128 value) { return -kUnbounded < value && value < kUnbounded; }

Int128 saturated_product(Int128 a, Int128 b) {
  const auto is_small = [](Int128 x) { return x == static_cast<std::int32_t>(x); };
  if (is_small(a) && is_small(b)) return a * b;
  Int128 product = 0;
  if (__builtin_mul_overflow(a, b, &product)) return (a < 0) == (b < 0) ? kUnbounded : -kUnbounded;
  return std::clamp(product, -kUnbounded, kUnbounded);
}

/// An infinite bound stays infinite.
Int128 add_bounds(Int128 a, Int128 b, Int128 infinity) {
  if (a == infinity || b == infinity) return infinity;
  return std::clamp(a + b, -kUnbounded, kUnbounded);
}

}  // namespace

Interval Interval::hull(const Interval& other) const {
  return {std::min(low, other.low), std::max(high, other.high)};
}

Interval Interval::intersection(const Interval& other) const {
  return {std::max(low, other.low), std::min(high, other.high)};
}

Interval Interval::operator+(const Interval& other) const {
  return {add_bounds(low, other.low, -kUnbounded), add_bounds(high, other.high, kUnbounded)};
}

Interval Interval::operator*(const Interval& other) const {
  const auto [least, most] =
      std::minmax({saturated_product(low, other.low), saturated_product(low, other.high),
                   saturated_product(high, other.low), saturated_product(high, other.high)});
  return {least, most};
}

Polynomial Polynomial::symbol(SymbolId id) {
  Polynomial result;
  result.push({{id, 0, 0}, 1});
  return result;
}

void Polynomial::push(const Term& term) {
  valid_ = valid_ && count_ < kMostTerms;
  if (valid_) terms_[count_++] = term;
}

bool Polynomial::operator==(const Polynomial& other) const {
  return valid_ == other.valid_ && constant_ == other.constant_ &&
         std::ranges::equal(terms(), other.terms());
}

void Polynomial::for_each_symbol(Callback<void(SymbolId)> visit) const {
  for (const Term& term : terms()) {
    for (const SymbolId id : term.symbols) {
      if (id != 0) visit(id);
    }
  }
}

Polynomial Polynomial::add(const Polynomial& a, const Polynomial& b, Int128 scale) {
  Polynomial sum;
  sum.valid_ = a.valid_ && b.valid_;
  const auto combine = [&](Int128 x, Int128 y) {
    const Int128 scaled = scale == 1 ? y : scale == -1 ? -y : saturated_product(y, scale);
    sum.valid_ = sum.valid_ && is_finite(scaled) && is_finite(x + scaled);
    return sum.valid_ ? x + scaled : 0;
  };
  sum.constant_ = combine(a.constant_, b.constant_);
  auto x = a.terms().begin();
  for (const Term& y : b.terms()) {
    while (x != a.terms().end() && x->symbols > y.symbols) sum.push(*x++);
    const bool is_shared = x != a.terms().end() && x->symbols == y.symbols;
    const Int128 factor = combine(is_shared ? (x++)->factor : 0, y.factor);
    if (factor != 0) sum.push({y.symbols, factor});
  }
  while (x != a.terms().end()) sum.push(*x++);
  return sum;
}

Polynomial operator*(const Polynomial& a, const Polynomial& b) {
  if (a.is_constant() && a.valid_) return Polynomial::add({}, b, a.constant_);
  Polynomial product = Polynomial::add({}, a, b.constant_);
  product.valid_ = product.valid_ && b.valid_;
  for (const Polynomial::Term& y : b.terms()) {
    Polynomial part;
    part.push({y.symbols, 1});
    product = Polynomial::add(product, part, saturated_product(a.constant_, y.factor));
    for (const Polynomial::Term& x : a.terms()) {
      std::array<SymbolId, 2 * Polynomial::kMostDegree> all{};
      std::ranges::merge(x.symbols, y.symbols, all.begin(), std::greater());
      if (all[Polynomial::kMostDegree] != 0) product.valid_ = false;
      if (!product.valid_) return product;
      std::copy_n(all.begin(), Polynomial::kMostDegree, part.terms_[0].symbols.begin());
      product = Polynomial::add(product, part, saturated_product(x.factor, y.factor));
    }
  }
  return product;
}

std::optional<Polynomial> Polynomial::coefficient(SymbolId id) const {
  Polynomial result;
  for (Term term : terms()) {
    const auto count = std::ranges::count(term.symbols, id);
    if (count == 0) continue;
    if (count > 1) return std::nullopt;
    *std::remove(term.symbols.begin(), term.symbols.end(), id) = 0;
    if (term.symbols[0] == 0) {
      result.constant_ = term.factor;
    } else {
      result.push(term);  // taking one symbol out of each keeps their order
    }
  }
  return result;
}

Interval Polynomial::bounds(Callback<Interval(SymbolId)> range_of) const {
  if (!valid_) return {};
  Interval sum{constant_, constant_};
  for (const Term& term : terms()) {
    Interval product = range_of(term.symbols[0]);
    if (term.symbols[1] == term.symbols[0]) {
      product = (product * product).intersection({.low = 0});
    } else if (term.symbols[1] != 0) {
      product = product * range_of(term.symbols[1]);
    }
    if (term.symbols[2] != 0) product = product * range_of(term.symbols[2]);
    sum = sum + (term.factor == 1 ? product : product * Interval{term.factor, term.factor});
  }
  return sum;
}

Polynomial Polynomial::positive_part() const {
  Polynomial result = std::max<Int128>(constant_, 0);
  result.valid_ = valid_;
  for (const Term& term : terms()) {
    if (term.factor > 0) result.push(term);
  }
  return result;
}

Polynomial Polynomial::reduced() const {
  Int128 divisor = 0;
  for (const Term& term : terms()) {
    for (Int128 other = term.factor < 0 ? -term.factor : term.factor; other != 0 && divisor != 1;) {
      divisor = std::exchange(other, divisor % other);
    }
  }
  Polynomial result = *this;
  if (divisor <= 1) return result;
  for (Term& term : std::span(result.terms_).first(count_)) term.factor /= divisor;
  result.constant_ = floor_divide(constant_, divisor);
  return result;
}

}  // namespace clyth::ir
