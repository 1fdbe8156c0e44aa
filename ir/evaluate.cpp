#include "ir/evaluate.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>

namespace clyth::ir {
namespace {

__extension__ using UInt128 = unsigned __int128;

struct HostFunction {
  std::string_view name;
  double (*unary)(double);
  double (*binary)(double, double);
};

// The C library's functions are the ones behind Python's `math`.
constexpr HostFunction kHostFunctions[] = {
    {"acos", ::acos},
    {"acosh", ::acosh},
    {"asin", ::asin},
    {"asinh", ::asinh},
    {"atan", ::atan},
    {"atan2", nullptr, ::atan2},
    {"atanh", ::atanh},
    {"cbrt", ::cbrt},
    {"ceil", ::ceil},
    {"copysign", nullptr, ::copysign},
    {"cos", ::cos},
    {"cosh", ::cosh},
    {"erf", ::erf},
    {"erfc", ::erfc},
    {"exp", ::exp},
    {"exp2", ::exp2},
    {"expm1", ::expm1},
    {"fabs", ::fabs},
    {"floor", ::floor},
    {"fmax", nullptr, ::fmax},
    {"fmin", nullptr, ::fmin},
    {"fmod", nullptr, ::fmod},
    {"hypot", nullptr, ::hypot},
    {"lgamma", ::lgamma},
    {"log", ::log},
    {"log10", ::log10},
    {"log1p", ::log1p},
    {"log2", ::log2},
    {"pow", nullptr, ::pow},
    {"remainder", nullptr, ::remainder},
    {"rint", ::rint},
    {"round", ::round},
    {"sin", ::sin},
    {"sinh", ::sinh},
    {"sqrt", ::sqrt},
    {"tan", ::tan},
    {"tanh", ::tanh},
    {"tgamma", ::tgamma},
    {"trunc", ::trunc},
    {"rsqrt", [](double x) { return 1 / std::sqrt(x); }},
    {"isnan", [](double x) { return std::isnan(x) ? 1.0 : 0.0; }},
    {"isinf", [](double x) { return std::isinf(x) ? 1.0 : 0.0; }},
    {"isfinite", [](double x) { return std::isfinite(x) ? 1.0 : 0.0; }},
};

const HostFunction* host_function(const Expr& expr) {
  const auto* found = std::ranges::find(kHostFunctions, expr.builtin->name, &HostFunction::name);
  return found == std::end(kHostFunctions) ? nullptr : found;
}

Number make_float(Scalar scalar, double value) {
  if (scalar == Scalar::Float64) return {scalar, false, 0, value};
  std::array<std::byte, sizeof(float)> rounded{};
  Number{scalar, false, 0, value}.store(rounded.data());
  return Number::load(scalar, rounded.data());
}

Number make_complex(Scalar scalar, const Number& real, const Number& imag) {
  return {scalar, false, 0, convert_number(real, part_of(scalar)).real,
          convert_number(imag, part_of(scalar)).real};
}

Number take_part(Op which, const Number& z) {
  return {part_of(z.scalar), false, 0, which == Op::Real ? z.real : z.imag};
}

/// The built-ins that are not in kHostFunctions, because their results depend on the type.
constexpr std::string_view kExactFunctions[] = {"fma", "mul_hi", "clz", "popcount"};

Number exact_function(std::string_view name, std::span<const Number> x) {
  const Scalar scalar = x[0].scalar;
  if (name == "fma") {
    const auto single = [&](std::size_t i) { return static_cast<float>(x[i].real); };
    return make_float(scalar, scalar == Scalar::Float64
                                  ? std::fma(x[0].real, x[1].real, x[2].real)
                                  : std::fma(single(0), single(1), single(2)));
  }
  const int width = 8 * size_of(scalar);
  if (name == "mul_hi") {
    const UInt128 product = static_cast<UInt128>(integer_of(x[0])) * integer_of(x[1]);
    return make_number(scalar, static_cast<std::uint64_t>(product >> width));
  }
  const std::uint64_t high = static_cast<std::uint64_t>(x[0].integer) << (64 - width);
  return make_number(scalar,
                     name == "clz" ? std::min(std::countl_zero(high), width) : std::popcount(high));
}

template <class T>
bool compare(Op op, T a, T b) {
  switch (op) {
    case Op::Equal: return a == b;
    case Op::NotEqual: return a != b;
    case Op::Less: return a < b;
    case Op::LessEqual: return a <= b;
    case Op::Greater: return a > b;
    default: return a >= b;
  }
}

template <class T>
T float_modulo(T a, T b) {
  const T rest = std::fmod(a, b);
  if (rest == 0) return std::copysign(T{0}, b);
  return (rest < 0) != (b < 0) ? rest + b : rest;
}

template <class T>
T float_floor_divide(T a, T b) {
  if (b == 0) return a / b;
  const T rest = std::fmod(a, b);
  T whole = (a - rest) / b;
  if (rest != 0 && (rest < 0) != (b < 0)) whole -= 1;
  if (whole == 0) return std::copysign(T{0}, a / b);
  const T below = std::floor(whole);
  return whole - below > T{0.5} ? below + 1 : below;
}

template <class T>
T float_operation(Op op, T a, T b) {
  switch (op) {
    case Op::Negate: return -a;
    case Op::Abs: return std::fabs(a);
    case Op::Add: return a + b;
    case Op::Sub: return a - b;
    case Op::Mul: return a * b;
    case Op::Divide: return a / b;
    case Op::FloorDivide: return float_floor_divide(a, b);
    default: return float_modulo(a, b);
  }
}

Number real_operation(Op op, const Number& a, const Number& b) {
  if (a.scalar == Scalar::Float64) return make_float(a.scalar, float_operation(op, a.real, b.real));
  return make_float(a.scalar,
                    float_operation(op, static_cast<float>(a.real), static_cast<float>(b.real)));
}

Int128 wrapping_power(UInt128 base, Int128 exponent) {
  UInt128 result = 1;
  for (; exponent > 0; exponent >>= 1, base *= base) {
    if ((exponent & 1) != 0) result *= base;
  }
  return static_cast<Int128>(result);
}

/// Total, even outside an operation's domain: the host may evaluate what a guard would skip.
Int128 integer_operation(Op op, Int128 a, Int128 b) {
  const auto count = static_cast<unsigned>(b) % 64;
  switch (op) {
    case Op::Negate: return -a;
    case Op::Abs: return a < 0 ? -a : a;
    case Op::Invert: return ~a;
    case Op::Not: return a == 0 ? 1 : 0;
    case Op::Add: return a + b;
    case Op::Sub: return a - b;
    case Op::Mul: return static_cast<Int128>(static_cast<UInt128>(a) * static_cast<UInt128>(b));
    case Op::FloorDivide:
    case Op::Quotient: return b == 0 ? 0 : floor_divide(a, b);
    case Op::Modulo:
    case Op::Remainder: return b == 0 ? 0 : floor_modulo(a, b);
    case Op::Power: return wrapping_power(static_cast<UInt128>(a), b);
    // In 64 bits, because g++ 12 miscompiles a 128-bit shift by a masked count.
    case Op::ShiftLeft: return static_cast<std::uint64_t>(a) << count;
    case Op::ShiftRight:
      if (a < 0) return static_cast<std::int64_t>(a) >> count;
      return static_cast<std::uint64_t>(a) >> count;
    case Op::And:
    case Op::BitAnd: return a & b;
    case Op::Or:
    case Op::BitOr: return a | b;
    case Op::BitXor: return a ^ b;
    case Op::Min: return std::min(a, b);
    case Op::Max: return std::max(a, b);
    case Op::WrapIndex: return a < 0 ? a + b : a;
    case Op::Below: return a >= 0 && a < b ? 1 : 0;
    default: return compare(op, a, b) ? 1 : 0;
  }
}

double order(Int128 integer, double real) {
  const auto rounded = static_cast<double>(integer);
  if (rounded != real) return rounded - real;
  return static_cast<double>(integer - static_cast<Int128>(real));
}

int bit_width(UInt128 value) {
  int width = 0;
  for (; value != 0; value >>= 1) ++width;
  return width;
}

}  // namespace

Int128 floor_divide(Int128 a, Int128 b) { return (a - floor_modulo(a, b)) / b; }

Int128 floor_modulo(Int128 a, Int128 b) {
  const Int128 rest = a % b;
  return rest != 0 && (rest < 0) != (b < 0) ? rest + b : rest;
}

double true_divide(Int128 a, Int128 b) {
  const auto divisor = static_cast<UInt128>(b < 0 ? -b : b);
  const auto dividend = static_cast<UInt128>(a < 0 ? -a : a);
  constexpr int kExactBits = 53;
  if (a == 0 || b == 0 || ((dividend | divisor) >> kExactBits) == 0) {
    return static_cast<double>(a) / static_cast<double>(b);
  }
  // Long division to more bits than a double holds, with a last bit that says "and a bit more".
  UInt128 quotient = dividend / divisor;
  UInt128 rest = dividend % divisor;
  int scale = 0;
  for (; bit_width(quotient) < kExactBits + 3; ++scale) {
    rest <<= 1;
    quotient = quotient << 1 | (rest >= divisor ? 1 : 0);
    rest %= divisor;
  }
  const double result = std::ldexp(static_cast<double>(quotient | (rest != 0 ? 1 : 0)), -scale);
  return (a < 0) != (b < 0) ? -result : result;
}

Number make_number(Scalar scalar, Int128 value) {
  if (scalar == Scalar::Bool) return {scalar, false, value != 0 ? 1 : 0};
  if (scalar == Scalar::Float32) return {scalar, false, 0, static_cast<float>(value)};
  if (is_float(scalar)) return make_float(scalar, static_cast<double>(value));
  if (is_complex(scalar)) return make_complex(scalar, make_number(part_of(scalar), value), {});
  const int unused = 64 - 8 * size_of(scalar);
  const std::uint64_t high = static_cast<std::uint64_t>(value) << unused;
  if (is_signed(scalar)) return {scalar, false, static_cast<std::int64_t>(high) >> unused};
  return {scalar, false, static_cast<std::int64_t>(high >> unused)};
}

Number convert_number(const Number& value, Scalar to) {
  if (!is_inexact(value.scalar)) return make_number(to, integer_of(value));
  if (is_complex(to)) return make_complex(to, value, take_part(Op::Imag, value));
  if (is_float(to)) return make_float(to, value.real);
  if (to == Scalar::Bool) return make_number(to, value.real != 0 || value.imag != 0 ? 1 : 0);
  const bool representable = std::fabs(value.real) < 0x1p126;
  return make_number(to, representable ? static_cast<Int128>(value.real) : 0);
}

bool is_host_operation(const Expr& expr) {
  if (!expr.type->is_scalar()) return false;
  for (const ExprPtr& operand : expr.operands) {
    if (!operand->type->is_scalar()) return false;
  }
  if (expr.op == Op::Intrinsic) {
    return host_function(expr) != nullptr ||
           std::ranges::count(kExactFunctions, expr.builtin->name) > 0;
  }
  return (expr.op >= Op::Convert && expr.op <= Op::Select) || expr.op == Op::CeilLog2 ||
         expr.op == Op::Multiplier;
}

std::optional<Number> apply(const Expr& expr, std::span<const Number> operands) {
  if (!is_host_operation(expr)) return std::nullopt;
  const Scalar scalar = expr.type->scalar();
  const Number& a = operands.front();
  const Number& b = operands.back();
  switch (expr.op) {
    case Op::Convert: return convert_number(a, scalar);
    case Op::Bitcast: {
      std::array<std::byte, 2 * sizeof(double)> bytes{};
      a.store(bytes.data());
      return Number::load(scalar, bytes.data());
    }
    case Op::Complex: return make_complex(scalar, a, b);
    case Op::Real:
    case Op::Imag: return take_part(expr.op, a);
    case Op::Select: return operands[a.integer != 0 ? 1 : 2];
    case Op::CeilLog2:
    case Op::Multiplier: {
      const auto divisor = static_cast<UInt128>(std::max<Int128>(integer_of(a), 1));
      const int log = bit_width(divisor - 1);
      const UInt128 excess = ((UInt128{1} << log) - divisor) << (8 * size_of(scalar));
      return make_number(scalar,
                         expr.op == Op::CeilLog2 ? log : static_cast<Int128>(excess / divisor) + 1);
    }
    case Op::Ratio: return make_float(scalar, true_divide(a.integer, b.integer));
    case Op::Order: return make_float(scalar, order(a.integer, b.real));
    case Op::Intrinsic: {
      const HostFunction* f = host_function(expr);
      if (f == nullptr) return exact_function(expr.builtin->name, operands);
      const double result = f->unary != nullptr ? f->unary(a.real) : f->binary(a.real, b.real);
      return convert_number(Number::python_float(result), scalar);
    }
    default: break;
  }
  if (is_complex(scalar)) {
    const auto on = [&](Op which) {
      return real_operation(expr.op, take_part(which, a), take_part(which, b));
    };
    return make_complex(scalar, on(Op::Real), on(Op::Imag));
  }
  if (!is_float(a.scalar)) {
    return make_number(scalar, integer_operation(expr.op, integer_of(a), integer_of(b)));
  }
  if (scalar == Scalar::Bool) return make_number(scalar, compare(expr.op, a.real, b.real) ? 1 : 0);
  return real_operation(expr.op, a, b);
}

Number evaluate(const Expr& expr, const LaunchValues& launch) {
  if (expr.is_constant()) return expr.value;
  if (expr.op < Op::Convert) return launch.value_of(expr);
  std::array<Number, 3> operands;
  for (std::size_t i = 0; i < expr.operands.size(); ++i) operands[i] = evaluate(*expr[i], launch);
  return apply(expr, {operands.data(), expr.operands.size()}).value();
}

}  // namespace clyth::ir
