#include "codegen/prelude.hpp"

#include <fmt/core.h>

#include <initializer_list>
#include <utility>
#include <vector>

namespace clyth::codegen {
namespace {

// In the templates, $T is the type that ends the function's name.

constexpr std::string_view kWrap = R"(// A negative index counts from the end.
static $T py_wrap_$T($T index, $T length) { return index < 0 ? index + length : index; }
)";

constexpr std::string_view kSignedFloorDivide =
    R"(// Rounds down. Over zero it is zero, as in NumPy.
static $T py_floordiv_$T($T a, $T b) {
  if (b == 0) return 0;
  if (b == -1) return ($T)-(u$T)a;
  $T quotient = a / b;
  return quotient * b != a && (a < 0) != (b < 0) ? quotient - 1 : quotient;
}
)";

constexpr std::string_view kSignedModulo =
    R"(// Has the divisor's sign. Over zero it is zero, as in NumPy.
static $T py_mod_$T($T a, $T b) {
  if (b == 0 || b == -1) return 0;
  $T rest = a % b;
  return rest != 0 && (rest < 0) != (b < 0) ? rest + b : rest;
}
)";

constexpr std::string_view kUnsignedFloorDivide =
    "static $T py_floordiv_$T($T a, $T b) { return b == 0 ? 0 : a / b; }\n";
constexpr std::string_view kUnsignedModulo =
    "static $T py_mod_$T($T a, $T b) { return b == 0 ? 0 : a % b; }\n";

constexpr std::string_view kFloatFloorDivide =
    R"(// Python's //, which agrees with its % where floor(a / b) would not.
static $T $N($T a, $T b) {
  if (b == 0) return a / b;
  $T rest = fmod(a, b);
  $T whole = $Q;
  if (rest != 0 && (rest < 0) != (b < 0)) whole -= 1;
  if (whole == 0) return copysign(($T)0, a / b);
  $T below = floor(whole);
  return whole - below > 0.5f ? below + 1 : below;
}
)";

// These two are for a float or a vector of them. $N is the name.
constexpr std::string_view kRoundedDivide =
    R"(// Correctly rounded, which this device's own division need not be.
static $T $N($T a, $T b) {
  union { $T all; float each[sizeof($T) / 4]; } x = {a}, y = {b}, result = {a / b};
  for (int k = 0; k < vec_step($T); k++) {
    float top = fabs(x.each[k]), bottom = fabs(y.each[k]);
    if (!(top > 0 && top < INFINITY && bottom > 0 && bottom < INFINITY)) continue;
    int high, low;
    top = frexp(top, &high);
    bottom = frexp(bottom, &low);
    // The remainder corrects 26 or 27 bits of the quotient, and sets the last if any are lost.
    uint bits = (uint)(top / bottom * 0x1p26f);
    int divisor = (int)(bottom * 0x1p24f), scale = high - low - 26;
    int rest = as_int(((uint)(top * 0x1p24f) << 26) - bits * divisor);
    bits = (bits + rest / divisor - (rest % divisor < 0)) | (rest % divisor != 0);
    float size = ldexp((float)bits, scale);
    if (scale + 32 - (int)clz(bits) <= -126) {
      int lost = min(-149 - scale, 31);
      size = as_float((bits + (1u << (lost - 1)) - 1 + (bits >> lost & 1)) >> lost);
    }
    result.each[k] = signbit(x.each[k]) != signbit(y.each[k]) ? -size : size;
  }
  return result.all;
}
)";

constexpr std::string_view kRoundedRoot =
    R"(// Correctly rounded, which this device's own sqrt need not be.
static $T $N($T a) {
  union { $T all; float each[sizeof($T) / 4]; } x = {a}, result = {sqrt(a)};
  for (int k = 0; k < vec_step($T); k++) {
    if (!(x.each[k] > 0 && x.each[k] < INFINITY)) continue;
    int scale;
    float square = frexp(x.each[k], &scale);
    square *= scale & 1 ? 0x1p51f : 0x1p52f;
    // The root has 26 bits, and the last is set if any are lost.
    ulong whole = (ulong)square, root = (ulong)sqrt(square);
    while (root * root > whole) root--;
    while ((root + 1) * (root + 1) <= whole) root++;
    result.each[k] = ldexp((float)(root | (root * root != whole)), (scale + (scale & 1) - 52) / 2);
  }
  return result.all;
}
)";

constexpr std::string_view kFloatModulo = R"(// Has the divisor's sign.
static $T py_mod_$T($T a, $T b) {
  $T rest = fmod(a, b);
  if (rest == 0) return copysign(($T)0, b);
  return (rest < 0) != (b < 0) ? rest + b : rest;
}
)";

constexpr std::string_view kAbsolute =
    "static $T py_abs_$T($T a) { return a < ($T)0 ? as_$T(-as_u$T(a)) : a; }\n";

constexpr std::string_view kSaturatedMultiplyAdd = R"(// NVIDIA's mad_sat can wrap in 64 bits.
static $T py_madsat_$T($T a, $T b, $T c) {
  u$T product = as_u$T(a) * as_u$T(b), low = product + as_u$T(c);
  $T high = mul_hi(a, b) + (c >> 63) + (low < product ? ($T)1 : ($T)0);
  return high == as_$T(low) >> 63 ? as_$T(low) : (high >> 63) ^ LONG_MAX;
}
)";

