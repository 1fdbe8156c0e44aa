#include "tools/clythc/images.hpp"

#include <fmt/core.h>

#include <span>
#include <utility>

namespace clyth::tools {
namespace {

std::string in_c_order(const HostArray& array) {
  const std::vector<std::int64_t> strides = array.strides();
  std::string bytes;
  for (std::int64_t position = 0; position < array.size(); ++position) {
    std::int64_t offset = 0;
    std::int64_t rest = position;
    for (std::size_t axis = strides.size(); axis-- > 0; rest /= array.shape[axis]) {
      offset += rest % array.shape[axis] * strides[axis];
    }
    bytes.append(array.bytes, offset, array.dtype.size());
  }
  return bytes;
}

}  // namespace

std::optional<ImageType> unwrap_image(Assignment& argument) {
  const std::size_t open = argument.value.find('(');
  if (open == std::string::npos || !argument.value.ends_with(')')) return std::nullopt;
  const std::optional<ImageType> type = ImageType::named(argument.value.substr(0, open));
  if (type) argument.value = argument.value.substr(open + 1, argument.value.size() - open - 2);
  return type;
}

Image upload_image(const Queue& queue, const ImageType& type, const std::string& name,
                   HostArray& array) {
  Shape shape = array.shape;
  DType stored = array.dtype;
  constexpr std::int64_t kMostChannels = 4;
  if (std::ssize(shape) == type.rank() + 1 && shape.back() <= kMostChannels) {
    stored.lanes = static_cast<int>(shape.back());
    shape.pop_back();
  }
  if (std::ssize(shape) != type.rank()) {
    throw UsageError(fmt::format("-a {}: an array of shape {} cannot be made into {}", name,
                                 array.shape_text(), type.name()));
  }
  Image image(queue, type, shape, stored);
  if (array.fortran_order) array.bytes = in_c_order(array);
  array.fortran_order = false;
  array.bytes.resize(image.size_bytes());
  const std::string pixels = std::exchange(array.bytes, {});
  image.write(std::as_bytes(std::span(pixels)));
  return image;
}

}  // namespace clyth::tools
