#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace clyth {

enum class Scalar : std::uint8_t {
  Bool,
  Int8,
  UInt8,
  Int16,
  UInt16,
  Int32,
  UInt32,
  Int64,
  UInt64,
  Float32,
  Float64,
  // These three make no vectors.
  Float16,
  Complex64,
  Complex128,
};

constexpr bool is_float(Scalar s) { return s >= Scalar::Float32 && s <= Scalar::Float16; }
constexpr bool is_complex(Scalar s) { return s == Scalar::Complex64 || s == Scalar::Complex128; }
constexpr bool is_inexact(Scalar s) { return is_float(s) || is_complex(s); }
constexpr bool is_integer(Scalar s) { return s != Scalar::Bool && !is_inexact(s); }
constexpr bool is_signed(Scalar s) {
  return s == Scalar::Int8 || s == Scalar::Int16 || s == Scalar::Int32 || s == Scalar::Int64;
}
constexpr bool is_unsigned(Scalar s) { return is_integer(s) && !is_signed(s); }

/// The type of a complex number's parts. Any other type is its own.
constexpr Scalar part_of(Scalar s) {
  if (s == Scalar::Complex64) return Scalar::Float32;
  return s == Scalar::Complex128 ? Scalar::Float64 : s;
}
/// The smallest complex type that holds a float type.
constexpr Scalar complex_of(Scalar s) {
  return part_of(s) == Scalar::Float64 ? Scalar::Complex128 : Scalar::Complex64;
}

/// Bytes in memory. A bool takes one.
int size_of(Scalar scalar);
/// NumPy's name: "uint8", "float32", "bool_".
std::string_view name_of(Scalar scalar);
/// The type that holds it in OpenCL C: "uchar", "bool", "float2" for complex64, and "ushort" for
/// the bits of a float16.
std::string_view opencl_name(Scalar scalar);

struct Record;

/// The type of an array's elements: a scalar, a vector of 2, 3, 4, 8 or 16 of them, or a record.
struct DType {
  Scalar scalar = Scalar::Float32;
  int lanes = 1;
  /// Set by `record_dtype`. Then `scalar` and `lanes` mean nothing.
  const Record* record = nullptr;

  /// Bytes in an array. Three-lane vectors are packed: a float3 takes 12.
  [[nodiscard]] int size() const;
  /// Bytes in what strides count: a scalar, also of a vector, or a whole record.
  [[nodiscard]] int unit() const { return size() / lanes; }
  /// What the address of an array's first element must be a multiple of.
  [[nodiscard]] int alignment() const;
  /// The name in kernels: "float32", "float4". Of a record, its layout.
  [[nodiscard]] std::string name() const;
  bool operator==(const DType&) const = default;
};

struct Field {
  std::string name;
  DType dtype;
  std::vector<std::int64_t> shape;  ///< Of a sub-array, which is in C order. Otherwise empty.
  int offset = 0;                   ///< In bytes from the record's start.

  bool operator==(const Field&) const = default;
};

/// As a structured dtype of NumPy's: packed or aligned, with any gaps.
struct Record {
  std::string name;  ///< A hint for the struct's name in OpenCL C. May be empty.
  std::vector<Field> fields;
  int size = 0;  ///< In bytes.

  /// "{id: uint8, position: float32[3] at 4; 20 bytes}", with offsets and size only after gaps.
  [[nodiscard]] std::string layout() const;
};

/// Records with equal fields and sizes give one dtype, which keeps the first one's name. Throws
/// Error unless there are 1 to 256 fields, with distinct names, that lie apart within the record.
DType record_dtype(Record record);

inline int DType::size() const {
  return record != nullptr ? record->size : size_of(scalar) * lanes;
}

/// One number, as NumPy's `float32(0.5)` or, when `weak`, as Python's own `bool`, `int`, `float`
/// or `complex`.
struct Number {
  Scalar scalar = Scalar::Int64;
  bool weak = false;
  std::int64_t integer = 0;  ///< Of a bool or an integer. A uint64 keeps its bits here.
  double real = 0;           ///< Of a float or a complex number.
  double imag = 0;           ///< Of a complex number.

  static Number python_bool(bool value) { return {Scalar::Bool, true, value ? 1 : 0, 0}; }
  static Number python_int(std::int64_t value) { return {Scalar::Int64, true, value, 0}; }
  static Number python_float(double value) { return {Scalar::Float64, true, 0, value}; }
  static Number python_complex(double real, double imag) {
    return {Scalar::Complex128, true, 0, real, imag};
  }

  /// Reads `size_of(scalar)` bytes, which need not be aligned.
  static Number load(Scalar scalar, const void* bytes);
  /// Writes `size_of(scalar)` bytes.
  void store(void* bytes) const;
  /// As Python prints it: "True", "-3", "0.1", "1e+30", "inf", "(1+2j)".
  [[nodiscard]] std::string str() const;

  /// Compares bits: NaN equals itself, and 0.0 differs from -0.0.
  bool operator==(const Number& other) const;
};

}  // namespace clyth