constexpr std::string_view kPower = R"(static $T py_pow_$T($T base, $T exponent) {
  $T result = 1;
  for (; exponent != 0; exponent >>= 1, base *= base) {
    if (exponent & 1) result *= base;
  }
  return result;
}
)";

constexpr std::string_view kIntegerPower =
    R"(// Carries each product's rounding error along, so that a power that can be exact is. OpenCL's pow
// need not be.
static $T py_pown_$T($T x, long n) {
  if (n < -64 || n > 64) return pow(x, ($T)n);
  $T high = 1, low = 0;
  for (long k = n < 0 ? -n : n; k > 0; k--) {
    $T product = high * x;
    low = fma(low, x, fma(high, x, -product));
    high = product;
  }
  // Near the ends of the type's range the errors themselves are lost.
  if (!(fabs(high) > 0x1p-64f && fabs(high) < 0x1p64f)) return pow(x, ($T)n);
  if (n >= 0) return high + low;
  $T inverse = 1 / high;
  return fma(fma(-low, inverse, fma(-high, inverse, ($T)1)), inverse, inverse);
}
)";

constexpr std::string_view kTrueDivide =
    R"(// Rounds once, even where a double cannot hold the operands.
static double py_truediv_long(long a, long b) {
  ulong dividend = a < 0 ? -(ulong)a : a, divisor = b < 0 ? -(ulong)b : b;
  if (a == 0 || b == 0 || (dividend | divisor) >> 53 == 0) return (double)a / (double)b;
  ulong quotient = dividend / divisor, rest = dividend % divisor;
  int scale = 0;
  for (; quotient >> 55 == 0; scale++) {
    rest <<= 1;
    quotient = quotient << 1 | (rest >= divisor);
    if (rest >= divisor) rest -= divisor;
  }
  double result = ldexp((double)(quotient | (rest != 0)), -scale);
  return (a < 0) != (b < 0) ? -result : result;
}
)";

constexpr std::string_view kOrder = R"(// Has the sign of a - b, even where a double cannot hold a.
static double py_order_long(long a, double b) {
  if ((double)a != b) return (double)a - b;
  return b == 0x1p63 ? -1.0 : (double)(a - (long)b);
}
)";

constexpr std::string_view kFromHalf =
    "static float py_fromhalf_ushort(ushort bits) { return vload_half(0, (const half*)&bits); }\n";

constexpr std::string_view kToHalf = R"(static ushort py_tohalf_$T($T value) {
  ushort bits;
  vstore_half_rte(value, 0, (half*)&bits);
  return bits;
}
)";

constexpr std::string_view kRangeLength =
    R"(static ulong py_range_length_long(long start, long stop, long step) {
  if (step == 0 || (step > 0 ? start >= stop : start <= stop)) return 0;
  ulong distance = (ulong)stop - (ulong)start;
  return step > 0 ? (distance - 1) / step + 1 : (-distance - 1) / -(ulong)step + 1;
}
)";

constexpr std::string_view kPrefetch = R"(// PoCL's own prefetch does nothing.
static void py_prefetch(global const void* p, ulong bytes) {
#if defined(__clang__) && (defined(__SSE2__) || defined(__aarch64__))
  for (ulong at = 0; at < bytes; at += 64) __builtin_prefetch((const void*)((size_t)p + at));
#else
  prefetch((global const uchar*)p, bytes);
#endif
}
)";

constexpr std::string_view kLocalIndex = R"(static int py_local_index(void) {
  return (get_local_id(2) * get_local_size(1) + get_local_id(1)) * get_local_size(0) +
      get_local_id(0);
}
)";

constexpr std::string_view kLocalCount = R"(static int py_local_count(void) {
  return get_local_size(0) * get_local_size(1) * get_local_size(2);
}
)";

// $R is the rounding mode.
constexpr std::string_view kRoundToHalf = R"(static float py_half_$R_$T($T x) {
  ushort bits;
  vstore_half_$R(x, 0, (half*)&bits);
  return vload_half(0, (const half*)&bits);
}
)";

constexpr std::string_view kOpenVotes = R"(static void py_open_votes(local int* votes) {
  if (get_local_id(0) + get_local_id(1) + get_local_id(2) == 0) votes[0] = votes[1] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
}
)";

constexpr std::string_view kVote =
    R"(// A barrier that tells each work-item whether any in its group has failed. Two slots take turns, so
// that a work-item at the next vote cannot change this one's result.
static bool py_vote(local int* votes, int* turn, bool failed) {
  int slot = *turn;
  *turn = 1 - slot;
  if (failed) atomic_or(&votes[slot], 1);
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
  return votes[slot] != 0;
}
)";

