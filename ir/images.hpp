// An image is an array of four-lane pixels in an address space of its own. Only reads through a
// sampler are special: they are Externals of (image, the sampler's flags, coordinates).
#pragma once

#include <span>

#include "clyth/image_type.hpp"
#include "ir/expr.hpp"

namespace clyth::ir {

const Type* image_type(const ImageType& image);
ImageType image_of(const Type& type);
/// "f", "i" or "ui", as in `read_imagef`.
std::string_view pixel_suffix(Scalar pixel);
/// One to three coordinates as OpenCL takes them: a scalar, or a vector of two or four.
ExprPtr image_position(std::vector<ExprPtr> coordinates);

/// A sampler's flags, with the values that Clang gives them. The printer writes them by name.
struct Sampler {
  enum Address : std::uint8_t { kNone = 0, kEdge = 2, kClamp = 4, kRepeat = 6, kMirror = 8 };
  static constexpr int kNormalized = 1;
  static constexpr int kAddressBits = 0xE;
  static constexpr int kNearest = 0x10;
  static constexpr int kLinear = 0x20;
  static constexpr int kAllBits = 0x3F;
};

/// The flags of samplers, and the names of channel orders and types.
std::span<const BuiltinConstant> image_constants();

}  // namespace clyth::ir
