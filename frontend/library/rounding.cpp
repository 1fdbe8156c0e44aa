// Results that depend on just where rounding happens: `round` to digits, and the accurate sums.
#include <fmt/core.h>

#include <algorithm>

#include "frontend/library/algorithms.hpp"
#include "frontend/library/numbers.hpp"

namespace clyth::frontend {
namespace {

using ast::Operator;
using ir::Op;

constexpr std::string_view kSource = R"(
def power_of_ten(one, n):
    for power in range(min(abs(n), 400)):
        one *= 10
    return one

# Python rounds the exact decimal value. `scale` is exact, so fma can tell on which side of a tie
# that lies, and the last operation rounds as reading the digits would.
def round_float(x, digits, scale):
    scaled = x * scale if digits >= 0 else x / scale
    whole = np.rint(scaled)
    if abs(scaled) < 1 / np.finfo(x).eps:
        for side in (0.5, -0.5):
            tie = np.rint(scaled) + side
            beyond = clrt.fma(x, scale, -tie) if digits >= 0 else clrt.fma(-tie, scale, x)
            if beyond > 0 if side > 0 else beyond < 0:
                whole = tie + side
    rounded = whole / scale if digits >= 0 else whole * scale
    return np.copysign(rounded, x) if abs(scaled) < 2 / np.finfo(x).eps else x

def round_int(n, digits):
    if digits >= 0:
        return n
    if digits < -18:
        return 0 if digits < -19 or -(5 * 10**18) <= n <= 5 * 10**18 else n // abs(n) * (10**19 - 2**64)
    scale = max(power_of_ten(1, digits), 1)
    whole, rest = divmod(n, scale)
    return (whole + (2 * rest + whole % 2 > scale)) * scale

def np_round(x, decimals, scale):
    return np.rint(x * scale) / scale if decimals >= 0 else np.rint(x / scale) * scale

def two_sum(a, b):  # the sum, and what rounding took from it
    high = a + b
    taken = high - a
    return high, (a - (high - taken)) + (b - taken)

# Rounds the sum of terms that do not overlap, the largest first. Any may be zero.
def round_terms(terms, plain):
    high = low = below = type(plain)(0)
    for term in terms:
        if low == 0:
            high, low = two_sum(high, term)
        elif below == 0:
            below = term
    if below != 0 and (low < 0) == (below < 0):  # what looked like a tie may be none
        moved = high + 2 * low
        if moved - high == 2 * low:
            high = moved
    return high if np.isfinite(plain) else plain

def add_product(high, low, tiny, x, y):  # to a total of three times the precision
    product = clrt.fma(x, y, -0.0)  # rounded, even where the compiler may fuse
    high, carry = two_sum(high, product)
    low, first = two_sum(low, clrt.fma(x, y, -product))
    low, second = two_sum(low, carry)
    return high, low, tiny + first + second

def round_total(high, low, tiny, plain):
    high, low = two_sum(low, high)
    return tiny + low + high if np.isfinite(plain) else plain
)";

Value run(const NativeCall& call, std::string_view name, const std::vector<Value>& values) {
  static Algorithms algorithms("round", kSource);
  return algorithms.run(call.ctx, name, values, call.span);
}

Value to_digits(const NativeCall& call, const Operand& digits) {
  return Value::integer(
      reuse(call.ctx, to_index(call.ctx, digits, "the number of digits"), "digits"));
}

/// The type of Python's float, which at compile time keeps all its digits.
const ir::Type* float_type(const NativeCall& call, std::span<const Value> values) {
  const bool is_known = std::ranges::all_of(values, [](const Value& v) { return is_static(v); });
  return ir::number_type(is_known ? Scalar::Float64 : call.ctx.real());
}

/// NumPy scales, rounds and scales back, in the number's own type or for an integer in floats.
ExprPtr round_as_numpy(const NativeCall& call, const ExprPtr& x, const Value& decimals) {
  if (is_complex(x->type->scalar())) {
    const ExprPtr real = round_as_numpy(call, ir::part(Op::Real, x), decimals);
    return ir::complex(real, round_as_numpy(call, ir::part(Op::Imag, x), decimals));
  }
  const bool is_real = is_float(x->type->scalar());
  const std::optional<Int128> known = decimals.constant_integer();
  if (known == 0 && is_real) return ir::intrinsic("rint", {x});
  if (known >= 0 && !is_real) return x;
  const ir::Type* type = is_real ? x->type : ir::number_type(call.ctx.real(), x->type->lanes());
  const Value one = sized(ir::constant(float_type(call, {&decimals, 1}), 1));
  const ExprPtr scale = ir::convert(run(call, "power_of_ten", {one, decimals}).expr, type);
  ExprPtr rounded =
      run(call, "np_round", {sized(ir::convert(x, type)), decimals, sized(scale)}).expr;
  if (is_real) return rounded;
  return ir::select(ir::binary(Op::Less, decimals.expr, ir::index_constant(0)),
                    ir::convert(rounded, x->type), x);
}

std::vector<Value> terms_of(const NativeCall& call, const Operand& iterable) {
  constexpr std::size_t kMostTerms = 64;
  std::vector<Value> terms = items_of(call.ctx, iterable);
  if (terms.size() > kMostTerms) {
    fail(iterable.span,
         fmt::format("{}() takes at most {} terms in kernels", call.name, kMostTerms),
         "use a 'for' loop with a compensated sum");
  }
  for (Value& term : terms) term = keep(call.ctx, term, "term");
  return terms;
}

/// Shewchuk's method: the running total is a list of floats whose exact sum it is.
Value exact_sum(const NativeCall& call) {
  const std::vector<Value> terms = terms_of(call, call.only());
  const ir::Type* type = float_type(call, terms);
  std::vector<Value> total;
  ExprPtr plain = ir::constant(type, 0);
  for (const Value& term : terms) {
    check_real(call, {term, call.only().span}, false);
    Value carry = sized(cast(call.ctx, {term, call.span}, type, Cast::Operand));
    plain = keep(call.ctx, ir::binary(Op::Add, plain, carry.expr), "sum");
    for (Value& part : total) {
      const Value pair = run(call, "two_sum", {carry, part});
      carry = pair.items()[0];
      part = pair.items()[1];
    }
    total.push_back(carry);
  }
  std::ranges::reverse(total);
  const Value sum = run(call, "round_terms", {Value::of(Kind::Tuple, total), sized(plain)});
  return Value::number(sum.expr, true);
}

/// CPython is extra precise for the first run of pairs of its own numbers that each have a float.
Value sum_of_products(const NativeCall& call) {
  Context& ctx = call.ctx;
  const auto& given = call.positional(2, 2);
  const std::vector<Value> p = terms_of(call, given[0]);
  const std::vector<Value> q = terms_of(call, given[1]);
  if (p.size() != q.size()) fail(call.span, "the inputs of sumprod() are not the same length");
  const auto has_type = [&](std::size_t i, bool (*test)(Scalar)) {
    if (i == p.size() || !p[i].is_scalar() || !q[i].is_scalar()) return false;
    const TypeSpec type = common_type(ctx, {p[i], call.span}, {q[i], call.span}, call.span);
    return type.weak && test(type.dtype.scalar);
  };
  Operand total{Value::integer(Int128{0}), call.span};
  const auto add = [&](const Value& term) {
    total.value =
        keep(ctx, binary_operation(ctx, Operator::Add, total, {term, call.span}, call.span), "sum");
  };
  const auto product = [&](std::size_t i) {
    return binary_operation(ctx, Operator::Mult, {p[i], given[0].span}, {q[i], given[1].span},
                            call.span);
  };
  std::size_t i = 0;
  for (; has_type(i, is_integer); ++i) add(product(i));
  if (has_type(i, is_float)) {
    const ir::Type* type =
        float_type(call, {{Value::of(Kind::Tuple, p), Value::of(Kind::Tuple, q)}});
    ExprPtr plain = ir::constant(type, 0);
    std::vector<Value> state(3, sized(plain));
    for (; has_type(i, is_float); ++i) {
      const ExprPtr x = cast(ctx, {p[i], call.span}, type, Cast::Operand);
      const ExprPtr y = cast(ctx, {q[i], call.span}, type, Cast::Operand);
      plain = keep(ctx, ir::binary(Op::Add, plain, ir::binary(Op::Mul, x, y)), "sum");
      const Value next =
          run(call, "add_product", {state[0], state[1], state[2], sized(x), sized(y)});
      state.assign(next.items().begin(), next.items().end());
    }
    state.push_back(sized(plain));
    add(Value::number(run(call, "round_total", state).expr, true));
  }
  for (; i < p.size(); ++i) add(product(i));
  return total.value;
}

}  // namespace