// $N is the name, $S the address space, $U the integer type of the same size, $A the prefix of its
// atomics, and $E the new value.
constexpr std::string_view kFloatAtomic = R"(static $T $N(volatile $S $T* element, $T value) {
  volatile $S $U* bits = (volatile $S $U*)element;
  $U seen = $A_add(bits, 0), expected;
  do {
    expected = seen;
    $T old = as_$T(expected);
    seen = $A_cmpxchg(bits, expected, as_$U($E));
  } while (seen != expected);
  return as_$T(seen);
}
)";

constexpr std::string_view kFloatExchange = R"(static $T $N(volatile $S $T* element, $T value) {
  return as_$T($A_xchg((volatile $S $U*)element, as_$U(value)));
}
)";

constexpr std::string_view kFloatCompareExchange = R"(// Compares bits.
static $T $N(volatile $S $T* element, $T expected, $T value) {
  return as_$T($A_cmpxchg((volatile $S $U*)element, as_$U(expected), as_$U(value)));
}
)";

std::string fill(std::string_view text,
                 std::initializer_list<std::pair<char, std::string_view>> fields) {
  std::string result;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] != '$') {
      result += text[i];
      continue;
    }
    ++i;
    for (const auto& [letter, value] : fields) {
      if (letter == text[i]) result += value;
    }
  }
  return result;
}

std::string float_atomic(std::string_view name, std::string_view operation, std::string_view space,
                         std::string_view type) {
  const bool is_long = type == "double";
  const std::string_view text = operation == "xchg"      ? kFloatExchange
                                : operation == "cmpxchg" ? kFloatCompareExchange
                                                         : kFloatAtomic;
  const std::string_view update = operation == "add"   ? "old + value"
                                  : operation == "sub" ? "old - value"
                                  : operation == "min" ? "fmin(old, value)"
                                                       : "fmax(old, value)";
  return fill(text, {{'N', name},
                     {'T', type},
                     {'S', space},
                     {'U', is_long ? "ulong" : "uint"},
                     {'A', is_long ? "atom" : "atomic"},
                     {'E', update}});
}

/// Fills in a FaultRecord: the site, then as longs three ids and the values.
std::string raise_function(std::string_view name, int values, int ids) {
  std::string parameters;
  std::string stores;
  const auto add = [&](std::string_view kind, int count, int first) {
    for (int i = 0; i < count; ++i) {
      parameters += fmt::format(", long {}{}", kind, i);
      stores += fmt::format("  record[{}] = {}{};\n", first + i, kind, i);
    }
  };
  add("value", values, 4);
  add("id", ids, 1);
  return fmt::format(
      "// Records the first check that fails.\n"
      "static void {}(global int* faults, int site{}) {{\n"
      "  if (atomic_cmpxchg(faults, 0, site) != 0) return;\n"
      "  global long* record = (global long*)faults;\n{}}}\n",
      name, parameters, stores);
}

}  // namespace

std::string prelude_function(std::string_view name) {
  std::vector<std::string_view> words;
  for (std::string_view rest = name; !rest.empty();) {
    words.push_back(rest.substr(0, rest.find('_')));
    rest.remove_prefix(std::min(rest.size(), words.back().size() + 1));
  }
  const std::string_view kind = words[1];
  const std::string_view type = words.back();
  if (kind == "raise") return raise_function(name, std::stoi(std::string(words[2])), type[0] - '0');
  if (kind == "local") return std::string(type == "index" ? kLocalIndex : kLocalCount);
  if (kind == "half") return fill(kRoundToHalf, {{'T', type}, {'R', words[2]}});
  if (kind == "atomic") return float_atomic(name, words[2], words[3], type);

  if (kind == "divide") return fill(kRoundedDivide, {{'T', type}, {'N', name}});
  if (kind == "sqrt") return fill(kRoundedRoot, {{'T', type}, {'N', name}});
  if (kind == "floordiv" && words[2] == "rounded") {
    return fill(kRoundedDivide, {{'T', type}, {'N', "py_quotient_float"}}) + "\n" +
           fill(kFloatFloorDivide,
                {{'T', type}, {'N', name}, {'Q', "py_quotient_float(a - rest, b)"}});
  }

  const auto by_type = [&](std::string_view real, std::string_view with_sign,
                           std::string_view without) {
    if (type == "float" || type == "double") return real;
    return type.starts_with('u') ? without : with_sign;
  };
  const std::pair<std::string_view, std::string_view> templates[] = {
      {"wrap", kWrap},
      {"floordiv", by_type(kFloatFloorDivide, kSignedFloorDivide, kUnsignedFloorDivide)},
      {"mod", by_type(kFloatModulo, kSignedModulo, kUnsignedModulo)},
      {"prefetch", kPrefetch},
      {"abs", kAbsolute},
      {"madsat", kSaturatedMultiplyAdd},
      {"pow", kPower},
      {"pown", kIntegerPower},
      {"truediv", kTrueDivide},
      {"order", kOrder},
      {"fromhalf", kFromHalf},
      {"tohalf", kToHalf},
      {"range", kRangeLength},
      {"open", kOpenVotes},
      {"vote", kVote},
  };
  for (const auto& [key, text] : templates) {
    if (key == kind) return fill(text, {{'T', type}, {'N', name}, {'Q', "(a - rest) / b"}});
  }
  return {};
}

}  // namespace clyth::codegen
