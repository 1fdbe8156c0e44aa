#include "clyth/dtype.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>

namespace clyth {
namespace {

struct ScalarInfo {
  std::string_view numpy;
  std::string_view opencl;
  int size;
};

const ScalarInfo& info(Scalar scalar) {
  static constexpr std::array<ScalarInfo, 14> kInfo{{
      {"bool_", "bool", 1},
      {"int8", "char", 1},
      {"uint8", "uchar", 1},
      {"int16", "short", 2},
      {"uint16", "ushort", 2},
      {"int32", "int", 4},
      {"uint32", "uint", 4},
      {"int64", "long", 8},
      {"uint64", "ulong", 8},
      {"float32", "float", 4},
      {"float64", "double", 8},
      {"float16", "ushort", 2},
      {"complex64", "float2", 8},
      {"complex128", "double2", 16},
  }};
  return kInfo[static_cast<std::size_t>(scalar)];
}

template <class T>
T read_as(const void* bytes) {
  T value;
  std::memcpy(&value, bytes, sizeof value);
  return value;
}

template <class T>
std::int64_t read_integer(const void* bytes) {
  return static_cast<std::int64_t>(read_as<T>(bytes));
}

template <class T, class From>
void write_as(void* bytes, From from) {
  const auto value = static_cast<T>(from);
  std::memcpy(bytes, &value, sizeof value);
}

// A float16 has a sign, five bits of exponent and ten of fraction.
constexpr int kHalfSign = 0x8000;
constexpr int kHalfInfinity = 0x7c00;
constexpr int kHalfNan = 0x7e00;
constexpr int kHalfFractionBits = 10;
constexpr int kHalfLeastExponent = -14;

/// Rounds to the nearest, and ties to even.
int half_bits(double value) {
  const int sign = std::signbit(value) ? kHalfSign : 0;
  if (std::isnan(value)) return sign | kHalfNan;
  if (std::fabs(value) >= 0x1p16) return sign | kHalfInfinity;
  const int exponent = std::max(std::ilogb(value), kHalfLeastExponent);
  const double steps = std::rint(std::ldexp(std::fabs(value), kHalfFractionBits - exponent));
  // The leading one adds to the exponent's field, and so does a carry.
  return sign | (((exponent - kHalfLeastExponent) << kHalfFractionBits) + static_cast<int>(steps));
}

double half_value(int bits) {
  const int magnitude = bits & ~kHalfSign;
  const int scale = std::max((magnitude >> kHalfFractionBits) - 1, 0);
  double value = std::ldexp(magnitude - (scale << kHalfFractionBits),
                            scale + kHalfLeastExponent - kHalfFractionBits);
  if (magnitude >= kHalfInfinity) value = magnitude == kHalfInfinity ? INFINITY : NAN;
  return (bits & kHalfSign) != 0 ? -value : value;
}

/// The number of fewest digits that rounds to the same float16.
double shortest_half(double value) {
  for (int digits = 0; std::isfinite(value) && value != 0; ++digits) {
    const int place = static_cast<int>(std::floor(std::log10(std::fabs(value)))) - digits;
    const double scale = std::pow(10, std::abs(place));
    const double rounded =
        place < 0 ? std::rint(value * scale) / scale : std::rint(value / scale) * scale;
    if (half_bits(rounded) == half_bits(value)) return rounded;
  }
  return value;
}

/// The fewest digits that tell a float from its neighbours. A whole number gets no point.
std::string digits_of(Scalar scalar, double value) {
  if (std::isnan(value)) return "nan";
  if (scalar == Scalar::Float32) return fmt::format("{}", static_cast<float>(value));
  return fmt::format("{}", scalar == Scalar::Float16 ? shortest_half(value) : value);
}

}  // namespace

int size_of(Scalar scalar) { return info(scalar).size; }
std::string_view name_of(Scalar scalar) { return info(scalar).numpy; }
std::string_view opencl_name(Scalar scalar) { return info(scalar).opencl; }

std::string DType::name() const {
  if (record != nullptr) return record->layout();
  if (lanes == 1) return std::string(name_of(scalar));
  // NumPy has scalars named int8, uint16 and float16, so such vectors need a prefix.
  const bool is_ambiguous = (lanes >= 8 && (scalar == Scalar::Int32 || scalar == Scalar::UInt32)) ||
                            (lanes == 16 && scalar == Scalar::Float32);
  return fmt::format("{}{}{}", is_ambiguous ? "cl_" : "", opencl_name(scalar), lanes);
}

Number Number::load(Scalar scalar, const void* bytes) {
  Number n{scalar};
  switch (scalar) {
    case Scalar::Bool: n.integer = read_integer<std::uint8_t>(bytes) != 0 ? 1 : 0; break;
    case Scalar::Int8: n.integer = read_integer<std::int8_t>(bytes); break;
    case Scalar::UInt8: n.integer = read_integer<std::uint8_t>(bytes); break;
    case Scalar::Int16: n.integer = read_integer<std::int16_t>(bytes); break;
    case Scalar::UInt16: n.integer = read_integer<std::uint16_t>(bytes); break;
    case Scalar::Int32: n.integer = read_integer<std::int32_t>(bytes); break;
    case Scalar::UInt32: n.integer = read_integer<std::uint32_t>(bytes); break;
    case Scalar::Int64:
    case Scalar::UInt64: n.integer = read_integer<std::int64_t>(bytes); break;
    case Scalar::Float32: n.real = read_as<float>(bytes); break;
    case Scalar::Float64: n.real = read_as<double>(bytes); break;
    case Scalar::Float16: n.real = half_value(read_as<std::uint16_t>(bytes)); break;
    case Scalar::Complex64:
    case Scalar::Complex128:
      n.real = load(part_of(scalar), bytes).real;
      n.imag = load(part_of(scalar), static_cast<const char*>(bytes) + size_of(scalar) / 2).real;
      break;
  }
  return n;
}

void Number::store(void* bytes) const {
  if (is_complex(scalar)) {
    Number{part_of(scalar), false, 0, real}.store(bytes);
    Number{part_of(scalar), false, 0, imag}.store(static_cast<char*>(bytes) + size_of(scalar) / 2);
    return;
  }
  if (scalar == Scalar::Float16) return write_as<std::uint16_t>(bytes, half_bits(real));
  if (scalar == Scalar::Float32) return write_as<float>(bytes, real);
  if (scalar == Scalar::Float64) return write_as<double>(bytes, real);
  switch (size_of(scalar)) {
    case 1: return write_as<std::uint8_t>(bytes, integer);
    case 2: return write_as<std::uint16_t>(bytes, integer);
    case 4: return write_as<std::uint32_t>(bytes, integer);
    default: return write_as<std::uint64_t>(bytes, integer);
  }
}

std::string Number::str() const {
  if (scalar == Scalar::Bool) return integer != 0 ? "True" : "False";
  if (scalar == Scalar::UInt64) return std::to_string(static_cast<std::uint64_t>(integer));
  if (is_integer(scalar)) return std::to_string(integer);
  std::string text = digits_of(part_of(scalar), real);
  if (is_complex(scalar)) {
    std::string second = digits_of(part_of(scalar), imag) + 'j';
    if (text == "0") return second;
    return fmt::format("({}{}{})", text, second[0] == '-' ? "" : "+", second);
  }
  if (text.find_first_of(".en") == std::string::npos) text += ".0";
  return text;
}

bool Number::operator==(const Number& other) const {
  return scalar == other.scalar && weak == other.weak && integer == other.integer &&
         std::bit_cast<std::uint64_t>(real) == std::bit_cast<std::uint64_t>(other.real) &&
         std::bit_cast<std::uint64_t>(imag) == std::bit_cast<std::uint64_t>(other.imag);
}

}  // namespace clyth