Value round_to_digits(const NativeCall& call) {
  Context& ctx = call.ctx;
  const auto& given = call.positional(2, 2);
  const Operand& x = given[0];
  if (given[1].value.is(Kind::None)) return call_provided(call, "builtins.round", {x.value});
  check_real(call, x);
  if (!x.value.weak) return numpy_round(call);
  const Value digits = to_digits(call, given[1]);
  if (!is_float(scalar_type(ctx, x.value).scalar)) {
    return run(call, "round_int",
               {construct(ctx, {{Scalar::Int64}, true}, {x}, call.span), digits});
  }
  const ir::Type* type = float_type(call, {{x.value, digits}});
  const int most = type->is(Scalar::Float64) ? 22 : 10;  // the last exact power of ten
  const std::string limit = fmt::format("round() takes -{0} to {0} digits in kernels", most);
  const ExprPtr fits =
      ir::binary(Op::Below, ir::binary(Op::Add, digits.expr, ir::index_constant(most)),
                 ir::index_constant(2 * most + 1));
  if (ir::is_constant(*fits, 0))
    fail(given[1].span, limit, "np.round takes any number, less exactly");
  require(ctx, fits, call.span, "ValueError", limit);
  const Value scale = run(call, "power_of_ten", {sized(ir::constant(type, 1)), digits});
  const Value number = sized(cast(ctx, x, type, Cast::Operand));
  return Value::number(run(call, "round_float", {number, digits, scale}).expr, true);
}

Value numpy_round(const NativeCall& call) {
  const auto given = call.bind({"a", "decimals"}, 1);
  check_number(*given[0], "round()");
  const Value x = make_sized(call.ctx, *given[0]);
  if (x.expr->type->is(Scalar::Bool)) {
    fail(given[0]->span, "round() needs a number, and this is a bool", "convert it with int(...)");
  }
  const Value decimals =
      given[1] != nullptr ? to_digits(call, *given[1]) : Value::integer(Int128{0});
  return sized(round_as_numpy(call, reuse(call.ctx, x.expr, "x"), decimals));
}

std::span<const Native> summing_functions() {
  static constexpr Native kFunctions[] = {{"fsum", exact_sum}, {"sumprod", sum_of_products}};
  return kFunctions;
}

}  // namespace clyth::frontend
