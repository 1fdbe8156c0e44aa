// The meaning of scalar operations on the host: for constant folding, and for what a launch
// computes from its arguments.
#pragma once

#include <optional>
#include <span>

#include "ir/expr.hpp"

namespace clyth::ir {

/// `value` in a scalar type, wrapped or rounded.
Number make_number(Scalar scalar, Int128 value);
/// As Op::Convert.
Number convert_number(const Number& value, Scalar to);

/// Whether the host can compute this operation, given the values of its operands.
bool is_host_operation(const Expr& expr);
/// The operation of `expr` on these values. Empty unless it is a host operation.
std::optional<Number> apply(const Expr& expr, std::span<const Number> operands);

/// Python's `//` and `%` for a divisor that is not zero.
Int128 floor_divide(Int128 a, Int128 b);
Int128 floor_modulo(Int128 a, Int128 b);
/// Python's `/` for a divisor that is not zero.
double true_divide(Int128 a, Int128 b);

/// Answers the leaves of a host expression: Argument, Query, Extent, Stride and Origin.
class LaunchValues {
 public:
  virtual ~LaunchValues() = default;
  [[nodiscard]] virtual Number value_of(const Expr& leaf) const = 0;
};

Number evaluate(const Expr& expr, const LaunchValues& launch);

}  // namespace clyth::ir
