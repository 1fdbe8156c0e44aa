#include "tools/formats/host_array.hpp"

#include <algorithm>

namespace clyth::tools {

std::optional<std::int64_t> HostArray::expected_bytes() const {
  // The strides of an empty array must not overflow either.
  std::int64_t total = dtype.size();
  for (const std::int64_t extent : shape) {
    if (__builtin_mul_overflow(total, std::max<std::int64_t>(extent, 1), &total)) {
      return std::nullopt;
    }
  }
  return std::count(shape.begin(), shape.end(), 0) > 0 ? 0 : total;
}

std::vector<std::int64_t> HostArray::strides() const {
  std::vector<std::int64_t> result(shape.size());
  std::int64_t stride = dtype.size();
  for (std::size_t i = 0; i < shape.size(); ++i) {
    const std::size_t axis = fortran_order ? i : shape.size() - 1 - i;
    result[axis] = stride;
    stride *= std::max<std::int64_t>(shape[axis], 1);
  }
  return result;
}

std::string HostArray::shape_text() const {
  std::string text = "(";
  for (const std::int64_t extent : shape) {
    if (text.size() > 1) text += ", ";
    text += std::to_string(extent);
  }
  return text + (shape.size() == 1 ? ",)" : ")");
}

}  // namespace clyth::tools
