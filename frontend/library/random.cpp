// Counter-based random numbers: Philox with ten rounds, from Salmon, Moraes, Dror and Shaw,
// "Parallel Random Numbers: As Easy as 1, 2, 3". A draw is a pure function of a seed and counters.
// docs/numbers.md specifies each draw, since users rely on getting the same numbers again.
#include <fmt/core.h>

#include "frontend/library/algorithms.hpp"
#include "frontend/library/numbers.hpp"

namespace clyth::frontend {
namespace {

using ir::Op;

constexpr std::string_view kSource = R"(
def philox(counter, key, first, second, step):
    a, b, c, d = counter
    for turn in range(10):
        a, b, c, d = (clrt.mul_hi(second, c) ^ b ^ key.x, second * c,
                      clrt.mul_hi(first, a) ^ d ^ key.y, first * a)
        key += step
    return type(counter)(a, b, c, d)

def philox4x32(counter, key):
    step = clrt.uint2(0x9E3779B9, 0xBB67AE85)
    return philox(counter, key, 0xD2511F53, 0xCD9E8D57, step)

def philox4x64(counter, key):
    step = clrt.ulong2(0x9E3779B97F4A7C15, 0xBB67AE8584CAA73B)
    return philox(counter, key, np.uint64(0xD2E7470EE14C6C93), np.uint64(0xCA5A826395121157), step)

def long_word(high, low):
    return np.uint64(high) << 32 | low

def uniform_float(word):
    return np.float32(word >> 8) * 2.0**-24

def uniform_double(high, low):
    return np.float64(long_word(high, low) >> 11) * 2.0**-53

def box_muller(u, v):
    radius, angle = np.sqrt(-2 * np.log(u)), math.tau * v
    return radius * np.cos(angle), radius * np.sin(angle)

def normal_floats(first, second):  # all 32 bits go into the radius, for the sake of the tails
    return box_muller((np.float32(first) + 0.5) * 2.0**-32, uniform_float(second))

def draw_floats(words, count, is_normal, is_double):
    a, b, c, d = words
    if is_double:
        u, v = uniform_double(a, b), uniform_double(c, d)
        return (box_muller(1 - u, v) if is_normal else (u, v))[:count]
    if not is_normal:
        return [uniform_float(word) for word in (a, b, c, d)[:count]]
    return (normal_floats(a, b) + (normal_floats(c, d) if count > 2 else ()))[:count]

def draw_integer(words, low, high):  # scales all 128 bits, so the bias is below 2**-64
    count = np.uint64(high - low)
    upper, lower = long_word(words.x, words.y), long_word(words.z, words.w)
    fraction = upper * count
    carry = fraction + clrt.mul_hi(lower, count) < fraction
    return low + int(np.int64(clrt.mul_hi(upper, count) + carry))
)";

Value run(const NativeCall& call, std::string_view name, const std::vector<Value>& values) {
  static Algorithms algorithms("random", kSource);
  return algorithms.run(call.ctx, name, values, call.span);
}

void check_integer(const NativeCall& call, const Operand& x) {
  check_number(x, fmt::format("{}()", call.name));
  if (!is_inexact(scalar_type(call.ctx, x.value).scalar)) return;
  fail(x.span, fmt::format("{}() needs integers, and this is {}", call.name, describe(x.value)),
       "convert it with int(...)");
}

Value philox(const NativeCall& call) {
  const auto given = call.bind({"counter", "key"}, 2);
  const Scalar word = call.name == "philox4x32" ? Scalar::UInt32 : Scalar::UInt64;
  std::vector<Value> vectors;
  for (const int lanes : {4, 2}) {
    const Operand& words = *given[vectors.size()];
    if (words.value.is_scalar() || std::ssize(items_of(call.ctx, words)) != lanes) {
      fail(words.span,
           fmt::format("the {} of {}() is {} integers", lanes == 4 ? "counter" : "key", call.name,
                       lanes),
           "give a tuple or a vector");
    }
    const Operand all{Value::of(Kind::Tuple, items_of(call.ctx, words)), words.span};
    for (const Value& item : all.value.items()) check_integer(call, {item, words.span});
    vectors.push_back(
        Value::number(cast(call.ctx, all, ir::number_type(word, lanes), Cast::Explicit), false));
  }
  return run(call, call.name, vectors);
}

/// The four words for a seed and the counters after it.
Value block_of(const NativeCall& call, std::span<const Operand> given) {
  constexpr std::size_t kWords = 4;
  if (given.size() < 2 || given.size() > 1 + kWords) {
    fail(call.span, fmt::format("{}() takes a seed and one to four counters", call.name),
         "count with the work-item's id, and with whatever else sets this draw apart");
  }
  const ir::Type* whole = ir::number_type(Scalar::UInt64);
  std::vector<ExprPtr> low;
  std::vector<ExprPtr> high;
  for (const Operand& x : given) {
    check_integer(call, x);
    const ExprPtr bits = reuse(call.ctx, cast(call.ctx, x, whole, Cast::Explicit), "counter");
    low.push_back(ir::convert(bits, Scalar::UInt32));
    high.push_back(
        ir::convert(ir::binary(Op::ShiftRight, bits, ir::constant(whole, 32)), Scalar::UInt32));
  }
  std::vector<ExprPtr> counter(low.begin() + 1, low.end());
  counter.resize(kWords, ir::constant(low[0]->type, 0));
  if (given.size() <= 3) std::copy(high.begin() + 1, high.end(), counter.begin() + 2);
  const auto words = [](std::vector<ExprPtr> lanes) {
    const ir::Type* type = ir::number_type(Scalar::UInt32, static_cast<int>(lanes.size()));
    return Value::number(ir::vector(type, std::move(lanes)), false);
  };
  return run(call, "philox4x32", {words(std::move(counter)), words({low[0], high[0]})});
}

Value random_bits(const NativeCall& call) { return block_of(call, call.positional(0, kAnyNumber)); }

Value random_float(const NativeCall& call) {
  TypeSpec type{{call.ctx.real()}, true};
  for (const auto& [keyword, given] : call.arguments.keywords) {
    if (keyword != "dtype") {
      fail(given.span, fmt::format("{}() takes no argument '{}'", call.name, keyword),
           "its only keyword is dtype");
    }
    type = {to_dtype(call.ctx, given), given.value.is(Kind::Type) && given.value.type().weak};
    const Scalar scalar = type.dtype.scalar;
    if ((scalar != Scalar::Float32 && scalar != Scalar::Float64) || type.dtype.size() > 16) {
      fail(given.span, fmt::format("{}() cannot draw {}", call.name, type.name()),
           "it draws float, float32, float64, float2, float3, float4 or double2");
    }
  }
  const Value draws =
      run(call, "draw_floats",
          {block_of(call, call.arguments.positional), Value::integer(Int128{type.dtype.lanes}),
           Value::boolean(call.name == "random_normal"),
           Value::boolean(type.dtype.scalar == Scalar::Float64)});
  if (type.dtype.lanes == 1) return Value::number(draws.items()[0].expr, type.weak);
  return construct(call.ctx, type, {{draws, call.span}}, call.span);
}

Value random_integer(const NativeCall& call) {
  const auto& given = call.positional(2, kAnyNumber);
  std::vector<Value> values{block_of(call, std::span(given).subspan(2))};
  for (const Operand& bound : std::span(given).first(2)) {
    check_integer(call, bound);
    const ExprPtr value = cast(call.ctx, bound, ir::number_type(Scalar::Int64), Cast::Store);
    values.push_back(Value::integer(reuse(call.ctx, value, "bound")));
  }
  require(call.ctx, ir::binary(Op::Less, values[1].expr, values[2].expr), call.span, "ValueError",
          "random_integer() needs low < high, and they are {} and {}",
          {values[1].expr, values[2].expr});
  return run(call, "draw_integer", values);
}

}  // namespace

std::span<const Native> random_functions() {
  static constexpr Native kFunctions[] = {
      {"philox4x32 philox4x64", philox},
      {"random_bits", random_bits},
      {"random_uniform random_normal", random_float},
      {"random_integer", random_integer},
  };
  return kFunctions;
}

}  // namespace clyth::frontend
