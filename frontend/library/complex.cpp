// Complex arithmetic, and the functions behind `cmath` and NumPy's. Division is Smith's method, in
// the two orders of rounding that CPython and NumPy have. The roots and inverse functions follow
// Kahan's "Branch Cuts for Complex Elementary Functions", so the sign of a zero picks the side.
#include <fmt/core.h>

#include <algorithm>

#include "frontend/library/algorithms.hpp"
#include "frontend/library/numbers.hpp"

namespace clyth::frontend {
namespace {

using ast::Operator;
using ir::Op;

// Arguments are always sized, so that float32 parts stay float32. The thresholds suit both sizes.
constexpr std::string_view kSource = R"(
def complex_divide(a, b, as_python):
    if abs(b.real) >= abs(b.imag):
        ratio = b.imag / b.real
        norm = b.real + b.imag * ratio
        x, y = a.real + a.imag * ratio, a.imag - a.real * ratio
    else:
        ratio = b.real / b.imag
        norm = b.imag + b.real * ratio
        x, y = a.real * ratio + a.imag, a.imag * ratio - a.real
    if b == 0:
        x, y, norm = a.real, a.imag, abs(b.real)
    if as_python:
        return type(a)(x / norm, y / norm)
    scale = 1 / norm
    return type(a)(x * scale, y * scale)

def complex_whole_power(z, n, as_python):
    result = type(z)(1)
    rest = abs(n)
    while rest != 0:
        if rest & 1:
            result *= z
        z *= z
        rest >>= 1
    return complex_divide(type(z)(1), result, as_python) if n < 0 else result

def complex_power(a, b, as_python):
    if b == 0:
        return type(a)(1)
    if not as_python and a == 0:
        return type(a)(0) if b.real > 0 else type(a)(np.nan, np.nan)
    if b.imag == 0 and b.real == np.floor(b.real) and abs(b.real) < 100 + as_python:
        return complex_whole_power(a, np.int32(b.real), as_python)
    if not as_python:
        return complex_exp(b * complex_log(a))
    if a == 0:
        return type(a)(0) if b.real > 0 and b.imag == 0 else type(a)(np.nan, np.nan)
    radius, angle = abs(a), np.angle(a)
    length, phase = radius ** b.real, angle * b.real
    if b.imag != 0:
        length /= np.exp(angle * b.imag)
        phase += b.imag * np.log(radius)
    return type(a)(length * np.cos(phase), length * np.sin(phase))

def complex_sqrt(z):
    x, y = abs(z.real), abs(z.imag)
    scale = type(x)(0.25) if x > 1 or y > 1 else type(x)(2.0**32)
    x *= scale * scale
    root = np.sqrt((x + np.hypot(x, y * (scale * scale))) * 0.5) / scale
    other = y if z == 0 or y == np.inf else y / (2 * root)
    if y == np.inf:
        root = y
    if z.real < 0:
        root, other = other, root
    return type(z)(root, np.copysign(other, z.imag))

def scaled_turn(x, y, angle, factor):  # (x cos, y sin) * factor, where zero times anything is zero
    cosine, sine = np.cos(angle), np.sin(angle)
    if not np.isfinite(angle):
        return x if x == 0 or np.isinf(x) else cosine, y if y == 0 else sine
    return x * cosine * factor, angle * np.copysign(1, y) if angle == 0 else y * sine * factor

def complex_exp(z):
    is_large = z.real > 64  # the exponential alone may overflow where the result does not
    radius = np.exp(z.real * 0.5 if is_large else z.real)
    factor = radius if is_large else type(radius)(1)
    x = radius * np.cos(z.imag) * factor
    y = radius * np.sin(z.imag) * factor if z.imag != 0 else z.imag
    if np.isinf(z.real) and not np.isfinite(z.imag):
        x, y = radius, radius * 0
    return type(z)(x, y)

def complex_exp2(z):
    return complex_exp(type(z)(z.real * math.log(2), z.imag * math.log(2)))

def complex_expm1(z):
    half = np.sin(z.imag * 0.5)
    x = np.expm1(z.real) * np.cos(z.imag) - 2 * half * half
    return type(z)(x, np.exp(z.real) * np.sin(z.imag))

def log_of_modulus(z):
    x, y = abs(z.real), abs(z.imag)
    if x < y:
        x, y = y, x
    scale = type(x)(0.5) if x > 1e30 else type(x)(2.0**60) if x < 1e-30 else type(x)(1)
    radius = np.hypot(x * scale, y * scale)
    if 0.7 < radius < 1.7:
        return np.log1p((x - 1) * (x + 1) + y * y) * 0.5
    return np.log(radius) - np.log(scale)

def complex_log(z):
    return type(z)(log_of_modulus(z), np.angle(z))

def complex_log2(z):
    return type(z)(log_of_modulus(z) / math.log(2), np.angle(z) / math.log(2))

def complex_log10(z):
    return type(z)(log_of_modulus(z) / math.log(10), np.angle(z) / math.log(10))

def complex_log1p(z):
    return complex_log(type(z)(z.real + 1, z.imag))

def sinh_and_cosh(x):  # and a factor of both, which is kept apart so that they do not overflow
    if abs(x) > 64:
        root = np.exp(abs(x) * 0.5)
        return np.copysign(root, x) * 0.5, root * 0.5, root
    return np.sinh(x), np.cosh(x), type(x)(1)

def complex_sinh(z):
    sinh, cosh, factor = sinh_and_cosh(z.real)
    return type(z)(*scaled_turn(sinh, cosh, z.imag, factor))

def complex_cosh(z):
    sinh, cosh, factor = sinh_and_cosh(z.real)
    return type(z)(*scaled_turn(cosh, sinh, z.imag, factor))

def complex_tanh(z):
    x, y = z.real, z.imag
    if np.isinf(x) and not np.isfinite(y):
        return type(z)(np.sign(x))
    if abs(x) > 20:
        return type(z)(np.sign(x), 4 * np.sin(y) * np.cos(y) * np.exp(-2 * abs(x)))
    tan, sinh = np.tan(y), np.sinh(x)
    secant2 = 1 + tan * tan
    norm = 1 + secant2 * sinh * sinh
    real = x if x == 0 else secant2 * np.sqrt(1 + sinh * sinh) * sinh / norm
    return type(z)(real, y if y == 0 else tan / norm)

def is_huge(z):
    return abs(z.real) > 1e18 or abs(z.imag) > 1e18

def complex_asinh(z):
    x, y = z.real, z.imag
    if is_huge(z):
        return type(z)(np.copysign(log_of_modulus(z) + math.log(2), x), np.arctan2(y, abs(x)))
    a, b = complex_sqrt(type(z)(1 + y, -x)), complex_sqrt(type(z)(1 - y, x))
    real = np.arcsinh(a.real * b.imag - b.real * a.imag)
    return type(z)(real, y if y == 0 else np.arctan2(y, a.real * b.real - a.imag * b.imag))

def complex_acosh(z):
    if is_huge(z):
        return type(z)(log_of_modulus(z) + math.log(2), np.angle(z))
    a, b = complex_sqrt(type(z)(z.real - 1, z.imag)), complex_sqrt(type(z)(z.real + 1, z.imag))
    return type(z)(np.arcsinh(a.real * b.real + a.imag * b.imag), 2 * np.arctan2(a.imag, b.real))

def complex_atanh(z):
    x, y = abs(z.real), z.imag
    if is_huge(z):
        radius = np.hypot(x * 0.5, y * 0.5)
        real = type(x)(0) if radius == np.inf else x * 0.25 / radius / radius
        imag = np.copysign(np.pi / 2, y) if y == y else y
    elif x == 1 and abs(y) < 1e-18:
        real = (math.log(2) - np.log(abs(y))) * 0.5
        imag = np.copysign(np.pi / 4, y) if y != 0 else y
    else:
        real = x if x == 0 else np.log1p(4 * x / ((1 - x) * (1 - x) + y * y)) * 0.25
        imag = np.arctan2(2 * y, (1 - x) * (1 + x) - y * y) * 0.5
    return type(z)(np.copysign(real, z.real), imag)

def complex_acos(z):
    w = complex_acosh(z)
    return type(z)(abs(w.imag), -np.copysign(w.real, z.imag))

def turned(f, z):  # f(iz) / i
    w = f(type(z)(-z.imag, z.real))
    return type(z)(w.imag, -w.real)

def complex_sin(z):
    return turned(complex_sinh, z)

def complex_cos(z):
    return complex_cosh(type(z)(-z.imag, z.real))

def complex_tan(z):
    return turned(complex_tanh, z)

def complex_asin(z):
    return turned(complex_asinh, z)

def complex_atan(z):
    return turned(complex_atanh, z)

def complex_rint(z):
    return type(z)(np.rint(z.real), np.rint(z.imag))

def complex_sign(z):
    x, y, radius = z.real, z.imag, abs(z)
    if radius == np.inf:
        if np.isinf(x) and np.isinf(y):
            return type(z)(np.nan, np.nan)
        return type(z)(np.sign(x), 0) if np.isinf(x) else type(z)(0, np.sign(y))
    return type(z)(0) if radius == 0 else type(z)(x / radius, y / radius)

def complex_rect(z):  # of a radius and an angle
    return type(z)(*scaled_turn(z.real, z.real, z.imag, 1))

def complex_isclose(a, b, relative, absolute):
    if a == b:
        return True
    if np.isinf(a) or np.isinf(b):
        return False
    gap = abs(a - b)
    return bool(gap <= relative * abs(a) or gap <= relative * abs(b) or gap <= absolute)
)";

Algorithms& algorithms() {
  static Algorithms all("cmath", kSource);
  return all;
}

ExprPtr multiply(Context& ctx, ExprPtr a, ExprPtr b) {
  const bool is_square = ir::same(*a, *b);
  // Keeping the parts apart lets those that are constants fold.
  const auto parts = [&](ExprPtr z) {
    if (z->op != Op::Complex) z = reuse(ctx, z, "factor");
    return std::pair(reuse(ctx, ir::part(Op::Real, z), "real"),
                     reuse(ctx, ir::part(Op::Imag, z), "imag"));
  };
  const auto [x, y] = parts(std::move(a));
  const auto [u, v] = is_square ? std::pair(x, y) : parts(std::move(b));
  return ir::complex(ir::binary(Op::Sub, ir::binary(Op::Mul, x, u), ir::binary(Op::Mul, y, v)),
                     ir::binary(Op::Add, ir::binary(Op::Mul, x, v), ir::binary(Op::Mul, y, u)));
}

/// The first three powers, with the very multiplications of CPython and NumPy. Otherwise null.
ExprPtr small_power(Context& ctx, ExprPtr z, const ir::Expr& exponent, bool weak) {
  const double n = exponent.is_constant() && exponent.value.imag == 0 ? exponent.value.real : 0;
  if (n != 1 && n != 2 && n != 3) return nullptr;
  z = reuse(ctx, z, "base");
  const auto first = [&](const ExprPtr& w) {
    return weak ? multiply(ctx, ir::constant(z->type, 1), w) : w;
  };
  if (n == 1) return first(z);
  const ExprPtr square = multiply(ctx, z, z);
  return n == 2 ? first(square) : multiply(ctx, first(z), square);
}

/// Arguments, converted to the type that a function of `cmath` computes in.
struct Complexes {
  std::vector<ExprPtr> values;
  bool weak = true;

