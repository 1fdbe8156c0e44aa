// The functions of `math` on integers, and `pow` with a modulus.
#include <fmt/core.h>

#include "frontend/library/algorithms.hpp"
#include "frontend/library/numbers.hpp"

namespace clyth::frontend {
namespace {

using ir::Op;

constexpr std::string_view kSource = R"(
def gcd(a, b):
    while b != 0:
        a, b = b, a % b
    return abs(a)

def lcm(a, b):
    return abs(a // max(gcd(a, b), 1) * b)

def isqrt(n):
    root = 0
    bit = 1 << 62
    while bit != 0:
        if n >= root + bit:
            n -= root + bit
            root = (root >> 1) + bit
        else:
            root >>= 1
        bit >>= 2
    return root

def perm(n, k):
    if k > n:
        return 0
    product = 1
    for j in range(k):
        product *= n - j
    return product

def comb(n, k):  # -1 if it does not fit
    if k > n:
        return 0
    count = 1
    for j in range(min(k, n - k)):
        common = max(gcd(count, j + 1), 1)
        factor = max((n - j) // max((j + 1) // common, 1), 1)
        if count // common > (2**63 - 1) // factor:
            return -1
        count = count // common * factor
    return count

def add_modulo(a, b, m):
    return a - (m - b) if a >= m - b else a + b

def multiply_modulo(a, b, m):  # of uint64 below m
    if m <= 2**32:
        return a * b % m
    product = np.uint64(0)
    while b != 0:
        if b & 1:
            product = add_modulo(product, a, m)
        a = add_modulo(a, a, m)
        b >>= 1
    return product

def residue(n, m):
    return (m - -np.uint64(n) % m) % m if n < 0 else np.uint64(n) % m

def invert_modulo(a, m):  # m if there is no inverse
    b, x, y = m, residue(1, m), np.uint64(0)
    while b != 0:
        taken = multiply_modulo(a // b % m, y, m)
        a, b, x, y = b, a % b, y, x - taken if x >= taken else x + (m - taken)
    return x if a == 1 else m

def power_modulo(base, exponent, modulus):  # and whether there is one
    m = np.uint64(abs(modulus))
    factor, rest = residue(base, m), np.uint64(abs(exponent))
    if exponent < 0:
        factor = invert_modulo(factor, m)
    exists = bool(factor != m)
    result = residue(1, m)
    while exists and rest != 0:
        if rest & 1:
            result = multiply_modulo(result, factor, m)
        factor = multiply_modulo(factor, factor, m)
        rest >>= 1
    return int(np.int64(result - m if modulus < 0 and result != 0 else result)), exists
)";

Value run(const NativeCall& call, std::string_view name, const std::vector<Value>& values) {
  static Algorithms algorithms("math", kSource);
  return algorithms.run(call.ctx, name, values, call.span);
}

Value to_integer(const NativeCall& call, const Operand& x) {
  to_index(call.ctx, x, fmt::format("an argument of {}()", call.name));  // refuses floats
  return Value::integer(
      reuse(call.ctx, cast(call.ctx, x, ir::number_type(Scalar::Int64), Cast::Store)));
}

void require_natural(const NativeCall& call, const Value& n, std::string exception,
                     std::string_view message) {
  require(call.ctx, ir::binary(Op::GreaterEqual, n.expr, ir::index_constant(0)), call.span,
          std::move(exception), fmt::format("{}() {}", call.name, message));
}

std::vector<Value> natural_arguments(const NativeCall& call, std::size_t least, std::size_t most) {
  std::vector<Value> values;
  for (const Operand& x : call.positional(least, most)) {
    values.push_back(to_integer(call, x));
    require_natural(call, values.back(), "ValueError", "is not defined for negative values");
  }
  return values;
}

Value gcd_or_lcm(const NativeCall& call) {
  const auto& given = call.positional(0, kAnyNumber);
  const auto rest = std::span(given).subspan(given.size() > 1 ? 1 : 0);
  Value result = given.size() > 1 ? to_integer(call, given[0])
                                  : Value::integer(Int128{call.name == "gcd" ? 0 : 1});
  for (const Operand& x : rest) result = run(call, call.name, {result, to_integer(call, x)});
  return result;
}

Value integer_root(const NativeCall& call) {
  return run(call, "isqrt", natural_arguments(call, 1, 1));
}

Value permutations(const NativeCall& call) {
  const std::vector<Value> given = natural_arguments(call, 1, call.name == "perm" ? 2 : 1);
  return run(call, "perm", {given.front(), given.back()});
}

/// Its divisions cannot wrap as other arithmetic does, so too large a result raises.
Value combinations(const NativeCall& call) {
  Value count = run(call, "comb", natural_arguments(call, 2, 2));
  require_natural(call, count, "OverflowError", "needs more than 64 bits");
  return count;
}

}  // namespace

Value modular_power(const NativeCall& call) {
  const auto& given = call.positional(3, 3);
  if (given[2].value.is(Kind::None)) {
    return binary_operation(call.ctx, ast::Operator::Pow, given[0], given[1], call.span);
  }
  std::vector<Value> values;
  for (const Operand& x : given) {
    values.push_back(to_integer(call, x));
    if (x.value.weak) continue;
    fail(x.span,
         fmt::format("pow() with a modulus needs Python's int, and this is {}", describe(x.value)),
         "convert it with int(...)");
  }
  require(call.ctx, ir::binary(Op::NotEqual, values[2].expr, ir::index_constant(0)), call.span,
          "ValueError", "pow() 3rd argument cannot be 0");
  const Value result = run(call, "power_modulo", values);
  require(call.ctx, result.items()[1].expr, call.span, "ValueError",
          "base is not invertible for the given modulus");
  return result.items()[0];
}

std::span<const Native> integer_functions() {
  static constexpr Native kFunctions[] = {
      {"gcd lcm", gcd_or_lcm},
      {"isqrt", integer_root},
      {"factorial perm", permutations},
      {"comb", combinations},
  };
  return kFunctions;
}

}  // namespace clyth::frontend
