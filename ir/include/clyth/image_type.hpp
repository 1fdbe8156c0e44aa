#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "clyth/dtype.hpp"

namespace clyth {

/// What a kernel knows about an image. How its channels are stored is the host's business.
struct ImageType {
  int dimensions = 2;
  bool layered = false;  ///< An array of images of one or two dimensions.
  /// What reading a pixel gives four of: Float32, Int32 or UInt32.
  Scalar pixel = Scalar::Float32;
  bool buffered = false;  ///< Of one dimension, with its pixels in a buffer.

  /// The axes of its shape, which is in NumPy's order: layer or depth, height, width.
  [[nodiscard]] int rank() const { return dimensions + (layered ? 1 : 0); }
  /// The name in kernels: "image2d", "iimage3d", "uimage1d_array", "image1d_buffer".
  [[nodiscard]] std::string name() const;
  static std::optional<ImageType> named(std::string_view name);
  static std::vector<ImageType> all();
  bool operator==(const ImageType&) const = default;
};

}  // namespace clyth