  [[nodiscard]] Value result(ExprPtr expr) const { return Value::number(std::move(expr), weak); }
};

/// `cmath` gives Python's complex, except that float32 parts stay float32, as in `math`.
Complexes cmath_arguments(const NativeCall& call, std::span<const Operand> given) {
  std::optional<Scalar> part;
  bool all_static = true;
  for (const Operand& x : given) {
    check_number(x, fmt::format("{}()", call.name));
    const Scalar own = part_of(scalar_type(call.ctx, x.value).scalar);
    if (!x.value.weak && (own == Scalar::Float32 || own == Scalar::Float64)) {
      part = std::max(own, part.value_or(own));
    }
    all_static = all_static && is_static(x.value);
  }
  const Scalar real = call.ctx.real();
  const ir::Type* type =
      ir::number_type(complex_of(part.value_or(all_static ? Scalar::Float64 : real)));
  Complexes z{.weak = !part || (part == Scalar::Float64 && part == real)};
  for (const Operand& x : given) {
    z.values.push_back(reuse(call.ctx, cast(call.ctx, x, type, Cast::Operand), "z"));
  }
  return z;
}

Value elementary(const NativeCall& call) {
  const Complexes z = cmath_arguments(call, call.positional(1, call.name == "log" ? 2 : 1));
  ExprPtr result = complex_function(call.ctx, call.name, z.values[0], call.span);
  if (z.values.size() == 2) {
    const ExprPtr base = complex_function(call.ctx, "log", z.values[1], call.span);
    result = complex_operation(call.ctx, Operator::Div, result, base, true, call.span);
  }
  return z.result(result);
}

Value polar(const NativeCall& call) {
  const Complexes z = cmath_arguments(call, call.positional(1, 1));
  Value phase = z.result(call_provided(call, "numpy.angle", {sized(z.values[0])}).expr);
  if (call.name == "phase") return phase;
  return Value::of(Kind::Tuple, {z.result(ir::unary(Op::Abs, z.values[0])), std::move(phase)});
}

Value rect(const NativeCall& call) {
  const auto& given = call.positional(2, 2);
  for (const Operand& x : given) check_real(call, x, false);
  const Complexes z = cmath_arguments(call, given);
  const ExprPtr both =
      ir::complex(ir::part(Op::Real, z.values[0]), ir::part(Op::Real, z.values[1]));
  return z.result(complex_function(call.ctx, "rect", both, call.span));
}

Value test_parts(const NativeCall& call) {
  const Complexes z = cmath_arguments(call, call.positional(1, 1));
  return Value::number(classify(call.ctx, call.name, sized(z.values[0])), true);
}

Value is_close(const NativeCall& call) {
  const std::vector<Operand> given = closeness_arguments(call);
  const Complexes z = cmath_arguments(call, given);
  return algorithms().run(
      call.ctx, "complex_isclose",
      {sized(z.values[0]), sized(z.values[1]), sized(ir::part(Op::Real, z.values[2])),
       sized(ir::part(Op::Real, z.values[3]))},
      call.span);
}

}  // namespace

