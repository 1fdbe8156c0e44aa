#include "clyth/dtype.hpp"

#include <fmt/core.h>

#include <array>
#include <bit>
#include <cstring>

namespace clyth {
namespace {

struct ScalarInfo {
  std::string_view numpy;
  std::string_view opencl;
  int size;
};

const ScalarInfo& info(Scalar scalar) {
  static constexpr std::array<ScalarInfo, 11> kInfo{{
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
  }
  return n;
}

void Number::store(void* bytes) const {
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
  std::string text = scalar == Scalar::Float32 ? fmt::format("{}", static_cast<float>(real))
                                               : fmt::format("{}", real);
  if (text == "-nan") return "nan";
  if (text.find_first_of(".en") == std::string::npos) text += ".0";
  return text;
}

bool Number::operator==(const Number& other) const {
  return scalar == other.scalar && weak == other.weak && integer == other.integer &&
         std::bit_cast<std::uint64_t>(real) == std::bit_cast<std::uint64_t>(other.real);
}

}  // namespace clyth
