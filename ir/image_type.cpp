#include "clyth/image_type.hpp"

#include <fmt/core.h>

#include "ir/images.hpp"

namespace clyth {

std::string ImageType::name() const {
  const char* prefix = pixel == Scalar::Float32 ? "" : pixel == Scalar::Int32 ? "i" : "u";
  const char* suffix = layered ? "_array" : buffered ? "_buffer" : "";
  return fmt::format("{}image{}d{}", prefix, dimensions, suffix);
}

std::vector<ImageType> ImageType::all() {
  std::vector<ImageType> types;
  for (const Scalar pixel : {Scalar::Float32, Scalar::Int32, Scalar::UInt32}) {
    for (const int dimensions : {1, 2, 3}) types.push_back({dimensions, false, pixel});
    for (const int dimensions : {1, 2}) types.push_back({dimensions, true, pixel});
    types.push_back({1, false, pixel, true});
  }
  return types;
}

std::optional<ImageType> ImageType::named(std::string_view name) {
  if (name.find("image") == std::string_view::npos) return std::nullopt;
  for (const ImageType& type : all()) {
    if (type.name() == name) return type;
  }
  return std::nullopt;
}

namespace ir {

const Type* image_type(const ImageType& image) {
  const Space space = image.layered    ? Space::ImageArray
                      : image.buffered ? Space::ImageBuffer
                                       : Space::Image;
  return array_type({image.pixel, 4}, space, std::vector(image.rank(), kDynamic));
}

ImageType image_of(const Type& type) {
  const bool layered = type.space == Space::ImageArray;
  return {type.rank() - (layered ? 1 : 0), layered, type.scalar(),
          type.space == Space::ImageBuffer};
}

}  // namespace ir
}  // namespace clyth