ExprPtr complex_operation(Context& ctx, Operator op, ExprPtr a, ExprPtr b, bool weak, Span span) {
  if (op == Operator::Add || op == Operator::Sub) {
    return ir::binary(op == Operator::Add ? Op::Add : Op::Sub, std::move(a), std::move(b));
  }
  if (op == Operator::Mult) return multiply(ctx, std::move(a), std::move(b));
  if (op == Operator::Pow) {
    if (ExprPtr power = small_power(ctx, a, *b, weak)) return power;
  }
  return algorithms()
      .run(ctx, op == Operator::Div ? "complex_divide" : "complex_power",
           {sized(std::move(a)), sized(std::move(b)), Value::boolean(weak)}, span)
      .expr;
}

ExprPtr complex_function(Context& ctx, std::string_view name, const ExprPtr& z, Span span) {
  const std::string function = "complex_" + opencl_spelling(name);
  return algorithms().find(function) ? algorithms().run(ctx, function, {sized(z)}, span).expr
                                     : nullptr;
}

ExprPtr conjugate(Context& ctx, const ExprPtr& z) {
  if (!is_complex(z->type->scalar())) return z;
  const ExprPtr kept = z->op == Op::Complex ? z : reuse(ctx, z, "z");
  return ir::complex(ir::part(Op::Real, kept), ir::unary(Op::Negate, ir::part(Op::Imag, kept)));
}

std::span<const Native> cmath_functions() {
  static constexpr Native kFunctions[] = {
      {"sqrt exp log log10 sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh",
       elementary},
      {"phase polar", polar},
      {"rect", rect},
      {"isnan isinf isfinite", test_parts},
      {"isclose", is_close},
  };
  return kFunctions;
}

}  // namespace clyth::frontend
