#include "driver/launch_arguments.hpp"

#include <fmt/core.h>

#include <utility>

namespace clyth::driver {

std::int64_t ArrayView::stride(int axis) const {
  const auto axes = std::ssize(layout->shape);
  if (axis >= axes) return 1;
  if (!layout->strides.empty()) return layout->strides[axis] / element.unit();
  std::int64_t scalars = layout->dtype.lanes;
  for (auto later = axis + 1; later < axes; ++later) scalars *= layout->shape[later];
  return scalars;
}

std::optional<std::string> misfit(const ArrayLayout& layout, DType element, const Shape& shape) {
  if (layout.dtype.record != element.record)
    return "records must agree in the names, types and offsets of their fields, and in size";
  if (layout.dtype.scalar != element.scalar)
    return fmt::format("convert it to {} first", name_of(element.scalar));
  const bool has_lane_axis = element.lanes > 1 && layout.dtype.lanes == 1;
  bool fits = layout.shape.size() == shape.size() + (has_lane_axis ? 1 : 0) &&
              (has_lane_axis ? layout.shape.back() : layout.dtype.lanes) == element.lanes;
  for (std::size_t axis = 0; fits && axis < shape.size(); ++axis)
    fits = shape[axis] == ir::kDynamic || shape[axis] == layout.shape[axis];
  if (fits) return std::nullopt;
  if (!has_lane_axis) return "";
  return fmt::format("an array of {} has a last axis of {}", element.name(), element.lanes);
}

void LaunchArguments::refuse(std::size_t parameter, std::string exception, std::string message,
                             std::string hint) const {
  throw ArgumentError(
      std::move(exception),
      {.message = std::move(message), .location = place(parameter), .hint = std::move(hint)});
}

ArrayView LaunchArguments::array(std::size_t parameter) const {
  const Plan::Parameter& value = plan_.values[parameter];
  if (!value.element || value.shared_size) return {};
  const auto& layout = std::get<ArrayLayout>(arguments_[*value.argument].value);
  const int lane_axes = value.element->lanes == layout.dtype.lanes ? 0 : 1;
  return {&layout, *value.element, static_cast<int>(layout.shape.size()) - lane_axes};
}

Number LaunchArguments::value_of(const ir::Expr& leaf) const {
  if (leaf.op == ir::Op::Argument) {
    consulted |= set_of(leaf.index);
    return *plan_.values[leaf.index].number;
  }
  if (leaf.op != ir::Op::Query) {
    const int parameter = leaf[0]->index;
    const ArrayView view = array(parameter);
    if (view.layout == nullptr) return Number::python_int(*plan_.values[parameter].shared_size);
    if (leaf.op == ir::Op::Extent) return Number::python_int(view.layout->shape[leaf.index]);
    if (leaf.op == ir::Op::Stride) return Number::python_int(view.stride(leaf.index));
    return Number::python_int(view.layout->offset / view.element.unit());
  }
  const Geometry& geometry = plan_.geometry;
  const auto at = [&](const Shape& sizes, std::int64_t otherwise) {
    return leaf.index < std::ssize(sizes) ? sizes[leaf.index] : otherwise;
  };
  switch (leaf.query) {
    case ir::Query::GlobalSize: return Number::python_int(at(geometry.global, 1));
    case ir::Query::GlobalOffset: return Number::python_int(at(geometry.offset, 0));
    case ir::Query::LocalSize: return Number::python_int(at(geometry.local, 1));
    case ir::Query::NumGroups:
      return Number::python_int(at(geometry.global, 1) / at(geometry.local, 1));
    case ir::Query::ChunkSize: return Number::python_int(chunk[leaf.index]);
    default: return Number::python_int(std::ssize(geometry.global));
  }
}

}  // namespace clyth::driver
