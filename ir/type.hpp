#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "clyth/dtype.hpp"

namespace clyth::ir {

/// The first axis of an ImageArray counts its layers.
enum class Space : std::uint8_t {
  Global,
  Local,
  Constant,
  Private,
  Image,
  ImageArray,
  ImageBuffer
};

/// An extent that only the launch knows.
inline constexpr std::int64_t kDynamic = -1;

/// Types are interned, so they are compared by address and never freed.
struct Type {
  /// An image is an Array until legalization, which also makes the only Structs.
  enum class Kind : std::uint8_t { Void, Number, Array, Image, Struct };
  struct Member {
    std::string name;
    const Type* type = nullptr;
  };
  Kind kind = Kind::Void;
  DType dtype;  ///< Of the number, or of the array's elements.
  Space space = Space::Private;
  std::vector<std::int64_t> shape;
  std::string tag;  ///< A hint for a Struct's name.
  std::vector<Member> members;

  [[nodiscard]] bool is_struct() const { return kind == Kind::Struct; }
  [[nodiscard]] bool is_array() const { return kind == Kind::Array; }
  [[nodiscard]] bool is_image() const { return space >= Space::Image; }
  [[nodiscard]] bool is_number() const { return kind == Kind::Number; }
  [[nodiscard]] bool is_scalar() const { return is_number() && dtype.lanes == 1; }
  [[nodiscard]] bool is_vector() const { return is_number() && dtype.lanes > 1; }
  [[nodiscard]] bool is(Scalar s) const { return is_scalar() && dtype.scalar == s; }
  [[nodiscard]] bool is_integer() const { return is_scalar() && clyth::is_integer(dtype.scalar); }
  [[nodiscard]] Scalar scalar() const { return dtype.scalar; }
  [[nodiscard]] int lanes() const { return dtype.lanes; }
  [[nodiscard]] int rank() const { return static_cast<int>(shape.size()); }
  /// The number of elements of an array, or kDynamic.
  [[nodiscard]] std::int64_t size() const;
  /// As in kernels: "float4", "int32[:, 3]".
  [[nodiscard]] std::string name() const;
};

const Type* void_type();
const Type* number_type(DType dtype);
const Type* number_type(Scalar scalar, int lanes = 1);
const Type* array_type(DType element, Space space, std::vector<std::int64_t> shape);
const Type* struct_type(std::string tag, std::vector<Type::Member> members);

/// What a comparison gives: bool for scalars, and for vectors a mask of 0 and -1 in signed lanes.
const Type* mask_type(const Type* operand);

__extension__ using Int128 = __int128;

Int128 lowest(Scalar integer);
Int128 highest(Scalar integer);
/// The value of an integer or a bool.
Int128 integer_of(const Number& number);
/// Whether every value of `from` is also one of `to`.
bool holds(Scalar to, Scalar from);

}  // namespace clyth::ir
