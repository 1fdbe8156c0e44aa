// Integer polynomials over symbols, and intervals. The arithmetic is exact: it never wraps.
#pragma once

#include <array>
#include <optional>
#include <span>

#include "ir/type.hpp"
#include "ir/walk.hpp"

namespace clyth::ir {

/// Bounds beyond it count as infinite.
inline constexpr Int128 kUnbounded = Int128{1} << 100;

struct Interval {
  Int128 low = -kUnbounded;
  Int128 high = kUnbounded;

  static Interval of(Scalar integer) { return {lowest(integer), highest(integer)}; }
  [[nodiscard]] bool contains(Int128 value) const { return low <= value && value <= high; }
  [[nodiscard]] bool contains(const Interval& other) const {
    return low <= other.low && other.high <= high;
  }
  [[nodiscard]] Interval hull(const Interval& other) const;
  [[nodiscard]] Interval intersection(const Interval& other) const;
  Interval operator+(const Interval& other) const;
  Interval operator*(const Interval& other) const;
};

/// Symbols are numbered from one.
using SymbolId = int;

class Polynomial {
 public:
  static constexpr std::size_t kMostDegree = 3;
  static constexpr std::size_t kMostTerms = 7;
  /// The symbols of a product, highest first and padded with zeros.
  using Monomial = std::array<SymbolId, kMostDegree>;
  struct Term {
    Monomial symbols;
    Int128 factor;
    bool operator==(const Term&) const = default;
  };

  // NOLINTNEXTLINE(*-explicit-*, *-member-init): it allows `p + 1`, and unused terms are not read
  Polynomial(Int128 constant = 0) : constant_(constant) {}
  static Polynomial symbol(SymbolId id);

  [[nodiscard]] Int128 constant() const { return constant_; }
  [[nodiscard]] std::span<const Term> terms() const { return std::span(terms_).first(count_); }
  [[nodiscard]] bool is_constant() const { return count_ == 0; }
  /// False once its degree, length or coefficients have grown past the limits.
  [[nodiscard]] bool is_valid() const { return valid_; }
  void for_each_symbol(Callback<void(SymbolId)> visit) const;
  /// `c` in `c * symbol + rest`, or nothing if the symbol is squared.
  [[nodiscard]] std::optional<Polynomial> coefficient(SymbolId id) const;
  [[nodiscard]] Interval bounds(Callback<Interval(SymbolId)> range_of) const;
  /// Its terms with positive coefficients.
  [[nodiscard]] Polynomial positive_part() const;
  /// The simplest polynomial that is negative exactly where this one is.
  [[nodiscard]] Polynomial reduced() const;

  friend Polynomial operator+(const Polynomial& a, const Polynomial& b) { return add(a, b, 1); }
  friend Polynomial operator-(const Polynomial& a, const Polynomial& b) { return add(a, b, -1); }
  friend Polynomial operator*(const Polynomial& a, const Polynomial& b);
  Polynomial operator-() const { return add({}, *this, -1); }
  bool operator==(const Polynomial& other) const;

 private:
  /// `a + scale * b`
  static Polynomial add(const Polynomial& a, const Polynomial& b, Int128 scale);

  void push(const Term& term);

  // Held in place, since a proof makes thousands of polynomials.
  std::array<Term, kMostTerms> terms_;  ///< Highest first.
  Int128 constant_ = 0;
  std::uint8_t count_ = 0;
  bool valid_ = true;
};

}  // namespace clyth::ir
