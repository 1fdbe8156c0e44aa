// A struct as an argument: its fields are passed one by one, so its layout does not matter.
#include "clyth/argument.hpp"

namespace clyth {
namespace {

Argument part_at(DType dtype, std::span<const std::int64_t> shape, const std::byte* bytes) {
  if (!shape.empty()) {
    std::int64_t stride = dtype.size();
    for (const std::int64_t extent : shape.subspan(1)) stride *= extent;
    std::vector<Argument> items;
    for (std::int64_t i = 0; i < shape[0]; ++i)
      items.push_back(part_at(dtype, shape.subspan(1), bytes + i * stride));
    return {Group::Kind::Tuple, std::move(items)};
  }
  if (dtype.record != nullptr) return detail::record_argument(dtype, bytes);
  return Number::load(dtype.scalar, bytes);
}

}  // namespace

Argument detail::record_argument(DType dtype, const void* bytes) {
  std::vector<Argument> fields;
  for (const Field& field : dtype.record->fields) {
    fields.push_back(keyword(
        field.name,
        part_at(field.dtype, field.shape, static_cast<const std::byte*>(bytes) + field.offset)));
  }
  return instance(Constant::dtype(dtype), std::move(fields));
}

}  // namespace clyth
