#include "driver/geometry.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <utility>

#include "ir/ranges/ranges.hpp"

namespace clyth::driver {
namespace {

/// Enough work-items to hide a GPU's latency, and few enough for any kernel's registers.
constexpr std::int64_t kUsualGroup = 256;
/// Rows of a group this wide make full memory transactions, and its other rows share their cache.
constexpr std::int64_t kWidestRow = 64;
constexpr std::int64_t kTileRow = 32;
/// Chunks for each CPU core, so that uneven work still spreads.
constexpr std::int64_t kChunksPerCore = 32;
constexpr std::int64_t kLargestChunk = 1 << 14;
/// A chunk's rows are multiples of this, so that the driver's vector loops have no remainder.
constexpr std::int64_t kVectorRun = 64;

std::int64_t divide_up(std::int64_t a, std::int64_t b) { return (a + b - 1) / b; }

std::string show(const Shape& sizes) {
  std::string text;
  for (const std::int64_t size : sizes) text += (text.empty() ? "" : ", ") + std::to_string(size);
  return sizes.size() == 1 ? text : "(" + text + ")";
}

/// The call's sizes, or else the bound ones.
void choose_sizes(const KernelFacts& kernel, std::size_t which, const Shape& given,
                  LaunchArguments& arguments, Shape& sizes) {
  sizes = given;
  if (sizes.empty()) arguments.bind_sizes(which, sizes);
  if (sizes.size() > ir::kMostDimensions) {
    kernel.refuse("ValueError", fmt::format("{} has {} dimensions, and a launch has at most {}",
                                            kSizeNames[which], sizes.size(), ir::kMostDimensions));
  }
  const std::int64_t least = kSizeNames[which] == "local_work_size" ? 1 : 0;
  for (const std::int64_t size : sizes) {
    if (size >= least && size <= ir::kLargest / 4) continue;
    kernel.refuse("ValueError", fmt::format("{} is {}, which is too {}", kSizeNames[which],
                                            show(sizes), size < least ? "small" : "large"));
  }
}

void infer_global_size(const KernelFacts& kernel, const ir::WorkItemUse& use,
                       const LaunchArguments& arguments, Geometry& geometry) {
  const int used = kernel.is_task ? 0 : use.dimensions;
  const std::size_t dimensions = std::max({static_cast<std::size_t>(used), geometry.local.size(),
                                           geometry.offset.size(), std::size_t{1}});
  Shape& sizes = geometry.global;
  sizes.assign(dimensions, 1);
  for (int d = 0; d < used; ++d) {
    if (!use.extents[d]) {
      kernel.refuse(
          "TypeError",
          fmt::format("{}() needs a global size: no array is indexed directly by its global id {}",
                      kernel.name, d),
          "give global_work_size at the call (--global to clythc), or use @clyth.global_work_size");
    }
    const std::int64_t offset = d < std::ssize(geometry.offset) ? geometry.offset[d] : 0;
    sizes[d] = std::max<std::int64_t>(ir::evaluate(*use.extents[d], arguments).integer - offset, 0);
  }
}

void check_group(const KernelFacts& kernel, const Shape& local, const Target& target) {
  std::int64_t items = 1;
  for (std::size_t d = 0; d < local.size(); ++d) {
    items *= std::min(local[d], target.max_group_size + 1);
    const bool is_too_many = items > target.max_group_size;
    if (!is_too_many && local[d] <= target.max_group_shape[d]) continue;
    kernel.refuse("ValueError",
                  fmt::format("local_work_size is {}, and the limit on {} is {} work-items {}",
                              show(local), target.name.empty() ? "the device" : target.name,
                              is_too_many ? target.max_group_size : target.max_group_shape[d],
                              is_too_many ? "in a work-group"
                                          : fmt::format("along dimension {} of a work-group", d)));
  }
}

/// The largest usual group that divides the global size, so that no work-item is added.
void divide_into_groups(const Shape& global, const Target& target, Shape& local) {
  std::int64_t room = std::min(kUsualGroup, target.max_group_size);
  for (const std::int64_t size : global) {
    std::int64_t group =
        std::clamp<std::int64_t>(size, 1, std::min(room, target.max_group_shape[local.size()]));
    while (size % group != 0) --group;
    local.push_back(group);
    room /= group;
  }
}

void lay_out_chunks(const ir::Mapping& mapping, int lanes, const Target& target,
                    LaunchArguments& arguments, Plan& plan) {
  double items = 1;
  for (const std::int64_t size : plan.geometry.global) items *= static_cast<double>(size);
  const double even = items / static_cast<double>(kChunksPerCore * target.compute_units);
  auto room = static_cast<std::int64_t>(std::clamp<double>(even, lanes, kLargestChunk));
  room -= room % (room > kVectorRun ? kVectorRun : lanes);
  for (int axis = 0; axis < plan.dimensions; ++axis) {
    const int d = mapping.order[axis];
    const std::int64_t size = plan.geometry.global[d];
    arguments.chunk[d] = std::min({size, room, mapping.is_tiled && axis == 0 ? kTileRow : room});
    plan.global[axis] = divide_up(size, arguments.chunk[d]);
    room /= arguments.chunk[d];
  }
}

void lay_out_groups(const ir::Mapping& mapping, const codegen::Coarsening& coarsening,
                    const Shape& group, const Target& target, Plan& plan) {
  std::array<std::int64_t, ir::kMostDimensions> sizes{};
  for (int axis = 0; axis < plan.dimensions; ++axis)
    sizes[axis] = plan.geometry.global[mapping.order[axis]];
  std::int64_t& coarse = sizes[coarsening.axis];
  coarse =
      divide_up(coarse, std::int64_t{coarsening.lanes} * coarsening.spacing) * coarsening.spacing;

  std::int64_t room = std::min(group.empty() ? kUsualGroup : INT64_MAX, target.max_group_size);
  for (int axis = 0; axis < plan.dimensions; ++axis) {
    auto part = static_cast<std::int64_t>(std::bit_ceil(static_cast<std::uint64_t>(sizes[axis])));
    if (!group.empty()) {
      part = axis < std::ssize(group) ? group[axis] : 1;
    } else if (axis == 0 && sizes[1] * kWidestRow >= room) {
      part = std::min(part, mapping.is_tiled ? kTileRow : kWidestRow);
    }
    part = std::min({part, room, target.max_group_shape[axis]});
    plan.local[axis] = part;
    plan.global[axis] = divide_up(sizes[axis], part) * part;
    room /= part;
  }
}

}  // namespace

void settle_geometry(const KernelFacts& kernel, const Usage& usage, const Geometry& given,
                     const Target& target, LaunchArguments& arguments, Plan& plan) {
  Geometry& geometry = plan.geometry;
  choose_sizes(kernel, 0, given.global, arguments, geometry.global);
  choose_sizes(kernel, 1, given.local, arguments, geometry.local);
  choose_sizes(kernel, 2, given.offset, arguments, geometry.offset);
  if (kernel.is_task) {
    const auto is_many = [](std::int64_t size) { return size != 1; };
    if (std::ranges::any_of(geometry.global, is_many) ||
        std::ranges::any_of(geometry.local, is_many)) {
      kernel.refuse("ValueError",
                    fmt::format("{}() is a task, which has one work-item", kernel.name),
                    "make it a @clyth.kernel, or give no sizes");
    }
  }
  if (geometry.global.empty()) infer_global_size(kernel, usage.work_items, arguments, geometry);
  const std::size_t dimensions = geometry.global.size();
  for (const Shape* other : {&geometry.local, &geometry.offset}) {
    if (other->empty() || other->size() == dimensions) continue;
    kernel.refuse("ValueError",
                  fmt::format("{} is {}, but the global size {} has {} dimension{}",
                              kSizeNames[other == &geometry.local ? 1 : 2], show(*other),
                              show(geometry.global), dimensions, dimensions == 1 ? "" : "s"));
  }
  geometry.offset.resize(dimensions);
  check_group(kernel, geometry.local, target);

  plan.chose_local = !usage.cooperative || geometry.local.empty();
  if (!usage.cooperative) return geometry.local.clear();
  if (plan.chose_local) divide_into_groups(geometry.global, target, geometry.local);
  std::int64_t items = 1;
  for (std::size_t d = 0; d < dimensions; ++d) {
    geometry.global[d] = divide_up(geometry.global[d], geometry.local[d]) * geometry.local[d];
    items *= geometry.local[d];
  }
  for (Plan::Parameter& value : plan.values) {
    if (value.shared_size == ir::kDynamic) value.shared_size = items;
  }
}

std::array<int, ir::kMostDimensions> order_dimensions(const Usage& usage, int dimensions) {
  // Without evidence, arrays are in C order and ids index them in order: the last is the fastest.
  std::array<int, ir::kMostDimensions> order{};
  for (int axis = 0; axis < dimensions; ++axis) order[axis] = dimensions - 1 - axis;
  const auto& traffic = usage.work_items.along_memory;
  const auto fastest = std::max_element(order.begin(), order.begin() + dimensions,
                                        [&](int a, int b) { return traffic[a] < traffic[b]; });
  std::rotate(order.begin(), fastest, fastest + 1);
  return order;
}

void lay_out_work_items(const std::optional<ir::Mapping>& mapping,
                        const codegen::Coarsening& coarsening, const Shape& group,
                        const Target& target, LaunchArguments& arguments, Plan& plan) {
  const Geometry& geometry = plan.geometry;
  plan.dimensions = static_cast<int>(geometry.global.size());
  if (!mapping) {
    std::ranges::copy(geometry.global, plan.global.begin());
    std::ranges::copy(geometry.local, plan.local.begin());
    std::ranges::copy(geometry.offset, plan.offset.begin());
  } else if (mapping->chunked) {
    lay_out_chunks(*mapping, coarsening.lanes, target, arguments, plan);
  } else {
    lay_out_groups(*mapping, coarsening, group, target, plan);
  }
}

void make_groups_work_items(Plan& plan) {
  for (int d = 0; d < plan.dimensions; ++d) plan.global[d] /= std::exchange(plan.local[d], 1);
  plan.offset = {};
}

}  // namespace clyth::driver
