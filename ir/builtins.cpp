// The table of built-ins and constants. overloads.cpp defines the notation of the signatures.
#include "ir/builtins.hpp"

#include <algorithm>
#include <array>
#include <limits>
#include <numbers>

namespace clyth::ir {
namespace {

/// Functions that differ only in name.
struct Row {
  std::string_view section;
  std::string_view names;  // separated by spaces
  std::string_view signatures;
  BuiltinEffect effect = BuiltinEffect::None;
};

constexpr std::string_view kWorkItem = "Work-item functions";
constexpr std::string_view kMath = "Math functions";
constexpr std::string_view kApproximate = "Approximate math functions";
constexpr std::string_view kInteger = "Integer functions";
constexpr std::string_view kCommon = "Common functions";
constexpr std::string_view kGeometric = "Geometric functions";
constexpr std::string_view kRelational = "Relational functions";
constexpr std::string_view kVector = "Vector functions";
constexpr std::string_view kSynchronization = "Synchronization";
constexpr std::string_view kAtomic = "Atomic functions";

// clang-format off
constexpr auto kRows = std::to_array<Row>({
    {kWorkItem, "get_work_dim", "long()", BuiltinEffect::GlobalQuery},
    {kWorkItem, "get_global_id get_global_size get_global_offset",
     "long(long)", BuiltinEffect::GlobalQuery},
    {kWorkItem, "get_local_id get_local_size get_group_id get_num_groups",
     "long(long)", BuiltinEffect::GroupQuery},

    {kMath, "acos acosh acospi asin asinh asinpi atan atanh atanpi cbrt ceil cos cosh cospi erf "
            "erfc exp exp2 exp10 expm1 fabs floor lgamma log log2 log10 log1p logb rint round "
            "rsqrt sin sinh sinpi sqrt tan tanh tanpi tgamma trunc",
     "gentyper(gentyper)"},
    {kMath, "atan2 atan2pi copysign fdim fmod hypot maxmag minmag nextafter pow powr remainder",
     "gentyper(gentyper, gentyper)"},
    {kMath, "fmax fmin", "gentyper(gentyper, gentyper); gentyper(gentyper, sgentype)"},
    {kMath, "fma mad", "gentyper(gentyper, gentyper, gentyper)"},
    {kMath, "ilogb", "intn(gentyper)"},
    {kMath, "ldexp", "gentyper(gentyper, intn); gentyper(gentyper, int)"},
    {kMath, "pown rootn", "gentyper(gentyper, intn)"},
    {kMath, "nan", "fgentype(nancode)"},

    {kApproximate, "native_cos native_exp native_exp2 native_exp10 native_log native_log2 "
                   "native_log10 native_recip native_rsqrt native_sin native_sqrt native_tan "
                   "half_cos half_exp half_exp2 half_exp10 half_log half_log2 half_log10 "
                   "half_recip half_rsqrt half_sin half_sqrt half_tan",
     "gentypef(gentypef)"},
    {kApproximate, "native_divide native_powr half_divide half_powr",
     "gentypef(gentypef, gentypef)"},

    {kInteger, "abs", "ugentype(gentypei)"},
    {kInteger, "abs_diff", "ugentype(gentypei, gentypei)"},
    {kInteger, "clz popcount", "gentypei(gentypei)"},
    {kInteger, "add_sat sub_sat hadd rhadd mul_hi rotate", "gentypei(gentypei, gentypei)"},
    {kInteger, "mad_hi mad_sat", "gentypei(gentypei, gentypei, gentypei)"},
    {kInteger, "mul24", "gentype32(gentype32, gentype32)"},
    {kInteger, "mad24", "gentype32(gentype32, gentype32, gentype32)"},
    {kInteger, "upsample", "wgentype(narrowtype, ugentype)"},

    {kCommon, "max min", "gentype(gentype, gentype); gentype(gentype, sgentype)"},
    {kCommon, "clamp", "gentype(gentype, gentype, gentype); gentype(gentype, sgentype, sgentype)"},
    {kCommon, "degrees radians sign", "gentyper(gentyper)"},
    {kCommon, "mix",
     "gentyper(gentyper, gentyper, gentyper); gentyper(gentyper, gentyper, sgentype)"},
    {kCommon, "step", "gentyper(gentyper, gentyper); gentyper(sgentype, gentyper)"},
    {kCommon, "smoothstep",
     "gentyper(gentyper, gentyper, gentyper); gentyper(sgentype, sgentype, gentyper)"},

    {kGeometric, "cross", "crosstype(crosstype, crosstype)"},
    {kGeometric, "dot distance", "sgentype(geomtype, geomtype)"},
    {kGeometric, "length", "sgentype(geomtype)"},
    {kGeometric, "normalize", "geomtype(geomtype)"},
    {kGeometric, "fast_distance", "sgentype(geomtypef, geomtypef)"},
    {kGeometric, "fast_length", "sgentype(geomtypef)"},
    {kGeometric, "fast_normalize", "geomtypef(geomtypef)"},

    {kRelational, "isequal isnotequal isgreater isgreaterequal isless islessequal islessgreater "
                  "isordered isunordered",
     "bgentype(gentyper, gentyper)"},
    {kRelational, "isfinite isinf isnan isnormal signbit", "bgentype(gentyper)"},
    {kRelational, "any all", "bool(masktype)"},
    {kRelational, "bitselect", "gentype(gentype, gentype, gentype)"},
    {kRelational, "select",
     "gentype(gentype, gentype, igentype); gentype(gentype, gentype, ugentype)"},

    {kVector, "shuffle", "gentypen(gentypem, ugentypen)"},
    {kVector, "shuffle2", "gentypen(gentypem, gentypem, ugentypen)"},

    {kSynchronization, "barrier", "void(uint)", BuiltinEffect::Barrier},
    {kSynchronization, "mem_fence read_mem_fence write_mem_fence",
     "void(uint)", BuiltinEffect::Fence},

    {kAtomic, "atomic_add atomic_sub atomic_xchg atomic_min atomic_max",
     "atomtype(atomtype, atomtype)", BuiltinEffect::Atomic},
    {kAtomic, "atomic_cmpxchg", "atomtype(atomtype, atomtype, atomtype)", BuiltinEffect::Atomic},
    {kAtomic, "atomic_inc atomic_dec", "atomtypei(atomtypei)", BuiltinEffect::Atomic},
    {kAtomic, "atomic_and atomic_or atomic_xor",
     "atomtypei(atomtypei, atomtypei)", BuiltinEffect::Atomic},
});
// clang-format on

template <class Visit>
constexpr void for_each_builtin(Visit visit) {
  for (const Row& row : kRows) {
    for (std::string_view rest = row.names; !rest.empty();) {
      std::size_t size = 0;
      while (size < rest.size() && rest[size] != ' ') ++size;
      visit(Builtin{rest.substr(0, size), row.signatures, row.effect, row.section});
      rest.remove_prefix(std::min(size + 1, rest.size()));
    }
  }
}

constexpr std::size_t kCount = [] {
  std::size_t count = 0;
  for_each_builtin([&](const Builtin&) { ++count; });
  return count;
}();

constexpr auto kBuiltins = [] {
  std::array<Builtin, kCount> table{};
  std::size_t count = 0;
  for_each_builtin([&](const Builtin& builtin) { table[count++] = builtin; });
  return table;
}();

// Integers and doubles are Python's own, so that `M_PI * x` has the type of `x`, as `math.pi * x`
// does. What OpenCL declares as float is float32.
constexpr Number integer(std::int64_t value) { return {Scalar::Int64, true, value, 0}; }
constexpr Number real(double value) { return {Scalar::Float64, true, 0, value}; }
constexpr Number single(double value) {
  return {Scalar::Float32, false, 0, static_cast<float>(value)};
}

template <class T>
using Limits = std::numeric_limits<T>;
namespace numbers = std::numbers;

// clang-format off
constexpr auto kConstants = std::to_array<BuiltinConstant>({
    {"CLK_LOCAL_MEM_FENCE", integer(kLocalFence)}, {"CLK_GLOBAL_MEM_FENCE", integer(kGlobalFence)},
    {"K_LOCAL_MEM_FENCE", integer(kLocalFence)},   {"K_GLOBAL_MEM_FENCE", integer(kGlobalFence)},

    {"CHAR_BIT", integer(8)},
    {"CHAR_MIN", integer(INT8_MIN)},  {"CHAR_MAX", integer(INT8_MAX)},
    {"SCHAR_MIN", integer(INT8_MIN)}, {"SCHAR_MAX", integer(INT8_MAX)},
    {"SHRT_MIN", integer(INT16_MIN)}, {"SHRT_MAX", integer(INT16_MAX)},
    {"INT_MIN", integer(INT32_MIN)},  {"INT_MAX", integer(INT32_MAX)},
    {"LONG_MIN", integer(INT64_MIN)}, {"LONG_MAX", integer(INT64_MAX)},
    {"UCHAR_MAX", integer(UINT8_MAX)}, {"USHRT_MAX", integer(UINT16_MAX)},
    {"UINT_MAX", integer(UINT32_MAX)}, {"ULONG_MAX", {Scalar::UInt64, false, -1, 0}},

    {"MAXFLOAT", single(Limits<float>::max())},
    {"INFINITY", single(Limits<float>::infinity())},
    {"NAN", single(Limits<float>::quiet_NaN())},
    {"HUGE_VALF", single(Limits<float>::infinity())},
    {"HUGE_VAL", real(Limits<double>::infinity())},

    {"FP_ILOGB0", integer(INT32_MIN)}, {"FP_ILOGBNAN", integer(INT32_MAX)},

    {"FLT_RADIX", integer(2)},
    {"FLT_DIG", integer(6)},           {"DBL_DIG", integer(15)},
    {"FLT_MANT_DIG", integer(24)},     {"DBL_MANT_DIG", integer(53)},
    {"FLT_MAX_10_EXP", integer(38)},   {"DBL_MAX_10_EXP", integer(308)},
    {"FLT_MIN_10_EXP", integer(-37)},  {"DBL_MIN_10_EXP", integer(-307)},
    {"FLT_MAX_EXP", integer(128)},     {"DBL_MAX_EXP", integer(1024)},
    {"FLT_MIN_EXP", integer(-125)},    {"DBL_MIN_EXP", integer(-1021)},
    {"FLT_MAX", single(Limits<float>::max())}, {"DBL_MAX", real(Limits<double>::max())},
    {"FLT_MIN", single(Limits<float>::min())}, {"DBL_MIN", real(Limits<double>::min())},
    {"FLT_EPSILON", single(Limits<float>::epsilon())},
    {"DBL_EPSILON", real(Limits<double>::epsilon())},

    {"M_E", real(numbers::e)},                  {"M_E_F", single(numbers::e)},
    {"M_LOG2E", real(numbers::log2e)},          {"M_LOG2E_F", single(numbers::log2e)},
    {"M_LOG10E", real(numbers::log10e)},        {"M_LOG10E_F", single(numbers::log10e)},
    {"M_LN2", real(numbers::ln2)},              {"M_LN2_F", single(numbers::ln2)},
    {"M_LN10", real(numbers::ln10)},            {"M_LN10_F", single(numbers::ln10)},
    {"M_PI", real(numbers::pi)},                {"M_PI_F", single(numbers::pi)},
    {"M_PI_2", real(numbers::pi / 2)},          {"M_PI_2_F", single(numbers::pi / 2)},
    {"M_PI_4", real(numbers::pi / 4)},          {"M_PI_4_F", single(numbers::pi / 4)},
    {"M_1_PI", real(numbers::inv_pi)},          {"M_1_PI_F", single(numbers::inv_pi)},
    {"M_2_PI", real(2 * numbers::inv_pi)},      {"M_2_PI_F", single(2 * numbers::inv_pi)},
    {"M_SQRT2", real(numbers::sqrt2)},          {"M_SQRT2_F", single(numbers::sqrt2)},
    {"M_SQRT1_2", real(numbers::sqrt2 / 2)},    {"M_SQRT1_2_F", single(numbers::sqrt2 / 2)},
    {"M_2_SQRTPI", real(2 * numbers::inv_sqrtpi)},
    {"M_2_SQRTPI_F", single(2 * numbers::inv_sqrtpi)},
});
// clang-format on

}  // namespace

std::span<const Builtin> builtins() { return kBuiltins; }

const Builtin* find_builtin(std::string_view name) {
  const auto* found = std::find_if(kBuiltins.begin(), kBuiltins.end(),
                                   [&](const Builtin& builtin) { return builtin.name == name; });
  return found == kBuiltins.end() ? nullptr : found;
}

std::span<const BuiltinConstant> builtin_constants() { return kConstants; }

}  // namespace clyth::ir
